"""`sample`, `known` and `choose_sample`, in Python and on the command line. All data is simulated."""

import csv
import json

import numpy as np
import pandas as pd
import pytest

import protcensus
from config.cli import main
from tests.panels import simulated

CALLS, TRUTH, MATRICES = simulated(2000)
SHARES = TRUTH.value_counts(normalize=True)


def best(calls=CALLS, matrix=MATRICES, **labels):
    return pd.DataFrame(protcensus.correct(calls, matrix=matrix, **labels).to_json()["best"]).T


def width(shares):
    return (shares.high - shares.low).mean()


def holds(shares, truth=SHARES):
    truth = truth.reindex(shares.index, fill_value=0)
    return (shares.low <= truth + 1e-9) & (truth <= shares.high + 1e-9)


@pytest.mark.parametrize("with_matrix", [True, False])
def test_intervals_hold_the_truth_at_any_rate_per_call(with_matrix):
    covered, errors = [], []
    for seed in range(12):
        calls, truth, matrices = simulated(1500, seed=seed)
        # Calls of the first class are checked five times as often as the others.
        rates = np.where(calls.tool0 == "alpha", 5, 1)
        sample = truth.sample(150, weights=rates, random_state=seed)
        shares = truth.value_counts(normalize=True)
        found = best(calls, matrices if with_matrix else None, sample=sample)
        covered += list(holds(found, shares))
        errors.append([abs(one - shares).mean() for one in (found.fraction, sample.value_counts(normalize=True))])
    ours, counted = np.mean(errors, axis=0)
    assert np.mean(covered) >= 0.9
    assert ours < counted / 2


def test_a_sample_narrows_the_best_estimate_and_leaves_each_result():
    alone, checked = (protcensus.correct(CALLS, matrix=MATRICES, sample=one) for one in (None, TRUTH[:200]))
    assert (checked.results, checked.pooled) == (alone.results, alone.pooled)
    assert width(best(sample=TRUTH[:200])) < 0.6 * width(best())
    assert sum(share.fraction for share in checked.best.values()) == pytest.approx(1)
    assert "200 were drawn at random" in checked.methods_text()


@pytest.mark.parametrize("kind", ["sample", "known"])
def test_with_every_protein_labelled_the_answer_is_exact(kind):
    found = best(**{kind: TRUTH})
    for column in found:
        assert found[column].to_dict() == pytest.approx(SHARES.to_dict())


def test_a_protein_in_two_classes_counts_half_in_each():
    calls = pd.Series(["alpha", "alpha", "beta", "beta"], list("abcd"))
    found = best(calls, None, sample={"a": "alpha", "b": "beta|Alpha", "c": "beta", "d": "beta"})
    assert found.fraction.to_dict() == {"alpha": 0.375, "beta": 0.625}


def test_proteins_that_cannot_be_settled_widen_the_interval():
    """Here they are nearly all of one class, so dropping them would lose it."""
    sample = TRUTH[:200].copy()
    hard = sample.index[sample == "beta"][3:]
    dropped, marked = best(sample=sample.drop(hard)), best(sample=sample.mask(sample.index.isin(hard), "?"))
    assert not holds(dropped)["beta"]
    assert holds(marked).all()
    assert width(marked) > width(dropped)


def test_a_blank_is_unsettled_only_above_the_last_filled_row():
    sheet = pd.Series(["alpha", None, "beta", "?", None, None], TRUTH.index[:6])
    labels = protcensus.correct(CALLS, sample=sheet).labels
    assert (labels.checked, labels.unsettled) == (2, 2)


@pytest.mark.parametrize("matrix", [MATRICES, None])
def test_no_interval_holds_a_share_that_known_labels_rule_out(matrix):
    known = TRUTH[(TRUTH != "alpha") | (np.arange(2000) < 1000)][:1700]
    least = known.value_counts() / 2000
    for found in (best(matrix=matrix, known=known), best(matrix=matrix, known=known, sample=TRUTH[-20:])):
        assert (found.low >= least[found.index] - 1e-9).all()
        assert (found.high <= least[found.index] + 1 - len(known) / 2000 + 1e-9).all()
        assert (found.high > found.low).all()


