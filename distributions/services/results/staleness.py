"""Marking results as out of date, in the transaction of the change that makes them so."""

from collections.abc import Collection
from typing import Any

from django.db.models import F, Q, QuerySet

from distributions.models import Benchmark, Ensemble, Pin, Series
from distributions.queue.enqueuing import enqueue_many
from predictors.models import Event, Version


def mark_stale(series: QuerySet[Series], event: Event) -> None:
    proteomes = sorted(set(series.values_list("proteome", flat=True)))
    if proteomes:
        series.update(wanted=F("wanted") + 1, cause=event)
        enqueue_many("refresh", event, [{"proteome": proteome} for proteome in proteomes])


def follow_registry(*, event: Event, versions: Collection[int] | None, **_: Any) -> None:
    if versions is None:
        mark_stale(Series.objects.all(), event)
    elif versions:
        borrowing = Pin.objects.filter(matrix__version__in=versions).values("version")
        mark_stale(Series.objects.filter(Q(version__in=versions) | Q(version__in=borrowing)), event)


def follow_studies(which: Q, event: Event) -> None:
    """The results of the matrices that these benchmarks and trainings measured say whether those still stand."""
    measured = [
        model.objects.filter(which).values_list("matrix__version", flat=True) for model in (Benchmark, Ensemble)
    ]
    if versions := {version for found in measured for version in found if version}:
        versions.update(Version.objects.filter(linked_to__in=versions).values_list("pk", flat=True))
        follow_registry(event=event, versions=versions)
