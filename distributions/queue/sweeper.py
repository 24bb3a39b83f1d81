"""Finding work that a dead worker or a lost message left behind, and clearing away what is no longer needed."""

import logging
import os
import socket
import time
from datetime import timedelta

from django.db import close_old_connections
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from config.logs import naming
from distributions.models import Job, Series, Status, Worker
from distributions.queue.enqueuing import enqueue, wake
from distributions.queue.running import interrupt
from distributions.services.files import sweep_orphans, sweep_scratch
from predictors.history.change_log import writing

log = logging.getLogger(__name__)

SWEEP_SECONDS = 2
SETTLE_SECONDS = 4
TIDY_SECONDS = 3600
STALE_AFTER = timedelta(seconds=15)
# Nobody asks for these jobs, and the results that they made name their own cause.
HOUSEKEEPING = ("refresh", "compare")
KEEP_HOUSEKEEPING = timedelta(days=1)


def living_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen__gte=Now() - STALE_AFTER)


def requeue_silent() -> None:
    silent = Job.objects.filter(status=Status.RUNNING, heartbeat__lt=Now() - STALE_AFTER)
    for number in list(silent.values_list("pk", flat=True)):
        with writing():
            if job := silent.filter(pk=number).first():
                with naming(job):
                    interrupt(job, "its worker died; it may need more memory than the worker has")


def retry_refreshes() -> None:
    """A refresh that failed, say for a fault that an upgrade has since mended, must not leave old numbers for good."""
    with writing():
        coming = {job.arguments["proteome"] for job in Job.objects.unfinished().filter(kind="refresh")}
        stale = Series.objects.filter(wanted__gt=F("refreshed")).select_related("cause")
        for proteome, cause in {series.proteome_id: series.cause for series in stale}.items():
            if proteome not in coming:
                enqueue("refresh", cause, proteome=proteome)


def tidy() -> None:
    retry_refreshes()
    Worker.objects.filter(seen__lt=Now() - STALE_AFTER).delete()
    Job.objects.filter(kind__in=HOUSEKEEPING, finished__lt=Now() - KEEP_HOUSEKEEPING).delete()
    sweep_scratch()
    sweep_orphans()


class Sweeper:
    """What the `worker` command does every few seconds."""

    def __init__(self) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.last_contact = self.in_contact_since = self.next_tidy = 0.0

    def sweep(self) -> None:
        close_old_connections()
        if not Worker.objects.filter(name=self.name).update(seen=Now()):
            Worker.objects.create(name=self.name, seen=Now())
        # After an outage of the database, or a laptop's sleep, living jobs look silent until their next heartbeat.
        now = time.time()
        if now - self.last_contact > STALE_AFTER.total_seconds() / 2:
            self.in_contact_since = now
        self.last_contact = now
        wake(Job.objects.filter(status=Status.QUEUED).count())
        if now - self.in_contact_since >= SETTLE_SECONDS:
            requeue_silent()
        if now >= self.next_tidy:
            self.next_tidy = now + TIDY_SECONDS
            tidy()

    def leave(self) -> None:
        Worker.objects.filter(name=self.name).delete()
