"""Claiming a job, keeping it alive and ending it exactly once."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import Error, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from config.logs import naming
from distributions.models import Job, Status
from distributions.queue.kinds import Outdated, handler
from distributions.queue.stopping import Stopped, stop_requested
from distributions.services.files import discarding_unused
from predictors.domain.errors import InputError
from predictors.history.change_log import writing

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1
OUTAGE_PAUSE_SECONDS = 2
TRIES = 3


def claim() -> Job | None:
    queued = Job.objects.filter(status=Status.QUEUED)
    while job := queued.order_by("rank", "id").first():
        claimed = {"status": Status.RUNNING, "attempt": job.attempt + 1, "heartbeat": Now()}
        if queued.filter(pk=job.pk, attempt=job.attempt).update(**claimed):
            job.attempt += 1
            return job
    return None


def run_in_worker(job: Job) -> None:
    """A stop, or an outage of the database or the bucket, is not the job's fault and does not count as a try."""
    with naming(job):
        log.info("started for event %s with %s", job.event_id, job.arguments)
        try:
            with _heartbeat(job):
                run(job)
        except Stopped:
            connection.close()  # it may have been cut off in mid-query
            hand_back(job, "its worker is stopping")
        except ConnectionError as error:
            hand_back(job, str(error))
            time.sleep(OUTAGE_PAUSE_SECONDS)
        except (OperationalError, InterfaceError) as error:
            if connection.connection and connection.is_usable():
                log.exception("was refused by the database")
                interrupt(job, f"the database refused it ({error})")
            else:
                hand_back(job, "the database was lost")


def run(job: Job) -> None:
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
    except (OperationalError, InterfaceError, ConnectionError):
        raise
    except ValidationError as error:
        fail(job, " ".join(error.messages))
    except (InputError, PermissionDenied) as error:
        fail(job, str(error))
    except OSError as error:
        log.exception("could not use its files")
        fail(job, f"the server could not read or store a file: {error.strerror or error}")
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
    """Counts a try, since the job itself may be the cause."""
    if job.interruptions + 1 >= TRIES:
        fail(job, f"given up after {TRIES} tries: {cause}")
    elif _ours(job).update(status=Status.QUEUED, interruptions=F("interruptions") + 1):
        log.warning("is queued again: %s", cause)


def hand_back(job: Job, cause: str) -> None:
    """Waits for the database if need be, since the sweeper could not tell this job from one that killed its worker."""
    log.info("is queued again: %s", cause)
    while True:
        try:
            _ours(job).update(status=Status.QUEUED)
            return
        except Error:
            connection.close()
            if stop_requested():
                return
            time.sleep(HEARTBEAT_SECONDS)


def storable(text: str) -> str:
    """Messages and file names quote users' bytes, and PostgreSQL takes no NUL or broken Unicode."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def _ours(job: Job) -> QuerySet[Job]:
    """Empty once the job has been swept, so an attempt that only seemed dead can change nothing."""
    return Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Status.RUNNING)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    """Also publishes `job.progress`, which a handler may set as it goes, and ends the job when its worker stops."""
    ended = threading.Event()

    def cut_off(*_: Any) -> None:
        if not ended.is_set():
            ended.set()
            raise Stopped

    def beat() -> None:
        while not ended.wait(HEARTBEAT_SECONDS):
            if stop_requested():
                # Handed back from here too, in case the job is deep in a library's code and is killed there.
                with suppress(Error):
                    _ours(job).update(status=Status.QUEUED)
                signal.pthread_kill(running, signal.SIGUSR2)
                break
            try:
                _ours(job).update(heartbeat=Now(), progress=job.progress)
            except Error:
                with suppress(Error):
                    connection.close()
        connection.close()

    running = threading.get_ident()
    signal.signal(signal.SIGUSR2, cut_off)
    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
