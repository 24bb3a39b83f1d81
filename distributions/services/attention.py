"""What is waiting for a person."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Q, QuerySet

from distributions.models import Part, Pin, PredictionSet, Result
from distributions.services.studies.flags import needs_attention
from distributions.services.uploads.failures import open_failures
from predictors.domain.errors import NotFound
from predictors.history.past import rows_at
from predictors.models import ConfusionMatrix, Event, Predictor
from predictors.services.snapshot import load_registry

Rows = list[dict[str, Any]]
NEEDS_ORGANISM = Q(summary__notes__icontains="organism-needed")


@dataclass(frozen=True)
class Queue:
    """The first few of `count` things of one kind."""

    count: int
    first: Rows


def attention(limit: int, as_of: datetime | None = None) -> dict[str, Queue]:
    if as_of and not Event.objects.filter(at__lte=as_of).exists():
        raise NotFound("the registry held nothing then")
    registry = load_registry(as_of)
    drafts = [
        {"matrix": pk, "version": registry.versions[row.version_id].ref, "benchmark": row.benchmark}
        for pk, row in registry.matrices.items()
        if row.status == ConfusionMatrix.Status.DRAFT
    ]
    waiting = Result.objects.in_force(as_of).exclude(problem="")
    uncorrected = Result.objects.in_force(as_of).filter(matrix=None, problem="")
    # Only a proteome with no organism, or with a whole group for one, can need a narrower one now.
    groups = {slug for organism in registry.organisms.values() for slug in organism.lineage[:-1]}
    candidates = Q() if as_of else Q(proteome__organism=None) | Q(proteome__organism__slug__in=groups)
    needs_organism = candidates & NEEDS_ORGANISM
    vague = uncorrected.filter(needs_organism).order_by("-proteome").values_list("proteome__slug", "proteome__name")
    lacking = (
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

    def queue(rows: QuerySet[Any, Any], *names: str) -> Queue:
        first = [dict(zip(names, row, strict=True)) for row in rows[:limit]]
        return Queue(len(first) if len(first) < limit else rows.count(), first)

    unmapped, pins = unmapped_labels(waiting), outdated_pins(as_of)
    doubts = [{"problem": problem, "page": page} for problem, page in needs_attention(as_of)]
    return {
        "drafts": Queue(len(drafts), drafts[:limit]),
        "doubts": Queue(len(doubts), doubts[:limit]),
        "outdated_pins": Queue(len(pins), pins[:limit]),
        "failed_uploads": queue(failed, "upload", "batch", "filename", "error", "asks"),
        "misread_sets": queue(misread, "prediction_set", "version", "proteome", "problem"),
        "unmapped_labels": Queue(len(unmapped), unmapped[:limit]),
        "other_problems": queue(stuck, "prediction_set", "version", "proteome", "problem"),
        "need_organism": queue(vague.distinct(), "proteome", "name"),
        "need_matrix": queue(lacking, "version", "results"),
    }


def outdated_pins(as_of: datetime | None) -> Rows:
    """The pins that keep a matrix in use although it has been corrected."""
    registry = load_registry(as_of)
    superseded = {pk for pk, row in registry.matrices.items() if row.status == ConfusionMatrix.Status.SUPERSEDED}
    pins = Pin.objects.filter(matrix__in=superseded).select_related("proteome")
    return [
        {"matrix": pin.matrix_id, "version": registry.versions[pin.version_id].ref, "proteome": pin.proteome.name}
        for pin in (rows_at(pins, as_of).values() if as_of else pins)
        if pin.matrix_id in superseded
    ]


def unmapped_labels(results: QuerySet[Result]) -> Rows:
    """The labels that keep these results waiting, for each version and scheme."""
    found: dict[tuple[str, str], set[str]] = {}
    waiting = results.exclude(problem="").order_by("version__ref", "scheme__slug")
    for version, scheme, labels in waiting.values_list("version__ref", "scheme__slug", "unmapped").distinct():
        if labels:
            found.setdefault((version, scheme), set()).update(labels)
    return [{"version": ref, "scheme": slug, "labels": sorted(labels)} for (ref, slug), labels in found.items()]
