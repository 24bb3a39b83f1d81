"""A deletion, a mend or a second try acts only on what its sender saw."""

from predictors.models import Predictor
from tests.lab import attached, calls_table
from tests.visitor import Visitor, text_of

PLACE = {"proteome": "cell", "version": "tool@1"}


def is_stale(response):
    return response.status_code == 409 and "changed after you opened" in text_of(response)


def held(lab):
    return [row["proteins"] for row in lab.read("prediction-sets/", proteome="cell", status="current")["results"]]


def test_a_deletion_is_refused_if_the_row_or_what_goes_with_it_has_changed(lab):
    visitor = Visitor(lab)
    address = f"predictors/version/{Predictor.objects.get(slug='tool').versions.get().pk}/delete/"
    earlier = visitor.opened(address)
    lab.create("label-rules/", version="tool@1", scheme="membrane", label="TM", classes=["membrane"])
    assert is_stale(visitor.post(address, post="yes", **earlier))
    assert Predictor.objects.get(slug="tool").versions.exists()
    visitor.do(address, post="yes", **visitor.opened(address))
    assert not Predictor.objects.get(slug="tool").versions.exists()


def test_a_second_try_does_not_replace_calls_that_came_after_it_was_opened(lab, contributor):
    lab.add_set(calls_table(membrane=30, other=70), **PLACE)
    (failed,) = contributor.upload({"more.csv": calls_table(500, other=10)}, **PLACE)
    visitor, address = Visitor(lab), f"distributions/upload/{failed['id']}/retry/"
    earlier = visitor.opened(address)
    lab.add_set(calls_table(100, other=400), existing="add", **PLACE)
    assert is_stale(visitor.post(address, existing="replace", **PLACE, **earlier))
    assert held(lab) == [500]
    first, second = visitor.opened(address), visitor.opened(address)
    assert visitor.do(address, existing="add", **PLACE, **first) == visitor.do(
        address, existing="add", **PLACE, **first
    )
    assert is_stale(visitor.post(address, existing="replace", **PLACE, **second))
    assert held(lab) == [510]


def test_a_mend_is_previewed_again_once_its_file_has_moved_and_refused_once_it_is_mended(lab):
    (upload,) = lab.upload({"calls.csv": calls_table(membrane=30, other=70)}, **PLACE)
    lab.create("proteomes/", slug="other", name="Another")
    visitor, address = Visitor(lab), f"distributions/upload/{upload['id']}/mend/"

    def preview(proteins):
        return visitor.do(address, file=attached("mended.csv", calls_table(other=proteins)))

    earlier = preview(90)
    lab.create(f"uploads/{upload['id']}/move/", proteome="other", reason="a test")
    again = visitor.get(visitor.do(earlier, reason="a test")).url
    assert "Another, tool@1 Afterwards from mended.csv 100 90" in visitor.read(again)
    second = preview(80)
    visitor.do(again, reason="a test")
    assert "is in no run" in visitor.refused(second, reason="a test")
    assert [row["proteins"] for row in lab.read("prediction-sets/", status="current")["results"]] == [90]
