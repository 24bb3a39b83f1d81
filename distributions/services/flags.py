"""Benchmarks, validations and ensembles that are in use, although what they were built from no longer stands."""

from collections.abc import Collection
from typing import Any

from django.db.models import Max, Q
from django.urls import reverse

from distributions.models import Application, Benchmark, Ensemble, MemberChoice, PredictionSet, Status, Validation
from distributions.services.applying import edited_proteome
from distributions.services.staleness import follow_studies
from distributions.services.studies import meanings
from predictors.models import ConfusionMatrix, Event
from predictors.services.snapshot import registry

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
        for study in studies.filter(TAKEN_BACK | Q(relabelled=True)).distinct().detailed()
    ]
    stuck = Application.objects.exclude(problem="").filter(ensemble__retirement=None)
    return flagged + [
        (f"The {one.ensemble} has no calls on {one.proteome}: {one.problem}", _page(one.ensemble))
        for one in stuck.select_related("ensemble", "proteome")
    ]


def follow_rules(*, event: Event, versions: Collection[int] | None, **_: Any) -> None:
    """A matrix that was counted under one label map is wrong for calls that are read under another."""
    if versions is None:
        _check_meanings(Q(sets__isnull=False), event)
    elif versions and event.subject_type != "confusionmatrix":
        _check_meanings(Q(sets__version__in=versions), event)


def follow_organism(*, instance: Event, **_: Any) -> None:
    if proteome := edited_proteome(instance):
        _check_meanings(Q(sets__proteome=proteome), instance)


def _check_meanings(which: Q, event: Event) -> None:
    for model in (Benchmark, Validation, Ensemble, MemberChoice):
        if studies := model.objects.filter(which).defer("report").distinct().prefetch_related("sets__proteome"):
            known = registry()
            for study in studies:
                if study.relabelled != (study.meanings != meanings(study.sets.all(), study.scheme_id, known)):
                    model.objects.filter(pk=study.pk).update(relabelled=not study.relabelled)
                    follow_studies(Q(job=study.job_id), event)


def _page(study: Any) -> str:
    return reverse(f"admin:distributions_{study._meta.model_name}_change", args=[study.pk])
