"""What every estimator must do, whether built in or a plugin."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from distributions.stats import correction
from distributions.stats.correction import correct, estimator_versions
from distributions.stats.estimate import STEPS
from distributions.stats.estimators import BUILT_IN, EVERY_CLASS, MATRIX, FunctionEstimator, estimators, raw
from predictors.domain.matrix import NO_CALL, Matrix
from tests.benchmarks.accuracy_cases import simulated

every_estimator = pytest.mark.parametrize("method", estimators())


def assert_distributions(result):
    for estimate in result.estimates.values():
        assert estimate.classes == result.classes
        assert estimate.draws.dtype == np.float32
        assert len(estimate.draws) <= 1000
        assert estimate.fraction.sum() == pytest.approx(1)
        assert estimate.draws.min() >= 0
        rounding = np.ptp(estimate.draws, axis=0).sum() / (2 * STEPS)
        assert np.allclose(estimate.draws.sum(axis=1), 1, atol=1e-5 + rounding)
        assert all(
            0 <= share["low"] <= share["fraction"] <= share["high"] <= 1 for share in estimate.to_json().values()
        )


@st.composite
def awkward_inputs(draw):
    """Sparse, lopsided and non-square matrices, with counts that need not match them."""
    size = st.sampled_from([0, 0, 0, 1, 2, 30, 1000, 10**8, 10**12])
    names = st.lists(st.sampled_from("abcdef"), min_size=2, unique=True)
    predicted, observed = draw(names) + draw(st.sampled_from([[], [NO_CALL], ["a or b"]])), draw(names)
    cells = [[draw(size) for _ in observed] for _ in predicted]
    cells[0][0] += not cells[0][0]
    counts = draw(st.dictionaries(st.sampled_from([*predicted, "g"]), size))
    counts[predicted[0]] = counts.get(predicted[0]) or 1
    ruled_out = draw(st.sets(st.sampled_from("abcdefg"), max_size=2)) - {observed[0]}
    options = {"ruled_out": ruled_out, "shared": {"a or b": ["a", "b"]}, "overlaps_training": draw(st.booleans())}
    return counts, Matrix.of(predicted, observed, cells), options


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(awkward_inputs())
def test_every_estimate_is_a_distribution(case):
    counts, matrix, options = case
    result = correct(counts, matrix, **options)
    assert_distributions(result)
    assert result.proteins == sum(counts.values())
    for name in options["ruled_out"] & set(result.classes):
        assert result.estimates["robust"].to_json()[name]["high"] == 0


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("proteins", [1, 10**8])
@pytest.mark.parametrize("classes", [2, 10, 100])
def test_the_stated_limits_give_finite_answers(classes, proteins):
    case = simulated(np.random.default_rng(classes), classes, 0.8, 5000, proteins)
    assert_distributions(case.corrected())


@every_estimator
def test_the_same_input_gives_the_same_numbers(method):
    case = simulated(np.random.default_rng(1), 5, 0.7, 2000)
    assert case.corrected().estimates[method] == case.corrected().estimates[method]


@every_estimator
@pytest.mark.parametrize("seed", range(3))
def test_names_order_and_unused_classes_change_nothing(method, seed):
    random = np.random.default_rng(seed)
    case = simulated(random, 6, 0.7, 2000)
    new = dict(zip(case.counts, random.permutation(list("uvwxyz")).tolist(), strict=True))
    matrix = Matrix.from_cells(case.matrix.renamed(new.get, new.get).cells(), "zyxwvu", "uvwxyz")
    counts = {new[name]: count for name, count in case.counts.items()}
    after = correct({**counts, "never called": 0}, matrix, classes=["unused"]).estimates[method].to_json()
    for name, share in case.corrected().estimates[method].to_json().items():
        assert after[new[name]] == pytest.approx(share, abs=1e-9)


@every_estimator
@pytest.mark.parametrize("counts", [(9000, 900, 100), (1, 1, 1), (0, 10**8, 10**6), (3000, 3000, 4000)])
def test_a_perfect_predictor_is_left_as_counted(method, counts):
    matrix = Matrix.of("abc", "abc", np.diag([5000, 20_000, 10_000]))
    estimate = correct(dict(zip("abc", counts, strict=True)), matrix).estimates[method]
    assert estimate.fraction == pytest.approx(np.array(counts) / sum(counts), abs=0.002)


def test_every_estimator_has_a_version():
    assert tuple(estimator_versions())[:4] == BUILT_IN
    assert all(estimator_versions().values())


@pytest.mark.parametrize("shares", [[0.5, 0.6], [np.nan, 1], [-0.5, 1.5], [1]])
def test_a_plugin_that_gives_no_distribution_is_stopped(monkeypatch, shares):
    broken = FunctionEstimator("broken", "1", lambda problem, random: (np.array(shares), np.array([shares])))
    monkeypatch.setattr(correction, "estimators", lambda: {**estimators(), "broken": broken})
    with pytest.raises(ValueError, match="'broken'"):
        correct({"a": 1, "b": 2}, Matrix.of("ab", "ab", [[9, 1], [1, 9]]))


def test_an_estimator_runs_only_where_its_needs_are_met(monkeypatch):
    for name, needs in {"calls": (), "plain": [MATRIX], "strict": [MATRIX, EVERY_CLASS]}.items():
        monkeypatch.setitem(estimators(), name, FunctionEstimator(name, "1", raw.estimate, needs))

    def added(counts, matrix):
        return correct(counts, matrix).estimates.keys() - set(BUILT_IN)

    matrix = Matrix.of("ab", "ab", [[9, 1], [1, 9]])
    assert added({"a": 1, "b": 1}, None) == {"calls"}
    assert added({"a": 1, "c": 1}, matrix) == {"calls", "plain"}
    assert added({"a": 1, "b": 1}, matrix) == {"calls", "plain", "strict"}
