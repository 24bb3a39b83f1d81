"""Showing that a worker is alive, and finding the work that a dead one or a lost message left behind."""

import time
from datetime import timedelta

from django.db.models import QuerySet
from django.db.models.functions import Now

from config.celery import SWEEP_SECONDS
from config.logs import naming
from distributions.models import Job, Status, Worker
from distributions.queue.enqueuing import wake_for_queued
from distributions.queue.running import interrupt
from predictors.history.locking import writing

STALE_AFTER = timedelta(seconds=15)
# After an outage of the database, or a laptop's sleep, living jobs look silent. They get this long to show otherwise.
GRACE = timedelta(seconds=4)

_last_sweep = 0.0


def living_workers() -> QuerySet[Worker]:
    """The workers that have run a task lately, which an idle one does at every sweep."""
    return Worker.objects.filter(seen__gte=Now() - STALE_AFTER)


def sweep(worker: str) -> None:
    """Notes that the worker is alive and queues dead workers' jobs again, unless this process has just done so."""
    global _last_sweep
    if abs(time.time() - _last_sweep) < SWEEP_SECONDS / 2:
        return
    _last_sweep = time.time()
    running = Job.objects.filter(status=Status.RUNNING)
    if not Worker.objects.filter(seen__gte=Now() - STALE_AFTER / 2).exists():
        running.filter(heartbeat__lt=Now() - (STALE_AFTER - GRACE)).update(heartbeat=Now() - (STALE_AFTER - GRACE))
    seen = Worker(name=worker, seen=Now())
    Worker.objects.bulk_create([seen], update_conflicts=True, unique_fields=["name"], update_fields=["seen"])
    silent = running.filter(heartbeat__lt=Now() - STALE_AFTER)
    for number in list(silent.values_list("pk", flat=True)):
        with writing():
            if job := silent.filter(pk=number).first():
                with naming(job):
                    interrupt(job, "its worker died; it may need more memory than the worker has")
    wake_for_queued()
