"""DeepLoc 2's modes, its cut-down tables and its membrane types. The files are invented, but for the last test's."""

import io

import pytest

from predictors.catalogue import shipped
from predictors.formats.callset import CallSet
from predictors.formats.merge import merge
from predictors.formats.reading import read_file
from tests.predictors.formats.simulated import DEEPLOC20_HEADER, DEEPLOC21_HEADER, LOCATIONS
from tests.predictors.formats.test_tools import column, deeploc_row
from tests.shared_data import SHARED, needs_shared

# A nuclear score of 0.515 is above the Accurate model's threshold, and below the Fast one's.
FAST = deeploc_row("F", "Cytoplasm", Cytoplasm=0.9, Nucleus=0.515)
ACCURATE = deeploc_row("A", "Cytoplasm|Nucleus", Cytoplasm=0.9, Nucleus=0.515)
EITHER = deeploc_row("E", "Nucleus", Nucleus=0.515)
EDITED = deeploc_row("X", "Plastid", Nucleus=0.9)
SCORES = f"protein_id,{','.join(LOCATIONS)}\n"


@pytest.mark.parametrize(
    ("rows", "mode"), [(EITHER + FAST, "fast"), (EITHER + ACCURATE, "accurate"), (EITHER, None), (FAST + EDITED, None)]
)
def test_the_calls_show_which_model_ran(read, rows, mode):
    assert read(DEEPLOC20_HEADER + rows).mode == mode


def test_runs_of_both_models_are_not_one_run(refusal):
    assert "mode fast and mode accurate" in refusal(DEEPLOC20_HEADER + FAST + ACCURATE).cause


def test_scores_alone_are_called_as_the_tool_would(read):
    rows = [
        ACCURATE,
        deeploc_row("N", "", Cytoplasm=0.4, Plastid=0.5),
        deeploc_row("B", "", Cytoplasm=0.5, Plastid=0.7),
    ]
    text = SCORES + "".join(",".join([row[0], *row.split(",")[3:]]) for row in rows)
    calls = read(text)
    assert (calls.predictor, calls.version, calls.mode) == ("deeploc", None, None)
    assert column(calls, "label") == ["Cytoplasm", "Cytoplasm", "Plastid"]
    assert column(calls, "labels") == ["Cytoplasm", "Cytoplasm", "Cytoplasm|Plastid"]
    accurate = read(text, options={"thresholds": "accurate"})
    assert (accurate.mode, column(accurate, "labels")[0]) == ("accurate", "Cytoplasm|Nucleus")


@pytest.mark.parametrize("row", ["P1,1,1" + ",0" * 8, "P1,0.2,0.8" + ",0" * 8])
def test_other_tables_of_the_ten_locations_are_not_its_scores(saved, row):
    assert all(calls.predictor is None for calls in read_file(saved(SCORES + row + "\n")))


@pytest.mark.parametrize(
    ("header", "row", "version", "main"),
    [
        ("Protein_ID,Localizations", "", None, "Cytoplasm"),
        ("Protein_ID,Localizations,Signals", ",", None, "Cytoplasm"),
        ("Protein_ID,Localizations,Membrane types", ",Soluble", "2.1", "Cytoplasm"),
        ("Protein_ID,Localizations,Cytoplasm,Nucleus", ",0.6,0.7", None, "Nucleus"),
        ("Protein_ID,Localizations,Nucleus", ",0.7", None, "Cytoplasm"),
        (f"Protein_ID,Localizations,{','.join(LOCATIONS)}", ",0.6,0.7" + ",0.1" * 8, None, "Nucleus"),
    ],
)
def test_fewer_columns_state_no_version_that_they_cannot_show(read, header, row, version, main):
    calls = read(f"{header}\nP1,Cytoplasm|Nucleus{row}\n")
    assert (calls.predictor, calls.version, calls.label_counts) == ("deeploc", version, {main: 1})


def test_membrane_types_are_a_further_question_of_the_same_calls(read):
    def row(id, types, scores):
        return deeploc_row(id, "Nucleus", Nucleus=0.9).replace(",,", f",,{types},").replace("\n", f",{scores}\n")

    first = read(DEEPLOC21_HEADER + row("P1", "Peripheral|Soluble", "0.7,0.1,0.1,0.8"))
    first.write(stored := io.BytesIO())
    stored.seek(0)
    both = merge([CallSet.load(stored), read(DEEPLOC21_HEADER + row("P2", "Transmembrane", "0.1,0.9,0.1,0.1"))])
    types = both.answering(shipped().schemes["membrane-association"])
    assert types.label_counts == {"Soluble": 1, "Transmembrane": 1}
    assert column(types, "labels") == ["Peripheral|Soluble", "Transmembrane"]
    assert both.answering(shipped().schemes["localization"]).label_counts == {"Nucleus": 2}
    assert not merge([first, read("Protein_ID,Localizations\nP3,Nucleus\n")]).further


@needs_shared
@pytest.mark.parametrize(
    ("name", "mode"),
    [("atlas-test-fast", "fast"), ("atlas-test-accurate", "accurate"), ("yeast-metabolic", "accurate")],
)
def test_real_runs_of_known_mode(name, mode):
    assert read_file(SHARED / "deeploc" / f"{name}.csv.gz")[0].mode == mode
