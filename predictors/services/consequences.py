"""What adding, editing or deleting an entry would do to the rest of the registry."""

from dataclasses import replace

from predictors.accounts.access import require_own_numbers
from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.domain.organisms import find_organism
from predictors.domain.versions import same_version
from predictors.formats.labels import PLACEHOLDERS
from predictors.models import ConfusionMatrix, Event, LabelRule, Organism, User, Version
from predictors.services.snapshot import Snapshot, read_registry

THE_LAB = [None]


def check_addition(entry: object, actor: User | None) -> None:
    """Refuses a contributor's new entry if it gives another meaning to what other people's files may hold."""
    if isinstance(entry, LabelRule):
        _check_rule(entry, actor)
    elif isinstance(entry, Version):
        for twin in entry.predictor.versions.all():
            if same_version(twin.version, entry.version):
                require_own_numbers(actor, THE_LAB, f"add {entry.ref}, which is another way to write {twin.ref}")


def check_names(organism: Organism, actor: User | None) -> None:
    """Refuses a name that would stand for two organisms, and a contributor's that stands for another already."""
    rows = {row.slug: row for row in Organism.objects.all()}
    before = [row.value() for row in rows.values()]
    after = [row.value() for row in (rows | {organism.slug: organism}).values()]
    for name in (organism.slug, organism.name, *organism.synonyms):
        try:
            meant = find_organism(name, before)
        except InputError:
            continue  # It was ambiguous before, and this edit may be the first step to mend that.
        if meant and meant.slug != organism.slug:
            require_own_numbers(actor, THE_LAB, f"take the name '{name}', which already means {meant.name}")
            try:
                find_organism(name, after)
            except InputError as error:
                raise InputError(f"'{name}' already means {meant.name}; take it from there first") from error


def check_matrices(before: Snapshot, after: Snapshot) -> None:
    """Refuses a change after which a matrix's names could no longer be read."""
    for pk, row in after.matrices.items():
        needed = row.status != ConfusionMatrix.Status.RETRACTED
        if needed and (fault := _fault(after, pk)) and not _fault(before, pk):
            raise InputError(f"matrix {pk} ({after.candidates[pk].version}) needs that: without it, {fault}")


def _fault(registry: Snapshot, matrix: int) -> str:
    try:
        registry.in_classes(matrix)
    except InputError as error:
        return error.cause
    return ""


def _check_rule(rule: LabelRule, actor: User | None) -> None:
    registry = read_registry(rule.version.predictor_id)
    before, scheme = registry.tools[rule.version_id], registry.schemes[rule.scheme_id]
    organism = registry.organism(rule.organism_id)
    value = rule.value(organism)
    after = replace(
        before,
        schemes=tuple({one.slug: one for one in (*before.schemes, scheme)}.values()),
        rules={**before.rules, scheme.slug: [*before.rules.get(scheme.slug, ()), value]},
    )
    # A rule for a finer scheme reaches every scheme that sums that one up.
    for question in (one for one in after.schemes if one.covers(scheme)):
        old, new = (tool.label_map(question, organism).classes(rule.label) for tool in (before, after))
        if old not in (None, new):
            require_own_numbers(actor, THE_LAB, f"change what the label '{rule.label}' already means")
    if spelling(rule.label) in PLACEHOLDERS - set(map(spelling, before.own_labels())):
        require_own_numbers(actor, _users_of(rule.version), f"make a label of '{rule.label}', which means no call")
    if any(before.schemes_for(one) != after.schemes_for(one) for one in (None, *registry.organisms.values())):
        require_own_numbers(actor, _users_of(rule.version), f"change where {rule.version} answers '{scheme.slug}'")


def _users_of(version: Version) -> list[int | None]:
    """The ids of whoever registered a version and whoever has uploaded its calls. A shipped one is the lab's."""
    added = Event.objects.filter(subject_type="version", subject_id=version.pk, action="added").first()
    uploaded = Version.objects.filter(pk=version.pk, predictionsets__isnull=False)
    return [
        added.actor_id if added else None,
        *uploaded.values_list("predictionsets__event__actor", flat=True).distinct(),
    ]
