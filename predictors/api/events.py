"""The change log."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django_filters import IsoDateTimeFilter
from rest_framework import serializers

from predictors.api.base import Moment, Readable
from predictors.api.filters import filters
from predictors.models import Event


class EventSerializer(serializers.ModelSerializer):
    actor = serializers.CharField(allow_null=True, help_text="Null where it was protcensus itself.")
    changes = serializers.JSONField(source="shown_changes", help_text="Each edited field's old and new value.")

    class Meta:
        model = Event
        fields = ["id", "at", "actor", "action", "subject_type", "subject_id", "summary", "reason", "changes"]


def _since(events: QuerySet, name: str, since: datetime) -> QuerySet:
    # In UTC, since PostgreSQL takes fewer offsets than ISO 8601 has.
    return events.filter(at__gte=Moment().run_validation(since.isoformat()))


class EventViewSet(Readable):
    queryset = Event.objects.select_related("actor")
    serializer_class = EventSerializer
    filterset_class = filters(
        Event, "action", "subject_type", "subject_id", actor="actor__username", since=IsoDateTimeFilter(method=_since)
    )

    def filter_queryset(self, events: Any) -> QuerySet:
        return super().filter_queryset(events.seen_by(self.actor))

    def held_at(self, moment: datetime) -> QuerySet:
        return self.queryset.filter(at__lte=moment)
