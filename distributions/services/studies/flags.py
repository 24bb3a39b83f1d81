"""Benchmarks, validations and ensembles that are in use, although what they were built from no longer stands."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db.models import Max, Q
from django.urls import reverse

from distributions.models import Application, Benchmark, Ensemble, Status, Validation
from distributions.services.studies.applying import edited_proteome
from distributions.services.studies.inputs import recheck
from predictors.models import EVER, ConfusionMatrix, Event

IN_USE = (ConfusionMatrix.Status.DRAFT, ConfusionMatrix.Status.APPROVED)


def needs_attention(as_of: datetime | None = None) -> list[tuple[str, str]]:
    """What is wrong and what to do, each with its admin page. Doing it takes the entry off the list."""
    moment = as_of or EVER
    in_use = ConfusionMatrix.objects.held_at(moment).filter(Q(status_then__in=IN_USE))
    finished = Validation.objects.held_at(as_of).filter(job__status=Status.DONE).order_by()
    newest = finished.values("proteome").annotate(newest=Max("pk")).values("newest")
    remedies = [
        (Benchmark.objects.filter(matrix__in=in_use), "Retract its matrix, or supersede it."),
        (Validation.objects.filter(pk__in=newest), "Run it again."),
        (Ensemble.objects.exclude(retirement__at__lte=moment), "Retire it, and build it again."),
    ]
    flagged = [
        (f"The {study} is in doubt. {study.flags[0]} {remedy}", _page(study))
        for studies, remedy in remedies
        for study in studies.flagged(as_of)
    ]
    return flagged + [
        (f"The {one.ensemble} has no calls on {one.proteome}: {one.problem}", _page(one.ensemble))
        for one in Application.objects.stuck(as_of).select_related("ensemble", "proteome")
    ]


def follow_rules(*, event: Event, versions: Collection[int] | None, **_: Any) -> None:
    """A matrix that was counted under one label map is wrong for calls that are read under another."""
    if versions is None:
        recheck(Q(sets__isnull=False), event)
    elif versions and event.subject_type != "confusionmatrix":
        recheck(Q(sets__version__in=versions), event)


def follow_organism(*, instance: Event, **_: Any) -> None:
    if proteome := edited_proteome(instance):
        recheck(Q(sets__proteome=proteome), instance)


def _page(study: Any) -> str:
    return reverse(f"admin:distributions_{study._meta.model_name}_change", args=[study.pk])
