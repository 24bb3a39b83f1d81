import pytest

from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.domain.organisms import Organism, could_be, find_organism
from predictors.domain.schemes import Scheme, SchemeClass

TREE = shipped().organisms


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (SchemeClass("b", ("A",)), "two classes"),
        (SchemeClass("b|c"), "cannot name"),
        (SchemeClass("No call"), "cannot"),
    ],
)
def test_a_name_means_one_class(second, cause):
    with pytest.raises(InputError, match=cause):
        Scheme("s", "S", (SchemeClass("a"), second))


def test_organisms_rule_out_classes_for_all_below_them():
    schemes = shipped().schemes
    assert schemes["localization"].ruled_out(TREE["yeast"]) == ("Plastid",)
    assert schemes["localization"].ruled_out(TREE["eukaryotes"]) == ()
    assert schemes["bacterial-localization"].ruled_out(TREE["s-pyogenes"]) == ("Periplasm", "Outer membrane")
    assert not schemes["localization"].suits(TREE["e-coli"])


def test_a_group_could_be_a_member_of_any_group_in_it():
    members = could_be(TREE["gram-positive"], TREE.values())
    assert [one.lineage[-2] for one in members] == ["gram-positive", "b-subtilis", "s-pyogenes"]


def test_a_slug_beats_a_synonym_and_a_shared_name_is_refused():
    insects, twin = Organism("Insecta", (*TREE["animals"].lineage, "insects")), Organism("Insecta", ("bugs",))
    assert find_organism("Insects", [*TREE.values(), insects]) is insects
    with pytest.raises(InputError, match="could be insects or bugs"):
        find_organism("insecta", [insects, twin])


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("FUNGI", "fungi"),
        ("homo_sapiens", "human"),
        ("S. cerevisiae", "yeast"),
        ("E. coli", "e-coli"),
        ("Gram negative", "gram-negative"),
        ("gram-", "gram-negative"),
        ("gram+", "gram-positive"),
        ("gram", None),
        ("", None),
    ],
)
def test_organisms_are_found_as_people_type_them(text, slug):
    assert find_organism(text, TREE.values()) == TREE.get(slug)
