"""The one place that decides what a change makes stale: results, ensembles' calls, and studies.

A service that changes something calls the function for that thing, under the write lock and with its event.
"""

from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import F, Q, QuerySet

from distributions.models import (
    Benchmark,
    Ensemble,
    Member,
    MemberChoice,
    Pin,
    PredictionSet,
    Proteome,
    Series,
    Validation,
)
from distributions.models.studies import CAME_BACK, CLEARED, DOUBTED, WENT_AGAIN, taken_back
from distributions.queue.enqueuing import enqueue_many
from distributions.services.studies.inputs import doubt_about, is_back
from predictors.history.change_log import record
from predictors.models import Event, Version
from predictors.services.snapshot import load_registry

# Enough to share a job's queries among them, and few enough that the write lock is held for milliseconds.
PROTEOMES_PER_JOB = 25
STUDIES = (Benchmark, Validation, Ensemble, MemberChoice)


def registry_changed(*, event: Event, versions: Collection[int] | None, **_: Any) -> None:
    """Follows a change to these versions' matrices or labels, or with None, to anything. It receives the signal."""
    if versions is None:
        mark_stale(Series.objects.all(), event)
        apply_ensembles(None, event)
        recheck_studies(Q(sets__isnull=False), event)
    elif versions:
        mark_stale(_corrected_by(versions), event)
        apply_ensembles(versions, event)
        if event.subject_type != "confusionmatrix":
            recheck_studies(Q(sets__version__in=versions), event)


def proteome_changed(proteome: Proteome, event: Event) -> None:
    """Follows a change to anything of a proteome's own, such as its organism, size or id map."""
    mark_stale(proteome.series.all(), event)
    apply_ensembles(None, event, [proteome.pk])
    recheck_studies(Q(sets__proteome=proteome), event)


def labels_changed(proteome: Proteome, event: Event) -> None:
    """Follows a change to a proteome's sheets or known references, which move only its best estimate."""
    enqueue_many("compare", event, [{"proteome": proteome.pk}])


def pin_changed(pin: Pin, event: Event) -> None:
    """Follows a pin that is made or removed."""
    mark_stale(Series.objects.filter(proteome=pin.proteome, version=pin.version), event)


def sets_accepted(rows: Collection[PredictionSet], version: int, event: Event) -> None:
    """Follows new current sets of one version. Those that come together share their jobs."""
    proteomes = [row.proteome_id for row in rows]
    new = [Series(proteome_id=proteome, version_id=version, cause=event) for proteome in proteomes]
    Series.objects.bulk_create(new, ignore_conflicts=True)
    _current_changed(proteomes, version, event)
    runs_changed(proteomes, version, event)


def set_withdrawn(row: PredictionSet, event: Event, *, was_current: bool) -> None:
    if was_current:
        _current_changed([row.proteome_id], row.version_id, event)
    _mark_measured_stale(Q(sets=row), event)
    runs_changed([row.proteome_id], row.version_id, event)


def _current_changed(proteomes: Collection[int], version: int, event: Event) -> None:
    mark_stale(Series.objects.filter(proteome__in=proteomes, version=version), event)
    apply_ensembles([version], event, proteomes)


def runs_changed(proteomes: Collection[int], version: int, event: Event) -> None:
    """Follows a change to one version's sets or files on proteomes, for the studies that were built from them."""
    sets = PredictionSet.objects.filter(proteome__in=proteomes, version=version)
    if not sets.filter(Q(revises=True) | Q(withdrawal__isnull=False)).exists():
        return
    used = reduce(or_, (Q(pk__in=model.objects.values("sets")) for model in STUDIES))
    for row in sets.filter(used, withdrawal__isnull=False):
        if (back := is_back(row)) == taken_back().filter(pk=row.pk).exists():
            action = CAME_BACK if back else WENT_AGAIN
            record(action, row, f"The calls of the withdrawn {row} {action}", actor=None)
            _mark_measured_stale(Q(sets=row), event)
    recheck_studies(Q(sets__in=sets), event)


def mark_stale(series: QuerySet[Series], event: Event) -> None:
    """Queues new results for these series."""
    proteomes = sorted(set(series.values_list("proteome", flat=True)))
    if proteomes:
        series.update(wanted=F("wanted") + 1, cause=event)
        enqueue_in_groups("refresh", event, proteomes)


def enqueue_in_groups(kind: str, event: Event, proteomes: Sequence[int | str], **arguments: Any) -> None:
    """Queues a job with these `arguments` for each `PROTEOMES_PER_JOB` of the proteomes."""
    groups = (proteomes[start : start + PROTEOMES_PER_JOB] for start in range(0, len(proteomes), PROTEOMES_PER_JOB))
    enqueue_many(kind, event, [arguments | {"proteomes": group} for group in groups])


def apply_ensembles(versions: Collection[int] | None, event: Event, among: Collection[int] = ()) -> None:
    """Queues a look at each proteome that has ever had calls of a member: of these versions, or with None, of any."""
    members = Member.objects.filter(ensemble__version__isnull=False, ensemble__retirement=None)
    if versions is not None:
        members = members.filter(ensemble__members__version__in=versions)
    sets = PredictionSet.objects.filter(version__in=members.values("version"))
    proteomes = (sets.filter(proteome__in=among) if among else sets).order_by("proteome").distinct()
    if found := [{"proteome": pk} for pk in proteomes.values_list("proteome", flat=True)]:
        enqueue_many("apply", event, found)


def recheck_studies(which: Q, event: Event) -> None:
    """Logs each of these studies that has come into doubt, or out of it."""
    for model in (model for model in STUDIES if model.objects.exists()):
        touched = model.objects.with_doubt().filter(which).defer("report").distinct()
        for study in touched.select_related("job").prefetch_related("sets__proteome"):
            if (doubt := doubt_about(study, load_registry())) != study.doubt:
                action, state = (DOUBTED, "is in doubt") if doubt else (CLEARED, "is no longer in doubt")
                record(action, study, f"The {study} {state}", actor=None, reason=doubt)
                _mark_measured_stale(Q(job=study.job_id), event)


def _mark_measured_stale(studies: Q, event: Event) -> None:
    """Marks the results that these studies' matrices may correct, since they say whether the study still stands."""
    measured = [
        model.objects.filter(studies).values_list("matrix__version", flat=True) for model in (Benchmark, Ensemble)
    ]
    if versions := {version for found in measured for version in found if version}:
        versions.update(Version.objects.filter(linked_to__in=versions).values_list("pk", flat=True))
        mark_stale(_corrected_by(versions), event)


def _corrected_by(versions: Collection[int]) -> QuerySet[Series]:
    borrowing = Pin.objects.filter(matrix__version__in=versions).values("version")
    return Series.objects.filter(Q(version__in=versions) | Q(version__in=borrowing))
