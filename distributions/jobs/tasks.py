"""The one Celery task."""

import logging
import signal
import time
from typing import Any

from celery.signals import worker_process_init
from django.db import Error, close_old_connections

from config.celery import app
from distributions.queue.enqueuing import wake
from distributions.queue.running import claim, hand_back, run_in_worker
from distributions.queue.stopping import stop_requested
from distributions.services.results.upgrades import estimators_differ

log = logging.getLogger(__name__)

SHIFT_SECONDS = 60


@worker_process_init.connect
def leave_stopping_to_the_worker(**_: Any) -> None:
    """systemd and a closing terminal signal every process at once, which would cut a job off in mid-run."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)


@app.task(name="work")
def work() -> None:
    """Runs queued jobs. It hands over to a new task now and then, so that Celery's time limit is that of one job."""
    deadline = time.monotonic() + SHIFT_SECONDS
    try:
        close_old_connections()
        while not stop_requested() and (job := claim()):
            # Asked after the claim, since an upgrade and its jobs appear together.
            if estimators_differ():
                return hand_back(job, "this worker has other estimators than the registry")
            run_in_worker(job)
            if time.monotonic() > deadline:
                return wake()
    except Error as error:
        log.warning("the database failed, and the sweeper will bring the work up again: %s", error)
