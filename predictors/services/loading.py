"""Loading a catalogue into the registry, without undoing what curators have done."""

import json
import logging
from collections import Counter
from dataclasses import asdict
from functools import cached_property
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import models

from predictors.catalogue import Catalogue, MatrixEntry
from predictors.domain.errors import InputError
from predictors.models import ConfusionMatrix, Event, LabelRule, Organism, Predictor, Scheme, ShippedEntry, Version
from predictors.services.ledger import announce, record, writing
from predictors.services.matrices import submit_matrix

log = logging.getLogger(__name__)

Fields = dict[str, Any]


def load_catalogue(catalogue: Catalogue, name: str = "the shipped catalogue") -> Counter[str]:
    """Returns how many entries were added and updated.

    A field is updated only while it has the value that was last loaded, and an entry that was deleted stays deleted.
    """
    with writing():
        loader = _Loader(name)
        loader.entries(catalogue)
        if loader.done:
            announce(loader.event, ())
        for entry in catalogue.matrices.values():
            loader.matrix(entry)
        if loader.done:
            announce(loader.event, None)
        ShippedEntry.objects.bulk_create(
            loader.loaded, update_conflicts=True, unique_fields=["key"], update_fields=["fields"], batch_size=500
        )
    return loader.done


class _Loader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.before = dict(ShippedEntry.objects.values_list("key", "fields"))
        self.loaded: list[ShippedEntry] = []
        self.done: Counter[str] = Counter()

    @cached_property
    def event(self) -> Event:
        return record("loaded", None, f"Loaded {self.name}", actor=None)

    def entries(self, catalogue: Catalogue) -> None:
        for slug, organism in catalogue.organisms.items():
            parent = organism.lineage[-2] if len(organism.lineage) > 1 else None
            self.merge(Organism, {"slug": slug}, name=organism.name, synonyms=organism.synonyms, parent=parent)
        for slug, scheme in catalogue.schemes.items():
            classes = [{key: value for key, value in asdict(one).items() if value} for one in scheme.classes]
            scope = [organism.slug for organism in scheme.organisms]
            self.merge(Scheme, {"slug": slug}, name=scheme.name, classes=classes, groups=scheme.groups, organisms=scope)
        for slug, predictor in catalogue.predictors.items():
            fields = {name: value for name, value in vars(predictor).items() if name not in ("slug", "versions")}
            self.merge(Predictor, {"slug": slug}, **fields)
        versions = [(one, version) for one in catalogue.predictors.values() for version in one.versions]
        # A version that others are linked to comes before them.
        for predictor, version in sorted(versions, key=lambda pair: pair[1].linked_to is not None):
            ref = predictor.ref(version.version)
            fields = {name: value for name, value in vars(version).items() if name != "rules"}
            self.merge(Version, {"ref": ref}, predictor=predictor.slug, **fields)
            for slug, rules in version.rules.items():
                for rule in rules:
                    identity = {"version": ref, "scheme": slug, "label": rule.label, "organism": rule.organism}
                    self.merge(LabelRule, identity, classes=rule.classes)

    def merge(self, model: Any, identity: Fields, **fields: Any) -> None:
        fields, before = self.changed(model, identity, fields)
        if fields == before:
            return
        try:
            identity, wanted = _resolved(model, identity), _resolved(model, fields)
        except ObjectDoesNotExist:
            return  # a curator deleted what it depends on
        row = model.objects.filter(**identity).first()
        if row is None and before is None:
            row = model(**identity)
            self.done["added"] += 1
        elif row and before:
            wanted = {name: value for name, value in wanted.items() if _plain(_named(row, name)) == before.get(name)}
            self.done["updated"] += 1
        else:
            return
        relations = {field.name: wanted.pop(field.name) for field in model._meta.many_to_many if field.name in wanted}
        for name, value in wanted.items():
            setattr(row, name, value)
        row.save()
        for name, related in relations.items():
            getattr(row, name).set(related)

    def matrix(self, entry: MatrixEntry) -> None:
        """A matrix never changes, so a changed entry supersedes the earlier one, if that is still approved."""
        facts = {name: value for name, value in vars(entry).items() if name not in ("name", "matrix")}
        fields, before = self.changed(ConfusionMatrix, {"name": entry.name}, facts | entry.matrix.to_json())
        earlier = ConfusionMatrix.objects.filter(catalogue_name=entry.name).last()
        if fields == before or (earlier and earlier.status != ConfusionMatrix.Status.APPROVED):
            return
        try:
            resolved = _resolved(ConfusionMatrix, facts)
            organisms = resolved.pop("organisms")
            row = ConfusionMatrix(**resolved, catalogue_name=entry.name, supersedes=earlier)
            submit_matrix(row, entry.matrix, organisms=organisms, actor=None, event=self.event)
        except (ObjectDoesNotExist, InputError) as error:
            log.warning("the matrix %s does not fit this registry and was not loaded: %s", entry.name, error)
            self.loaded.pop()
        else:
            self.done["updated" if earlier else "added"] += 1

    def changed(self, model: Any, identity: Fields, fields: Fields) -> tuple[Fields, Fields | None]:
        """The fields as they are now and as they were last loaded. Remembers them if they differ."""
        key, fields = json.dumps([model._meta.model_name, *identity.values()]), _plain(fields)
        for field in model._meta.many_to_many:
            fields[field.name].sort()
        if fields != self.before.get(key):
            self.loaded.append(ShippedEntry(key=key, fields=fields))
        return fields, self.before.get(key)


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))


def _name_field(model: Any) -> str:
    return "ref" if model is Version else "slug"


def _resolved(model: Any, fields: Fields) -> Fields:
    """With rows in place of the slugs and refs that name them."""
    resolved = dict(fields)
    for name, value in fields.items():
        if related := model._meta.get_field(name).related_model:
            many = isinstance(value, list | tuple)
            rows = [one and related.objects.get(**{_name_field(related): one}) for one in (value if many else [value])]
            resolved[name] = rows if many else rows[0]
    return resolved


def _named(row: models.Model, name: str) -> Any:
    """A field's value, with slugs and refs in place of rows."""
    value = getattr(row, name)
    if isinstance(value, models.Manager):
        return sorted(value.values_list("slug", flat=True))
    return getattr(value, _name_field(type(value))) if isinstance(value, models.Model) else value