def test_known_labels_are_not_taken_for_a_sample():
    known = TRUTH[TRUTH == "beta"][:100]
    assert best(known=known).fraction["beta"] == pytest.approx(SHARES["beta"], abs=0.08)


def test_known_labels_outrank_a_sample_that_contradicts_them():
    answer = protcensus.correct(CALLS, known=TRUTH, sample={"protein0": "beta" if TRUTH.iloc[0] != "beta" else "alpha"})
    assert answer.best["beta"].fraction == pytest.approx(SHARES["beta"])
    assert "contradicts the known labels, which count, on 'protein0'" in answer.notes[0].message


def test_a_class_that_the_classifier_never_calls_is_found():
    calls = CALLS.tool0.replace("delta", "alpha")
    assert holds(best(calls, None, sample=TRUTH[:300])).all()


def test_integer_labels_and_row_numbers():
    calls, truth = (pd.factorize(column, sort=True)[0] for column in (CALLS.tool0, TRUTH))
    rows = protcensus.choose_sample(calls, 2000)
    found = best(calls, None, sample=pd.Series(truth[rows], rows))
    assert found.fraction.sort_index().tolist() == pytest.approx(np.bincount(truth) / 2000)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"sample": {"protein1": "alpha", "nobody": "beta"}}, "no protein has the id 'nobody'"),
        ({"sample": {"protein1": "alpha", "protein2": "betta"}}, "no class matches 'betta'"),
        ({"known": {"protein1": "omega"}}, "no class matches 'omega'"),
        ({"known": {"nobody": "alpha"}}, "ids barely match"),
        ({"sample": ["alpha", "beta"]}, "alpha: .*[Nn]o such file"),
        ({"sample": np.array([0, 1])}, "indexed by protein id"),
    ],
)
def test_what_does_not_match_is_named(labels, cause):
    with pytest.raises(protcensus.InputError, match=cause):
        best(**labels)


def test_a_lone_class_is_not_reported_as_certain():
    with pytest.raises(protcensus.InputError, match="name only 'alpha'"):
        best(pd.Series("alpha", TRUTH.index), None, sample={"protein1": "alpha"})


def test_labels_need_one_set_of_proteins_with_ids():
    with pytest.raises(protcensus.InputError, match="a table of counts has none"):
        best({"alpha": 5, "beta": 3}, None, sample=TRUTH[:5])
    with pytest.raises(protcensus.InputError, match="one set of proteins"):
        best([CALLS.tool0[:1000], CALLS.tool1[1000:]], None, sample=TRUTH[:5])


def test_a_chosen_sample_is_repeatable_and_leaves_out_what_is_labelled():
    def choose(calls=CALLS, n=100, **options):
        return protcensus.choose_sample(calls, n, matrix=MATRICES, **options)

    assert choose() == choose(CALLS[::-1]) != choose(seed=1)
    assert sorted(choose(n=500, known=TRUTH[:1000], sample=TRUTH[1000:1500])) == sorted(TRUTH.index[1500:])
    assert len(set(choose(n=1900))) == 1900
    with pytest.raises(protcensus.InputError, match="2,000 proteins are left to check"):
        choose(n=2001)


def test_the_forecast_comes_true():
    chosen = protcensus.choose_sample(CALLS, 400, matrix=MATRICES)
    assert chosen.forecast[0].mean() == pytest.approx(width(best()))
    for checks in (50, 100, 200, 400):
        assert width(best(sample=TRUTH[chosen[:checks]])) == pytest.approx(chosen.forecast[checks].mean(), rel=0.25)


