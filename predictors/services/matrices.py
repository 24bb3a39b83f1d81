"""A matrix's life: submitted, approved, superseded or retracted."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from predictors.accounts.access import may_move_numbers, require
from predictors.domain.choice import FACTS
from predictors.domain.errors import InputError
from predictors.domain.labels import UnmappedLabels
from predictors.domain.matrix import Matrix
from predictors.domain.modes import run_mode
from predictors.history.change_log import announce, logged_fields, record
from predictors.history.locking import writing
from predictors.models import ConfusionMatrix, Event, Organism, Role, Scheme, StatusChange, User, Version
from predictors.services.snapshot import Snapshot, read_registry

Status = ConfusionMatrix.Status


def submit_matrix(
    row: ConfusionMatrix,
    matrix: Matrix,
    *,
    organisms: Iterable[Organism] = (),
    actor: User | None,
    reason: str = "",
    event: Event | None = None,
    as_draft: bool = False,
) -> ConfusionMatrix:
    """Saves `matrix` in the unsaved `row`, which says where it is from. A curator's is approved, unless `as_draft`.

    `event` is the request that a job is making the matrix for.
    """
    require(actor, Role.CONTRIBUTOR, "add a matrix")
    with writing():
        organisms = list(organisms)
        fit_matrix(row, matrix, organisms, read_registry(row.version.predictor_id))
        row.full_clean()
        row.save()
        row.organisms.set(organisms)
        event = event or _record_added(row, actor, reason)
        if may_move_numbers(actor, [None]) and not as_draft:
            _approve(row, event)
        else:
            _set_status(row, Status.DRAFT, event)
            announce(event, ())
    return row


def fit_matrix(row: ConfusionMatrix, matrix: Matrix, organisms: Sequence[Organism], registry: Snapshot) -> Matrix:
    """Puts a matrix in its unsaved row, settles the mode and scheme, and returns it in that scheme's classes."""
    row.set_value(matrix)
    version, earlier = row.version, row.supersedes
    if row.mode and (modes := registry.modes(version)) is not None:
        # A tool's own files may state a mode that nothing else lists.
        run_in = Version.objects.filter(pk=version.pk).values_list("predictionsets__mode", flat=True)
        row.mode = run_mode(None, row.mode, version.ref, modes | set(filter(None, run_in.distinct())))
    row.mode = row.mode.lower()
    row.scheme, in_classes = scheme_of(matrix, version, row.scheme if row.scheme_id else None, organisms, registry)
    if earlier and (earlier.version_id, earlier.scheme_id) != (row.version_id, row.scheme_id):
        raise InputError(f"{earlier} is for another version or scheme, so this one cannot supersede it")
    return in_classes


def keeping_several(matrix: Matrix, earlier: ConfusionMatrix) -> Matrix:
    """A correction with its predecessor's proteins in several classes, which no table states, if they still fit."""
    with suppress(InputError):
        return replace(matrix, several=earlier.several)
    return matrix


def scheme_of(
    matrix: Matrix, version: Version, scheme: Scheme | None, organisms: Sequence[Organism], registry: Snapshot
) -> tuple[Scheme, Matrix]:
    """`scheme`, or else the first of the version's that has all the matrix's names, and the matrix in its classes."""
    tool = registry.tools[version.pk]
    organism = registry.organisms[organisms[0].pk] if organisms else None
    own = tool.schemes_for(organism) or list(tool.schemes)
    coarser = [other for other in registry.schemes.values() if other not in own and tool.answers(other, organism)]
    faults = []
    for option in [registry.schemes[scheme.pk]] if scheme else own + coarser:
        try:
            in_classes = tool.label_map(option, organism).matrix(matrix)
        except UnmappedLabels as fault:
            faults.append(fault)
        else:
            return scheme or Scheme.objects.get(slug=option.slug), in_classes
    raise faults[0]


def _record_added(row: ConfusionMatrix, actor: User | None, reason: str) -> Event:
    """Logs a new matrix and, for a correction, the facts and counts that it changes."""
    if not (earlier := row.supersedes):
        return record("added", row, f"Added {row}", actor=actor, reason=reason)
    before, after = logged_fields(earlier), logged_fields(row)
    changes = {name: [before[name], after[name]] for name in (*FACTS, "organisms") if before[name] != after[name]}
    for cell in row.value().changed_from(earlier.value()):
        changes[f"{cell.observed} called {cell.predicted}"] = [cell.before, cell.after]
    summary = f"Corrected matrix {earlier.pk} with {row}"
    return record("added", row, summary, actor=actor, reason=reason, changes=changes)


def approve_matrix(row: ConfusionMatrix, *, actor: User | None, reason: str = "") -> None:
    require(actor, Role.CURATOR, "approve a matrix")
    with writing():
        row.refresh_from_db()
        if row.status == Status.APPROVED:
            return
        if row.status != Status.DRAFT:
            raise InputError(f"only a draft can be approved, and {row} is {row.status}")
        _approve(row, record("approved", row, f"Approved {row}", actor=actor, reason=reason))


def retract_matrix(row: ConfusionMatrix, *, actor: User | None, reason: str, event: Event | None = None) -> None:
    """Takes a matrix out of use, and approves again the one that it superseded. A draft is turned down."""
    require(actor, Role.CURATOR, "retract a matrix")
    if not reason.strip():
        raise InputError("a retraction needs a reason")
    with writing():
        row.refresh_from_db()
        if row.status == Status.RETRACTED:
            raise InputError(f"{row} is already retracted")
        was_in_force = row.status == Status.APPROVED
        action = "turned down" if row.status == Status.DRAFT else "retracted"
        event = event or record(action, row, f"{action.capitalize()} {row}", actor=actor, reason=reason)
        _set_status(row, Status.RETRACTED, event)
        if was_in_force and (earlier := standing_predecessor(row)) and earlier.status == Status.SUPERSEDED:
            _set_status(earlier, Status.APPROVED, event)
        announce(event, _users_of(row))


def bar_to_approval(row: ConfusionMatrix) -> str:
    """Why a draft cannot be approved now, or nothing if it can."""
    earlier = standing_predecessor(row)
    if earlier and earlier.status == Status.DRAFT:
        return f"{earlier} is still a draft: approve or retract it first"
    if earlier and earlier.status == Status.SUPERSEDED:
        return f"{earlier} is already superseded: supersede the matrix that took its place"
    return ""


def _approve(row: ConfusionMatrix, event: Event) -> None:
    if bar := bar_to_approval(row):
        raise InputError(bar)
    earlier = standing_predecessor(row)
    if earlier:
        _set_status(earlier, Status.SUPERSEDED, event)
    _set_status(row, Status.APPROVED, event)
    announce(event, _users_of(row))


def standing_predecessor(
    row: ConfusionMatrix, among: Mapping[int, ConfusionMatrix] | None = None
) -> ConfusionMatrix | None:
    """The nearest matrix up the chain that is not retracted: in the database, or `among` those of some moment."""
    among = among or ConfusionMatrix.objects.filter(version=row.version_id).in_bulk()
    earlier = among.get(row.supersedes_id or 0)
    return standing_predecessor(earlier, among) if earlier and earlier.status == Status.RETRACTED else earlier


def _set_status(row: ConfusionMatrix, status: str, event: Event) -> None:
    row.status = status
    row.save(update_fields=["status"])
    StatusChange.objects.create(matrix=row, status=status, event=event)


def _users_of(row: ConfusionMatrix) -> list[int]:
    return [row.version_id, *Version.objects.filter(linked_to=row.version_id).values_list("pk", flat=True)]
