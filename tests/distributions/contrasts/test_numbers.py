"""What `protcensus.contrast` finds. All calls here are simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import protcensus
from distributions.stats.chance import exact_test, holm, welch_test

CLASSES = ["in", "on", "out"]
# Predicted by observed. The tool misses a third of `out`, so that raw differences are too small.
RATES = np.array([[0.85, 0.2, 0.25], [0.1, 0.75, 0.1], [0.05, 0.05, 0.65]])
MATRIX = pd.DataFrame((RATES * [3000, 1500, 1000]).round(), pd.Index(CLASSES, name="predicted"), CLASSES)
USUAL = np.array([0.6, 0.28, 0.12])


def counts(mix, proteins=4000):
    return dict(zip(CLASSES, (RATES @ mix * proteins).round().astype(int).tolist(), strict=True))


def calls(random, mix=USUAL, proteins=2000):
    return pd.Series(random.choice(CLASSES, proteins, p=RATES @ mix), [f"P{number}" for number in range(proteins)])


def test_the_corrected_difference_is_nearer_the_truth_than_the_raw_one():
    a, b = counts([0.4, 0.2, 0.4]), counts(USUAL)
    answer = protcensus.contrast(a, b, matrix=MATRIX)
    found, ratio = answer.differences["out"], answer.ratios["out"]
    assert (a["out"] - b["out"]) / 4000 == pytest.approx(0.168, abs=1e-3)
    assert found.low < 0.2 < found.value < 0.28 < found.high and found.differs
    assert ratio.low < 0.4 / 0.12 < ratio.high
    assert ratio.value == pytest.approx(answer.a.shares["out"].fraction / answer.b.shares["out"].fraction)
    assert sum(one.value for one in answer.differences.values()) == pytest.approx(0, abs=1e-9)
    assert answer.verdict.startswith("The share is larger in a than in b for out (+2")


def test_a_set_against_itself_is_exactly_zero():
    one = calls(np.random.default_rng(0))
    answer = protcensus.contrast(one, one.sample(frac=1, random_state=0), matrix=MATRIX)
    assert {(one.value, one.low, one.high, one.differs) for one in answer.differences.values()} == {(0, 0, 0, False)}
    assert {(one.value, one.low, one.high) for one in answer.ratios.values()} == {(1, 1, 1)}
    assert answer.verdict == "The shares of a and b are the same."


def test_other_proteins_with_the_same_totals_may_still_differ():
    found = protcensus.contrast(counts(USUAL), counts(USUAL), matrix=MATRIX).differences["out"]
    assert found.value == 0 and found.low < 0 < found.high


def test_swapping_the_sides_mirrors_the_answer():
    a, b = counts([0.5, 0.3, 0.2]), counts(USUAL, 900)
    forth, back = (protcensus.contrast(*pair, matrix=MATRIX).differences["out"] for pair in ((a, b), (b, a)))
    assert (forth.value, forth.low, forth.high, forth.p) == pytest.approx((-back.value, -back.high, -back.low, back.p))


def test_the_order_of_a_groups_proteomes_changes_no_number():
    a, b = ([counts([x, 0.3, 0.7 - x]) for x in xs] for xs in ((0.4, 0.5), (0.55, 0.6)))
    other = MATRIX + 1
    forth = protcensus.contrast(groups={"a": a, "b": b}, matrix=[MATRIX, other, MATRIX, other])
    back = protcensus.contrast(groups={"a": a[::-1], "b": b[::-1]}, matrix=[other, MATRIX, other, MATRIX])
    assert (forth.differences, forth.ratios) == (back.differences, back.ratios)


def test_errors_cancel_only_under_one_matrix():
    a, b = counts([0.58, 0.28, 0.14]), counts(USUAL)
    shared, apart = (protcensus.contrast(a, b, matrix=matrix) for matrix in (MATRIX, [MATRIX, MATRIX + 1]))
    widths = [one.differences["out"].high - one.differences["out"].low for one in (shared, apart)]
    assert widths[1] > 1.5 * widths[0]
    assert [[note.code for note in one.notes].count("different-tools") for one in (shared, apart)] == [0, 1]
    assert "do not cancel" in apart.methods_text() and any("do not cancel" in one for one in apart.figure().caveats)


@pytest.mark.parametrize(("modes", "tools"), [(["fast", None], 1), (["fast", "accurate"], 2)])
def test_only_stated_modes_set_two_runs_apart(modes, tools):
    a, b = {"Nucleus": 500, "Cytoplasm": 500}, {"Nucleus": 400, "Cytoplasm": 600}
    assert len(protcensus.contrast(a, b, version="deeploc@2.0", organism="human", mode=modes).tools) == tools


def test_a_side_without_a_matrix_leaves_both_raw():
    answer = protcensus.contrast({"in": 10, "out": 90}, {"in": 90, "out": 10}, matrix=[MATRIX, None])
    assert (answer.corrected, answer.differences["out"].value) == (False, 0.8)
    assert "left-raw" in [note.code for note in answer.notes]


def test_raw_calls_are_contrasted_as_counted():
    answer = protcensus.contrast({"in": 30, "on": 10, "out": 60}, {"in": 160, "out": 40})
    out = answer.differences["out"]
    assert (out.value, out.low, out.high, out.differs) == pytest.approx((0.4, 0.4, 0.4, True))
    assert "interval" not in protcensus.contrast({"in": 31, "out": 60}, {"in": 160, "out": 43}).verdict
    assert answer.ratios["out"].value == pytest.approx(3) and answer.to_json()["ratios"]["on"] is None
    assert answer.verdict.endswith("going by the uncorrected calls.")
    assert answer.to_frame().set_index("class").loc["out", ["estimate", "ratio"]].tolist() == ["raw", pytest.approx(3)]


def test_the_tests_are_scipys():
    assert exact_test(np.array([9]), 20, np.array([30]), 200)[0] == pytest.approx(
        2 * stats.fisher_exact([[9, 11], [30, 170]], alternative="greater").pvalue
    )
    a, b = np.random.default_rng(0).random((2, 6, 3))
    assert welch_test(a, b[:4]) == pytest.approx(stats.ttest_ind(a, b[:4], equal_var=False).pvalue)
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def test_a_list_is_set_against_the_rest_and_lost_ids_are_named():
    whole = pd.Series(["out"] * 30 + ["in"] * 69 + [None], [f"sp|P{10000 + n}|X" for n in range(100)])
    answer = protcensus.contrast(whole, subset=[*(f"P{10000 + n}" for n in range(10, 35)), "P10099", "Q9", "Q1"])
    assert [(one.proteins, one.uncalled) for one in (*answer.a.proteomes, *answer.b.proteomes)] == [(26, 1), (74, 0)]
    assert answer.differences["out"].value == pytest.approx(20 / 25 - 10 / 74)
    assert answer.not_found == ["Q1", "Q9"]
    assert answer.notes[0].message == "2 of the list's ids are not in the proteome, and left out: 'Q1', 'Q9'."
    assert protcensus.contrast(whole, subset=whole == "out").differences["out"].value == 1


def test_random_lists_seldom_differ():
    whole = calls(np.random.default_rng(1))
    answers = [protcensus.contrast(whole, subset=whole.sample(150, random_state=seed).index) for seed in range(60)]
    assert sum(any(one.differs for one in answer.differences.values()) for answer in answers) <= 5
    assert answers[0].verdict.startswith("No class can be told apart between the list and the rest: chance")


def simulated_group(random, mix, proteomes):
    """Proteomes whose true mixes scatter around `mix`, and on which the tool's rates drift a little."""
    members = []
    for own in random.dirichlet(300 * mix, proteomes):
        rates = RATES * np.exp(0.05 * random.standard_normal(RATES.shape))
        called = random.multinomial(random.integers(1500, 6000), rates / rates.sum(axis=0) @ own)
        members.append(dict(zip(CLASSES, called.tolist(), strict=True)))
    return members


