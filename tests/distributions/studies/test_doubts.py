"""A measured matrix is in doubt once what it was measured from has been corrected."""

import pytest
from django.utils import timezone

from distributions.models import PredictionSet
from tests.lab import attached, ok, work
from tests.studies import CLASSES, add, add_all, done, edit, refusal, simulated

TRUTH, CALLS = simulated(120)
GOOD = CALLS["good@1"]


@pytest.fixture
def sets(lab):
    edit(lab, "proteomes/cell/", organism="animals")
    predictions, reference = add_all(lab, {"good@1": GOOD, "ref@1": TRUTH}).values()
    return {"name": "Simulated", "predictions": predictions, "reference": reference}


def doubts(lab):
    """The benchmark's flags. The result that its matrix corrects, and the home page, must agree."""
    (benchmark,) = lab.read("benchmarks/")["results"]
    (result,) = lab.read("proteomes/cell/comparison/")["results"]
    assert ("matrix-in-doubt" in [note["code"] for note in result["notes"]]) == bool(benchmark["flags"])
    assert lab.read("attention/")["doubts"]["count"] == len(benchmark["flags"])
    return " ".join(benchmark["flags"])


def relabelled(calls, how_many):
    return calls | {protein: CLASSES[CLASSES.index(calls[protein]) - 1] for protein in list(calls)[:how_many]}


def set_id_map(lab, shift):
    rows = "".join(f"P{number},Q{number + shift}\n" for number in range(120))
    ok(lab.client.post("/api/v1/proteomes/cell/id-map/", {"file": attached("ids.csv", rows)}, format="multipart"))
    work()


@pytest.mark.parametrize(("ref", "calls"), [("ref@1", TRUTH), ("good@1", GOOD)])
def test_a_set_that_is_corrected_but_not_one_that_is_updated(lab, sets, ref, calls):
    done(lab, "benchmarks/", **sets)
    add(lab, ref, relabelled(calls, 6))
    add(lab, ref, {f"R{number}": CLASSES[0] for number in range(20)}, existing="add")
    assert not doubts(lab)
    corrected = add(lab, ref, relabelled(calls, 20))
    assert "replaced by other calls" in doubts(lab)
    lab.create(f"prediction-sets/{corrected}/withdraw/", reason="it was right before")
    assert not doubts(lab)


def test_an_id_map_that_is_replaced(lab, sets):
    set_id_map(lab, 1)
    done(lab, "benchmarks/", **sets)
    set_id_map(lab, 0)
    assert "id map of A cell that has been replaced" in doubts(lab)
    set_id_map(lab, 1)
    assert not doubts(lab)


def test_an_organism_that_is_changed_but_not_one_that_is_narrowed(lab, sets):
    done(lab, "benchmarks/", **sets)
    edit(lab, "proteomes/cell/", organism="human")
    set_id_map(lab, 0)
    assert not doubts(lab)
    edit(lab, "proteomes/cell/", organism="yeast")
    assert "took A cell to be 'animals'" in doubts(lab)


def test_two_kinds_of_organism_are_joined_only_through_an_id_map(lab, sets):
    lab.create("proteomes/", slug="yeast", name="Yeast", organism="yeast")
    sets["predictions"] = add(lab, "good@1", GOOD, "yeast")
    assert "is each proteome's organism right?" in refusal(lab, "benchmarks/", **sets)
    set_id_map(lab, 0)
    assert done(lab, "benchmarks/", **sets)["tally"]["used"] == 120


def repair(lab, prediction_set, action):
    """Withdraws or restores the file that began a set."""
    upload = PredictionSet.objects.get(pk=prediction_set).uploads.earliest("pk")
    lab.create(f"uploads/{upload.pk}/{action}/", reason="a test")


def test_a_corrected_set_whose_calls_are_sent_again(lab, sets):
    done(lab, "benchmarks/", **sets)
    add(lab, "ref@1", relabelled(TRUTH, 20))
    again = add(lab, "ref@1", dict(reversed(TRUTH.items())), existing="replace")
    assert not doubts(lab)
    lab.create(f"prediction-sets/{again}/withdraw/", reason="a test")
    assert "replaced by other calls" in doubts(lab)


@pytest.mark.parametrize(("later", "existing"), [(relabelled(TRUTH, 3), "replace"), ({"R1": CLASSES[0]}, "add")])
def test_a_superseded_set_that_is_withdrawn_and_restored(lab, sets, later, existing):
    done(lab, "benchmarks/", **sets)
    add(lab, "ref@1", later, existing=existing)
    then = {}
    for action in ("withdraw", "restore") * 2:
        repair(lab, sets["reference"], action)
        assert ("was withdrawn" in doubts(lab)) if action == "withdraw" else not doubts(lab)
        then[timezone.now().isoformat()] = lab.read("benchmarks/")
    assert {moment: lab.read("benchmarks/", as_of=moment) for moment in then} == then


def test_restoring_a_set_under_one_that_contradicts_it_lifts_no_doubt(lab, sets):
    done(lab, "benchmarks/", **sets)
    repair(lab, sets["reference"], "withdraw")
    add(lab, "ref@1", relabelled(TRUTH, 20))
    repair(lab, sets["reference"], "restore")
    assert doubts(lab)
