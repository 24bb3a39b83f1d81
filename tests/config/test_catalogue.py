from predictors.catalogue import parse, shipped
from tests.config.running import answer, printed, refusal


def test_everything_is_listed_and_can_be_shown():
    catalogue, listing = shipped(), printed("catalogue")
    names = [*catalogue.predictors, *catalogue.matrices, *catalogue.schemes]
    assert len(set(names)) == len(names)
    for name in names:
        assert f"\n{name} " in listing
        assert printed("catalogue", name)
    assert all(slug in listing for slug in catalogue.organisms)


def test_a_matrix_is_shown_with_its_source_and_counts():
    shown = printed("catalogue", "tmhmm2-human")
    assert "bianchi_et_al_2017" in shown
    assert shown.splitlines()[-2].split() == ["membrane", "147", "33"]


def test_json_is_the_catalogue_format():
    assert parse(answer("catalogue")) == shipped()
    assert list(answer("catalogue", "schemes")) == ["schemes"]
    assert answer("catalogue", "tmhmm2-human")["counts"] == [[147, 33], [5, 571]]


def test_an_unknown_name_is_refused():
    assert "nothing named 'tmhmm3'" in refusal("catalogue", "tmhmm3")
