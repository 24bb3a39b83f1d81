"""Reads a catalogue document into a `Catalogue`, and checks that all that an entry names is there."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple, replace

from predictors.catalogue.catalogue import Catalogue
from predictors.catalogue.entries import MatrixEntry, OrganismEntry, PredictorEntry, SchemeEntry, Table
from predictors.domain.errors import InputError
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme, SchemeClass

AnyTable = TypeVar("AnyTable", bound=Table)


class _Document(Table):
    """The four lists. Their tables are converted one by one, so that a fault is named after its entry."""

    organisms: list[dict[str, Any]] = []
    schemes: list[dict[str, Any]] = []
    predictors: list[dict[str, Any]] = []
    matrices: list[dict[str, Any]] = []


def parse(document: object) -> Catalogue:
    """The catalogue that a JSON or TOML file holds."""
    try:
        lists = msgspec.convert(document, _Document)
    except msgspec.ValidationError as error:
        raise InputError(f"the catalogue: {error}") from error
    catalogue = Catalogue()

    def add(
        what: str,
        tables: list[Any],
        kind: type[AnyTable],
        build: Callable[[AnyTable, Catalogue], Any],
        to: dict[str, Any],
    ) -> None:
        for place, table in enumerate(tables, 1):
            name = table.get(kind.__struct_fields__[0])
            try:
                entry = msgspec.convert(table, kind)
                if name in to:
                    raise InputError("it is listed twice")
                to[name] = build(entry, catalogue)
            except (msgspec.ValidationError, InputError) as error:
                raise InputError(f"{what} {repr(name)[:80] if name else place}: {error}") from error

    add("organism", lists.organisms, OrganismEntry, _organism, catalogue.organisms)
    add("scheme", lists.schemes, SchemeEntry, _scheme, catalogue.schemes)
    add("predictor", lists.predictors, PredictorEntry, _predictor, catalogue.predictors)
    versions = {one.ref(version.version): version for one in catalogue.predictors.values() for version in one.versions}
    for ref, version in versions.items():
        if version.linked_to and version.linked_to not in versions:
            raise InputError(f"{ref} is linked to '{version.linked_to}', which is not a known version")
    add("matrix", lists.matrices, MatrixEntry, _matrix, catalogue.matrices)
    for name, entry in catalogue.matrices.items():
        try:
            catalogue.in_classes(entry)
        except InputError as error:
            raise InputError(f"matrix '{name}': {error}") from error
    return catalogue


def _require(names: Iterable[str | None], among: Collection[str], what: str) -> None:
    for name in names:
        if name is not None and name not in among:
            raise InputError(f"'{name}' is not a known {what}")


def _organism(entry: OrganismEntry, catalogue: Catalogue) -> Organism:
    _require([entry.parent or None], catalogue.organisms, "organism (parents come first)")
    above = catalogue.organisms[entry.parent].lineage if entry.parent else ()
    return Organism(entry.name, (*above, entry.slug), entry.synonyms)


def _scheme(entry: SchemeEntry, catalogue: Catalogue) -> Scheme:
    absent = [slug for member in entry.classes for slug in member.absent_from]
    _require([*entry.organisms, *absent], catalogue.organisms, "organism")
    _require(entry.groups, catalogue.schemes, "scheme (finer ones come first)")
    names = [member.name for member in entry.classes]
    groups = {}
    for finer, places in entry.groups.items():
        fine = catalogue.schemes[finer].names
        _require(places, fine, f"class of '{finer}'")
        groups[finer] = {name: places.get(name, name if name in names else entry.rest) for name in fine}
        if lost := [name for name in fine if groups[finer][name] not in names]:
            raise InputError(f"the class '{lost[0]}' of '{finer}' falls in none of its classes")
    classes = tuple(SchemeClass(*astuple(member)) for member in entry.classes)
    return Scheme(entry.slug, entry.name, classes, tuple(catalogue.organisms[slug] for slug in entry.organisms), groups)


def _predictor(entry: PredictorEntry, catalogue: Catalogue) -> PredictorEntry:
    versions = {}
    for own in entry.versions:
        if own.version in versions:
            raise InputError(f"the version '{own.version}' is listed twice")
        version = replace(own, schemes=own.schemes or (entry.scheme,), rule_entries=entry.rules + own.rule_entries)
        _require([*version.schemes, *version.rules], catalogue.schemes, "scheme")
        for rule in version.rule_entries:
            _require([rule.scheme], catalogue.schemes, "scheme")
            _require(rule.classes, catalogue.schemes[rule.scheme].names, f"class of '{rule.scheme}'")
            _require([rule.organism], catalogue.organisms, "organism")
        versions[own.version] = version
    _require([entry.scheme], catalogue.schemes, "scheme")
    _require([*entry.organisms, *entry.mode_organisms.values()], catalogue.organisms, "organism")
    _require([entry.default_version or None], versions, "version")
    return replace(entry, versions=tuple(versions.values()), rules=())


def _matrix(entry: MatrixEntry, catalogue: Catalogue) -> MatrixEntry:
    catalogue.version(entry.version)
    _require([entry.scheme], catalogue.schemes, "scheme")
    _require(entry.organisms, catalogue.organisms, "organism")
    return entry
