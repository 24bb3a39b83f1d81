"""Registering things, and a matrix's review."""

import pytest

from predictors.models import Organism
from predictors.services.snapshot import Snapshot
from tests.lab import PAPER, attached
from tests.visitor import Visitor

FACTS = {"version": "tool@1", "benchmark": "simulated", "source": "a test"}


def status(lab, *matrices):
    return [lab.read(f"matrices/{matrix['id']}/")["status"] for matrix in matrices]


def post_file(lab, text, **fields):
    return lab.client.post("/api/v1/matrices/", FACTS | fields | {"file": attached("m.csv", text)}, format="multipart")


def test_a_matrix_file_is_read_either_way_round(lab):
    stored = post_file(lab, "observed\\predicted,membrane,other\nmembrane,4950,50\nother,1500,13500\n").json()
    assert stored["counts"] == PAPER["counts"] and stored["independent"] is None


def test_a_matrix_file_must_say_which_way_round_it_is(lab):
    text = ",membrane,other\nmembrane,4950,1500\nother,50,13500\n"
    refused = post_file(lab, text)
    assert refused.status_code == 400 and "predicted\\observed" in refused.json()["detail"]
    assert post_file(lab, text, rows="predicted").json()["counts"] == PAPER["counts"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"counts": [[1, -2], [3, 4]]}, "negative"),
        ({"counts": [[1, 2], [3]]}, "'other' has 1 counts"),
        ({"counts": [[0.9, 0.1], [0.1, 0.9]]}, "integer"),
        ({"counts": [[0, 0], [0, 0]]}, "zero"),
        ({"observed": ["membrane", "nucleus"]}, "'nucleus'"),
        ({"observed": ["other", "Other"]}, "twice"),
        ({"version": "tool@9"}, "tool@9"),
    ],
)
def test_a_bad_matrix_names_its_cause_and_is_not_stored(lab, fields, cause):
    response = lab.post("matrices/", **FACTS | PAPER | fields)
    assert response.status_code == 400 and cause in response.json()["detail"]
    assert lab.read("matrices/", version="tool@1")["count"] == 0


def test_retractions_walk_back_along_the_chain(lab):
    first = lab.add_matrix("tool@1")
    second = lab.add_matrix("tool@1", supersedes=first["id"])
    third = lab.add_matrix("tool@1", supersedes=second["id"])
    lab.create(f"matrices/{second['id']}/retract/", reason="wrong")
    assert status(lab, first, second, third) == ["superseded", "retracted", "approved"]
    lab.create(f"matrices/{third['id']}/retract/", reason="wrong too")
    assert status(lab, first, second, third) == ["approved", "retracted", "retracted"]


def test_two_drafts_cannot_both_supersede_one_matrix(lab, contributor):
    first = lab.add_matrix("tool@1")
    drafts = [contributor.add_matrix("tool@1", supersedes=first["id"]) for _ in range(2)]
    assert [lab.post(f"matrices/{draft['id']}/approve/").status_code for draft in drafts] == [200, 400]
    lab.create(f"matrices/{drafts[1]['id']}/retract/", reason="too late")
    assert status(lab, first, *drafts) == ["superseded", "approved", "retracted"]


def test_a_correction_is_for_the_organisms_of_the_matrix_that_it_corrects(lab):
    first = lab.add_matrix("tool@1", organisms=["plants"])
    assert lab.add_matrix("tool@1", supersedes=first["id"])["organisms"] == ["plants"]


def test_a_scheme_s_names_must_differ_and_its_classes_stay_once_they_are_used(lab):
    clash = lab.post(
        "schemes/", slug="s", name="S", classes=[{"name": "in side"}, {"name": "b", "synonyms": ["In_Side"]}]
    )
    assert clash.status_code == 400 and "two classes" in clash.json()["detail"]
    lab.create("schemes/", slug="s", name="S", classes=[{"name": "a"}, {"name": "b"}])

    def rename(*names):
        return lab.patch("schemes/s/", classes=[{"name": name} for name in names]).json().get("detail", "")

    assert not rename("a", "c")
    lab.create("label-rules/", version=lab.add_version("own@1", "s"), scheme="s", label="x", classes=["a"])
    assert "names the class 'a'" in rename("b", "c")
    lab.add_set("class,count\na,1\nc,2\n", proteome="cell", version="own@1")
    assert "Results name the class 'c'" in rename("a", "b")
    assert not rename("a", "b", "c")


def test_a_grouping_cannot_change_what_past_results_say(lab):
    lab.add_set("class,count\nNucleus,1\nCytoplasm,2\n", proteome="cell", version="yloc@1")
    groups = lab.read("schemes/nucleus-or-not/")["groups"]
    groups["localization"]["Cytoplasm"] = "Nucleus"
    assert lab.patch("schemes/nucleus-or-not/", groups=groups).status_code == 400


