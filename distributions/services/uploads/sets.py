"""A prediction set's life: accepted, superseded, withdrawn or moved."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distributions.analysis.overlap import MAX_JOINED, paired_labels
from distributions.analysis.parts import is_part
from distributions.models import PredictionSet, Proteome
from distributions.models.sets import Calls
from distributions.services.files import local_copy, scratch_file, store
from distributions.services.results.staleness import set_changed
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.domain.versions import same_version
from predictors.formats.callset import CallSet
from predictors.formats.merge import shared_keys
from predictors.formats.reading import reader_names
from predictors.history.change_log import record, writing
from predictors.models import Event, Predictor, Role, User, Version

Status = PredictionSet.Status
HOW_TO_INSIST = "Say `add` to join them to it, or `replace` to put them in its place"
# A new release of a reference or a proteome may change a few proteins. More than this share is a correction.
REVISED = 0.05


def stored_calls(calls: CallSet) -> dict[str, Any]:
    """Puts the calls in storage, and returns the fields of a row that holds them. Its `file` is not saved yet."""
    with scratch_file() as path:
        calls.write(path)
        file = store(path)
    return {
        "file": file,
        "mode": calls.mode or "",
        "format": calls.format,
        "digest": calls.digest(),
        "has_ids": calls.has_ids,
        "proteins": calls.proteins,
        "uncalled": calls.uncalled,
        "label_counts": calls.label_counts,
        "placeholders": list(calls.placeholders),
        "notes": [note.to_json() for note in calls.notes],
    }


@contextmanager
def opened(row: Calls) -> Iterator[CallSet]:
    with local_copy(row.file) as path:
        yield CallSet.load(path)


def current_sets(proteome: str) -> dict[int, PredictionSet]:
    """By version id."""
    return {row.version_id: row for row in PredictionSet.objects.current().filter(proteome__slug=proteome)}


def check_made_by(calls: CallSet, version: Version) -> None:
    """A lab's own predictor may take any tool's files. A tool that has a reader takes only its own, of its version."""
    if calls.predictor and version.predictor.slug in reader_names():
        stated = calls.version or version.version
        if version.predictor.slug != calls.predictor or not same_version(stated, version.version):
            tool = f"{calls.name} {calls.version or ''}".strip()
            raise InputError(f"the file is from {tool}, not from {version}")


def check_succession(new: PredictionSet, current: PredictionSet) -> None:
    """A chunk, or another proteome's file, must not quietly take the place of a whole run."""
    there = f"the {current.proteins:,} proteins of the current set ({current.pk})"
    if is_part(new.proteins, current.proteins):
        raise InputError(f"these {new.proteins:,} proteins are far fewer than {there}. {HOW_TO_INSIST}")
    if new.has_ids and current.has_ids:
        with opened(new) as ours, opened(current) as theirs:
            shared = shared_keys(ours, theirs)
        if shared < min(new.proteins, current.proteins) / 2:
            raise InputError(f"only {shared:,} of these {new.proteins:,} ids are among {there}. {HOW_TO_INSIST}")


def contradicts(new: PredictionSet, current: PredictionSet) -> bool:
    """Whether what was measured on the current set is in doubt once the new one replaces it."""
    if not all(row.has_ids and row.proteins <= MAX_JOINED for row in (new, current)):
        return True
    with opened(new) as ours, opened(current) as theirs:
        pairs = paired_labels(ours, theirs)
    changed = sum(count for (label, before), count in pairs.items() if before and label != before)
    called = sum(count for (_, before), count in pairs.items() if before)
    return pairs.total() < current.proteins / 2 or changed > REVISED * called


def accept_set(row: PredictionSet, event: Event) -> None:
    """Saves a new set as its version's current one on its proteome. Call it under the write lock."""
    if row.file.pk is None:
        row.file.save()
    siblings = PredictionSet.objects.filter(proteome=row.proteome, version=row.version_id)
    siblings.current().update(status=Status.SUPERSEDED)
    row.event = event
    row.save()
    set_changed(row, event)


def withdraw_set(row: PredictionSet, *, actor: User | None, reason: str) -> None:
    """The set before it, if there is one, is current again."""
    with writing():
        _check_may_withdraw(row, actor, reason)
        retire_set(row, record("withdrew", row, f"Withdrew {row}", actor=actor, reason=reason))


def move_set(
    row: PredictionSet,
    *,
    proteome: Proteome | None = None,
    version: Version | None = None,
    replace: bool = False,
    actor: User | None,
    reason: str,
) -> PredictionSet:
    """Withdraws a set that went to the wrong place, and returns its copy in the right one.

    The sets that it was added to go with it, or their calls would count in both places.
    """
    proteome, version = proteome or row.proteome, version or row.version
    if (proteome, version) == (row.proteome, row.version):
        raise InputError("name another proteome or another version to move the set to")
    if version.predictor.kind == Predictor.Kind.ENSEMBLE:
        raise InputError(f"{version} is an ensemble, so no set can be moved to it")
    if version != row.version:
        with opened(row) as calls:
            check_made_by(calls, version)
    with writing():
        _check_may_withdraw(row, actor, reason)
        there = current_sets(proteome.slug).get(version.pk)
        if there and not replace:
            raise InputError(f"{there} is already there. Say `replace` to put this one in its place")
        event = record("moved", row, f"Moved {row} to {version} on {proteome}", actor=actor, reason=reason)
        moved = PredictionSet(**row.calls_fields() | {"version_id": version.pk}, proteome=proteome, revises=bool(there))
        accept_set(moved, event)
        source: PredictionSet | None = row
        while source:
            _check_may_withdraw(source, actor, reason)
            retire_set(source, event)
            moved.uploads.add(*source.uploads.all())
            source = source.extends
    return moved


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
    set_changed(row, event, was_current=was_current)


def may_withdraw(row: PredictionSet, actor: User | None) -> bool:
    if actor is None or actor.has_role(Role.CURATOR):
        return True
    return actor.has_role(Role.CONTRIBUTOR) and row.event.actor_id == actor.pk


def _check_may_withdraw(row: PredictionSet, actor: User | None, reason: str) -> None:
    row.refresh_from_db()
    if not may_withdraw(row, actor):
        require(actor, Role.CURATOR, "withdraw or move someone else's upload")
    if not reason.strip():
        raise InputError("give a reason, for the change log")
    if row.status == Status.WITHDRAWN:
        raise InputError(f"{row} is already withdrawn")
    if row.version.predictor.kind == Predictor.Kind.ENSEMBLE:
        raise InputError("an ensemble's calls follow its members' sets, so withdraw or move those")
    if later := row.extensions.exclude(status=Status.WITHDRAWN).first():
        raise InputError(f"{later} holds these calls too, with more added; withdraw that one first")
