"""Prediction sets: storing and opening their calls, and making one current or withdrawn."""

from collections.abc import Sequence
from typing import Any

from distributions.models import Part, PredictionSet, StoredFile
from distributions.models.sets import Counted
from distributions.services.results.staleness import set_withdrawn, sets_accepted
from distributions.stored_files import local_copy, scratch_file, store
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.domain.schemes import Scheme
from predictors.formats.callset import CallSet
from predictors.formats.merge import merge
from predictors.models import Event

Status = PredictionSet.Status


def counts_of(calls: CallSet) -> dict[str, Any]:
    """The fields of a row that holds these calls, but for its `file` and `digest`."""
    same = ("format", "has_ids", "proteins", "uncalled", "label_counts", "combination_counts", "further")
    lists = {"placeholders": list(calls.placeholders), "notes": [note.to_json() for note in calls.notes]}
    return {name: getattr(calls, name) for name in same} | lists | {"mode": calls.mode or ""}


def stored_calls(calls: CallSet) -> dict[str, Any]:
    """Puts the calls in storage, and returns the fields of a row that holds them. Its `file` is not saved yet."""
    with scratch_file() as path:
        calls.write(path)
        return counts_of(calls) | {"file": store(path, temporary=True), "digest": calls.digest()}


def calls_held(row: Counted) -> CallSet:
    """A set's calls, whether they came in one file or in many."""
    if row.file is None and isinstance(row, PredictionSet):
        return calls_of(list(Part.objects.filter(pk__in=row.part_ids).select_related("file", "upload__file")))
    return loaded(file_of(row))


def calls_to_join(row: Counted, scheme: Scheme | None = None) -> CallSet:
    """A set's calls, protein by protein: those that answer the scheme or, without one, all."""
    row.require_joinable()
    return calls_held(row).answering(scheme) if scheme else calls_held(row)


def calls_of(parts: Sequence[Part]) -> CallSet:
    """The calls of these parts together."""
    sets = [loaded(file_of(part)) for part in counted(parts)]
    return merge(sets) if sets else CallSet.counted({}, format=parts[0].format, name=parts[0].version.ref)


def counted(parts: Sequence[Part]) -> list[Part]:
    """The parts whose calls count: none that is lost, and one of a file that was sent twice."""
    return list({part.identity: part for part in parts if not part.is_lost and file_of(part)}.values())


def loaded(file: StoredFile) -> CallSet:
    with local_copy(file) as path:
        return CallSet.load(path)


def file_of(row: Counted) -> StoredFile:
    """Refuses a part whose calls are only in a set that 0.1.0 merged."""
    if row.file is None:
        assert isinstance(row, Part)
        if row.is_lost:
            raise InputError(f"{row.upload} can no longer be read; mend or withdraw it first")
        raise InputError(f"{row.upload} is being read again after an upgrade; try again once a worker has done that")
    return row.file


def current_sets(proteome: str) -> dict[int, PredictionSet]:
    """A proteome's current sets, by version id."""
    return {row.version_id: row for row in PredictionSet.objects.current().filter(proteome__slug=proteome)}


def accept_sets(rows: Sequence[PredictionSet], event: Event) -> None:
    """Saves new sets, each as its version's current one on its proteome. Call it under the write lock."""
    for row in rows:
        if row.file and row.file.pk is None:
            row.file.save()
        row.event = event
    for version, new in by_key((row.version_id, row) for row in rows).items():
        siblings = PredictionSet.objects.filter(proteome__in=[row.proteome_id for row in new], version=version)
        siblings.current().update(status=Status.SUPERSEDED)
        sets_accepted(PredictionSet.objects.bulk_create(new), version, event)


def retire_set(row: PredictionSet, event: Event) -> None:
    """Withdraws a set without asking who may. Call it under the write lock."""
    was_current = row.status == Status.CURRENT
    row.status, row.withdrawal = Status.WITHDRAWN, event
    row.save(update_fields=["status", "withdrawal"])
    if was_current:
        earlier = PredictionSet.objects.filter(proteome=row.proteome, version=row.version, status=Status.SUPERSEDED)
        PredictionSet.objects.filter(pk__in=list(earlier.values_list("pk", flat=True)[:1])).update(
            status=Status.CURRENT
        )
    # An ensemble's current set is left to the job that makes its successor.
    for derived in PredictionSet.objects.filter(application__sources=row, status=Status.SUPERSEDED):
        retire_set(derived, event)
    set_withdrawn(row, event, was_current=was_current)
