"""A catalogue's entries as rows of the registry, for loading the shipped one and importing another lab's."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db import models

from predictors.catalogue.document import MatrixEntry, OrganismEntry, SchemeEntry
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.domain.registry import Registry
from predictors.history.change_log import logged_fields
from predictors.models import ConfusionMatrix, Event, LabelRule, Organism, Predictor, Scheme, StatusChange, Version
from predictors.services.matrices import scheme_of
from predictors.services.snapshot import load_registry

Fields = dict[str, Any]


@dataclass
class CatalogueRow:
    """One row of a catalogue as plain JSON, with slugs and refs in place of other rows."""

    model: Any
    identity: Fields
    fields: Fields

    def __post_init__(self) -> None:
        self.fields = msgspec.json.decode(msgspec.json.encode(self.fields))
        for field in self.model._meta.many_to_many:
            self.fields[field.name].sort()

    def __str__(self) -> str:
        if self.model is LabelRule:
            return "the label '{label}' of {version} in {scheme}".format(**self.identity)
        return f"the {self.model._meta.verbose_name} '{next(iter(self.identity.values()))}'"

    @classmethod
    def of_matrix(cls, matrix: Candidate) -> "CatalogueRow":
        return cls(ConfusionMatrix, {"catalogue_name": matrix.name}, _fields(MatrixEntry.of(matrix), "name"))

    @property
    def key(self) -> str:
        """Its identity as text, the same for every spelling of a label."""
        return key_of(
            self.model, *(spelling(text) if name == "label" else text for name, text in self.identity.items())
        )

    @property
    def needs(self) -> set[str]:
        """The keys of the entries that it names."""
        values = self.identity | self.fields
        named: list[tuple[Any, str]] = [(Scheme, slug) for slug in values.get("groups", ())]
        named += [(Organism, slug) for slug in values.get("mode_organisms", {}).values()]
        if self.model is Scheme:
            named += [(Organism, slug) for member in values["classes"] for slug in member.get("absent_from", ())]
        for name, value in values.items():
            if related := self.model._meta.get_field(name).related_model:
                named += [(related, one) for one in (value if isinstance(value, list) else [value]) if one]
        return {key_of(model, name) for model, name in named}


def key_of(model: Any, *names: str | None) -> str:
    return json.dumps([model._meta.model_name, *names])


def entries_of(catalogue: Registry) -> Iterator[CatalogueRow]:
    """A catalogue's rows but for its matrices, each after those that it needs."""
    for slug, organism in catalogue.organisms.items():
        yield CatalogueRow(Organism, {"slug": slug}, _fields(OrganismEntry.of(organism), "slug"))
    for slug, scheme in catalogue.schemes.items():
        yield CatalogueRow(Scheme, {"slug": slug}, _fields(SchemeEntry.of(scheme), "slug", "rest"))
    for slug, predictor in catalogue.predictors.items():
        yield CatalogueRow(Predictor, {"slug": slug}, _fields(predictor, "slug", "versions", "rules"))
    versions = catalogue.versions

    def links(ref: str, seen: tuple[str, ...] = ()) -> int:
        if ref in seen:
            raise InputError(f"{ref} is linked to itself, directly or through other versions")
        linked = versions[ref].linked_to
        return 1 + links(linked, (*seen, ref)) if linked else 0

    for ref in sorted(versions, key=links):
        yield CatalogueRow(
            Version, {"ref": ref}, {"predictor": ref.partition("@")[0]} | _fields(versions[ref], "rule_entries")
        )
        for slug, rules in versions[ref].rules.items():
            for rule in rules:
                identity = {"version": ref, "scheme": slug, "label": rule.label, "organism": rule.organism}
                yield CatalogueRow(LabelRule, identity, {"classes": rule.classes})


class Rows:
    """Finds and writes the rows of entries, under the write lock. It reads each table once."""

    def __init__(self) -> None:
        self.by_key: dict[str, Any] = {
            key_of(model, row.ref if isinstance(row, Version) else row.slug): row
            for model in (Organism, Scheme, Predictor, Version)
            for row in model._default_manager.all()
        }
        for rule in LabelRule.objects.select_related("version", "scheme", "organism"):
            fields = logged_fields(rule)
            identity = {name: fields[name] for name in ("version", "scheme", "label", "organism")}
            self.by_key[CatalogueRow(LabelRule, identity, {}).key] = rule

    def add(self, entry: CatalogueRow, *, check: bool = False) -> None:
        self.by_key[entry.key] = self.write(entry.model(), entry.identity | entry.fields, check=check)

    def write(self, row: models.Model, fields: Fields, *, check: bool = False) -> models.Model:
        relations = self._fill(row, fields)
        if check:
            row.full_clean()
        row.save()
        for name, related in relations.items():
            getattr(row, name).set(related)
        return row

    def checked_matrix(self, entry: Candidate) -> tuple[ConfusionMatrix, list[Organism]]:
        """An unsaved row and its organisms. Raises InputError if the registry's label map does not take it."""
        row = ConfusionMatrix()
        organisms = self._fill(row, CatalogueRow.of_matrix(entry).fields)["organisms"]
        row.mode = row.mode.lower()
        scheme_of(entry.matrix, row.version, row.scheme, organisms, load_registry())
        row.clean_fields(exclude=["version", "scheme", "source"])  # A catalogue need not give a source.
        return row, organisms

    def _fill(self, row: models.Model, fields: Fields) -> dict[str, list[Any]]:
        """Sets a row's fields, and returns the many-to-many values, which must wait until it is saved."""
        relations = {}
        for name, value in fields.items():
            related = row._meta.get_field(name).related_model
            if related and isinstance(value, list):
                relations[name] = [self.by_key[key_of(related, one)] for one in value]
            else:
                setattr(row, name, self.by_key[key_of(related, value)] if related and value else value)
        return relations


def add_matrices(checked: Sequence[tuple[ConfusionMatrix, list[Organism]]], event: Event) -> None:
    """Saves checked matrices in bulk, each with the status that it has."""
    for row, organisms in checked:
        row.save()
        row.organisms.set(organisms)
    StatusChange.objects.bulk_create(StatusChange(matrix=row, status=row.status, event=event) for row, _ in checked)


def _fields(entry: msgspec.Struct, *but: str) -> Fields:
    return {name: value for name, value in msgspec.structs.asdict(entry).items() if name not in but}
