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
from predictors.history.change_log import announce, changes_between, logged_fields, record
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
        approved = may_move_numbers(actor, [None]) and not as_draft
        event = event or _record_added(row, actor, reason, approved=approved)
        if approved:
            _decide(row, Status.APPROVED, event)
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


def keeping_several(matrix: Matrix, row: ConfusionMatrix) -> Matrix:
    """A benchmark's corrected counts with its proteins in several classes, which no table states, if they still fit."""
    if row.supersedes and row.supersedes.benchmark == row.benchmark:
        with suppress(InputError):
            return replace(matrix, several=row.supersedes.several)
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


def _record_added(row: ConfusionMatrix, actor: User | None, reason: str, *, approved: bool) -> Event:
    """Logs a new matrix and, for a correction, the facts and counts that it changes."""
    if not (earlier := row.supersedes):
        return record("added", row, f"{'Added' if approved else 'Drafted'} {row}", actor=actor, reason=reason)
    after = logged_fields(row)
    changes = changes_between(logged_fields(earlier), {name: after[name] for name in (*FACTS, "organisms")})
    for cell in row.value().changed_from(earlier.value()):
        changes[f"{cell.observed} called {cell.predicted}"] = [cell.before, cell.after]
    old = f"matrix {earlier.pk}"
    summary = f"Corrected {old} with {row}" if approved else f"Drafted {row}, to correct {old}"
    return record("added", row, summary, actor=actor, reason=reason, changes=changes)


def approve_matrix(row: ConfusionMatrix, *, actor: User | None, reason: str = "") -> None:
    require(actor, Role.CURATOR, "approve a matrix")
    with writing():
        row.refresh_from_db()
        if row.status == Status.APPROVED:
            return
        _decide(row, Status.APPROVED, record("approved", row, f"Approved {row}", actor=actor, reason=reason))


def retract_matrix(row: ConfusionMatrix, *, actor: User | None, reason: str, event: Event | None = None) -> None:
    """Takes a matrix out of use, and approves again the one that it superseded. A draft is turned down."""
    require(actor, Role.CURATOR, "retract a matrix")
    if not reason.strip():
        raise InputError("a retraction needs a reason")
    with writing():
        row.refresh_from_db()
        if bar := bar_to_retraction(row):
            raise InputError(bar)
        action = "turned down" if row.status == Status.DRAFT else "retracted"
        event = event or record(action, row, f"{action.capitalize()} {row}", actor=actor, reason=reason)
        _decide(row, Status.RETRACTED, event)


def bar_to_approval(row: ConfusionMatrix) -> str:
    """Why it cannot be approved now, or nothing if it can."""
    if row.status != Status.DRAFT:
        return f"only a draft can be approved, and {row} is {row.status}"
    earlier = _standing_predecessor(row, row.version.matrices.in_bulk())
    if earlier and earlier.status == Status.DRAFT:
        return f"{earlier} is still a draft: approve or retract it first"
    if earlier and earlier.status == Status.SUPERSEDED:
        return f"{earlier} is already superseded: supersede the matrix that took its place"
    return ""


def bar_to_retraction(row: ConfusionMatrix) -> str:
    return f"{row} is already retracted" if row.status == Status.RETRACTED else ""


def statuses_after(row: ConfusionMatrix, status: str, among: Mapping[int, ConfusionMatrix]) -> dict[int, str]:
    """By id, the statuses that change when a matrix is approved or retracted: its own, and its predecessor's."""
    earlier = _standing_predecessor(row, among)
    if earlier and status == Status.APPROVED:
        return {earlier.pk: Status.SUPERSEDED, row.pk: status}
    if earlier and (row.status, earlier.status) == (Status.APPROVED, Status.SUPERSEDED):
        return {row.pk: status, earlier.pk: Status.APPROVED}
    return {row.pk: status}


def _standing_predecessor(row: ConfusionMatrix, among: Mapping[int, ConfusionMatrix]) -> ConfusionMatrix | None:
    """The nearest matrix up the line of corrections that is not retracted."""
    earlier = among.get(row.supersedes_id or 0)
    return _standing_predecessor(earlier, among) if earlier and earlier.status == Status.RETRACTED else earlier


def _decide(row: ConfusionMatrix, status: str, event: Event) -> None:
    if status == Status.APPROVED and (bar := bar_to_approval(row)):
        raise InputError(bar)
    matrices = row.version.matrices.in_bulk() | {row.pk: row}
    for pk, new in statuses_after(row, status, matrices).items():
        _set_status(matrices[pk], new, event)
    announce(event, [row.version_id, *row.version.borrowers.values_list("pk", flat=True)])


def _set_status(row: ConfusionMatrix, status: str, event: Event) -> None:
    row.status = status
    row.save(update_fields=["status"])
    StatusChange.objects.create(matrix=row, status=status, event=event)