def test_the_forecast_learns_from_the_checks_that_a_tool_is_better_than_its_matrix():
    calls, matrix = TRUTH.where(np.arange(len(TRUTH)) % 20 > 0, CALLS.tool0), MATRICES[0]
    first = protcensus.choose_sample(calls, 100, matrix=matrix)
    second = protcensus.choose_sample(calls, 100, matrix=matrix, sample=TRUTH[first])
    now, forecast = second.forecast[[0, 100]].mean()
    assert forecast < 0.9 * now
    assert forecast < 1.5 * width(best(calls, matrix, sample=TRUTH[[*first, *second]]))


def test_a_sample_cannot_hold_a_class_that_the_organism_lacks():
    calls = pd.Series(["Nucleus", "Cytoplasm"] * 50, [f"P{number}" for number in range(100)])
    given = {"version": "deeploc@2.0", "sample": {"P0": "Nucleus", "P1": "chloroplast"}}
    assert protcensus.correct(calls, organism="plants", **given).best["Plastid"].low >= 0.01
    with pytest.raises(protcensus.InputError, match="lacks 'Plastid', which is written for 'P1'"):
        protcensus.correct(calls, organism="human", **given)


def test_a_sheet_goes_from_the_command_through_a_spreadsheet_and_back(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CALLS.to_csv("calls.csv")
    assert main(["choose-sample", "calls.csv", "-n", "60", "--out", "sheet.csv"]) == 0
    assert "400 checks" in capsys.readouterr().out
    sheet = pd.read_csv("sheet.csv", dtype=str)
    assert list(sheet) == ["id", "class", "order"]
    assert list(sheet.id) == protcensus.choose_sample("calls.csv", 60)

    sheet.loc[:39, "class"] = TRUTH[sheet.id[:40]].to_numpy()
    sheet.loc[3, "class"] = None
    sheet.astype({"order": float}).sort_values("class").to_csv("sheet.csv", sep=";", index=False, quoting=csv.QUOTE_ALL)
    assert main(["correct", "calls.csv", "--sample", "sheet.csv", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["labels"]["checked"], answer["labels"]["unsettled"]) == (39, 1)
    assert answer["best"] == protcensus.correct(CALLS, sample=sheet.set_index("id")["class"]).to_json()["best"]

    assert main(["choose-sample", "calls.csv", "--out", "sheet.csv"]) == 2
    assert "may be filled in" in capsys.readouterr().err


def half_filled():
    return pd.DataFrame({"id": TRUTH.index[:40], "class": [*TRUTH[:20], *[None] * 20], "order": range(1, 41)})


def test_a_sheet_that_pandas_read_as_text_keeps_its_order():
    sheet = half_filled().astype({"order": str}).assign(**{"as downloaded": None, "notes": "seen"}).sort_values("order")
    assert best(sample=sheet).equals(best(sample=TRUTH[:20]))


@pytest.mark.parametrize("as_file", [True, False])
def test_rows_may_be_deleted_only_below_the_last_filled_one(as_file, tmp_path):
    def without(*rows):
        sheet = half_filled().drop(index=list(rows))
        sheet.to_csv(tmp_path / "sheet.csv", index=False)
        return best(sample=tmp_path / "sheet.csv" if as_file else sheet)

    assert without(20, 30).equals(best(sample=TRUTH[:20]))
    for row in (0, 18):
        with pytest.raises(protcensus.InputError, match=f"the order {row + 1} is missing"):
            without(row)


def test_known_labels_may_stand_beside_other_columns(tmp_path):
    table = pd.DataFrame({"id": TRUTH.index, "location": TRUTH.to_numpy(), "reviewed": ["yes", "no"] * 1000})[:500]
    table.to_csv(tmp_path / "known.csv", index=False)
    for known in (table, tmp_path / "known.csv"):
        assert best(known=known).equals(best(known=TRUTH[:500]))


@pytest.mark.parametrize("id", ["2-Sep", "Sep-02", "02.09.2027", "2027-09-02 00:00:00", "2.31E+13"])
def test_an_id_that_a_spreadsheet_rewrote_is_refused_with_that_cause(id):
    with pytest.raises(protcensus.InputError, match="Spreadsheets turn some ids into dates"):
        best(sample={id: "alpha"})