@pytest.mark.parametrize(("proteomes", "shift"), [(3, 0), (4, 0.1)])
def test_group_intervals_cover_the_difference_between_the_populations(proteomes, shift):
    random, truth = np.random.default_rng(proteomes), np.array([-shift, 0, shift])
    covered, widths, differing = [], [], 0
    for _ in range(20):
        groups = {name: simulated_group(random, mix, proteomes) for name, mix in (("a", USUAL + truth), ("b", USUAL))}
        found = protcensus.contrast(groups=groups, matrix=MATRIX).differences.values()
        covered += [one.low <= true <= one.high for one, true in zip(found, truth, strict=True)]
        widths += [one.high - one.low for one in found]
        differing += any(one.differs for one in found)
    assert np.mean(covered) >= 0.9 and np.mean(widths) < 0.3
    assert shift or differing <= 2


def test_the_proteome_is_the_unit():
    def group(*shares, size=1000):
        return [{"out": round(share * size), "in": round((1 - share) * size)} for share in shares]

    # One huge proteome is one observation, however many proteins it has.
    odd = protcensus.contrast(groups={"a": group(0.1, 0.1) + group(0.4, size=10**6), "b": group(0.1, 0.11, 0.09)})
    assert (odd.differences["out"].value, odd.differences["out"].differs) == (pytest.approx(0.1), False)
    alike = protcensus.contrast(groups={"a": group(0.2, 0.21, 0.19), "b": group(0.1, 0.11, 0.09)})
    assert alike.differences["out"].differs and "Related genomes are not independent" in alike.methods_text()


