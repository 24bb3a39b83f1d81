"""What is waiting for a person."""

from collections.abc import Callable
from datetime import datetime
from itertools import starmap
from typing import Any, Generic, TypeVar

from django.db.models import Count, Max, Q, QuerySet
from django.urls import reverse
from msgspec import Struct

from distributions.models import Application, Benchmark, Ensemble, Part, Pin, PredictionSet, Result, Status, Validation
from distributions.models.studies import Study
from distributions.services.uploads.failures import open_failures
from predictors.domain.errors import NotFound
from predictors.domain.grouping import by_key
from predictors.history.past import rows_then
from predictors.models import EVER, ConfusionMatrix, Event, Predictor
from predictors.services.snapshot import load_registry

Item = TypeVar("Item")
IN_USE = (ConfusionMatrix.Status.DRAFT, ConfusionMatrix.Status.APPROVED)


class Queue(Struct, Generic[Item]):
    """The first few of `count` things of one kind."""

    count: int
    first: list[Item]


class DraftMatrix(Struct):
    matrix: int
    version: str
    benchmark: str


class OutdatedPin(Struct):
    matrix: int
    version: str
    proteome: str


class FailedUpload(Struct):
    upload: int
    batch: int
    filename: str
    error: str
    asks: str


class SetProblem(Struct):
    prediction_set: int
    version: str
    proteome: str
    problem: str


class LabelsToMap(Struct):
    version: str
    scheme: str
    labels: list[str]


class NeedsOrganism(Struct):
    proteome: str
    name: str


class NeedsMatrix(Struct):
    version: str
    results: int


class Doubt(Struct):
    problem: str
    page: str


class Attention(Struct):
    """What is waiting for a person, by kind.

    `doubts` are studies whose inputs no longer stand. `outdated_pins` are of matrices that have been corrected since.
    `misread_sets` have a file that an earlier release took and this one refuses.
    """

    drafts: Queue[DraftMatrix]
    doubts: Queue[Doubt]
    outdated_pins: Queue[OutdatedPin]
    failed_uploads: Queue[FailedUpload]
    misread_sets: Queue[SetProblem]
    unmapped_labels: Queue[LabelsToMap]
    other_problems: Queue[SetProblem]
    need_organism: Queue[NeedsOrganism]
    need_matrix: Queue[NeedsMatrix]


def attention(limit: int, as_of: datetime | None = None) -> Attention:
    if as_of and not Event.objects.filter(at__lte=as_of).exists():
        raise NotFound("the registry held nothing then")
    registry = load_registry(as_of)
    drafts = [
        DraftMatrix(pk, registry.versions[row.version_id].ref, row.benchmark)
        for pk, row in registry.matrices.items()
        if row.status == ConfusionMatrix.Status.DRAFT
    ]
    waiting = Result.objects.in_force(as_of).exclude(problem="")
    uncorrected = Result.objects.in_force(as_of).filter(matrix=None, problem="")
    # Only a proteome with no organism, or with a whole group for one, can need a narrower one now.
    groups = {slug for organism in registry.organisms.values() for slug in organism.lineage[:-1]}
    candidates = Q() if as_of else Q(proteome__organism=None) | Q(proteome__organism__slug__in=groups)
    needs_organism = candidates & Q(needs_organism=True)
    vague = uncorrected.filter(needs_organism).order_by("-proteome").values_list("proteome__slug", "proteome__name")
    without_matrix = (
        uncorrected.filter(position=0)
        .exclude(needs_organism)
        .exclude(version__predictor__kind=Predictor.Kind.EXPERIMENTAL)
        .order_by("version__ref")
        .values_list("version__ref")
        .annotate(Count("pk"))
    )
    stuck = waiting.filter(unmapped=[]).values_list("prediction_set", "version__ref", "proteome__name", "problem")
    failed = (
        open_failures(as_of).order_by("-batch", "asks", "-id").values_list("pk", "batch", "filename", "error", "asks")
    )
    refused = Part.objects.exclude(refusal="").values("proteome")
    flagged = PredictionSet.objects.current(as_of).filter(proteome__in=refused, notes__0__code="misread")
    misread = flagged.values_list("pk", "version__ref", "proteome__name", "notes__0__message")

    def queried(kind: Callable[..., Item], rows: QuerySet[Any, Any]) -> Queue[Item]:
        first = list(starmap(kind, rows[:limit]))
        return Queue(len(first) if len(first) < limit else rows.count(), first)

    def listed(items: list[Item]) -> Queue[Item]:
        return Queue(len(items), items[:limit])

    return Attention(
        drafts=listed(drafts),
        doubts=listed(doubts(as_of)),
        outdated_pins=listed(outdated_pins(as_of)),
        failed_uploads=queried(FailedUpload, failed),
        misread_sets=queried(SetProblem, misread),
        unmapped_labels=listed(unmapped_labels(waiting)),
        other_problems=queried(SetProblem, stuck),
        need_organism=queried(NeedsOrganism, vague.distinct()),
        need_matrix=queried(NeedsMatrix, without_matrix),
    )


def doubts(as_of: datetime | None = None) -> list[Doubt]:
    """The studies that are in use, although what they were built from no longer stands. Each says what to do."""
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
        Doubt(f"The {study} is in doubt. {study.flags[0]} {study.remedy}", _page(study))
        for studies in standing
        for study in studies.flagged(as_of)
    ]
    return flagged + [
        Doubt(f"The {one.ensemble} has no calls on {one.proteome}: {one.problem}", _page(one.ensemble))
        for one in Application.objects.stuck(as_of).select_related("ensemble", "proteome")
    ]


def _page(study: Study) -> str:
    return reverse(f"admin:distributions_{study._meta.model_name}_change", args=[study.pk])


def outdated_pins(as_of: datetime | None) -> list[OutdatedPin]:
    """The pins that keep a matrix in use although it has been corrected."""
    registry = load_registry(as_of)
    superseded = {pk for pk, row in registry.matrices.items() if row.status == ConfusionMatrix.Status.SUPERSEDED}
    pins = Pin.objects.filter(matrix__in=superseded).select_related("proteome")
    return [
        OutdatedPin(pin.matrix_id, registry.versions[pin.version_id].ref, pin.proteome.name)
        for pin in rows_then(pins, as_of)
        if pin.matrix_id in superseded
    ]


def unmapped_labels(results: QuerySet[Result]) -> list[LabelsToMap]:
    """The labels that keep these results waiting, for each version and scheme."""
    waiting = results.exclude(problem="").order_by("version__ref", "scheme__slug")
    rows = waiting.values_list("version__ref", "scheme__slug", "unmapped").distinct()
    found = by_key(((ref, slug), label) for ref, slug, labels in rows for label in labels)
    return [LabelsToMap(ref, slug, sorted(set(labels))) for (ref, slug), labels in found.items()]
