"""A pipeline's file holds the calls of several tools. The files are invented."""

import pytest

from tests.lab import ok, work
from tests.predictors.formats.test_pipelines import INTERPROSCAN, hit

EVERY_MODE = INTERPROSCAN + "".join(hit(id, "SignalP_GRAM_POSITIVE", "SignalP-TM") for id in ("P00002", "P00003"))


@pytest.mark.parametrize(("organism", "mode", "hits"), [("yeast", "eukarya", 1), ("b-subtilis", "gram-positive", 2)])
def test_of_signalps_modes_the_one_for_the_organism_is_filed(curator, organism, mode, hits):
    curator.create("proteomes/", slug="cell", name="A cell", organism=organism)
    (upload,) = curator.upload({"scan.tsv": EVERY_MODE}, proteome="cell", proteins=6)
    sets = [curator.read(f"prediction-sets/{number}/") for number in upload["prediction_sets"]]
    assert {one["version"]: (one["mode"], one["labels"]) for one in sets} == {
        "phobius@1.01": ("", {"none": 5, "SP+TM": 1}),
        "signalp@4.1": (mode, {"OTHER": 6 - hits, "SP": hits}),
    }


def test_with_no_organism_no_mode_is_guessed(curator):
    curator.create("proteomes/", slug="cell", name="A cell")
    (upload,) = curator.upload({"scan.tsv": EVERY_MODE}, proteome="cell", proteins=6)
    assert "state the proteome's organism" in upload["error"]


def test_the_mode_for_one_organism_is_not_moved_to_another(curator):
    for organism in ("yeast", "human", "b-subtilis"):
        curator.create("proteomes/", slug=organism, name=organism, organism=organism)
    (upload,) = curator.upload({"scan.tsv": EVERY_MODE}, proteome="yeast", proteins=6)
    path = f"uploads/{upload['id']}/move/"
    assert "upload it there" in curator.post(path, proteome="b-subtilis", reason="a test").json()["detail"]
    assert curator.create(path, proteome="human", reason="a test")["done"]


def signalp(member):
    (row,) = member.read("prediction-sets/", version="signalp@4.1", status="current")["results"]
    return row["mode"], row["labels"]["SP"], "misread" in str(row["notes"])


def change_organism(curator, organism):
    ok(curator.patch("proteomes/cell/", organism=organism))
    work()


def test_the_mode_follows_the_proteome_s_organism(curator):
    curator.create("proteomes/", slug="cell", name="A cell", organism="yeast")
    (upload,) = curator.upload({"scan.tsv": EVERY_MODE}, proteome="cell", proteins=6)
    change_organism(curator, "b-subtilis")
    assert signalp(curator) == ("gram-positive", 2, False)
    change_organism(curator, "e-coli")  # The file has no mode for it.
    assert signalp(curator) == ("gram-positive", 2, True)
    change_organism(curator, "b-subtilis")
    assert signalp(curator) == ("gram-positive", 2, False)
    curator.create(f"uploads/{upload['id']}/withdraw/", reason="a test")
    change_organism(curator, "human")
    curator.create(f"uploads/{upload['id']}/restore/", reason="a test")
    assert signalp(curator) == ("eukarya", 1, False)
