import re
from pathlib import Path

import pytest

from distributions.stats import caveats
from distributions.stats.correction import correct
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix

CORRECTED = ("ratio", "inverse", "robust")
GOOD = Matrix.of("abc", "abc", [[900, 50, 50], [50, 900, 50], [50, 50, 900]])
COUNTS = {"a": 5000, "b": 3000, "c": 2000}


def share(result, method, name):
    return result.estimates[method].to_json()[name]


def fractions(result, method):
    return result.estimates[method].fraction.tolist()


def codes(result):
    return {note.code for note in result.notes}


@pytest.mark.parametrize(
    ("cells", "ratio", "tolerance"),
    [([[4950, 1500], [50, 13_500]], 0.25, 0.01), ([[9900, 1000], [100, 9000]], 0.3004, 0.03)],
    ids=["same mix", "even benchmark"],
)
def test_the_papers_example(cells, ratio, tolerance):
    classes = ["membrane", "other"]
    result = correct({"membrane": 6450, "other": 13_550}, Matrix.of(classes, classes, cells))
    assert share(result, "raw", "membrane") == {"fraction": 0.3225, "low": 0.3225, "high": 0.3225}
    assert share(result, "ratio", "membrane")["fraction"] == pytest.approx(ratio, abs=1e-4)
    assert share(result, "inverse", "membrane")["fraction"] == pytest.approx(0.25, abs=1e-8)
    assert share(result, "robust", "membrane")["fraction"] == pytest.approx(0.25, abs=tolerance)
    assert (result.default, result.notes) == ("robust", ())


def test_without_a_matrix_there_is_only_the_count():
    result = correct({"a": 1, "b": 2}, None, uncalled=4)
    assert (result.default, list(result.estimates), result.proteins) == ("raw", ["raw"], 7)
    assert share(result, "raw", "a") == dict.fromkeys(["fraction", "low", "high"], 1 / 3)
    assert codes(result) == {"uncalled-left-out"}


def test_ratio_leaves_an_empty_rows_proteins_as_called():
    result = correct(COUNTS, Matrix.of("abc", "abc", [[80, 0, 20], [0, 50, 50], [0, 0, 0]]))
    assert fractions(result, "ratio") == pytest.approx([0.4, 0.15, 0.45])
    assert "empty-row" in codes(result)


@pytest.mark.parametrize(
    "matrix",
    [
        Matrix.of("abc", "abc", [[900, 50, 0], [50, 900, 0], [50, 50, 0]]),
        Matrix.of("abc", "ab", [[900, 50], [50, 900], [50, 50]]),
        Matrix.of("ab", "ab", [[900, 50], [50, 900]]),
    ],
    ids=["empty column", "no column", "not in the matrix"],
)
@pytest.mark.parametrize("method", ["inverse", "robust"])
def test_a_class_that_the_benchmark_lacks_stays_as_counted_with_a_wide_interval(matrix, method):
    result = correct(COUNTS, matrix)
    lacking = share(result, method, "c")
    assert lacking["fraction"] == pytest.approx(0.2)
    assert lacking["low"] < 0.12 < 0.33 < lacking["high"]
    assert "missing-class" in codes(result)


def test_a_class_whose_benchmark_proteins_were_all_called_as_a_lacking_one():
    result = correct(COUNTS, Matrix.of("abc", "ab", [[0, 0], [0, 0], [30, 40]]))
    assert fractions(result, "inverse") == pytest.approx([0.5, 0.3, 0.2], abs=1e-4)


def test_a_class_that_is_never_predicted_is_still_estimated():
    result = correct({"a": 5000, "b": 5000}, Matrix.of("ab", "abc", [[900, 100, 300], [100, 900, 300]]))
    assert share(result, "robust", "c")["fraction"] > 0.1
    assert "singular-matrix" in codes(result)


@pytest.mark.parametrize("method", ["inverse", "robust"])
def test_a_singular_matrix_admits_that_it_cannot_tell(method):
    result = correct(COUNTS, Matrix.of("abc", "abc", [[500, 500, 0], [300, 300, 0], [0, 0, 900]]))
    assert share(result, method, "a")["high"] - share(result, method, "a")["low"] > 0.4
    assert share(result, method, "c")["fraction"] == pytest.approx(0.2, abs=0.01)
    assert "singular-matrix" in codes(result)


