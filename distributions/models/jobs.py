"""The database's record of work, which outlives any broker or worker."""

from datetime import datetime
from typing import Any

from django.db import models

from predictors.models import Event


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


UNFINISHED = (Status.QUEUED, Status.RUNNING)


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self, as_of: datetime | None = None) -> "JobQuerySet":
        return self.exclude(finished__lte=as_of) if as_of else self.filter(status__in=UNFINISHED)


def work_remains(as_of: datetime | None = None) -> models.Exists:
    """For rows with an event: whether anything that follows from it is still to do."""
    return models.Exists(Job.objects.unfinished(as_of).filter(event=models.OuterRef("event")))


class Job(models.Model):
    """A job that another one starts has the same event, so an event's jobs together say when all is done."""

    kind = models.CharField(max_length=30)
    arguments = models.JSONField()
    event = models.ForeignKey(Event, models.PROTECT, related_name="jobs")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    rank = models.IntegerField(default=0, help_text="Its place among its event's jobs. Low ranks run first.")
    attempt = models.IntegerField(default=0, help_text="Only the latest attempt may finish it.")
    interruptions = models.IntegerField(default=0, help_text="How often its worker went silent.")
    progress = models.FloatField(default=0)
    heartbeat = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["status", "rank", "id"]), models.Index(fields=["event", "status"])]

    def __str__(self) -> str:
        return f"job {self.pk} ({self.kind})"

    @property
    def proteomes(self) -> list[Any]:
        """The ids or slugs of those that it is for. A job that 0.1.0 stored names one."""
        return self.arguments.get("proteomes") or [self.arguments["proteome"]]


class Worker(models.Model):
    """When each `worker` command was last alive."""

    name = models.CharField(max_length=300, unique=True)
    seen = models.DateTimeField()
