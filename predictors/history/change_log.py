"""The change log."""

import uuid
from collections.abc import Collection, Mapping
from datetime import date
from typing import Any

from django.db import models
from django.utils import timezone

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
    """Adds a line to the change log. With no actor, it was protcensus itself."""
    return Event.objects.create(
        actor=actor,
        action=action,
        subject_type=(subject and subject._meta.model_name) or "",
        subject_id=subject.pk if subject else None,
        summary=summary,
        reason=reason,
        changes=changes or {},
    )


def logged_fields(row: models.Model) -> dict[str, Any]:
    """A row's editable values as JSON, with the rows that it names as their slugs or refs."""

    def plain(value: Any) -> Any:
        if isinstance(value, models.Manager):
            return sorted(map(plain, value.all()))
        if isinstance(value, models.Model):
            return getattr(value, "ref", None) or getattr(value, "slug", value.pk)
        return value.isoformat() if isinstance(value, date) else value

    fields = (field.name for field in (*row._meta.fields, *row._meta.many_to_many) if field.editable)
    return {name: plain(getattr(row, name)) for name in fields}


def changes_between(before: Mapping[str, object], after: Mapping[str, object]) -> dict[str, list[object]]:
    """An event's `changes`: the old and the new value of each field of `after` that differs."""
    return {name: [before[name], value] for name, value in after.items() if value != before[name]}


def name_subject(event: Event, subject: models.Model) -> None:
    """Sets an event's subject to a row that needed the event before it could be saved."""
    event.subject_type, event.subject_id = subject._meta.model_name or "", subject.pk
    event.save()


def announce(event: Event, versions: Collection[int] | None) -> None:
    """Says that the registry changed for these versions, or with None, for all."""
    WriteLock.objects.update(stamp=uuid.uuid4(), stamped=timezone.now())
    registry_changed.send(Event, event=event, versions=versions)
