import os
import time
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from distributions.jobs.housekeeping import tidy
from distributions.models import Job, StoredFile
from distributions.queue.running import claim, fail
from distributions.stored_files import faulty_files, store
from tests.lab import PAPER, calls_table, ok, work


@pytest.fixture
def number(lab):
    chunks = {"1.csv": calls_table(membrane=3), "2.csv": calls_table(3, other=7)}
    return lab.upload(chunks, proteome="cell", version="tool@1")[0]["prediction_sets"][0]


def age(path):
    os.utime(path, (time.time() - 86400,) * 2)


def test_old_housekeeping_jobs_go_and_the_jobs_of_uploads_stay(lab, number):
    tidy()
    assert Job.objects.filter(kind="refresh").exists()
    Job.objects.update(finished=timezone.now() - timedelta(days=2))
    tidy()
    assert set(Job.objects.values_list("kind", flat=True)) == {"read", "file"}
    assert lab.read("batches/")["results"][0]["status"] == "done"


def test_a_failed_refresh_is_tried_again(lab, number):
    matrix = ok(lab.post("matrices/", version="tool@1", benchmark="simulated", source="a test", **PAPER))
    fail(claim(), "a passing fault")
    tidy()
    tidy()
    assert Job.objects.unfinished().count() == 1
    work()
    assert lab.result(number)["matrix"] == matrix["id"]


def test_only_old_files_that_this_database_stored_and_nothing_needs_are_swept(lab, number, tmp_path):
    (tmp_path / "file").write_text("left by a crash")
    old, young = store(tmp_path / "file").name, store(tmp_path / "file").name
    anothers = default_storage.save("stored/20200101-000000-000000/file", ContentFile("another database's"))
    store(tmp_path / "file").save()  # as the calls of a duplicate are
    before = set(StoredFile.objects.values_list("name", flat=True))
    for name in (old, anothers, *before):
        age(default_storage.path(name))
    tidy()
    needed = set(StoredFile.objects.values_list("name", flat=True))
    assert (len(before), len(needed)) == (5, 4)
    assert set(filter(default_storage.exists, {old, young, anothers, *before})) == {young, anothers, *needed}
    assert list(faulty_files()) == []


def test_old_temporary_files_are_swept(db, settings, tmp_path):
    settings.SCRATCH = tmp_path
    (tmp_path / "folder").mkdir()
    for name in ("folder/file", "old.upload", "young.upload"):
        (tmp_path / name).touch()
    age(tmp_path / "folder")
    age(tmp_path / "old.upload")
    tidy()
    assert [path.name for path in tmp_path.iterdir()] == ["young.upload"]
