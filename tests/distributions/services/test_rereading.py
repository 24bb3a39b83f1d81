"""What an upgrade makes of the runs that 0.1.0 stored, and of files that it misread."""

from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from distributions.models import Job, Part, PredictionSet, Upload
from distributions.services.results.upgrades import follow_release
from distributions.services.uploads.sets import calls_held, stored_calls
from distributions.stored_files import scratch_file, store
from predictors.catalogue import shipped
from tests.distributions.test_batches import signalp
from tests.distributions.test_repairs import HERE, RUN, Y1, Y2, Y3, holds, ids, mend, repair
from tests.lab import calls_table, work
from tests.studies import add, done, simulated
from tests.visitor import Visitor

migration = import_module("distributions.migrations.0002_runs_are_their_files")


def as_released(**facts):
    """Leaves the sets as 0.1.0 had them, each with a merged file and no parts, and migrates them."""
    for row in PredictionSet.objects.all():
        fields = stored_calls(replace(calls_held(row), **facts))
        fields["file"].save()
        PredictionSet.objects.filter(pk=row.pk).update(**fields | {"part_ids": [], "combination_counts": {}})
    Part.objects.all().delete()
    Upload.objects.update(owner=None, asks="")
    for step in (migration.describe_uploads, migration.count_combinations, migration.make_parts):
        step(apps, SimpleNamespace(connection=connection))


def misread(name, content):
    """Swaps an upload's bytes, so that today's reader makes something else of it than what is stored."""
    with scratch_file() as path:
        path.write_text(content)
        file = store(path)
    file.save()
    Upload.objects.filter(filename=name).update(file=file)


def upgrade():
    for _ in range(2):
        follow_release(shipped())
        work()
    assert list(Job.objects.filter(kind="reread").values_list("status", flat=True)) == ["done"]


@pytest.fixture
def uploads(lab):
    """Two chunks in one batch, and a third that was added."""
    first = lab.upload({"y1.csv": Y1, "y2.csv": Y2}, **HERE)
    return ids(first + lab.upload({"y3.csv": Y3}, existing="add", **HERE))


def test_a_released_run_keeps_its_sets_and_its_files_come_apart(lab, uploads):
    (asking,) = lab.upload({"small.csv": calls_table(900, other=2)}, **HERE)
    as_released()
    assert lab.read(f"uploads/{asking['id']}/") == asking
    assert "being read again" in lab.post(f"uploads/{uploads[0]}/withdraw/", preview=True).json()["detail"]
    upgrade()
    assert list(PredictionSet.objects.values_list("status", "combination_counts")) == [
        ("current", {"other": 80, "membrane": 34}),
        ("superseded", {"other": 70, "membrane": 30}),
    ]
    assert {one["status"] for one in lab.upload(RUN, **HERE)} == {"duplicate"}
    assert repair(lab, uploads[1], "withdraw") == {"cell": 64}


def test_a_misread_file_gets_a_new_set_and_the_old_one_stays_in_the_past(lab, uploads):
    as_released()
    misread("y2.csv", calls_table(50, other=55))
    misread("y3.csv", calls_table(105, other=14))
    before, then = lab.read("proteomes/cell/comparison/")["results"], timezone.now().isoformat()
    upgrade()
    (result,) = lab.read("proteomes/cell/comparison/")["results"]
    assert result["estimates"]["raw"]["membrane"]["fraction"] == 10 / 119
    assert lab.read("proteomes/cell/comparison/", as_of=then)["results"] == before
    assert lab.post(f"uploads/{uploads[1]}/undo/", reason="no").status_code == 400


def test_a_file_that_is_now_refused_flags_its_set_until_it_is_mended(lab, uploads):
    as_released()
    misread("y2.csv", Y2 + "P99")
    upgrade()
    (result,) = lab.read("proteomes/cell/comparison/")["results"]
    assert result["proteins"] == 114 and "y2.csv was misread" in str(result["notes"])
    assert lab.read("attention/")["misread_sets"]["count"] == 1
    assert "mend or withdraw it first" in lab.post(f"uploads/{uploads[1]}/move/", existing="add").json()["detail"]
    mend(lab, uploads[1], Y2)
    assert (holds(), lab.read("attention/")["misread_sets"]["count"]) == (114, 0)


def flagged(lab):
    """The files that the current set's notes name."""
    (row,) = lab.read("prediction-sets/", status="current")["results"]
    assert lab.read("attention/")["misread_sets"]["count"] == bool(row["notes"])
    return [name for name in RUN if f"{name} was misread" in str(row["notes"])]


def test_several_refused_chunks_are_mended_or_withdrawn_one_by_one(lab, uploads):
    as_released()
    misread("y1.csv", Y1 + "P99")
    misread("y2.csv", Y2 + "P99")
    upgrade()
    assert (repair(lab, uploads[0], "withdraw"), flagged(lab)) == ({"cell": 14}, ["y2.csv"])
    assert (repair(lab, uploads[0], "undo"), flagged(lab)) == ({"cell": 114}, ["y1.csv", "y2.csv"])
    mend(lab, uploads[1], Y2)
    assert (holds(), flagged(lab)) == (64, ["y1.csv"])
    mend(lab, uploads[0], Y1)
    assert (holds(), flagged(lab)) == (114, [])
    (result,) = lab.read("proteomes/cell/comparison/")["results"]
    assert result["estimates"]["raw"]["membrane"]["fraction"] == 34 / 114


def test_a_run_with_only_refused_chunks_left_holds_nothing_and_stays_flagged(lab):
    lab.upload({"old.csv": calls_table(other=114)}, **HERE)
    y1, y2, y3 = ids(lab.upload(RUN, **HERE))
    as_released()
    for name, content in RUN.items():
        misread(name, content + "P999")
    upgrade()
    assert (repair(lab, y1, "withdraw"), flagged(lab)) == ({"cell": 0}, ["y2.csv", "y3.csv"])
    assert lab.read("proteomes/cell/comparison/")["results"] == []
    row = PredictionSet.objects.current().get()
    for page in (
        "",
        f"distributions/predictionset/{row.pk}/change/",
        f"distributions/proteome/{row.proteome_id}/change/",
    ):
        Visitor(lab).read(page)
    assert (repair(lab, y2, "withdraw"), flagged(lab)) == ({"cell": 0}, ["y3.csv"])
    mend(lab, y3, Y3)
    assert (holds(), flagged(lab)) == (14, [])


def test_a_file_that_now_tells_its_mode_supersedes_its_set_without_withdrawing_it(lab):
    lab.add_set(signalp(range(5)), proteome="cell")
    as_released(mode=None)
    upgrade()
    assert list(PredictionSet.objects.values_list("status", "mode")) == [("current", "eukarya"), ("superseded", "")]


def test_a_benchmark_of_a_merged_run_is_cleared_when_its_chunk_is_restored(lab):
    truth, calls = simulated(60)
    add(lab, "ref@1", dict(list(truth.items())[:30]))
    reference = add(lab, "ref@1", dict(list(truth.items())[30:]), existing="add")
    predictions = add(lab, "good@1", calls["good@1"])
    done(lab, "benchmarks/", name="Simulated", reference=reference, predictions=predictions)
    as_released()
    upgrade()
    for action, doubts in (("withdraw", 1), ("restore", 0)):
        repair(lab, Upload.objects.first().pk, action)
        assert lab.read("attention/")["doubts"]["count"] == doubts
        assert ("matrix-in-doubt" in str(lab.result(predictions)["notes"])) == bool(doubts)