def test_counts_that_no_mix_explains():
    result = correct({"a": 9000, "b": 990, "c": 10}, GOOD)
    assert share(result, "inverse", "c")["fraction"] == 0
    assert codes(result) == {"unexplained-counts"}


def test_calls_that_lack_the_usual_mistakes():
    matrix = Matrix.of("ab", "ab", [[800, 100], [200, 900]])
    assert codes(correct({"a": 1000}, matrix)) == {"unexplained-counts", "missing-calls"}
    assert codes(correct({"a": 950, "b": 50}, matrix)) == {"unexplained-counts"}
    assert not codes(correct({"a": 5}, matrix))


def test_a_thin_class_is_named():
    (note,) = correct({"a": 90, "b": 10}, Matrix.of("ab", "ab", [[900, 1], [20, 7]])).notes
    assert note.code == "thin-class"
    assert "'b'" in note.message


def test_uncalled_proteins_go_through_the_no_call_row():
    matrix = Matrix.of(["a", "b", NO_CALL], "ab", [[1000, 0], [0, 500], [0, 500]])
    result = correct({"a": 4000, "b": 3000}, matrix, uncalled=3000)
    assert fractions(result, "raw") == pytest.approx([4 / 7, 3 / 7])
    for method in CORRECTED:
        assert fractions(result, method) == pytest.approx([0.4, 0.6], abs=0.015)
    assert codes(result) == {"uncalled-corrected"}
    assert correct({"a": 4000, "b": 3000, NO_CALL: 3000}, matrix) == result


def test_a_list_without_its_uncalled_proteins_is_not_taken_as_evidence():
    matrix = Matrix.of(["a", "b", NO_CALL], "ab", [[1000, 0], [0, 500], [0, 500]])
    for method in CORRECTED:
        assert fractions(correct({"a": 4000, "b": 6000}, matrix), method) == pytest.approx([0.4, 0.6], abs=0.01)


def test_uncalled_proteins_are_otherwise_left_out():
    result = correct(COUNTS, GOOD, uncalled=500)
    assert result.estimates == correct(COUNTS, GOOD).estimates
    assert (result.proteins, codes(result)) == (10_500, {"uncalled-left-out"})


def test_a_shared_label_is_split_evenly_until_the_matrix_knows_better():
    matrix = Matrix.of(["a", "b", "either"], "ab", [[500, 0], [0, 1000], [500, 0]])
    result = correct({"a": 3000, "b": 4000, "either": 3000}, matrix, shared={"either": ["a", "b"]})
    assert result.classes == ("a", "b")
    assert fractions(result, "raw") == pytest.approx([0.45, 0.55])
    for method in CORRECTED:
        assert fractions(result, method) == pytest.approx([0.6, 0.4], abs=0.01)
    assert codes(result) == {"shared-label"}


def test_calls_of_a_ruled_out_class_follow_their_row():
    matrix = Matrix.of("abc", "abc", [[1000, 0, 10], [0, 600, 10], [0, 400, 900]])
    result = correct(COUNTS, matrix, ruled_out=["c"])
    assert fractions(result, "raw") == [0.5, 0.3, 0.2]
    for method in CORRECTED:
        assert fractions(result, method) == pytest.approx([0.5, 0.5, 0], abs=0.01)
        assert share(result, method, "c") == {"fraction": 0, "low": 0, "high": 0}
    assert codes(result) == {"ruled-out"}


def test_calls_of_a_ruled_out_class_without_a_row_go_in_proportion():
    result = correct(COUNTS, Matrix.of("ab", "ab", [[5000, 0], [0, 5000]]), ruled_out=["c"])
    for method in CORRECTED:
        assert fractions(result, method) == pytest.approx([5 / 8, 3 / 8, 0], abs=0.001)
    assert "in proportion" in result.notes[0].message


def test_a_matrix_can_link_labels_to_classes_of_another_kind():
    result = correct(
        {"positive": 3400, "negative": 6600}, Matrix.of(["positive", "negative"], "ab", [[900, 100], [100, 900]])
    )
    assert fractions(result, "raw") == [0, 0, 0.34, 0.66]
    assert fractions(result, "inverse") == pytest.approx([0.3, 0.7, 0, 0])
    assert fractions(result, "robust") == pytest.approx([0.3, 0.7, 0, 0], abs=0.04)
    assert codes(result) == {"labels-not-classes"}


