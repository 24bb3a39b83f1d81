"""Turns an archive into an upload for each of its files, all or none."""

from functools import partial
from pathlib import PurePosixPath

from distributions.models import Job, Upload
from distributions.queue.kinds import Commit
from distributions.queue.running import storable
from distributions.services.uploads.batches import admit
from distributions.services.uploads.filing_order import release
from distributions.services.uploads.reading import limits
from distributions.stored_files import local_copy, scratch_file, store
from predictors.formats.archives import unpack


def run(job: Job) -> Commit:
    archive = Upload.objects.select_related("batch").get(pk=job.arguments["upload"])
    assert archive.file
    members = []
    with local_copy(archive.file) as path, scratch_file() as scratch:
        for name, pieces in unpack(path, name=archive.filename, limits=limits()):
            if archive.batch.routing["manifest_name"] in (name, PurePosixPath(name).name):
                continue
            with scratch.open("wb") as target:
                target.writelines(pieces)
            inherited = {"archive": archive, "owner_id": archive.owner_id, "mends_id": archive.mends_id}
            members.append(Upload(filename=storable(name), file=store(scratch, temporary=True), **inherited))
    return partial(_end, archive, members, Upload.Step.UNPACKED)


def fail(job: Job, error: str) -> None:
    _end(Upload.objects.get(pk=job.arguments["upload"]), [], Upload.Step.FAILED, error)


def _end(archive: Upload, members: list[Upload], step: str, error: str = "") -> None:
    archive.end(step, error)
    admit(archive.batch, members)
    release()
