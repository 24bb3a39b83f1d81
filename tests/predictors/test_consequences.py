"""What an entry may do to the rest of the registry, and who may do it."""

import pytest

from predictors.models import Predictor
from tests.lab import calls_table


def rule(version, scheme, label, *classes, **more):
    return "label-rules/", {"version": version, "scheme": scheme, "label": label, "classes": classes} | more


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (rule("tool@1", "membrane", "Membrane", "other"), "already means"),
        (rule("tmhmm@2.0", "membrane", "none", organism="yeast"), "already means"),
        (rule("tmhmm@2.0", "membrane-type", "TM", "other"), "already means"),
        (rule("tmhmm@2.0", "membrane", "NA", "other"), "means no call"),
        (rule("tmhmm@2.0", "membrane", "NA"), "means no call"),
        (rule("tmhmm@2.0", "signal-peptide", "new", "other"), "answers 'signal-peptide'"),
        (rule("targetp@2.0", "mitochondrion-or-not", "new", "other"), "answers 'mitochondrion-or-not'"),
        (("organisms/", {"slug": "mammals", "name": "Mammalia", "parent": "animals"}), "already means Animals"),
        (("organisms/", {"slug": "d", "name": "Drosophila", "parent": "animals"}), "already means Drosophila mel"),
        (("versions/", {"predictor": "signalp", "version": "6"}), "another way to write signalp@6.0"),
    ],
)
def test_only_a_curator_changes_what_other_peoples_files_mean(lab, contributor, entry, cause):
    path, fields = entry
    refused = contributor.post(path, **fields)
    assert refused.status_code == 403 and cause in refused.json()["detail"]
    assert lab.post(path, **fields).status_code == 201


def test_a_contributor_gives_an_unknown_label_its_first_meaning(lab, contributor):
    path, fields = rule("tool@1", "membrane", "new", "other")
    assert contributor.post(path, **fields).status_code == 201


def test_a_contributor_shapes_a_tool_of_their_own_until_someone_else_uses_it(lab, contributor):
    def post(label):
        path, fields = rule("mine@1", "membrane", label, "other")
        return contributor.post(path, **fields).status_code

    contributor.add_set(calls_table(membrane=3, other=4), proteome="cell", version=contributor.add_version("mine@1"))
    assert post("none") == 201
    lab.create("proteomes/", slug="second", name="Second")
    lab.add_set(calls_table(membrane=3, other=4), proteome="second", version="mine@1")
    assert post("NA") == 403


def test_nobody_makes_a_name_ambiguous(curator):
    refused = curator.post("organisms/", slug="medfly", name="Ceratitis capitata", synonyms=["Fly"])
    assert refused.status_code == 400 and "already means Drosophila" in refused.json()["detail"]
    assert curator.patch("organisms/mouse/", synonyms=["humans"]).status_code == 400
    assert curator.patch("organisms/mouse/", synonyms=["mice"]).status_code == 200
    assert "letter case" in curator.post("predictors/", slug="SignalP", name="S", scheme="membrane").json()["detail"]


def test_no_two_predictors_or_schemes_have_one_name(curator):
    for refused in (
        curator.post("predictors/", slug="mine", name="deeploc", scheme="membrane"),
        curator.patch("predictors/yloc/", name="DeepLoc"),
        curator.patch("schemes/membrane/", name="Eukaryotic localization"),
    ):
        assert refused.status_code == 400 and "has that name" in refused.json()["detail"]
    assert curator.patch("predictors/deeploc/", name="DEEPLOC").status_code == 200


def test_a_synonym_or_rule_that_a_matrix_needs_stays(lab):
    classes = [{"name": "a", "synonyms": ["first"]}, {"name": "b"}]
    lab.create("schemes/", slug="s", name="S", classes=classes)
    path, fields = rule(lab.add_version("own@1", "s"), "s", "second", "b")
    address = f"/api/v1/{path}{lab.create(path, **fields)['id']}/"
    matrix = lab.add_matrix("own@1", predicted=["a", "second"], observed=["first", "b"])["id"]
    bare = [{"name": "a"}, {"name": "b"}]
    assert f"matrix {matrix} (own@1) needs that" in lab.patch("schemes/s/", classes=bare).json()["detail"]
    assert "'second'" in lab.client.delete(address).json()["detail"]
    assert lab.read("schemes/s/")["classes"][0]["synonyms"] == ["first"]
    lab.create(f"matrices/{matrix}/retract/", reason="unwanted")
    assert (lab.patch("schemes/s/", classes=bare).status_code, lab.client.delete(address).status_code) == (200, 204)


def test_a_default_version_must_exist(lab):
    assert "no version '2'" in lab.patch("predictors/tool/", default_version="2").json()["detail"]
    lab.add_version("tool@2")
    assert lab.patch("predictors/tool/", default_version="2").status_code == 200
    assert "needs it" in lab.client.delete("/api/v1/versions/tool@2/").json()["detail"]


def test_a_version_is_not_linked_to_itself(lab):
    lab.add_version("tool@2")
    assert lab.patch("versions/tool@1/", linked_to="tool@1").status_code == 400
    assert lab.patch("versions/tool@2/", linked_to="tool@1", reason="same model").status_code == 200
    event = lab.read("events/")["results"][0]
    assert (event["changes"], event["reason"]) == ({"linked_to": [None, "tool@1"]}, "same model")
    assert lab.patch("versions/tool@1/", linked_to="tool@2").status_code == 400


def test_a_mode_implies_a_known_organism_and_is_matched_in_any_letter_case(lab):
    assert "'plnats'" in lab.patch("predictors/tool/", mode_organisms={"green": "plnats"}).json()["detail"]
    saved = lab.patch("predictors/tool/", mode_organisms={"Green": "plants"}).json()
    assert saved["mode_organisms"] == {"green": "plants"}


def test_an_ensemble_is_only_built_and_keeps_its_kind_and_scheme(lab):
    by_hand = lab.post("predictors/", slug="vote", name="Vote", scheme="membrane", kind="ensemble")
    for refused in (by_hand, lab.patch("predictors/tool/", kind="ensemble")):
        assert "POST ensembles/" in refused.json()["detail"]
    Predictor.objects.filter(slug="tool").update(kind="ensemble")
    for name, value in {"kind": "computational", "scheme": "localization"}.items():
        assert f"the {name} of this predictor cannot" in lab.patch("predictors/tool/", **{name: value}).json()["detail"]
    assert lab.patch("predictors/tool/", name="Renamed", kind="ensemble").status_code == 200
