"""Proteomes, their id maps and their pinned matrices."""

from collections.abc import Iterable
from pathlib import Path

from distributions.analysis.joins import IdMap, index_id_map
from distributions.models import Pin, PredictionSet, Proteome
from distributions.queue.enqueuing import enqueue
from distributions.services.results.staleness import pin_changed, proteome_changed
from distributions.services.uploads.reading import modes_to_choose_again
from distributions.stored_files import local_copy, store
from predictors.accounts.access import may_move_numbers, require, require_own_numbers
from predictors.domain.errors import InputError
from predictors.formats.id_files import read_id_map
from predictors.history.change_log import record
from predictors.history.locking import writing
from predictors.models import ConfusionMatrix, Event, Role, User, Version
from predictors.services.entries import save_logged
from predictors.services.snapshot import load_registry


def save_proteome(proteome: Proteome, *, actor: User | None, reason: str = "") -> Proteome:
    with writing():
        if proteome.pk is None and Proteome.with_removed.filter(slug=proteome.slug, removed=True).exists():
            require(actor, Role.CONTRIBUTOR, "add this proteome")
            proteome.full_clean()
            add_proteome(proteome, actor)
        elif event := save_logged(proteome, actor=actor, reason=reason):
            proteome_changed(proteome, event)
            if modes_to_choose_again(proteome):
                enqueue("reread", event, proteome=proteome.pk)
    return proteome


def add_proteome(proteome: Proteome, actor: User | None) -> None:
    """Saves a new proteome, in the row of a removed one of that slug if there is one. Needs the write lock."""
    if removed := Proteome.with_removed.filter(slug=proteome.slug, removed=True).first():
        proteome.pk, proteome.created, proteome.removed = removed.pk, removed.created, False
        proteome._state.adding = False
    proteome.save()
    record("added", proteome, f"Added the proteome {proteome}", actor=actor)


def delete_proteome(proteome: Proteome, *, actor: User | None) -> None:
    """Removes a proteome that holds no calls. Whoever added it may, while no one else has used it."""
    with writing():
        require_own_numbers(actor, users_of(proteome), "remove a proteome that someone else has added or used")
        if row := proteome.sets.exclude(status=PredictionSet.Status.WITHDRAWN).first():
            raise InputError(
                f"the proteome {proteome} cannot be deleted while it has {row}; withdraw or move its files"
            )
        record("deleted", proteome, f"Deleted the proteome {proteome}", actor=actor)
        proteome.pins.all().delete()
        # A proteome that takes its slug later must not inherit its labels.
        proteome.known_references.all().delete()
        for sheet in proteome.sheets.filter(withdrawn=False):
            sheet.withdrawn = True
            sheet.save()
        proteome.removed = True
        proteome.save()


def regroup(proteome: Proteome, group: str, actor: User | None) -> bool:
    """Puts it in the group that a manifest states, if any. False if that is not for the actor to decide."""
    if not group or group == proteome.group:
        return True
    proteome.refresh_from_db()
    if allowed := may_move_numbers(actor, users_of(proteome)):
        changes, proteome.group = {"group": [proteome.group, group]}, group
        proteome.save(update_fields=["group"])
        record("edited", proteome, f"Put the proteome {proteome} in the group {group}", actor=actor, changes=changes)
    return allowed


def users_of(proteome: Proteome) -> set[int | None]:
    """The ids of those who have changed it, or sent files to it."""
    events = Event.objects.filter(subject_type="proteome", subject_id=proteome.pk)
    return {*events.values_list("actor", flat=True), *proteome.parts.values_list("upload__owner", flat=True)}


def stated_organism(proteome: Proteome, stated: Iterable[str]) -> int | None:
    """The narrowest of the organisms that a proteome and its files state. They must not contradict each other."""
    registry = load_registry()
    found = {registry.find_organism(text) for text in set(stated) if text}
    found |= {proteome.organism_id} if proteome.organism_id else set()
    ordered = sorted(found, key=lambda pk: -len(registry.organisms[pk].lineage))
    for other in ordered[1:]:
        if not registry.organisms[ordered[0]].overlaps(registry.organisms[other]):
            names = registry.organisms[ordered[0]].name, registry.organisms[other].name
            raise InputError(f"the proteome {proteome.name} cannot be both {names[0]} and {names[1]}")
    return next(iter(ordered), None)


def set_id_map(proteome: Proteome, path: Path, *, name: str, actor: User | None) -> None:
    """Each row of the table holds the ids of one protein."""
    require(actor, Role.CURATOR if proteome.id_map_id else Role.CONTRIBUTOR, "set this proteome's id map")
    owners = proteome.parts.standing().values_list("upload__owner", flat=True)
    require_own_numbers(actor, owners, "give an id map to a proteome that has someone else's calls")
    proteins = len(read_id_map(path, name=name))
    file = store(path)
    with writing():
        file.save()
        proteome.id_map = file
        proteome.save(update_fields=["id_map"])
        summary = f"Gave {proteome} the id map {name}, of {proteins:,} proteins"
        proteome_changed(proteome, record("edited", proteome, summary, actor=actor))


def id_map_of(*proteomes: Proteome) -> IdMap:
    """The id maps of these proteomes, as one."""
    rows = []
    for file in {proteome.id_map for proteome in proteomes if proteome.id_map}:
        with local_copy(file) as path:
            rows += read_id_map(path)
    return index_id_map(rows)


def pin_matrix(
    matrix: ConfusionMatrix, proteome: Proteome, *, version: Version | None = None, actor: User | None, reason: str = ""
) -> Pin:
    """Makes a proteome use this matrix.

    `version` is the one whose calls it corrects, if that is not the matrix's own.
    """
    require(actor, Role.CURATOR, "pin a matrix")
    version = version or matrix.version
    with writing():
        matrix.refresh_from_db()
        if matrix.status != ConfusionMatrix.Status.APPROVED:
            raise InputError(f"only an approved matrix can be pinned, and {matrix} is {matrix.status}")
        registry = load_registry()
        candidate, tool = registry.candidates[matrix.pk], registry.tools[version.pk]
        if not tool.answers(candidate.scheme, registry.organism(proteome.organism_id)):
            raise InputError(f"{version} does not answer '{candidate.scheme.slug}', which {matrix} is for")
        tool.label_map(candidate.scheme, registry.organism(proteome.organism_id)).matrix(candidate.matrix)
        rivals = Pin.objects.filter(proteome=proteome, version=version, matrix__scheme=matrix.scheme_id)
        if same := rivals.filter(matrix=matrix).first():
            return same
        rivals.delete()
        pin = Pin.objects.create(proteome=proteome, version=version, matrix=matrix)
        pin_changed(pin, record("pinned", matrix, f"Pinned {pin}", actor=actor, reason=reason))
    return pin


def unpin(pin: Pin, *, actor: User | None, reason: str = "") -> None:
    require(actor, Role.CURATOR, "unpin a matrix")
    with writing():
        pin_changed(pin, record("unpinned", pin.matrix, f"Unpinned {pin}", actor=actor, reason=reason))
        pin.delete()
