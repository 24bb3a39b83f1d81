"""Reads one upload into a part for each method in it."""

from functools import partial

from distributions.models import Job, Upload
from distributions.queue.kinds import Commit
from distributions.services.results.staleness import PROTEOMES_PER_JOB
from distributions.services.uploads.filing_order import release
from distributions.services.uploads.reading import fetched
from predictors.domain.errors import InputError


def run(job: Job) -> Commit:
    upload = Upload.objects.select_related("batch", "file").get(pk=job.arguments["upload"])
    try:
        with fetched(upload) as original:
            # Recorded first, so that even a file that kills its worker is known to be a chunk of its tool's run.
            upload.format = original.format()
            upload.save(update_fields=["format"])
            parts = original.parts(upload.format, partial(setattr, job, "progress"))
    except InputError as error:
        Upload.objects.filter(pk=upload.pk).update(asks=error.asks if error.asks in Upload.Asks.values else "")
        raise

    def commit() -> None:
        for part in parts:
            assert part.file
            part.file.save()
            part.save()
        upload.detected = [
            {"version": part.version.ref, "mode": part.mode, "proteins": part.proteins} for part in parts
        ]
        upload.step = Upload.Step.READ
        upload.save(update_fields=["detected", "step"])
        _release_in_turn(job, upload)

    return commit


def fail(job: Job, error: str) -> None:
    upload = Upload.objects.get(pk=job.arguments["upload"])
    upload.end(Upload.Step.FAILED, error, upload.asks)
    _release_in_turn(job, upload)


def _release_in_turn(job: Job, upload: Upload) -> None:
    """A large batch is filed some proteomes at a time, since those then share the jobs that follow."""
    if (job.rank + 1) % PROTEOMES_PER_JOB == 0 or not upload.batch.uploads.filter(step=Upload.Step.UNREAD).exists():
        release()
