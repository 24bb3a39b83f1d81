"""What people ordinarily do with pandas and scikit-learn keeps the numbers. The calls are invented."""

import numpy as np
import pandas as pd
import pytest

from protcensus import InputError, benchmark, contrast, correct, read
from tests.config.running import answer
from tests.predictors.formats import simulated

IDS = pd.Index([f"P{number}" for number in range(1000)], name="id")
TRUTH = pd.Series(np.repeat([1, 0], [300, 700]), IDS, name="class")
CALLS = pd.Series(np.repeat([0, 1, 0], [50, 350, 600]), IDS, name="label")
MATRIX = pd.crosstab(CALLS.rename("predicted"), TRUTH)


def shares(calls, **options):
    return [share.fraction for _, share in sorted(correct(calls, **options).best.items())]


def test_booleans_and_floats_are_the_integers_that_they_equal(tmp_path):
    expected = shares(CALLS, matrix=MATRIX)
    assert benchmark(CALLS == 1, TRUTH).performance.accuracy.value == 0.85
    assert shares(CALLS == 1, matrix=MATRIX.to_numpy(), rows="predicted") == expected
    CALLS.astype(float).to_csv(calls := tmp_path / "calls.csv")
    assert shares(calls, matrix=MATRIX) == expected
    TRUTH[::10].astype(float).to_csv(sheet := tmp_path / "sheet.csv")
    assert shares(CALLS, matrix=MATRIX, sample=sheet) == shares(CALLS, matrix=MATRIX, sample=TRUTH[::10])


def test_counts_may_be_a_table():
    for counts in (CALLS.value_counts().to_frame(), CALLS.value_counts().reset_index()):
        assert shares(counts, matrix=MATRIX) == shares(CALLS, matrix=MATRIX)
    with_spectral_counts = CALLS.to_frame().assign(count=2)
    for table in (with_spectral_counts, with_spectral_counts.reset_index(drop=True)):
        assert correct(table).results[0].proteins == 1000


def test_a_bare_matrix_is_not_shifted_against_labels_that_start_at_1():
    never_calls_the_last = np.array([[90, 10, 5], [10, 90, 5], [0, 0, 0]])
    with pytest.raises(InputError, match="no class names, and no call is 0"):
        correct({1: 600, 2: 400}, matrix=never_calls_the_last, rows="predicted")
    assert list(correct({0: 600, 1: 400}, matrix=never_calls_the_last, rows="predicted").best) == ["0", "1", "2"]


def test_numbered_classes_are_in_order_and_stay_numbers_in_a_table(tmp_path):
    labels = pd.Series(np.resize([10, -1, 2], 1000), IDS, name="label")
    assert benchmark(labels, labels).matrix.observed == ("-1", "2", "10")
    labels.to_csv(tmp_path / "calls.csv")
    answer("correct", tmp_path / "calls.csv", "--out", tmp_path / "out")
    assert set(pd.read_csv(tmp_path / "out" / "shares.csv")["class"]) == {10, -1, 2}


def test_columns_that_are_renamed_or_added_do_not_vanish(tmp_path):
    pd.DataFrame({"first": CALLS, "second": TRUTH}).map("class {}".format).to_csv(path := tmp_path / "calls.csv")
    both = read(path)
    changed = both.rename(columns={"first": "renamed"}).assign(added=both["first"])
    assert [one.name for one in correct(changed).results] == ["renamed", "second", "added"]
    (only,) = correct(read(path, columns="first").assign(added=both["second"])).results
    assert "Not read as labels: added." in [note.message for note in only.notes]


def test_true_labels_do_not_lose_their_further_classes(tmp_path):
    TRUTH.map({1: "0|1", 0: "0"}).to_csv(path := tmp_path / "truth.csv")
    truth = read(path)
    assert benchmark(CALLS, truth["labels"]).matrix == benchmark(CALLS, path).matrix
    with pytest.raises(InputError, match="only each protein's first class; give the column 'labels'"):
        benchmark(CALLS, truth["label"])


def test_a_reference_keeps_its_source_and_its_further_classes(tmp_path):
    path = tmp_path / "uniprot.tsv"
    places = "SUBCELLULAR LOCATION: Nucleus {ECO:0000269}. Cytoplasm {ECO:0000269}."
    rows = (f"P{number:05}\t{places}\n" for number in range(10))
    path.write_text("Entry\tSubcellular location [CC]\n" + "".join(rows))
    assert correct(read(path)["labels"]).best["Nucleus"].fraction == 0.5
    with pytest.raises(InputError, match="only each protein's first class"):
        correct(read(path)["label"])


def test_files_may_come_from_glob(tmp_path):
    simulated.write("deeploc2.1", path := tmp_path / "deeploc.csv", 300)
    assert read(tmp_path.glob("*.csv")).equals(read(path))


def test_a_bare_mask_goes_row_for_row_with_a_table():
    assert contrast(CALLS, subset=IDS.isin(IDS[:200])).differences == contrast(CALLS, subset=IDS[:200]).differences
    with pytest.raises(InputError, match="a mask has no ids"):
        contrast(CALLS, subset=IDS.isin(IDS[:200])[1:])


def test_a_contrast_leaves_the_files_of_a_correction_in_its_folder(tmp_path):
    CALLS.to_csv(calls := tmp_path / "calls.csv")
    (hits := tmp_path / "hits.txt").write_text("\n".join(IDS[:200]))
    answer("correct", calls, "--out", out := tmp_path / "out")
    before = {path: path.read_bytes() for path in out.iterdir()}
    answer("contrast", calls, "--subset", hits, "--out", out)
    assert {path: path.read_bytes() for path in before} == before


def test_the_methods_say_that_calls_were_made_from_scores(tmp_path):
    simulated.write("deeploc2.1", path := tmp_path / "deeploc.csv", 300)
    assert "made from the file's scores" not in correct(path, organism="human").methods_text()
    pd.read_csv(path).drop(columns=["Localizations", "Signals", "Membrane types"]).to_csv(path, index=False)
    assert "made from the file's scores" in correct(path, organism="human").methods_text()
