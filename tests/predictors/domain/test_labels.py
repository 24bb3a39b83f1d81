import pytest

from predictors.domain.labels import LabelMap, LabelRule, UnmappedLabels
from predictors.domain.matrix import Matrix
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme, SchemeClass

YEAST = Organism("Yeast", ("eukaryotes", "fungi", "yeast"))
PLACES = Scheme("places", "Places", (SchemeClass("Nucleus", ("nucl",)), SchemeClass("Cell wall"), SchemeClass("Golgi")))
NUCLEAR = Scheme(
    "nuclear",
    "Nuclear",
    (SchemeClass("Nucleus"), SchemeClass("other")),
    groups={"places": {"Nucleus": "Nucleus", "Cell wall": "other", "Golgi": "other"}},
)


def test_names_and_synonyms_match_whatever_their_case_spaces_and_underscores():
    assert LabelMap(PLACES).count({"NUCL": 1, "nucleus": 2, "cell_wall": 4, "CellWall": 8}) == {
        "Nucleus": 3,
        "Cell wall": 12,
    }


def test_a_rule_beats_a_synonym_and_a_narrower_organism_beats_a_wider():
    rules = [
        LabelRule("nucl", ("Golgi",), "yeast"),
        LabelRule("nucl", ("Cell wall",), "eukaryotes"),
        LabelRule("nucl", (), "plants"),
    ]
    assert LabelMap(PLACES, rules, YEAST).classes("nucl") == ("Golgi",)
    assert LabelMap(PLACES, rules, Organism("Fungi", ("eukaryotes", "fungi"))).classes("nucl") == ("Cell wall",)
    assert LabelMap(PLACES, rules).classes("nucl") == ("Nucleus",)


def test_a_label_may_mean_several_classes_or_no_call():
    labels = LabelMap(PLACES, [LabelRule("outer", ("Golgi", "Cell wall")), LabelRule("Unknown", ())])
    assert labels.count({"outer": 2, "unknown": 3, "No Call": 1}) == {"Cell wall|Golgi": 2, "no call": 4}


def test_a_coarser_scheme_reads_labels_through_the_finer():
    finer = LabelMap(PLACES, [LabelRule("outer", ("Golgi", "Cell wall"))])
    assert LabelMap(NUCLEAR, finer=finer).count({"outer": 2, "Golgi": 1, "nucl": 5}) == {"other": 3, "Nucleus": 5}


def test_unmapped_labels_are_named_unless_no_protein_has_them():
    with pytest.raises(UnmappedLabels, match="'moon', 'sun'") as error:
        LabelMap(PLACES).count({"sun": 1, "moon": 1, "star": 0, "nucl": 1})
    assert error.value.labels == ["moon", "sun"]


def test_matrix_rows_are_read_as_calls_are_and_added_up():
    labels = LabelMap(PLACES, [LabelRule("envelope", ("Nucleus",)), LabelRule("Unknown", ())])
    matrix = Matrix.of(["nucl", "envelope", "golgi", "Unknown"], ["NUCL", "golgi"], [[5, 1], [2, 0], [1, 7], [3, 4]])
    assert labels.matrix(matrix) == Matrix.of(
        ["Nucleus", "Golgi", "no call"], ["Nucleus", "Golgi"], [[7, 1], [1, 7], [3, 4]]
    )


def test_rules_do_not_rename_what_was_observed():
    labels = LabelMap(PLACES, [LabelRule("envelope", ("Nucleus",))])
    with pytest.raises(UnmappedLabels, match="'envelope'"):
        labels.matrix(Matrix.of(["nucl", "golgi"], ["envelope", "golgi"], [[1, 0], [0, 1]]))
