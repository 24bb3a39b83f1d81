"""Claiming a job, keeping it alive and ending it exactly once."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from celery.exceptions import SoftTimeLimitExceeded
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import Error, connection
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from config.celery import TIME_LIMIT
from config.logs import naming
from distributions.models import Job, Status
from distributions.queue.kinds import KINDS, Outdated, handler
from distributions.queue.stopping import Stopped
from distributions.stored_files import discarding_unused
from predictors.domain.errors import InputError
from predictors.history.locking import DATABASE_FAULTS, was_locked_out, writing

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
OUTAGE_PAUSE_SECONDS = 2
TRIES = 3


def claim(kinds: Collection[str] = KINDS) -> Job | None:
    """Takes the next queued job of these kinds, which starts a new attempt."""
    queued = Job.objects.filter(status=Status.QUEUED)
    while job := queued.filter(kind__in=list(kinds)).order_by("rank", "id").first():
        claimed = {"status": Status.RUNNING, "attempt": job.attempt + 1, "heartbeat": Now()}
        if queued.filter(pk=job.pk, attempt=job.attempt).update(**claimed):
            job.attempt += 1
            return job
    return None


def run_in_worker(job: Job, keep_watch: Callable[[], None]) -> None:
    """Runs a job with a heartbeat. A stop, an outage or another's lock is not its fault, and counts as no try."""
    with naming(job):
        try:
            log.info("started for event %s with %s", job.event_id, job.arguments)
            with _heartbeat(job, keep_watch):
                run(job)
        except Stopped:
            connection.close()  # it may have been cut off in mid-query
            log.info("is queued again: its worker is stopping")
            _ours(job).update(status=Status.QUEUED)
            raise
        except ConnectionError as error:
            hand_back(job, str(error))
            time.sleep(OUTAGE_PAUSE_SECONDS)
        except DATABASE_FAULTS as error:
            if was_locked_out(error):
                hand_back(job, "another process holds the write lock")
            elif connection.connection and connection.is_usable():
                log.exception("was refused by the database")
                interrupt(job, f"the database refused it ({error})")
            else:
                hand_back(job, "the database was lost")


def run(job: Job) -> None:
    """Runs a job and stores its outcome or its failure, unless a later attempt has taken it over."""
    started = time.monotonic()
    try:
        with discarding_unused():
            commit = handler(job.kind).run(job)
            with writing():
                ours = _ours(job).update(status=Status.DONE, progress=1, finished=timezone.now())
                if ours and (result := commit()):
                    Job.objects.filter(pk=job.pk).update(result=result)
        log.info("%s in %.2f s", "done" if ours else "left to a later attempt", time.monotonic() - started)
    except Outdated:
        hand_back(job, "what it started from has changed")
    except (*DATABASE_FAULTS, ConnectionError):
        raise
    except ValidationError as error:
        fail(job, " ".join(error.messages))
    except (InputError, PermissionDenied) as error:
        fail(job, str(error))
    except OSError as error:
        log.exception("could not use its files")
        fail(job, f"the server could not read or store a file: {error.strerror or error}")
    except SoftTimeLimitExceeded:
        fail(job, f"it took longer than {TIME_LIMIT // 3600} hours")
    except MemoryError:
        fail(job, "it needs more memory than the worker has")
    except Exception as error:
        log.exception("crashed")
        fail(job, f"a fault in protcensus ({type(error).__name__}); the worker's log has the details under {job}")


def fail(job: Job, error: str) -> None:
    error = storable(error)
    with writing():
        if _ours(job).update(status=Status.FAILED, error=error, finished=timezone.now()):
            log.info("failed: %r", error)
            if record := getattr(handler(job.kind), "fail", None):
                record(job, error)


def interrupt(job: Job, cause: str) -> None:
    """Queues a job again and counts a try, since the job itself may be the cause."""
    if job.interruptions + 1 >= TRIES:
        fail(job, f"given up after {TRIES} tries: {cause}")
    elif _ours(job).update(status=Status.QUEUED, interruptions=F("interruptions") + 1):
        log.warning("is queued again: %s", cause)


def hand_back(job: Job, cause: str) -> None:
    """Queues a job again. It waits for the database, since a sweep would take this for a job that killed its worker."""
    log.info("is queued again: %s", cause)
    while True:
        try:
            _ours(job).update(status=Status.QUEUED)
            return
        except Error:
            connection.close()
            time.sleep(HEARTBEAT_SECONDS)


def storable(text: str) -> str:
    """The text without NUL or broken Unicode, which users' files can hold and PostgreSQL refuses."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def _ours(job: Job) -> QuerySet[Job]:
    """The job's row, or none once it has been swept, so an attempt that only seemed dead can change nothing."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Status.RUNNING)


@contextmanager
def _heartbeat(job: Job, keep_watch: Callable[[], None]) -> Iterator[None]:
    """Shows that the job is alive, and publishes `job.progress`, which a handler may set as it goes."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            try:
                _ours(job).update(heartbeat=Now(), progress=job.progress)
                keep_watch()
            except Error:
                with suppress(Error):
                    connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
