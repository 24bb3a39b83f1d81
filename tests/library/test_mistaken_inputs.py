"""Inputs that are easily given by mistake get the right number, or a refusal. The calls are invented."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from protcensus import InputError, benchmark, contrast, correct, read
from tests.config.running import answer, refusal, write
from tests.predictors.formats import simulated
from tests.studies import ended

IDS = pd.Index([f"P{number}" for number in range(1000)], name="id")
TRUTH = pd.Series(np.repeat(["membrane", "other"], [300, 700]), IDS, name="truth")
CALLS = pd.Series(np.repeat(["membrane", "other"], [400, 600]), IDS, name="label")
MATRIX = pd.crosstab(CALLS.rename("predicted"), TRUTH, margins=True)
BLURRED = pd.crosstab(CALLS.rename("predicted"), TRUTH) + 100
SHUFFLED = pd.DataFrame([CALLS, TRUTH]).T.reset_index().sample(frac=1, random_state=0)


def saved(folder, name, table):
    table.to_csv(folder / name)
    return folder / name


def test_calls_do_not_pass_for_true_labels_that_were_added_to_their_frame(tmp_path):
    calls = read(saved(tmp_path, "calls.csv", CALLS))
    with pytest.raises(InputError, match="a frame from `read`, with 'truth' added"):
        benchmark(calls, calls.assign(truth=TRUTH))
    with pytest.raises(InputError, match="a frame from `read`, with 'class' added"):
        correct(calls, sample=calls.assign(**{"class": TRUTH}))
    assert benchmark(calls.assign(note="x"), calls.assign(truth=TRUTH)["truth"]).performance.accuracy.value == 0.9


@pytest.mark.parametrize("heading", ["truth", "true_label", "y_true", "Observed"])
@pytest.mark.parametrize("role", ["known", "sample"])
def test_a_column_of_calls_beside_one_of_true_labels_is_not_chosen(tmp_path, role, heading):
    both = pd.DataFrame({"label": CALLS, heading: TRUTH})
    for given in (both, saved(tmp_path, "both.csv", both)):
        with pytest.raises(InputError, match="one column"):
            correct(CALLS, **{role: given})
    assert correct(CALLS, **{role: both.rename(columns={heading: "class"})}).best["membrane"].fraction == pytest.approx(
        0.3, abs=0.002
    )


@pytest.mark.parametrize("role", ["known", "sample"])
def test_true_labels_are_chosen_only_where_the_headings_leave_no_doubt(tmp_path, role):
    def best(**columns):
        tables = pd.DataFrame(columns), saved(tmp_path, "labels.csv", pd.DataFrame(columns))
        return [partial(lambda one: correct(CALLS, **{role: one}).best["membrane"].fraction, one) for one in tables]

    for ask in (*best(**{"class": CALLS, "true class": TRUTH}), *best(call=CALLS, checked=TRUTH)):
        with pytest.raises(InputError, match="'class'"):
            ask()
    for ask in (*best(**{"class": TRUTH, "Observed by": "Smith"}), *best(prediction=CALLS, reference=TRUTH)):
        assert ask() == pytest.approx(0.3, abs=0.002)


def test_true_labels_that_were_read_may_be_reshaped(tmp_path):
    truth = read(saved(tmp_path, "truth.csv", TRUTH))
    for given in (truth.reset_index(), truth.rename(columns={"label": "class"}), truth.assign(mine=TRUTH)[["mine"]]):
        assert benchmark(CALLS, given).performance.accuracy.value == 0.9


def test_a_tools_output_is_never_true_labels(tmp_path):
    simulated.write("deeploc2.1", path := tmp_path / "deeploc.csv", 300)
    calls = read(path)
    for truth in (path, calls, calls["label"], calls.assign(label="Nucleus")[["label"]]):
        with pytest.raises(InputError, match="DeepLoc's predictions, not true labels"):
            benchmark(calls, truth)
        with pytest.raises(InputError, match="DeepLoc's predictions, not true labels"):
            correct(calls, organism="human", sample=calls[["label"]] if truth is path else truth)


def test_a_main_label_that_was_changed_apart_from_the_others_is_refused(tmp_path):
    both = pd.DataFrame({"label": ["a", "c"], "labels": ["a|b", "a|b"]}, IDS[:2])
    for given in (both, saved(tmp_path, "both.csv", both)):
        with pytest.raises(InputError, match=r"'c' is not among the protein's labels, 'a\|b'"):
            correct(given)


def test_files_that_pandas_numbered_apart_are_not_joined(tmp_path):
    truth = saved(tmp_path, "truth.csv", SHUFFLED["truth"].rename("label"))
    renumbered = SHUFFLED["label"].reset_index(drop=True)
    for calls in (renumbered, renumbered[:-1]):
        assert "number their rows differently" in refusal(
            "benchmark", saved(tmp_path, "a.csv", calls), "--truth", truth
        )
        with pytest.raises(InputError, match="number their rows differently"):
            benchmark(calls, SHUFFLED["truth"])
    measured = answer("benchmark", saved(tmp_path, "a.csv", SHUFFLED["label"]), "--truth", truth)
    assert measured["performance"]["accuracy"]["value"] == 0.9
    assert benchmark(SHUFFLED[["id", "label"]].reset_index(drop=True), SHUFFLED[["id", "truth"]]).proteins == 1000


def test_renumbered_rows_are_not_joined_after_they_are_sorted_or_some_are_lost():
    drawn, renumbered = SHUFFLED[:500], SHUFFLED["label"].reset_index(drop=True)
    for calls, truth in (
        (renumbered[:500].sort_values(), drawn["truth"]),
        (renumbered[:500].drop(7), drawn["truth"]),
        (renumbered[:500], drawn["truth"].sort_index()),
        (renumbered.drop(7), SHUFFLED["truth"]),
        (renumbered[:300], SHUFFLED["truth"]),
        (renumbered, SHUFFLED["truth"].drop(7)),
        (renumbered, SHUFFLED["truth"].drop(7).reset_index(drop=True)),
        (renumbered, SHUFFLED["truth"][::2].reset_index(drop=True).drop(7)),
        (renumbered.drop(7), SHUFFLED["truth"].drop(7).reset_index(drop=True).drop(900)),
        (renumbered, SHUFFLED["truth"].set_axis(range(1, 1001))),
    ):
        for ask in (
            partial(benchmark, calls, truth),
            partial(correct, [calls, truth], shared=True),
            partial(correct, [calls, truth], rule="label = membrane and truth = membrane"),
            partial(contrast, calls, subset=truth == "membrane"),
            partial(contrast, calls.to_dict(), subset=truth == "membrane"),
            partial(benchmark, [calls[:100].rename("truth"), calls[100:].rename("truth")], truth.rename_axis("id")),
            partial(correct, [calls, calls], shared=True, known=truth.rename_axis("id")),
        ):
            with pytest.raises(InputError, match="number their rows differently"):
                ask()
        compared = correct([calls, truth])
        assert not any(pair.agreement for pair in compared.distances)
        assert "row-numbers" in [note.code for note in compared.notes]


def test_a_sample_that_lost_its_row_numbers_is_not_taken_for_the_first_rows():
    calls, checked = CALLS.reset_index(drop=True), SHUFFLED["truth"][:100]
    for given in (calls, calls.to_numpy(), calls.rename_axis("id")):
        with pytest.raises(InputError, match="the sample and the calls number their rows differently"):
            correct(given, matrix=MATRIX, sample=checked.reset_index(drop=True))
        for size in (2, 100, 900):
            share = correct(given, matrix=MATRIX, sample=SHUFFLED["truth"][:size]).best["membrane"]
            assert share.low < 0.3 < share.high


def test_a_selection_of_numbered_rows_is_joined_and_so_are_numbers_that_are_ids():
    entrez = SHUFFLED.set_axis(SHUFFLED.index * 50)
    for table, part in ((SHUFFLED, SHUFFLED.drop(7)), (SHUFFLED.sort_index(), SHUFFLED[:500]), (entrez, entrez[::-1])):
        assert benchmark(table["label"], part["truth"]).performance.accuracy.value == pytest.approx(
            (part["label"] == part["truth"]).mean()
        )
    by_number = dict(enumerate(IDS))
    assert benchmark(CALLS.reset_index(drop=True), TRUTH[::-1], id_map=by_number).performance.accuracy.value == 0.9


def test_the_service_does_not_join_files_that_were_numbered_apart(lab):
    lab.add_version("ref@1", kind="experimental")
    calls, truth = SHUFFLED["label"].reset_index(drop=True), SHUFFLED["truth"].rename("label")
    ours, theirs = (
        lab.add_set(one.to_csv(), proteome="cell", version=ref) for one, ref in ((calls, "tool@1"), (truth, "ref@1"))
    )
    job = ended(lab, "benchmarks/", name="x", predictions=ours, reference=theirs)
    assert "number their rows differently" in job["error"]
    (pair,) = lab.read("proteomes/cell/comparison/", versions="tool@1,ref@1")["distances"]
    assert pair["agreement"] is None


def test_a_bare_array_goes_row_for_row_with_a_mask_and_with_known_labels():
    calls, mask = SHUFFLED["label"], SHUFFLED["truth"] == "membrane"
    assert contrast(calls.to_numpy(), subset=mask).a.shares["membrane"].fraction == 1
    assert contrast(calls.tolist(), subset=mask).differences == contrast(calls, subset=mask).differences
    known = SHUFFLED["truth"].where(mask)
    assert correct(calls.to_numpy(), known=known, matrix=MATRIX).best == correct(calls, known=known, matrix=MATRIX).best
    with pytest.raises(InputError, match="1,000 calls and 300 true labels"):
        correct(calls.to_numpy(), known=known.dropna(), matrix=MATRIX)


def test_the_false_rows_of_a_mask_are_no_hits(tmp_path):
    mask = (TRUTH == "membrane").head(500)
    assert contrast(CALLS, subset=mask.to_dict()).a.proteomes[0].proteins == 300
    for written in (mask, mask.astype(int), mask.astype(float), mask.rename_axis(None), mask.reset_index()):
        with pytest.raises(InputError, match="yes of some ids and no of others"):
            contrast(CALLS, subset=saved(tmp_path, "mask.csv", written))
    assert contrast(CALLS, subset=saved(tmp_path, "hits.csv", mask[mask])).a.proteomes[0].proteins == 300


def test_a_plain_table_of_hits_is_not_taken_for_the_proteome(tmp_path):
    hits, fasta = CALLS.head(400), write(tmp_path, "all.fasta", *(f">{id}\nM" for id in IDS))
    for calls in (
        hits,
        {"membrane": 400},
        saved(tmp_path, "a.csv", hits),
        saved(tmp_path, "b.csv", hits.value_counts()),
    ):
        for proteins in (1000, fasta):
            with pytest.raises(InputError, match="400 of the 1,000 proteins that were run"):
                correct(calls, proteins=proteins)
    for whole in (CALLS, hits.reindex(IDS)):
        assert correct(saved(tmp_path, "a.csv", whole), proteins=fasta).results[0].proteins == 1000


def test_deeplocs_locations_without_their_scores_say_so_however_they_come():
    def codes(first, second):
        calls = {first: 600, second: 400, "Nucleus": 500}
        return [note.code for note in correct(calls, version="deeploc@2.1", organism="human").results[0].notes]

    assert codes("Cytoplasm|Nucleus", "Nucleus|Mitochondrion").count("no-scores") == 1
    assert "no-scores" not in codes("Cytoplasm|Nucleus", "Mitochondrion|Nucleus")


def test_a_matrix_of_numbered_classes_survives_a_file_but_not_a_lost_index(tmp_path):
    calls, matrix = {0: 400, 1: 600}, pd.crosstab(CALLS.eq("other").astype(int), TRUTH.eq("other").astype(int))
    expected = correct(calls, matrix=matrix, rows="predicted").best
    assert correct(calls, matrix=saved(tmp_path, "matrix.csv", matrix), rows="predicted").best == expected
    with pytest.raises(InputError, match="'label' holds the names of its rows"):
        correct(calls, matrix=matrix.reset_index(), rows="predicted")


def test_totals_that_do_not_add_up_are_no_class():
    with pytest.raises(InputError, match="'All' is no class"):
        correct(CALLS, matrix=MATRIX.replace(1000, 1001))


def test_an_id_map_may_be_a_table_a_series_or_a_dict(tmp_path):
    entrez = pd.Series(range(1000)[::-1], IDS, name="entrez_id")
    truth, table = TRUTH.set_axis(entrez.to_numpy()).rename_axis("id"), entrez.reset_index()
    table = table.assign(Length=100 + table.index % 300, score=0.5)
    files = saved(tmp_path, "numbered.csv", table), saved(tmp_path, "sorted.csv", table.sample(frac=1, random_state=0))
    lists = {id: [number] for id, number in entrez.items()}
    for id_map in (entrez, entrez.to_dict(), lists, table, table.set_index(["id", "entrez_id"]), *files):
        measured = benchmark(CALLS, truth, id_map=id_map)
        assert (measured.proteins, measured.performance.accuracy.value) == (1000, 0.9)
    with pytest.raises(InputError, match="an id map is a path"):
        benchmark(CALLS, truth, id_map=[1])


@pytest.mark.parametrize("saving", [{}, {"index_label": "X"}, {"header": False}])
def test_an_id_maps_row_numbers_do_not_pass_for_entrez_ids(tmp_path, saving):
    entrez = [*range(500, 1000), *range(10**6, 10**6 + 500)]
    pd.DataFrame({"gene": entrez, "accession": IDS}).to_csv(path := tmp_path / "map.csv", **saving)
    measured = benchmark(CALLS, TRUTH.set_axis(pd.Index(entrez, name="id")), id_map=path)
    assert (measured.proteins, measured.performance.accuracy.value) == (1000, 0.9)


def test_ids_from_1_up_under_a_heading_stay_in_an_id_map(tmp_path):
    numbers = pd.RangeIndex(1, 1001, name="id")
    id_map = saved(tmp_path, "map.csv", pd.DataFrame({"uniprot": IDS, "gene": "G" + IDS}, numbers))
    assert benchmark(CALLS.set_axis(numbers), TRUTH, id_map=id_map).proteins == 1000
    pd.Series(IDS, name="accession").to_csv(id_map)
    assert benchmark(CALLS.reset_index(drop=True), TRUTH, id_map=id_map).performance.accuracy.value == 0.9


def test_arguments_of_the_wrong_kind_are_refused():
    with pytest.raises(InputError, match="`manifest` file"):
        contrast(manifest=pd.DataFrame({"file": ["a.csv"]}))
    with pytest.raises(InputError, match="scheme"):
        correct(CALLS, scheme=["membrane"])


def test_proteins_that_were_chosen_by_their_calls_carry_a_caveat():
    chosen, warning = CALLS == "membrane", "chosen by their calls or scores"
    for answered in (correct(CALLS[chosen], matrix=BLURRED), contrast(CALLS, subset=chosen, matrix=BLURRED)):
        assert answered.to_frame()["caveats"].str.contains(warning).any()
        assert warning in answered.methods_text()
        assert warning in " ".join(answered.figure().caveats)
    assert warning not in contrast(CALLS, subset=IDS[::3], matrix=BLURRED).methods_text()
