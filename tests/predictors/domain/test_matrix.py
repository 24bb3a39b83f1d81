import pytest

from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix


@pytest.mark.parametrize(
    ("predicted", "observed", "counts", "cause"),
    [
        ("ab", "ab", [[1, -1], [0, 1]], "negative"),
        ("ab", "ab", [[0, 0], [0, 0]], "zero"),
        ("ab", "ab", [[1], [0, 1]], "row 'a' has 1 counts for 2"),
        ("ab", "ab", [[1, 0]], "has 1 rows"),
        ("aA", "ab", [[1, 0], [0, 1]], "'a' twice"),
        ("a ", "ab", [[1, 0], [0, 1]], "no name"),
        ("a", "ab", [[1, 0]], "needs 2 to"),
        ("ab", ["a", "No_Call"], [[1, 0], [0, 1]], "wrong way round"),
        ("ab", "ab", [[10**13, 0], [0, 1]], "limit"),
    ],
)
def test_an_impossible_matrix_is_refused_with_its_cause(predicted, observed, counts, cause):
    with pytest.raises(InputError, match=cause):
        Matrix.of(predicted, observed, counts)


def test_cells_fill_a_matrix_that_need_not_be_square():
    matrix = Matrix.from_cells({("b", "y"): 2, ("no call", "x"): 1}, predicted=["a"], observed=["x"])
    assert matrix.to_json() == {
        "predicted": ["a", "b", "no call"],
        "observed": ["x", "y"],
        "counts": [[0, 0], [0, 2], [1, 0]],
    }
    assert matrix.total == 3