@pytest.mark.parametrize(
    ("path", "fields"),
    [("predictors/tool/", {"slug": "x"}), ("versions/tool@1/", {"version": "2"}), ("proteomes/cell/", {"slug": "x"})],
)
def test_public_names_are_permanent(lab, path, fields):
    assert lab.patch(path, **fields).status_code == 400 and lab.get(path).status_code == 200


def test_the_inputs_of_a_result_cannot_be_deleted(lab):
    lab.add_set("class,count\nmembrane,1\nother,2\n", proteome="cell", version="tool@1")
    for path in ("proteomes/cell/", "versions/tool@1/", "predictors/tool/", "schemes/membrane/"):
        assert lab.client.delete(f"/api/v1/{path}").status_code == 400
    assert lab.client.delete(f"/api/v1/versions/{lab.add_version('tool@2')}/").status_code == 204


def test_what_another_entry_lists_cannot_be_deleted(lab):
    """Or a matrix for algae would silently become one for any organism."""
    for slug in ("algae", "amoebae", "ciliates", "euglenids", "unused"):
        lab.create("organisms/", slug=slug, name=slug)
    lab.add_matrix("tool@1", organisms=["algae"])
    lab.add_version("second@1", organisms=["amoebae"], mode_organisms={"cilia": "ciliates"})
    lab.create("schemes/", slug="fine", name="Fine", classes=[{"name": "a"}, {"name": "b"}])
    classes, groups = [{"name": "a"}, {"name": "b", "absent_from": ["euglenids"]}], {"fine": {"a": "a", "b": "b"}}
    lab.create("schemes/", slug="coarse", name="Coarse", classes=classes, groups=groups)
    lab.create("versions/", predictor="tool", version="2", schemes=["coarse"])
    needed = [f"organisms/{slug}" for slug in ("algae", "amoebae", "ciliates", "euglenids")]
    for path in (*needed, "schemes/fine", "schemes/coarse"):
        assert "needs it" in lab.client.delete(f"/api/v1/{path}/").json()["detail"]
    algae = Organism.objects.get(slug="algae").pk
    assert "Confusion matrix: matrix" in Visitor(lab).read(f"predictors/organism/{algae}/delete/")
    assert lab.client.delete("/api/v1/organisms/unused/").status_code == 204


def test_a_default_mode_must_be_one_that_the_tool_has(lab):
    assert "has no mode 'acurate'" in lab.patch("versions/deeploc@2.1/", default_mode="acurate").json()["detail"]
    assert lab.patch("versions/signalp@5.0/", default_mode="Gram+").json()["default_mode"] == "gram-positive"
    assert lab.patch("versions/tool@1/", default_mode="any word").status_code == 200


def test_an_edit_is_logged_with_its_author_and_both_values(lab):
    lab.patch("predictors/tool/", name="Tool")
    event = lab.read("events/")["results"][0]
    assert (event["actor"], event["changes"]) == (lab.user.username, {"name": ["tool", "Tool"]})


def test_correcting_a_benchmarks_counts_keeps_its_overlap_with_the_training_set(lab):
    first = lab.add_matrix("tool@1", independent=False)
    second = lab.add_matrix("tool@1", supersedes=first["id"])
    third = lab.add_matrix("tool@1", supersedes=second["id"], benchmark="other proteins")
    assert (second["independent"], third["independent"]) == (False, None)


def test_a_misspelt_field_is_refused_rather_than_ignored(lab):
    for response, meant in [
        (lab.post("proteomes/", slug="new", name="New", organsim="yeast"), "organism"),
        (lab.post("matrices/", **FACTS, **PAPER, organism="yeast"), "organisms"),
        (lab.post("matrices/", **FACTS, **PAPER, independant=False), "independent"),
        (lab.get("proteomes/cell/comparison/", asof="2024-05-31"), "as_of"),
    ]:
        assert response.status_code == 400 and f"is it '{meant}'?" in response.json()["detail"]
    assert lab.get("proteomes/new/").status_code == 404


def test_registering_a_tool_does_not_read_the_other_tools(lab, monkeypatch):
    sizes, build = [], Snapshot.__init__

    def counted(registry, *arguments):
        build(registry, *arguments)
        sizes.append(len(registry.versions))

    monkeypatch.setattr(Snapshot, "__init__", counted)
    lab.create("label-rules/", version=lab.add_version("new@1"), scheme="membrane", label="odd", classes=["other"])
    lab.add_matrix("new@1")
    assert set(sizes) == {1}
