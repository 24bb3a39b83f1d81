"""The change log."""

import uuid
from collections.abc import Collection
from typing import Any

from django.db import models
from django.utils import timezone

from predictors.history.locking import writing as writing
from predictors.models import Event, User, WriteLock
from predictors.signals import registry_changed


def record(
    action: str,
    subject: models.Model | None,
    summary: str,
    *,
    actor: User | None,
    reason: str = "",
    changes: dict[str, Any] | None = None,
) -> Event:
    """With no actor, it was protcensus itself."""
    return Event.objects.create(
        actor=actor,
        action=action,
        subject_type=(subject and subject._meta.model_name) or "",
        subject_id=subject.pk if subject else None,
        summary=summary,
        reason=reason,
        changes=changes or {},
    )


def name_subject(event: Event, subject: models.Model) -> None:
    """For a row that needs its event before it can be saved, and so had no id when that was recorded."""
    event.subject_type, event.subject_id = subject._meta.model_name or "", subject.pk
    event.save()


def announce(event: Event, versions: Collection[int] | None) -> None:
    """Says that the registry changed for these versions, or with None, for all."""
    WriteLock.objects.update(stamp=uuid.uuid4(), stamped=timezone.now())
    registry_changed.send(Event, event=event, versions=versions)
