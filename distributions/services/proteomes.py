"""Proteomes, their id maps and their pinned matrices."""

from collections.abc import Iterable
from pathlib import Path

from distributions.models import Pin, Proteome
from distributions.services.files import local_copy, store
from distributions.services.results.staleness import pin_changed, proteome_changed
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.formats.ids import read_id_map
from predictors.history.change_log import record, writing
from predictors.models import ConfusionMatrix, Event, Role, User, Version
from predictors.services.entries import delete_logged, save_logged
from predictors.services.snapshot import load_registry


def save_proteome(proteome: Proteome, *, actor: User | None, reason: str = "") -> Proteome:
    with writing():
        if event := save_logged(proteome, actor=actor, reason=reason):
            proteome_changed(proteome, event)
    return proteome


def delete_proteome(proteome: Proteome, *, actor: User | None) -> None:
    """Refused once it has a prediction set."""
    with writing():
        delete_logged(proteome, actor=actor)


def stated_organism(proteome: Proteome | None, stated: Iterable[str]) -> int | None:
    """The narrowest of the organisms that a proteome and its files state. They must not contradict each other."""
    registry = load_registry()
    found = {registry.find_organism(text) for text in set(stated) if text}
    found |= {proteome.organism_id} if proteome and proteome.organism_id else set()
    ordered = sorted(found, key=lambda pk: -len(registry.organisms[pk].lineage))
    for other in ordered[1:]:
        if not registry.organisms[ordered[0]].overlaps(registry.organisms[other]):
            names = registry.organisms[ordered[0]].name, registry.organisms[other].name
            raise InputError(f"the proteome cannot be both {names[0]} and {names[1]}")
    return next(iter(ordered), None)


def proteome_for(slug: str, name: str, organism: int | None, event: Event) -> Proteome:
    """The proteome that an upload names, made if it is new. The upload may tell its organism more exactly."""
    proteome, created = Proteome.objects.get_or_create(slug=slug, defaults={"name": name, "organism_id": organism})
    if created:
        record("added", proteome, f"Added the proteome {proteome}", actor=event.actor)
    narrowest = stated_organism(proteome, [load_registry().organisms[organism].slug] if organism else [])
    if narrowest != proteome.organism_id:
        proteome.organism_id = narrowest
        proteome.save(update_fields=["organism"])
        record("edited", proteome, f"Set the organism of {proteome} to {proteome.organism}", actor=event.actor)
        proteome_changed(proteome, event)
    return proteome


def set_id_map(proteome: Proteome, path: Path, *, name: str, actor: User | None) -> None:
    """Each row of the table holds the ids of one protein."""
    require(actor, Role.CURATOR if proteome.id_map_id else Role.CONTRIBUTOR, "set this proteome's id map")
    proteins = len(read_id_map(path, name=name))
    file = store(path)
    with writing():
        file.save()
        proteome.id_map = file
        proteome.save(update_fields=["id_map"])
        summary = f"Gave {proteome} the id map {name}, of {proteins:,} proteins"
        proteome_changed(proteome, record("edited", proteome, summary, actor=actor))


def id_map_of(proteome: Proteome) -> list[tuple[str, ...]]:
    if proteome.id_map is None:
        return []
    with local_copy(proteome.id_map) as path:
        return read_id_map(path)


def pin_matrix(
    matrix: ConfusionMatrix, proteome: Proteome, *, version: Version | None = None, actor: User | None, reason: str = ""
) -> Pin:
    """`version` is the one whose calls it corrects, if that is not the matrix's own."""
    require(actor, Role.CURATOR, "pin a matrix")
    version = version or matrix.version
    with writing():
        matrix.refresh_from_db()
        if matrix.status != ConfusionMatrix.Status.APPROVED:
            raise InputError(f"only an approved matrix can be pinned, and {matrix} is {matrix.status}")
        registry = load_registry()
        candidate, method = registry.candidates[matrix.pk], registry.methods[version.pk]
        if not method.answers(candidate.scheme, registry.organism(proteome.organism_id)):
            raise InputError(f"{version} does not answer '{candidate.scheme.slug}', which {matrix} is for")
        method.label_map(candidate.scheme, registry.organism(proteome.organism_id)).matrix(candidate.matrix)
        Pin.objects.filter(proteome=proteome, version=version, matrix__scheme=matrix.scheme_id).delete()
        pin = Pin.objects.create(proteome=proteome, version=version, matrix=matrix)
        pin_changed(pin, record("pinned", matrix, f"Pinned {pin}", actor=actor, reason=reason))
    return pin


def unpin(pin: Pin, *, actor: User | None, reason: str = "") -> None:
    require(actor, Role.CURATOR, "unpin a matrix")
    with writing():
        pin_changed(pin, record("unpinned", pin.matrix, f"Unpinned {pin}", actor=actor, reason=reason))
        pin.delete()
