"""Finding work that a dead worker or a lost message left behind."""

import logging
import os
import socket
import time
from datetime import timedelta

from django.db import close_old_connections
from django.db.models import F
from django.db.models.functions import Now

from distributions.jobs.queue import wake
from distributions.jobs.running import fail
from distributions.models import Job, Status, Worker
from distributions.services.files import sweep_orphans
from predictors.services.ledger import writing

log = logging.getLogger(__name__)

SWEEP_SECONDS = 2
ORPHAN_SECONDS = 3600
STALE_AFTER = timedelta(seconds=15)
TRIES = 3


def sweep() -> None:
    silent = Job.objects.filter(status=Status.RUNNING, heartbeat__lt=Now() - STALE_AFTER)
    if silent.exists():
        with writing():
            for job in silent.all():
                if job.interruptions + 1 >= TRIES:
                    fail(job, f"its worker died on each of {TRIES} tries; it may need more memory than the worker has")
                else:
                    log.warning("%s went silent and is queued again", job)
                    silent.filter(pk=job.pk).update(status=Status.QUEUED, interruptions=F("interruptions") + 1)
    if Job.objects.filter(status=Status.QUEUED).exists():
        wake()


def keep_sweeping(worker: int) -> None:
    """Runs beside the Celery worker that has this process id, for as long as that lives."""
    name = f"{socket.gethostname()}:{worker}"
    next_orphans = time.monotonic() + 60
    while os.getppid() == worker:
        try:
            close_old_connections()
            Worker.objects.update_or_create(name=name, defaults={"seen": Now()})
            sweep()
            if time.monotonic() > next_orphans:
                next_orphans += ORPHAN_SECONDS
                Worker.objects.filter(seen__lt=Now() - STALE_AFTER).delete()
                sweep_orphans()
        except Exception as error:
            log.warning("the sweeper will try again: %s", error)
        time.sleep(SWEEP_SECONDS)
