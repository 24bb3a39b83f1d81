"""Who did what, when and why."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone


class Event(models.Model):
    """A line of the change log, and the cause of the jobs and results that follow from it."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="events")
    action = models.CharField(max_length=30)
    subject_type = models.CharField(max_length=50, blank=True)
    subject_id = models.BigIntegerField(null=True)
    summary = models.TextField()
    reason = models.TextField(blank=True)
    changes = models.JSONField(default=dict, help_text="Each edited field's old and new value.")

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["subject_type", "subject_id"])]

    def __str__(self) -> str:
        return self.summary


class WriteLock(models.Model):
    """One row, which every write locks. Its stamp changes whenever the registry does."""

    stamp = models.UUIDField(default=uuid.uuid4)
    stamped = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.stamp)
