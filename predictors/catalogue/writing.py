"""From entries to the tables of a catalogue document."""

from datetime import date
from itertools import groupby
from typing import Any

from predictors.catalogue.entries import MatrixEntry, PredictorEntry, VersionEntry
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme

Table = dict[str, Any]


def organism(entry: Organism) -> Table:
    parent = entry.lineage[-2] if len(entry.lineage) > 1 else None
    return _table(slug=entry.slug, name=entry.name, parent=parent, synonyms=entry.synonyms)


def scheme(entry: Scheme) -> Table:
    return _table(
        slug=entry.slug,
        name=entry.name,
        organisms=[suited.slug for suited in entry.organisms],
        classes=[_table(**vars(member)) for member in entry.classes],
        groups={finer: dict(places) for finer, places in entry.groups.items()},
    )


def predictor(entry: PredictorEntry) -> Table:
    versions = [_version(version) for version in entry.versions]
    return _table(**vars(entry) | {"mode_organisms": dict(entry.mode_organisms), "versions": versions})


def matrix(entry: MatrixEntry) -> Table:
    return _table(**vars(entry) | {"matrix": None} | entry.matrix.to_json())


def _version(entry: VersionEntry) -> Table:
    rules = [
        _table(scheme=slug, organism=limit, labels=[rule.label for rule in alike]) | {"classes": list(classes)}
        for slug, listed in entry.rules.items()
        for (classes, limit), alike in groupby(listed, lambda rule: (rule.classes, rule.organism))
    ]
    return _table(**vars(entry) | {"rules": rules})


def _table(**fields: object) -> Table:
    """Empty fields are left out, since TOML has no null."""
    return {key: _plain(value) for key, value in fields.items() if value or value is False}


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    return list(value) if isinstance(value, tuple) else value
