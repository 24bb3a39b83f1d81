"""What pandas and scikit-learn users pass gives the numbers of the same data in files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

import protcensus
from protcensus import InputError, benchmark, correct, read
from tests.config.running import answer, printed, refusal, write
from tests.lab import PAPER
from tests.predictors.formats import simulated

Y_TRUE = np.repeat([0, 1, 0, 1], [4950, 1500, 50, 13500])
Y_PRED = np.repeat([0, 1], [6450, 13550])
CALLS = pd.Series(np.repeat([0, 1], [300, 700]), [f"P{number}" for number in range(1000)])
CROSSTAB = pd.crosstab(Y_PRED, Y_TRUE, rownames=["predicted"], colnames=["observed"])
RATIO = 0.3 * 4950 / 6450 + 0.7 * 50 / 13550


def estimates(*arguments, **options):
    (result,) = correct(*arguments, **options).results
    return result.estimates


@pytest.mark.parametrize(
    "calls",
    [
        CALLS,
        CALLS.to_frame("mine"),
        CALLS.rename_axis("Protein ID").rename("mine").reset_index(),
        CALLS.to_numpy(),
        CALLS.tolist(),
        CALLS.astype(str).tolist(),
        CALLS.astype(float),
        CALLS.astype("Int64"),
        CALLS.astype("category"),
        CALLS.astype(str).to_dict(),
        pd.concat([CALLS, CALLS.head(9)]),
        CALLS.value_counts(),
        CALLS.to_frame().value_counts(),
        {0: 300, 1: 700},
        {0: 300, 1: 700, "Total": 1000},
    ],
)
def test_every_form_of_calls(calls):
    found = estimates(calls, matrix=CROSSTAB)
    assert found["ratio"]["0"].fraction == pytest.approx(RATIO)
    assert found == estimates({"0": 300, "1": 700}, matrix=CROSSTAB)


@pytest.mark.parametrize(
    "options",
    [
        {"matrix": CROSSTAB.T},
        {"matrix": [CROSSTAB.rename_axis(index=None)]},
        {"matrix": pd.crosstab(Y_PRED, Y_TRUE, margins=True), "rows": "predicted"},
        {"matrix": pd.crosstab(Y_PRED, Y_TRUE, margins=True, margins_name="Both"), "rows": "predicted"},
        {"matrix": pd.crosstab(pd.Series(Y_TRUE, name="y_true"), pd.Series(Y_PRED, name="y_pred"))},
        {"matrix": confusion_matrix(Y_TRUE, Y_PRED), "rows": "observed"},
        {"matrix": benchmark(Y_PRED, Y_TRUE)},
    ],
)
def test_every_form_of_matrix(options):
    assert estimates(CALLS, **options) == estimates(CALLS, matrix=CROSSTAB)


def test_a_missing_value_is_no_call():
    (result,) = correct(CALLS.where(np.arange(1000) >= 100), matrix=CROSSTAB).results
    assert (result.proteins, result.uncalled, result.estimates["raw"]["0"].fraction) == (
        1000,
        100,
        pytest.approx(2 / 9),
    )


def test_a_crosstab_with_a_row_for_two_labels_corrects_the_proteins_that_have_both():
    predicted, observed = ["a"] * 10 + ["a|b"] * 10 + ["b"] * 10, ["a"] * 10 + ["b"] * 20
    matrix = pd.crosstab(pd.Series(predicted, name="predicted"), pd.Series(observed))
    assert estimates(pd.Series(predicted), matrix=matrix)["ratio"]["a"].fraction == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("calls", "options", "cause"),
    [
        (CALLS, {"matrix": pd.crosstab(Y_PRED, Y_TRUE)}, "what the matrix's rows are"),
        (CALLS, {"matrix": CROSSTAB, "rows": "observed"}, "what the matrix's rows are"),
        (CALLS, {"matrix": CROSSTAB / 7}, "whole numbers"),
        (CALLS, {"matrix": 3}, "a matrix is a path"),
        (CALLS, {"matrix": "none.csv"}, "none.csv: there is no such file"),
        (CALLS, {"matrix": [CROSSTAB] * 2}, "given 2 times for 1 set"),
        (CALLS + 1, {"matrix": CROSSTAB}, "no row for '2'"),
        (CALLS / 3, {}, "is a score"),
        (CALLS.value_counts(normalize=True), {}, "whole numbers"),
        (pd.concat([CALLS, 1 - CALLS.head(1)]), {}, "'P0' is listed twice"),
        (pd.DataFrame({"a": CALLS, "b": CALLS}), {"matrix": CROSSTAB}, "cannot correct different methods"),
        (pd.Series([["a"], ["a", "b"]]), {}, "join a protein's several labels"),
        (pd.DataFrame({"one": [["a"], ["a", "b"]], "other": "a"}), {}, "join a protein's several labels"),
        (CALLS.map({0: "a", 1: "b"}).to_frame("call").groupby("call").size(), {}, "could be counts or labels"),
        (np.bincount(CALLS), {}, "could be counts or labels"),
        (CALLS.value_counts(normalize=True).reset_index(), {}, "these are shares"),
        ({"a": CALLS.to_frame(), "b": CALLS.to_frame()}, {}, "give several sets of calls as a list"),
        ({"a": [0, 1], "b": [0]}, {}, "give several sets of calls as a list"),
        (pd.Series([Path("a.csv"), Path("b.csv")]), {}, "give files as a list"),
        (pd.Series({"a": 300.0, "b": 300.0, "c": 20.0}), {}, "could be counts or labels"),
        (CALLS.to_dict(), {}, "could be counts or labels"),
        ((CALLS.value_counts(normalize=True) * 100).round(), {}, "these are shares"),
        ({0: 300, 1: 700, "All": 900}, {}, "add up to 1,000"),
        (CALLS, {"matrix": (100 * CROSSTAB / CROSSTAB.sum()).round()}, "seems to hold rates"),
        (CALLS, {"matrix": CROSSTAB.rename_axis(index="y_true", columns=None), "rows": "predicted"}, "rows are"),
        (pd.Series(["a", "a", "b"], [None, None, "P1"]), {}, "several rows have no id"),
        ({"mine": __file__}, {}, "give files as a list"),
        (np.eye(3), {}, "flat array"),
        (None, {}, "calls are a path"),
        ([], {}, "no calls"),
        ({}, {}, "no calls"),
        (pd.Series([None, None]), {}, "no protein has a call"),
        ("absent.csv", {}, "absent.csv: cannot be read"),
    ],
)
def test_bad_input_names_its_cause(calls, options, cause):
    with pytest.raises(InputError, match=cause):
        correct(calls, **options)


def test_best_is_pooled_or_the_default_or_absent():
    both = correct(pd.DataFrame({"a": CALLS, "b": 1 - CALLS}), matrix=[CROSSTAB, CROSSTAB])
    assert both.best == both.pooled != None  # noqa: E711
    one = correct(pd.DataFrame({"a": CALLS, "b": 1 - CALLS}), matrix=[None, CROSSTAB])
    assert (one.best, one.best_from) == (one.results[1].estimates["robust"], ["b"])
    elsewhere = CALLS.rename(lambda name: f"Q{name}")
    assert correct([CALLS, elsewhere], matrix=[CROSSTAB, CROSSTAB]).best is None
    assert correct([CALLS.to_numpy(), 1 - CALLS.to_numpy()], matrix=CROSSTAB).best is None


def test_frames_and_files_merge_as_chunks(tmp_path):
    CALLS.tail(500).map({0: "a", 1: "b"}).rename("label").to_csv(tmp_path / "last.csv", index_label="id")
    first = CALLS.map({0: "a", 1: "b"})
    (result,) = correct([first.head(200), first[100:500], tmp_path / "last.csv"], merge=True).results
    assert (result.proteins, result.shares["a"].fraction) == (1000, 0.3)


def test_what_read_gives_is_corrected_as_its_file_is(tmp_path):
    expected = simulated.write("deeploc2.1", path := tmp_path / "deeploc.csv", 1200)
    calls = read(path)
    assert calls["label"].value_counts().to_dict() == expected.main
    assert calls["labels"].str.split("|").str[0].tolist() == calls["label"].tolist()
    assert calls["Nucleus"].tolist() == pytest.approx(pd.read_csv(path)["Nucleus"].tolist())
    ours, theirs = (correct(given, organism="human").to_json()["results"][0] for given in (calls, path))
    assert ours | {"name": ""} == theirs | {"name": ""}


def test_a_dual_site_is_one_label_in_a_frame_as_in_its_file(tmp_path):
    path = write(tmp_path, "wolf.txt", "a cyto_nucl 10.5, nucl 9, cyto 8.5", "b mito 20, cyto 3", "c extr 30, plas 2")
    read(path).to_csv(saved := tmp_path / "saved.csv")
    for given in (path, read(path), saved):
        (result,) = correct(given, version="wolfpsort@0.2", organism="human").results
        assert (result.several, result.anywhere) == (0, None)
        assert result.estimates["raw"]["Nucleus"].fraction == pytest.approx(1 / 3)


def test_a_frame_keeps_the_words_that_were_read_as_no_call(tmp_path):
    path = write(tmp_path, "calls.csv", "id,label", "a,bound", "b,None", "c,None", "d,*", "e,")
    read(path).to_csv(saved := tmp_path / "saved.csv")
    matrix = pd.DataFrame([[90, 10], [10, 90]], pd.Index(["bound", "None"], name="predicted"), ["bound", "None"])
    for given in (path, read(path), saved):
        assert "Read as no call: 'None' (2), '*' (1)." in correct(given).methods_text()
        assert estimates(given, matrix=matrix)["raw"]["None"].fraction == pytest.approx(2 / 3)


def test_what_read_gives_can_be_saved_and_read_again(tmp_path):
    simulated.write("deeploc2.1", path := tmp_path / "deeploc.csv", 300)
    read(path).to_csv(saved := tmp_path / "saved.csv")
    loaded = pd.read_csv(saved).select_dtypes(exclude="number")
    for scheme in ("localization", "membrane-association"):
        first, *others = (
            correct(given, version="deeploc@2.1", organism="human", scheme=scheme).results
            for given in (path, saved, loaded)
        )
        for (one,) in others:
            assert (one.estimates["raw"], one.several) == (first[0].estimates["raw"], first[0].several)
    assert read(saved)["labels"].tolist() == read(path)["labels"].tolist()


def test_proteins_whose_ids_a_tool_cut_alike_each_count_in_a_frame(tmp_path):
    header = "### targetp v1.1 prediction results ###", "Name Len mTP SP other Loc RC"
    rows = [f"{'a_long_prefix_':x<20} {length} 0.1 0.8 0.1 S 2" for length in (100, 200, 300)]
    path = write(tmp_path, "targetp.txt", *header, *rows, "short 100 0.8 0.1 0.1 M 2", "-" * 70, "cutoff 0 0 0")
    assert estimates(read(path)) == estimates(path)
    truth = {"short": "Mitochondrial transit peptide", rows[0][:20]: "Signal peptide"}
    with pytest.raises(InputError, match="all 1 usable proteins"):  # since the others cannot be joined
        benchmark(read(path), truth)


def test_booleans_by_id_are_labels_and_dropped_repeats_are_noted():
    assert estimates((CALLS == 0).to_dict())["raw"]["True"].fraction == 0.3
    (result,) = correct(pd.concat([CALLS, CALLS.head(9)])).results
    assert any(note.message.startswith("9 of the records repeated") for note in result.notes)


def test_a_mask_of_zeros_and_ones_is_no_list_of_row_numbers():
    calls, mask = CALLS.to_numpy(), pd.Series(np.arange(1000) % 700 < 100)
    expected = protcensus.contrast(calls, subset=np.flatnonzero(mask), matrix=CROSSTAB).differences
    for given in (mask, mask.astype(int), mask.astype(object)):
        assert protcensus.contrast(calls, subset=given, matrix=CROSSTAB).differences == expected
    with pytest.raises(InputError, match="a mask has no ids"):
        protcensus.contrast(calls, subset=mask.to_numpy(int), matrix=CROSSTAB)


def test_a_table_of_several_methods_is_read_as_a_column_each(tmp_path):
    calls = read(write(tmp_path, "calls.csv", "id,first,second", "P1,x,y", "P2,y,"))
    assert calls.fillna("").to_dict() == {"first": {"P1": "x", "P2": "y"}, "second": {"P1": "y", "P2": ""}}


def test_a_bare_array_is_paired_with_a_shuffled_series_row_for_row():
    truth = pd.Series(Y_TRUE).sample(frac=1, random_state=0).head(5000)
    assert benchmark(truth.to_numpy(), truth).performance.accuracy.value == 1
    for other in (truth, truth.rename_axis("id"), truth.head(4000)):
        with pytest.raises(InputError, match="number their rows differently"):
            benchmark(pd.Series(truth.to_numpy()), other)
    assert benchmark(pd.Series(Y_TRUE), truth).performance.accuracy.value == 1
    with pytest.raises(InputError, match="4,999 calls and 5,000 true labels"):
        benchmark(truth.to_numpy()[1:], truth)
    with pytest.raises(InputError, match="the same names in both"):
        benchmark(truth, truth.map({0: "inside", 1: "outside"}))


def test_a_benchmark_joins_by_id_reads_synonyms_and_says_what_it_left_out(tmp_path):
    calls = write(tmp_path, "calls.csv", "id,location", "sp|P00001|A,nuclear", "P2,secreted", "P3,nuclear", "P4,")
    truth = write(tmp_path, "truth.csv", "id,location", "P3,EXC", "P00001,NUC", "P2,EXC", "P4,NUC", "P9,NUC")
    measured = benchmark(calls, truth)
    assert measured.counts().to_dict("index") == {
        "Nucleus": {"Nucleus": 1, "Extracellular": 1},
        "Extracellular": {"Nucleus": 0, "Extracellular": 1},
        "no call": {"Nucleus": 1, "Extracellular": 0},
    }
    assert "not among the predictions: 1" in measured.methods_text()
    assert measured.to_frame().set_index("figure").loc["accuracy", "value"] == pytest.approx(2 / 3)
    assert answer("benchmark", calls, "--truth", truth) == measured.to_json()
    assert "only totals" in refusal("benchmark", write(tmp_path, "n.csv", "class,count", "a,1"), "--truth", truth)


def test_a_benchmark_joins_through_an_id_map_and_names_a_class_that_is_never_called(tmp_path):
    id_map = write(tmp_path, "ids.csv", "id,accession", "g1,P1", "g2,P2", "g3,P3")
    calls, truth = {"g1": "a", "g2": "b", "g3": "b"}, {"P1": "a", "P2": "b", "P3": "b."}
    measured = benchmark(calls, truth, id_map=id_map)
    assert (measured.proteins, measured.notes[0].message[:26]) == (3, "No protein was called 'b.'")


def test_a_benchmark_refuses_a_misspelt_label_and_keeps_a_rare_class():
    def labels(*names):
        return np.repeat(names, [40, 40, 2])

    for usual, slip in (("Nucleus", "Nucelus"), ("flagellum", "flagelum")):
        pair = labels("other", usual, usual), labels("other", usual, slip)
        for sides in (pair, pair[::-1]):
            with pytest.raises(InputError, match=f"'{slip}' looks like a slip for '{usual}'"):
                benchmark(*sides)
    with pytest.raises(InputError, match="no scheme has these with 'Nucelus'"):
        benchmark(labels("Cytoplasm", "nuclear", "nuclear"), labels("Cytoplasm", "NUC", "Nucelus"))
    for usual, rare in (("class 1", "class 2"), ("Type I", "Type II"), ("group_a", "group_b"), ("Nucleus", "Cilium")):
        assert rare in benchmark(labels("other", usual, usual), labels("other", usual, rare)).matrix.observed


def test_a_saved_benchmark_is_a_matrix_file(tmp_path):
    names = np.array(PAPER["observed"])
    for name, labels in (("calls", Y_PRED), ("truth", Y_TRUE)):
        pd.Series(names[labels], name="class").rename(lambda n: f"P{n}").to_csv(tmp_path / name, index_label="id")
    (tmp_path / "printed.csv").write_text(printed("benchmark", tmp_path / "calls", "--truth", tmp_path / "truth"))
    benchmark(names[Y_PRED], names[Y_TRUE]).counts().to_csv(tmp_path / "saved.csv", index_label="predicted\\observed")
    for name in ("printed.csv", "saved.csv"):
        assert estimates(tmp_path / "calls", matrix=tmp_path / name)["ratio"]["membrane"].fraction == pytest.approx(
            0.25
        )


def test_a_notebook_shows_labels_as_text():
    shown = protcensus.correct({"<b>bold</b>": 3, "plain": 1})._repr_html_()
    assert "<table>" in shown and "&lt;b&gt;bold" in shown and "<b>" not in shown


def test_a_frame_from_read_joins_by_its_other_ids_as_the_file_does(tmp_path):
    rows = [
        f"Q{n}\tP{n} G{n}\tSUBCELLULAR LOCATION: {name} {{ECO:0000269}}."
        for n, name in enumerate(["Nucleus", "Cytoplasm"] * 150)
    ]
    path = write(tmp_path, "uniprot.tsv", "Entry\tGene Names\tSubcellular location [CC]", *rows)
    calls, frame = CALLS.map({0: "Nucleus", 1: "Cytoplasm"}), read(path)
    assert frame.loc["Q1"].to_dict() == {"label": "Cytoplasm", "aliases": "P1|G1"}
    frame.to_csv(saved := tmp_path / "saved.csv")
    expected = correct(calls, known=path)
    assert expected.labels.known == 300
    for given in (frame, frame[::-1], saved, pd.read_csv(saved)):
        assert correct(calls, known=given).best == expected.best
    assert benchmark(calls, frame).matrix == benchmark(calls, path).matrix
    assert correct(calls, known=frame[:100]).labels.known == 100
