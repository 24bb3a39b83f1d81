"""A registry as a document of four lists, which is read with a check that all that an entry names is there."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import asdict
from datetime import date
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import structs

from predictors.domain.choice import Candidate, facts_of
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.domain.organisms import Organism
from predictors.domain.predictors import Name, PredictorEntry, Slug, Table
from predictors.domain.registry import Registry
from predictors.domain.schemes import Scheme, SchemeClass

AnyTable = TypeVar("AnyTable", bound=Table)


class _Document(Table):
    """The four lists. Their tables are converted one by one, so that a fault is named after its entry."""

    organisms: list[dict[str, object]] = []
    schemes: list[dict[str, object]] = []
    predictors: list[dict[str, object]] = []
    matrices: list[dict[str, object]] = []


class OrganismEntry(Table):
    slug: Slug
    name: Name
    parent: str | None = None
    synonyms: tuple[str, ...] = ()

    @classmethod
    def of(cls, one: Organism) -> "OrganismEntry":
        return cls(one.slug, one.name, one.parent, one.synonyms)


class SchemeEntry(Table):
    """A scheme. A finer class that `groups` leaves out keeps its name, or else falls in `rest`."""

    slug: Slug
    name: Name
    classes: tuple[SchemeClass, ...]
    organisms: tuple[str, ...] = ()
    groups: dict[str, dict[str, str]] = {}
    rest: str = ""

    @classmethod
    def of(cls, one: Scheme) -> "SchemeEntry":
        groups = {finer: dict(places) for finer, places in one.groups.items()}
        return cls(one.slug, one.name, one.classes, tuple(organism.slug for organism in one.organisms), groups)


class MatrixEntry(Table):
    """A matrix of the version with this ref. `independent` (of the training set) is None where nobody has checked."""

    name: Name
    version: str
    scheme: str
    benchmark: Name
    predicted: tuple[str, ...]
    observed: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    several: dict[str, int] = {}
    surely_counts: bool = False
    source: str = ""
    origin: Literal["", "published", "derived", "reconstructed"] = ""
    organisms: tuple[str, ...] = ()
    mode: str = ""
    independent: bool | None = None
    measured: date | None = None
    on_request: bool = False
    note: str = ""

    @classmethod
    def of(cls, one: Candidate) -> "MatrixEntry":
        organisms = tuple(organism.slug for organism in one.organisms)
        return cls(one.name, one.version, one.scheme.slug, organisms=organisms, **asdict(one.matrix), **facts_of(one))


def document_of(registry: Registry) -> dict[str, Any]:
    """A registry as lists, tables, text, whole numbers and booleans, which suit JSON and TOML alike."""
    lists = {
        "organisms": list(map(OrganismEntry.of, registry.organisms.values())),
        "schemes": list(map(SchemeEntry.of, registry.schemes.values())),
        "predictors": list(registry.predictors.values()),
        "matrices": list(map(MatrixEntry.of, registry.matrices.values())),
    }
    return msgspec.json.decode(msgspec.json.encode(lists))


def parse(document: object) -> Registry:
    """The registry that a JSON or TOML file holds."""
    try:
        lists = msgspec.convert(document, _Document)
    except msgspec.ValidationError as error:
        raise InputError(f"the catalogue: {error}") from error
    registry = Registry()

    def add(
        what: str,
        tables: list[dict[str, object]],
        kind: type[AnyTable],
        build: Callable[[AnyTable, Registry], object],
        to: dict[Any, Any],
    ) -> None:
        for place, table in enumerate(tables, 1):
            name = table.get(kind.__struct_fields__[0])
            try:
                entry = msgspec.convert(table, kind)
                if name in to:
                    raise InputError("it is listed twice")
                to[name] = build(entry, registry)
            except (msgspec.ValidationError, InputError) as error:
                raise InputError(f"{what} {repr(name)[:80] if name else place}: {error}") from error

    add("organism", lists.organisms, OrganismEntry, _organism, registry.organisms)
    add("scheme", lists.schemes, SchemeEntry, _scheme, registry.schemes)
    add("predictor", lists.predictors, PredictorEntry, _predictor, registry.predictors)
    for ref, version in registry.versions.items():
        if version.linked_to and version.linked_to not in registry.versions:
            raise InputError(f"{ref} is linked to '{version.linked_to}', which is not a known version")
    add("matrix", lists.matrices, MatrixEntry, _matrix, registry.matrices)
    for name, candidate in registry.matrices.items():
        try:
            registry.in_classes(candidate)
        except InputError as error:
            raise InputError(f"matrix '{name}': {error}") from error
    return registry


def _require(names: Iterable[str | None], among: Collection[str], what: str) -> None:
    for name in names:
        if name is not None and name not in among:
            raise InputError(f"'{name}' is not a known {what}")


def _organisms(slugs: Collection[str], registry: Registry) -> tuple[Organism, ...]:
    _require(slugs, registry.organisms, "organism")
    return tuple(registry.organisms[slug] for slug in slugs)


def _organism(entry: OrganismEntry, registry: Registry) -> Organism:
    _require([entry.parent or None], registry.organisms, "organism (parents come first)")
    above = registry.organisms[entry.parent].lineage if entry.parent else ()
    return Organism(entry.name, (*above, entry.slug), entry.synonyms)


def _scheme(entry: SchemeEntry, registry: Registry) -> Scheme:
    _require([slug for member in entry.classes for slug in member.absent_from], registry.organisms, "organism")
    _require(entry.groups, registry.schemes, "scheme (finer ones come first)")
    names = [member.name for member in entry.classes]
    groups = {}
    for finer, places in entry.groups.items():
        fine = registry.schemes[finer].names
        _require(places, fine, f"class of '{finer}'")
        groups[finer] = {name: places.get(name, name if name in names else entry.rest) for name in fine}
        if lost := [name for name in fine if groups[finer][name] not in names]:
            raise InputError(f"the class '{lost[0]}' of '{finer}' falls in none of its classes")
    return Scheme(entry.slug, entry.name, entry.classes, _organisms(entry.organisms, registry), groups)


def _predictor(entry: PredictorEntry, registry: Registry) -> PredictorEntry:
    versions = {}
    for own in entry.versions:
        if own.version in versions:
            raise InputError(f"the version '{own.version}' is listed twice")
        rules = entry.rules + own.rule_entries
        version = structs.replace(own, schemes=own.schemes or (entry.scheme,), rule_entries=rules)
        _require([*version.schemes, *version.rules], registry.schemes, "scheme")
        for rule in rules:
            _require([rule.scheme], registry.schemes, "scheme")
            _require(rule.classes, registry.schemes[rule.scheme].names, f"class of '{rule.scheme}'")
            _require([rule.organism], registry.organisms, "organism")
        versions[own.version] = version
    _require([entry.scheme], registry.schemes, "scheme")
    _require([*entry.organisms, *entry.mode_organisms.values()], registry.organisms, "organism")
    _require([entry.default_version or None], versions, "version")
    return structs.replace(entry, versions=tuple(versions.values()), rules=())


def _matrix(entry: MatrixEntry, registry: Registry) -> Candidate:
    _require([entry.version], registry.versions, "version")
    _require([entry.scheme], registry.schemes, "scheme")
    return Candidate(
        key=entry.name,
        name=entry.name,
        version=entry.version,
        scheme=registry.schemes[entry.scheme],
        matrix=Matrix.of(entry.predicted, entry.observed, entry.counts, entry.several, entry.surely_counts),
        organisms=_organisms(entry.organisms, registry),
        place=len(registry.matrices),
        **facts_of(entry),
    )