def test_one_proteome_with_another_matrix_costs_a_group_little():
    random = np.random.default_rng(0)
    groups = {"a": simulated_group(random, USUAL, 10), "b": simulated_group(random, USUAL, 10)}
    matrices = (MATRIX, [MATRIX] * 19 + [MATRIX + 1], [MATRIX] * 10 + [MATRIX + 1] * 10)
    found = [protcensus.contrast(groups=groups, matrix=matrix).differences["out"] for matrix in matrices]
    same, one, half = (each.high - each.low for each in found)
    assert one < 1.3 * same < half


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"a": {"x": 1}}, "give two proteomes"),
        ({"a": {"x": 1, "y": 2}, "subset": ["P1"]}, "only totals"),
        ({"a": pd.Series({"P1": "x", "P2": "y"}), "subset": ["Q1"]}, "none of the list's 1 ids is in the proteome"),
        ({"a": pd.Series({"P1": "x", "P2": "y"}), "subset": ["P1", "P2"]}, "there is no rest"),
        ({"a": pd.Series({"P1": "x", "P2": "y"}), "subset": []}, "the list has no ids"),
        ({"a": pd.Series({"P1": None, "P2": "y"}), "subset": ["P1"]}, "no protein of 'the list' has a call"),
        ({"groups": {"a": [{"x": 1}] * 2, "b": [{"x": 2}]}}, "'b' has only one proteome"),
        ({"groups": {name: [{"x": 1}] * 2 for name in "abc"}}, "two groups, not 3"),
        ({"groups": {"a": "file.csv", "b": "other.csv"}}, "a list"),
        ({"a": {"x": 1, "y": 2, "z": 1}, "b": {"u": 1, "v": 2, "w": 1}}, "answer different questions"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(protcensus.InputError, match=cause):
        protcensus.contrast(**arguments)


def test_a_list_whose_proteins_often_have_no_call_says_so():
    called = calls(np.random.default_rng(0), proteins=5000)
    called[:20] = None

    def notes(ids):
        return {note.code: note.message for note in protcensus.contrast(called, subset=ids, matrix=MATRIX).notes}

    assert "no call for 50.0% of the list and 0.0% of the rest" in notes(list(called.index[:40]))["uneven-calls"]
    assert "uneven-calls" not in notes(list(called.index[::50]))
