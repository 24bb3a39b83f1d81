"""Adding, editing and deleting organisms, schemes, predictors, versions and label rules."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from django.core.exceptions import ValidationError
from django.db import models

from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.domain.modes import run_mode
from predictors.history.change_log import announce, changes_between, logged_fields, record
from predictors.history.locking import writing
from predictors.models import Event, LabelRule, Organism, Predictor, Role, Scheme, User, Version
from predictors.services.consequences import check_addition, check_matrices, check_names
from predictors.services.snapshot import load_registry, read_registry

Registered = Organism | Scheme | Predictor | Version | LabelRule
Row = TypeVar("Row", bound=Registered)
Relations = Mapping[str, Iterable[models.Model]]


def permanent_fields(row: models.Model) -> tuple[str, ...]:
    """The fields of a saved row that cannot change, because results, links and users' scripts rely on them."""
    is_ensemble = isinstance(row, Predictor) and row.kind == Predictor.Kind.ENSEMBLE
    return ("slug", "kind", "scheme") if is_ensemble else ("slug", "predictor", "version")


def save_entry(entry: Row, *, actor: User | None, relations: Relations | None = None, reason: str = "") -> Row:
    """Adds or edits an entry. `relations` holds new values for its many-to-many fields."""
    with writing():
        before = load_registry() if entry.pk else None
        if isinstance(entry, Version) and entry.default_mode:
            modes = read_registry(entry.predictor_id).modes(entry)
            entry.default_mode = run_mode(None, entry.default_mode, entry.predictor.name, modes)
        entry.full_clean()
        if isinstance(entry, Predictor):
            _check_predictor(entry)
        if isinstance(entry, Predictor | Scheme):
            _check_name(entry)
        if isinstance(entry, Organism):
            check_names(entry, actor)
        if before is None:
            check_addition(entry, actor)
        if event := save_logged(entry, actor=actor, relations=relations, reason=reason):
            # A new scheme that sums up another is a further question for the best estimates.
            bears = before or isinstance(entry, LabelRule | Organism) or (isinstance(entry, Scheme) and entry.groups)
            announce(event, _affected(entry) if bears else ())
            if before:
                check_matrices(before, load_registry())
    return entry


def delete_entry(entry: Registered, *, actor: User | None) -> None:
    kind = entry._meta.verbose_name
    require(actor, Role.CURATOR, f"delete this {kind}")
    with writing():
        before, affected = load_registry(), _affected(entry)
        event = record("deleted", entry, f"Deleted the {kind} {entry}", actor=actor)
        try:
            if users := rows_listing(entry):
                raise models.ProtectedError("", users)
            entry.delete()
        except models.ProtectedError as error:
            user = next(iter(error.protected_objects))
            raise InputError(
                f"the {kind} {entry} cannot be deleted: the {user._meta.verbose_name} {user} needs it"
            ) from error
        announce(event, affected)
        check_matrices(before, load_registry())


def save_logged(
    row: models.Model, *, actor: User | None, relations: Relations | None = None, reason: str = ""
) -> Event | None:
    """Validates and saves any row that contributors add and curators edit. Returns None if nothing changed."""
    kind = row._meta.verbose_name
    stored = type(row)._default_manager.get(pk=row.pk) if row.pk else None
    require(actor, Role.CURATOR if stored else Role.CONTRIBUTOR, f"{'edit' if stored else 'add'} this {kind}")
    row.full_clean()
    if stored:
        before = logged_fields(stored)
        for name in changes_between(before, logged_fields(row)):
            if name in permanent_fields(stored):
                raise InputError(f"the {name} of this {kind} cannot change, because results and links use it")
    elif hasattr(row, "slug") and (twin := type(row)._default_manager.filter(slug__iexact=row.slug).first()):
        raise ValidationError({"slug": f"The {kind} {twin} has that short name, but for its letter case."})
    row.save()
    for name, related in (relations or {}).items():
        getattr(row, name).set(related)
    if not stored:
        return record("added", row, f"Added the {kind} {row}", actor=actor, reason=reason)
    if not (changes := changes_between(before, logged_fields(row))):
        return None
    summary = f"Changed the {', '.join(changes).replace('_', ' ')} of the {kind} {row}"
    return record("edited", row, summary, actor=actor, reason=reason, changes=changes)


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
    if isinstance(row, Version) and row.version == row.predictor.default_version:
        found |= {row.predictor} if row.predictor.versions.count() > 1 else set()
    return found


def _check_name(entry: Predictor | Scheme) -> None:
    """Menus show only the name, so a second of that name would pass for the first."""
    alike = type(entry).objects.filter(name__iexact=entry.name)
    if not alike.filter(pk=entry.pk).exists() and (twin := alike.first()):
        raise ValidationError({"name": f"The {entry._meta.verbose_name} '{twin.slug}' has that name already."})


def _check_predictor(predictor: Predictor) -> None:
    stored, number = Predictor.objects.filter(pk=predictor.pk), predictor.default_version
    if predictor.kind == Predictor.Kind.ENSEMBLE and not stored.filter(kind=predictor.kind).exists():
        raise ValidationError({"kind": "An ensemble is built from its members, as with POST ensembles/."})
    unchanged = stored.filter(default_version=number)
    if number and not unchanged.exists() and not Version.objects.filter(ref=f"{predictor.slug}@{number}").exists():
        raise ValidationError({"default_version": f"{predictor} has no version '{number}'. Add that version first."})


def _affected(entry: Registered) -> list[int] | None:
    if isinstance(entry, LabelRule):
        return [entry.version_id]
    if isinstance(entry, Version):
        return [entry.pk]
    if isinstance(entry, Predictor):
        return list(entry.versions.values_list("pk", flat=True))
    return None
