"""A matrix's life: submitted, approved, superseded or retracted."""

from collections.abc import Iterable, Mapping, Sequence

from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.domain.labels import UnmappedLabels
from predictors.domain.matrix import Matrix
from predictors.history.change_log import announce, record, writing
from predictors.models import ConfusionMatrix, Event, Organism, Role, Scheme, StatusChange, User, Version
from predictors.services.snapshot import load_registry

Status = ConfusionMatrix.Status


def submit_matrix(
    row: ConfusionMatrix,
    matrix: Matrix,
    *,
    organisms: Iterable[Organism] = (),
    actor: User | None,
    event: Event | None = None,
) -> ConfusionMatrix:
    """Saves `matrix` in the unsaved `row`, which says where it is from. A curator's is approved at once.

    `event` is the request that a job is making the matrix for.
    """
    require(actor, Role.CONTRIBUTOR, "add a matrix")
    with writing():
        earlier, organisms = row.supersedes, inherit(row, organisms)
        row.scheme = scheme_of(matrix, row.version, row.scheme if row.scheme_id else None, organisms)
        if earlier and (earlier.version_id, earlier.scheme_id) != (row.version_id, row.scheme_id):
            raise InputError(f"{earlier} is for another version or scheme, so this one cannot supersede it")
        row.predicted, row.observed, row.counts = matrix.to_json().values()
        row.full_clean()
        row.save()
        row.organisms.set(organisms)
        event = event or record("added", row, f"Added {row}", actor=actor)
        if actor is None or actor.has_role(Role.CURATOR):
            _approve(row, event)
        else:
            _set_status(row, Status.DRAFT, event)
            announce(event, ())
    return row


def inherit(row: ConfusionMatrix, organisms: Iterable[Organism]) -> list[Organism]:
    """Gives a correction what it does not state from the matrix that it corrects, and returns its organisms."""
    earlier = row.supersedes
    row.mode = row.mode.lower() or (earlier.mode if earlier else "")
    if earlier and row.independent is None and row.benchmark == earlier.benchmark:
        row.independent = earlier.independent
    return list(organisms) or list(earlier.organisms.all() if earlier else ())


def scheme_of(matrix: Matrix, version: Version, scheme: Scheme | None, organisms: Sequence[Organism] = ()) -> Scheme:
    """Checks the matrix's names against `scheme`, or finds the first of the version's schemes that has them all."""
    registry = load_registry()
    method = registry.methods[version.pk]
    organism = registry.organisms[organisms[0].pk] if organisms else None
    own = method.schemes_for(organism) or list(method.schemes)
    coarser = [other for other in registry.schemes.values() if other not in own and method.answers(other, organism)]
    faults = []
    for option in [registry.schemes[scheme.pk]] if scheme else own + coarser:
        try:
            method.label_map(option, organism).matrix(matrix)
        except UnmappedLabels as fault:
            faults.append(fault)
        else:
            return Scheme.objects.get(slug=option.slug)
    raise faults[0]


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
    """The matrix that it superseded is approved again. Retracting a draft turns it down."""
    require(actor, Role.CURATOR, "retract a matrix")
    if not reason.strip():
        raise InputError("a retraction needs a reason")
    with writing():
        row.refresh_from_db()
        if row.status == Status.RETRACTED:
            raise InputError(f"{row} is already retracted")
        was_in_force = row.status == Status.APPROVED
        event = event or record("retracted", row, f"Retracted {row}", actor=actor, reason=reason)
        _set_status(row, Status.RETRACTED, event)
        if was_in_force and (earlier := standing_predecessor(row)) and earlier.status == Status.SUPERSEDED:
            _set_status(earlier, Status.APPROVED, event)
        announce(event, _users_of(row))


def _approve(row: ConfusionMatrix, event: Event) -> None:
    earlier = standing_predecessor(row)
    if earlier and earlier.status == Status.DRAFT:
        raise InputError(f"{earlier} is still a draft: approve or retract it first")
    if earlier and earlier.status == Status.SUPERSEDED:
        raise InputError(f"{earlier} is already superseded: supersede the matrix that took its place")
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
