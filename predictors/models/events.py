"""Who did what, when and why."""

import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from predictors.models.accounts import Role, User


class EventQuerySet(models.QuerySet["Event"]):
    def seen_by(self, user: User) -> "EventQuerySet":
        """The events, with as much in their `shown_changes` as this person may read."""
        return self.annotate(for_curator=models.Value(user.has_role(Role.CURATOR)))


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

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["subject_type", "subject_id"])]

    def __str__(self) -> str:
        return self.summary

    @property
    def shown_changes(self) -> dict[str, list[Any]]:
        """`changes`, less people's addresses unless a curator is reading."""
        private = () if getattr(self, "for_curator", False) else ("email",)
        return {name: pair for name, pair in self.changes.items() if name not in private}


class WriteLock(models.Model):
    """One row, which every write locks. Its stamp changes whenever the registry does."""

    stamp = models.UUIDField(default=uuid.uuid4)
    stamped = models.DateTimeField(default=timezone.now)
