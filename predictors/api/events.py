"""The change log."""

from datetime import datetime

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers

from predictors.api.base import Readable
from predictors.models import Event


class EventSerializer(serializers.ModelSerializer):
    actor = serializers.CharField(allow_null=True, help_text="Null where it was protcensus itself.")

    class Meta:
        model = Event
        fields = ["id", "at", "actor", "action", "subject_type", "subject_id", "summary", "reason", "changes"]


class EventFilter(django_filters.FilterSet):
    actor = django_filters.CharFilter("actor__username")
    since = django_filters.IsoDateTimeFilter("at", lookup_expr="gte")

    class Meta:
        model = Event
        fields = ["action", "subject_type", "subject_id"]


class EventViewSet(Readable):
    queryset = Event.objects.select_related("actor")
    serializer_class = EventSerializer
    filterset_class = EventFilter

    def held_at(self, moment: datetime) -> QuerySet:
        return self.queryset.filter(at__lte=moment)
