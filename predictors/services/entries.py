"""Adding, editing and deleting organisms, schemes, predictors, versions and label rules."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from django.db import models
from django.forms.models import model_to_dict

from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.domain.modes import run_mode
from predictors.history.change_log import announce, record, writing
from predictors.models import Event, LabelRule, Organism, Predictor, Role, Scheme, User, Version
from predictors.services.snapshot import load_registry

Entry = Organism | Scheme | Predictor | Version | LabelRule
AnyEntry = TypeVar("AnyEntry", bound=Entry)
Relations = Mapping[str, Iterable[models.Model]]

# Results, links and users' scripts name things by these.
PERMANENT = ("slug", "predictor", "version")


def save_entry(
    entry: AnyEntry, *, actor: User | None, relations: Relations | None = None, reason: str = ""
) -> AnyEntry:
    """`relations` holds new values for its many-to-many fields."""
    with writing():
        adding = entry.pk is None
        if adding and isinstance(entry, LabelRule) and _has_meaning(entry):
            require(actor, Role.CURATOR, f"change what the label '{entry.label}' already means")
        if isinstance(entry, Version) and entry.default_mode:
            entry.default_mode = run_mode(None, entry.default_mode, entry.predictor.name, load_registry().modes(entry))
        if event := save_logged(entry, actor=actor, relations=relations, reason=reason):
            announce(event, () if adding and not isinstance(entry, LabelRule | Organism) else _affected(entry))
    return entry


def delete_entry(entry: Entry, *, actor: User | None) -> None:
    with writing():
        affected = _affected(entry)
        announce(delete_logged(entry, actor=actor), affected)


def save_logged(
    row: models.Model, *, actor: User | None, relations: Relations | None = None, reason: str = ""
) -> Event | None:
    """Validates and saves any row that contributors add and curators edit. Returns None if nothing changed."""
    kind = row._meta.verbose_name
    before = row.pk and _fields(type(row)._default_manager.get(pk=row.pk))
    require(actor, Role.CURATOR if before else Role.CONTRIBUTOR, f"{'edit' if before else 'add'} this {kind}")
    row.full_clean()
    for name in PERMANENT:
        if before and name in before and before[name] != row.serializable_value(name):
            raise InputError(f"the {name} of this {kind} cannot change, because results and links use it")
    row.save()
    for name, related in (relations or {}).items():
        getattr(row, name).set(related)
    if not before:
        return record("added", row, f"Added the {kind} {row}", actor=actor, reason=reason)
    changes = {name: [before[name], value] for name, value in _fields(row).items() if value != before[name]}
    if not changes:
        return None
    summary = f"Changed the {', '.join(changes).replace('_', ' ')} of the {kind} {row}"
    return record("edited", row, summary, actor=actor, reason=reason, changes=changes)


def delete_logged(row: models.Model, *, actor: User | None) -> Event:
    kind = row._meta.verbose_name
    require(actor, Role.CURATOR, f"delete this {kind}")
    event = record("deleted", row, f"Deleted the {kind} {row}", actor=actor)
    try:
        if users := rows_listing(row):
            raise models.ProtectedError("", users)
        row.delete()
    except models.ProtectedError as error:
        user = next(iter(error.protected_objects))
        raise InputError(
            f"the {kind} {row} cannot be deleted: the {user._meta.verbose_name} {user} needs it"
        ) from error
    return event


def rows_listing(row: models.Model) -> set[models.Model]:
    """The rows that list it, which no foreign key protects. A matrix that lost its organism would be for any."""
    found: set[models.Model] = set()
    for relation in row._meta.related_objects:
        if relation.many_to_many:
            found.update(relation.related_model._base_manager.filter(**{relation.field.name: row}))
    if isinstance(row, Organism):
        found |= {one for one in Predictor.objects.all() if row.slug in one.mode_organisms.values()}
        found |= {one for one in Scheme.objects.all() if any(row.slug in c.get("absent_from", ()) for c in one.classes)}
    if isinstance(row, Scheme):
        found |= {one for one in Scheme.objects.all() if row.slug in one.groups}
    return found


def _fields(row: models.Model) -> dict[str, Any]:
    """A row's editable values as JSON."""
    fields = model_to_dict(row)
    for field in row._meta.many_to_many:
        fields[field.name] = sorted(related.slug for related in fields[field.name])
    return {name: value.isoformat() if hasattr(value, "isoformat") else value for name, value in fields.items()}


def _has_meaning(rule: LabelRule) -> bool:
    registry = load_registry()
    labels = registry.methods[rule.version_id].label_map(
        registry.schemes[rule.scheme_id], registry.organism(rule.organism_id)
    )
    return labels.classes(rule.label) is not None


def _affected(entry: Entry) -> list[int] | None:
    if isinstance(entry, LabelRule):
        return [entry.version_id]
    if isinstance(entry, Version):
        return [entry.pk]
    if isinstance(entry, Predictor):
        return list(entry.versions.values_list("pk", flat=True))
    return None
