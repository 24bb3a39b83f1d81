"""Rows that can be edited or deleted, and yet be read as they were."""

from datetime import UTC, datetime
from typing import Any

from django.core import serializers
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models.signals import pre_delete, pre_save
from django.utils import timezone

# Later than any change, so that the present can be asked for like any other moment.
EVER = datetime.max.replace(tzinfo=UTC)


class EarlierState(models.Model):
    """A row as it was until `ended`, when it was edited or deleted."""

    table = models.CharField(max_length=100)
    row = models.BigIntegerField()
    created = models.DateTimeField(help_text="That of the row.")
    ended = models.DateTimeField(default=timezone.now)
    fields = models.JSONField(encoder=DjangoJSONEncoder)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["table", "ended"])]


class KeepsHistory(models.Model):
    """A row that keeps its state before each save or delete. Save it before changing its lists, and never `update`."""

    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["id"]

    def __init_subclass__(cls) -> None:
        pre_save.connect(_keep_state, cls)
        pre_delete.connect(_keep_state, cls)


def _keep_state(sender: Any, instance: KeepsHistory, **_: Any) -> None:
    if instance.pk and (stored := sender._base_manager.filter(pk=instance.pk).first()):
        (state,) = serializers.serialize("python", [stored])
        EarlierState.objects.create(table=state["model"], row=stored.pk, created=stored.created, fields=state["fields"])
