"""Claiming a job, keeping it alive and ending it exactly once."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import QuerySet
from django.db.models.functions import Now

from distributions.jobs.kinds import Outdated, handler
from distributions.models import Job, Status
from predictors.domain.errors import InputError
from predictors.services.ledger import writing

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1


def run_next() -> bool:
    """Returns False if there was nothing to do."""
    job = claim()
    if job:
        with _heartbeat(job):
            run(job)
    return job is not None


def claim() -> Job | None:
    queued = Job.objects.filter(status=Status.QUEUED)
    while job := queued.order_by("rank", "id").first():
        claimed = {"status": Status.RUNNING, "attempt": job.attempt + 1, "heartbeat": Now()}
        if queued.filter(pk=job.pk, attempt=job.attempt).update(**claimed):
            job.attempt += 1
            return job
    return None


def run(job: Job) -> None:
    started = time.monotonic()
    try:
        commit = handler(job.kind).run(job)
        with writing():
            if _ours(job).update(status=Status.DONE, progress=1, finished=Now()) and (result := commit()):
                Job.objects.filter(pk=job.pk).update(result=result)
        log.info("%s done in %.2f s", job, time.monotonic() - started)
    except Outdated:
        _ours(job).update(status=Status.QUEUED)
    except (OperationalError, InterfaceError):
        # The fault is the database's, not the job's. Its heartbeat stops, and the sweeper queues it again.
        log.exception("%s lost the database", job)
        raise
    except ValidationError as error:
        fail(job, " ".join(error.messages))
    except (InputError, PermissionDenied) as error:
        fail(job, str(error))
    except OSError as error:
        log.exception("%s could not use its files", job)
        fail(job, f"the server could not read or store a file: {error.strerror or error}")
    except Exception as error:
        log.exception("%s crashed", job)
        fail(job, f"a fault in protcensus ({type(error).__name__}); the worker's log has the details under {job}")


def fail(job: Job, error: str) -> None:
    error = storable(error)
    with writing():
        if _ours(job).update(status=Status.FAILED, error=error, finished=Now()):
            log.info("%s failed: %r", job, error)
            if record := getattr(handler(job.kind), "fail", None):
                record(job, error)


def storable(text: str) -> str:
    """Messages and file names quote users' bytes, and PostgreSQL takes no NUL or broken Unicode."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def _ours(job: Job) -> QuerySet[Job]:
    """Empty once the job has been swept, so an attempt that only seemed dead can change nothing."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Status.RUNNING)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    """Also publishes `job.progress`, which a handler may set as it goes."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            try:
                _ours(job).update(heartbeat=Now(), progress=job.progress)
            except DatabaseError:
                with suppress(DatabaseError):
                    connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
