"""Benchmarks, validations and ensembles that are in use, although what they were built from no longer stands."""

from datetime import datetime

from django.db.models import Max, Q
from django.urls import reverse

from distributions.models import Application, Benchmark, Ensemble, Status, Validation
from distributions.models.studies import Study
from predictors.models import EVER, ConfusionMatrix

IN_USE = (ConfusionMatrix.Status.DRAFT, ConfusionMatrix.Status.APPROVED)


def needs_attention(as_of: datetime | None = None) -> list[tuple[str, str]]:
    """What is wrong and what to do, each with its admin page. Doing it takes the entry off the list."""
    moment = as_of or EVER
    in_use = ConfusionMatrix.objects.held_at(moment).filter(Q(status_then__in=IN_USE))
    finished = Validation.objects.held_at(as_of).filter(job__status=Status.DONE).order_by()
    newest = finished.values("proteome").annotate(newest=Max("pk")).values("newest")
    standing = [
        Benchmark.objects.filter(matrix__in=in_use),
        Validation.objects.filter(pk__in=newest),
        Ensemble.objects.exclude(retirement__at__lte=moment),
    ]
    flagged = [
        (f"The {study} is in doubt. {study.flags[0]} {study.remedy}", _page(study))
        for studies in standing
        for study in studies.flagged(as_of)
    ]
    return flagged + [
        (f"The {one.ensemble} has no calls on {one.proteome}: {one.problem}", _page(one.ensemble))
        for one in Application.objects.stuck(as_of).select_related("ensemble", "proteome")
    ]


def _page(study: Study) -> str:
    return reverse(f"admin:distributions_{study._meta.model_name}_change", args=[study.pk])
