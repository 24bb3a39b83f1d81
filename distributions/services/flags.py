"""Benchmarks, validations and ensembles that are in use, although what they were built from has been taken back."""

from typing import Any

from django.db.models import Max, Q
from django.urls import reverse

from distributions.models import Application, Benchmark, Ensemble, PredictionSet, Status, Validation
from predictors.models import ConfusionMatrix

TAKEN_BACK = Q(sets__status=PredictionSet.Status.WITHDRAWN) | Q(matrices__status=ConfusionMatrix.Status.RETRACTED)
IN_USE = (ConfusionMatrix.Status.DRAFT, ConfusionMatrix.Status.APPROVED)


def needs_attention() -> list[tuple[str, str]]:
    """What is wrong and what to do, each with its admin page. Doing it takes the entry off the list."""
    finished = Validation.objects.filter(job__status=Status.DONE).order_by()
    newest = finished.values("proteome").annotate(newest=Max("pk")).values("newest")
    remedies = [
        (Benchmark.objects.filter(matrix__status__in=IN_USE), "Retract its matrix, or supersede it."),
        (Validation.objects.filter(pk__in=newest), "Run it again."),
        (Ensemble.objects.filter(retirement=None), "Retire it, and build it again."),
    ]
    flagged = [
        (f"The {study} is in doubt. {study.flags[0]} {remedy}", _page(study))
        for studies, remedy in remedies
        for study in studies.filter(TAKEN_BACK).distinct().detailed()
    ]
    stuck = Application.objects.exclude(problem="").filter(ensemble__retirement=None)
    return flagged + [
        (f"The {one.ensemble} has no calls on {one.proteome}: {one.problem}", _page(one.ensemble))
        for one in stuck.select_related("ensemble", "proteome")
    ]


def _page(study: Any) -> str:
    return reverse(f"admin:distributions_{study._meta.model_name}_change", args=[study.pk])
