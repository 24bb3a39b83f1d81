"""Clearing away what is no longer needed, and trying again what failed unseen."""

from datetime import timedelta

from django.db.models import F
from django.db.models.functions import Now

from distributions.models import Job, Series, Worker
from distributions.queue.enqueuing import enqueue
from distributions.queue.sweeper import STALE_AFTER
from distributions.stored_files import sweep_orphans, sweep_scratch
from predictors.history.locking import writing

# Nobody asks for these jobs, and the results that they made name their own cause.
UNASKED = ("refresh", "compare")
KEEP_UNASKED = timedelta(days=1)


def tidy() -> None:
    _retry_refreshes()
    Worker.objects.filter(seen__lt=Now() - STALE_AFTER).delete()
    Job.objects.filter(kind__in=UNASKED, finished__lt=Now() - KEEP_UNASKED).delete()
    sweep_scratch()
    sweep_orphans()


def _retry_refreshes() -> None:
    """Queues each refresh that failed, say for a fault that an upgrade has mended, so that no old numbers stay."""
    with writing():
        coming = {pk for job in Job.objects.unfinished().filter(kind="refresh") for pk in job.proteomes}
        stale = Series.objects.filter(wanted__gt=F("refreshed")).select_related("cause")
        for proteome, cause in {series.proteome_id: series.cause for series in stale}.items():
            if proteome not in coming:
                enqueue("refresh", cause, proteomes=[proteome])  # alone, so that one that fails again takes no other