def test_an_unseen_class_is_zero_with_a_note():
    result = correct(COUNTS, GOOD, classes="dcba")
    assert (result.classes, result.unseen, codes(result)) == (tuple("dcba"), ("d",), {"unseen-class"})
    assert share(result, "robust", "d")["high"] == 0


def test_a_matrix_that_overlaps_training_turns_drift_on():
    plain, overlapping = (correct(COUNTS, GOOD, overlaps_training=flag) for flag in (False, True))
    assert (
        overlapping.estimates["robust"].draws.std(axis=0).sum()
        > 1.1 * plain.estimates["robust"].draws.std(axis=0).sum()
    )
    assert codes(overlapping) == {"training-overlap"}


def test_a_matrix_from_other_organisms_is_noted():
    assert codes(correct(COUNTS, GOOD, other_organisms=True)) == {"other-organisms"}


def test_the_manual_lists_every_note():
    raised = set(re.findall(r'Note\(\s*"([a-z-]+)"', Path(caveats.__file__).read_text()))
    manual = (Path(__file__).parents[3] / "docs" / "methods.md").read_text()
    assert len(raised) > 10
    assert {code for code in raised if f"| `{code}` |" not in manual} == set()


@pytest.mark.parametrize(
    ("counts", "options", "cause"),
    [
        ({}, {"uncalled": 5}, "no protein has a call"),
        ({"a": 0}, {}, "no protein has a call"),
        ({"a": -1, "b": 3}, {}, "'a' is -1"),
        ({"a": 0.5}, {}, "whole number"),
        ({"a": float("nan")}, {}, "whole number"),
        ({"a": 10**13}, {}, "whole number"),
        ({str(number): 1 for number in range(98)}, {}, "101 classes"),
        ({"d": 5}, {"ruled_out": ["d"]}, "no call can be corrected"),
    ],
)
def test_bad_input_names_its_cause(counts, options, cause):
    with pytest.raises(InputError, match=cause):
        correct(counts, GOOD, **options)


def test_a_coarser_scheme_adds_up_the_draws():
    fine = correct(COUNTS, GOOD, classes="abcde")
    coarse = fine.regroup({"a": "x", "b": "y", "c": "y", "d": "y", "e": "z"}, "xyz")
    assert (coarse.counts, coarse.unseen) == ({"x": 5000, "y": 5000}, ("z",))
    assert share(coarse, "raw", "y") == dict.fromkeys(["fraction", "low", "high"], 0.5)
    # Within the steps that each class is rounded to.
    assert share(coarse, "robust", "y")["low"] == pytest.approx(1 - share(fine, "robust", "a")["high"], abs=0.002)


def test_regrouping_never_drops_a_share():
    with pytest.raises(InputError, match="'c'"):
        correct(COUNTS, GOOD).regroup({"a": "x", "b": "y"}, "xy")


@pytest.mark.parametrize(("label", "shared"), [("no call", {}), ("a|b", {"a|b": ["a", "b"]})])
def test_one_benchmark_protein_does_not_decide_what_thousands_of_vague_calls_are(label, shared):
    rows = [[900, 100, 10], [100, 900, 10], [5, 5, 100], [0, 0, 1]]
    matrix = Matrix.of(["a", "b", "c", label], ["a", "b", "c"], rows)
    shares = correct({"a": 4500, "b": 4500, "c": 500, label: 3000}, matrix, shared=shared).to_json()["estimates"]
    assert [share["fraction"] for share in shares["robust"].values()] == pytest.approx([0.475, 0.475, 0.05], abs=0.03)


@pytest.mark.parametrize("benchmark", [[[90, 50], [10, 9850]], [[4500, 25], [500, 4975]]], ids=["rare", "even"])
def test_a_rare_class_of_two_is_not_pulled_towards_a_half(benchmark):
    result = correct({"a": 280, "b": 19_720}, Matrix.of("ab", "ab", benchmark))  # 1% of the proteins are in a
    assert 0.008 < share(result, "robust", "a")["fraction"] < 0.014


@pytest.mark.parametrize("cells", [[[600] * 3, [300] * 3, [100] * 3], [[1, 1, 0], [0, 1, 1], [1, 0, 1]]])
def test_a_matrix_with_no_skill_or_few_proteins_leaves_the_shares_near_the_count(cells):
    result = correct({"a": 1000, "b": 2000, "c": 7000}, Matrix.of("abc", "abc", cells))
    assert fractions(result, "robust") == pytest.approx([0.1, 0.2, 0.7], abs=0.05)
