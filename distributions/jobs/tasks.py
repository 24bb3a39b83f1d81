"""The Celery tasks: `protcensus.KIND` for each kind of job, `protcensus.sweep` and `protcensus.tidy`."""

import gc
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from celery import Task, shared_task, signals
from celery.beat import EmbeddedService
from django.conf import settings
from django.db import Error, close_old_connections

from config.celery import app
from distributions.jobs import housekeeping
from distributions.models import Worker
from distributions.queue import sweeper
from distributions.queue.enqueuing import kinds_in, queue_of, wake, wake_for_queued
from distributions.queue.kinds import KINDS, handler
from distributions.queue.running import claim, hand_back, run_in_worker
from distributions.queue.stopping import is_stopping, stop_worker, stoppable
from distributions.services.results.upgrades import estimators_differ
from predictors.domain.errors import InputError

log = logging.getLogger(__name__)

SHIFT_SECONDS = 60
OTHER_ESTIMATORS = (
    "this worker's estimators are not the registry's; install the same release and plugins on every machine, "
    "and run `protcensus setup`"
)

if unknown := settings.QUEUES.keys() - set(KINDS):
    raise InputError(f"PROTCENSUS_QUEUES names no kind of job in '{min(unknown)}'; the kinds are {', '.join(KINDS)}")


def _work(task: Task) -> None:
    """Runs the next job of the task's kind. Its message names none, because the job table decides the order."""
    kind = task.name.removeprefix("protcensus.")
    # The embedded broker passes only about 20 messages a second, so there a task goes on to its queue's other jobs.
    kinds, shift = ([kind], 0) if settings.REDIS_URL else (kinds_in(queue_of(kind)), SHIFT_SECONDS)
    until, keep_watch = time.monotonic() + shift, partial(sweeper.sweep, str(task.request.hostname))
    with _in_worker():
        while not is_stopping() and (job := claim(kinds)):
            # Asked after the claim, since an upgrade and its jobs appear together.
            if _stops_as_outdated():
                return hand_back(job, "this worker has other estimators than the registry")
            run_in_worker(job, keep_watch)
            keep_watch()
            if time.monotonic() > until:
                break
        wake_for_queued()


for _kind in KINDS:
    handler(_kind)  # loaded now, so that no process pays for it during its first job
    shared_task(name=f"protcensus.{_kind}", bind=True)(_work)


class NeverPilingUp(Task):
    """A task that beat sends like a job's, so only while the queue has room."""

    def apply_async(self, *_: Any, **__: Any) -> Any:
        wake([self.name.removeprefix("protcensus.")])


@shared_task(name="protcensus.sweep", bind=True, base=NeverPilingUp)
def sweep(task: Task) -> None:
    """Sweeps for an idle worker. A busy one does so between and during its jobs."""
    with _in_worker():
        if not _stops_as_outdated():
            sweeper.sweep(str(task.request.hostname))


@shared_task(name="protcensus.tidy")
def tidy() -> None:
    with _in_worker():
        housekeeping.tidy()


@signals.worker_init.connect
def set_modules_aside(**_: Any) -> None:
    """All that is loaded by now stays, so the collector need not look it over during every large job."""
    gc.freeze()


@signals.worker_ready.connect
def start_beat(**_: Any) -> None:
    """Gives each worker a beat of its own, so that none depends on another process. A further beat does no harm."""
    EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler).start()  # type: ignore[union-attr]
    wake(["tidy", "sweep"])


@signals.worker_shutdown.connect
def sign_off(sender: Any, **_: Any) -> None:
    with suppress(Error):
        Worker.objects.filter(name=sender.hostname).delete()


@contextmanager
def _in_worker() -> Iterator[None]:
    try:
        with stoppable():
            close_old_connections()
            yield
    except (Error, ConnectionError) as error:
        log.warning("the database or the bucket failed, and a sweep will bring the work up again: %s", error)


def _stops_as_outdated() -> bool:
    if outdated := estimators_differ():
        log.error(OTHER_ESTIMATORS)
        stop_worker()
    return outdated
