"""The registry's rows with their plain values, read once per change rather than once per result."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Q

from predictors import models
from predictors.catalogue import shipped
from predictors.domain.choice import Candidate, facts_of
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.domain.labels import LabelRule
from predictors.domain.matrix import Matrix
from predictors.domain.organisms import Organism
from predictors.domain.performance import accuracy
from predictors.domain.predictors import PredictorEntry, RuleEntry, VersionEntry
from predictors.domain.registry import Registry
from predictors.domain.schemes import Scheme
from predictors.history.locking import reading
from predictors.history.past import Past

Status = models.ConfusionMatrix.Status
Value = TypeVar("Value")
# Gives all the rows of a model.
Tables = Callable[[Any], Iterable[Any]]


class _ById(dict[int, Value]):
    """Values by id, which falls back on the latest registry: a result may name what was added a moment ago."""

    def __init__(self, name: str, values: dict[int, Value]) -> None:
        super().__init__(values)
        self.name = name

    def __missing__(self, pk: int) -> Value:
        if pk not in (latest := getattr(load_registry(), self.name)):
            raise KeyError(pk)
        return latest[pk]


class Snapshot:
    """The `Registry` that the rows make, which is `by_name`, and its parts by their rows' ids.

    `predictors`, `versions` and `matrices` are the rows themselves. Requests share it, so nothing may be changed.
    """

    def __init__(self, rows: Tables, matrices: Iterable[models.ConfusionMatrix]) -> None:
        self.organisms = _organisms({row.pk: row for row in rows(models.Organism)})
        self.schemes = {row.pk: row.value(self._scope(row.organisms.all())) for row in rows(models.Scheme)}
        self.predictors: dict[int, models.Predictor] = {row.pk: row for row in rows(models.Predictor)}
        self.versions: dict[int, models.Version] = {row.pk: row for row in rows(models.Version)}
        for version in self.versions.values():
            version.predictor = self.predictors[version.predictor_id]
        self.matrices = {row.pk: row for row in matrices}
        self.statuses = {pk: row.status for pk, row in self.matrices.items()}
        self.candidates = {pk: self.candidate(row, row.organisms.all()) for pk, row in self.matrices.items()}
        self.by_name = Registry(
            {organism.slug: organism for organism in self.organisms.values()},
            {scheme.slug: scheme for scheme in self.schemes.values()},
            self._predictor_entries(rows(models.LabelRule)),
            self._approved(self.statuses),
        )
        self.tools = {pk: self.by_name.tool(row.ref) for pk, row in self.versions.items()}
        self.scheme_ids = {scheme.slug: pk for pk, scheme in self.schemes.items()}
        self._by_ref = {row.ref: row for row in self.versions.values()}
        self._accuracies: dict[int, float | None] = {}
        for name in ("organisms", "schemes", "versions", "matrices", "candidates", "tools"):
            setattr(self, name, _ById(name, getattr(self, name)))

    def organism(self, pk: int | None) -> Organism | None:
        return None if pk is None else self.organisms[pk]

    def find_organism(self, text: str) -> int:
        """The id of the organism with this slug, name or synonym."""
        found = self.by_name.organism(text, "register it, or use one of")
        return next(pk for pk, organism in self.organisms.items() if organism is found)

    def scheme(self, slug: str) -> Scheme:
        return self.by_name.scheme(slug)

    def find_scheme(self, slug: str) -> int:
        return self.scheme_ids[self.scheme(slug).slug]

    def find_version(self, ref: str) -> models.Version:
        return self._by_ref[self.by_name.ref(ref)]

    def modes(self, version: models.Version) -> set[str] | None:
        """A shipped tool's modes, with those that the lab has added. None for a lab's own, which may have any."""
        slug = version.predictor.slug
        modes = shipped(frozenset([slug])).modes(slug)
        return None if modes is None else modes.union(self.by_name.modes(slug) or ())

    def in_classes(self, matrix: int) -> Matrix:
        """A stored matrix under its scheme's class names."""
        candidate = self.candidates[matrix]
        return (self if matrix in self.candidates else load_registry()).by_name.in_classes(candidate)

    def accuracy(self, matrix: int) -> float | None:
        """A stored matrix's accuracy, or None if it has no calls or its names have lost their meaning."""
        with suppress(InputError):
            if matrix not in self._accuracies:
                self._accuracies[matrix] = accuracy(self.in_classes(matrix))
        return self._accuracies.get(matrix)

    def supposing(self, statuses: Mapping[int, str], unsaved: Candidate | None = None) -> Registry:
        """The registry as it would be if its matrices had these statuses, and one more were approved."""
        return replace(self.by_name, matrices=self._approved(statuses) | ({unsaved.key: unsaved} if unsaved else {}))

    def candidate(self, row: models.ConfusionMatrix, organisms: Iterable[models.Organism]) -> Candidate:
        """A matrix as a value. It has the place of the one that its line of corrections began with."""
        first = row
        while first.supersedes_id:
            first = self.matrices[first.supersedes_id]
        return Candidate(
            key=row.pk,
            name=row.catalogue_name,
            version=self.versions[row.version_id].ref,
            scheme=self.schemes[row.scheme_id],
            matrix=row.value(),
            organisms=self._scope(organisms),
            place=first.pk,
            **facts_of(row),
        )

    def _approved(self, statuses: Mapping[int, str]) -> dict[int | str, Candidate]:
        return {pk: one for pk, one in self.candidates.items() if statuses[pk] == Status.APPROVED}

    def _scope(self, rows: Iterable[models.Organism]) -> tuple[Organism, ...]:
        return tuple(self.organisms[row.pk] for row in rows)

    def _predictor_entries(self, rule_rows: Iterable[models.LabelRule]) -> dict[str, PredictorEntry]:
        rules: dict[int, dict[str, list[LabelRule]]] = defaultdict(lambda: defaultdict(list))
        for rule in rule_rows:
            value = rule.value(self.organism(rule.organism_id))
            rules[rule.version_id][self.schemes[rule.scheme_id].slug].append(value)
        versions = by_key((row.predictor_id, self._version_entry(row, rules[pk])) for pk, row in self.versions.items())
        organisms = {organism.slug for organism in self.organisms.values()}
        return {
            row.slug: PredictorEntry(
                scheme=self.schemes[row.scheme_id].slug,
                organisms=tuple(organism.slug for organism in row.organisms.all()),
                # These two hold names, which may have outlived their rows.
                default_version=next((one.version for one in versions[pk] if one.version == row.default_version), ""),
                mode_organisms={mode: slug for mode, slug in row.mode_organisms.items() if slug in organisms},
                versions=tuple(versions[pk]),
                **{name: getattr(row, name) for name in ("slug", "name", "kind", "category", "citation")},
            )
            for pk, row in self.predictors.items()
        }

    def _version_entry(self, row: models.Version, rules: Mapping[str, list[LabelRule]]) -> VersionEntry:
        main, linked = row.predictor.scheme_id, self.versions.get(row.linked_to_id or 0)
        schemes = sorted([scheme.pk for scheme in row.schemes.all()] or [main], key=lambda pk: pk != main)
        return VersionEntry(
            version=row.version,
            released=row.released,
            citation=row.citation,
            default_mode=row.default_mode,
            linked_to=linked.ref if linked else None,
            schemes=tuple(self.schemes[pk].slug for pk in schemes),
            rule_entries=RuleEntry.grouping(rules),
        )


def load_registry(as_of: datetime | None = None) -> Snapshot:
    """The registry as it is now, or as it was then."""
    stamp, stamped = models.WriteLock.objects.values_list("stamp", "stamped").first() or (None, None)
    return _read_past(stamp, as_of) if as_of and stamped and as_of < stamped else _read(stamp)


def read_registry(predictor: int | None = None) -> Snapshot:
    """The registry straight from its rows. With a predictor's id it holds only what that needs, which suits a write."""
    versions = models.Version.objects.filter(Q(predictor=predictor) | Q(borrowers__predictor=predictor))
    narrowed: dict[Any, Q] = {
        models.Predictor: Q(pk=predictor) | Q(pk__in=versions.values("predictor")),
        models.Version: Q(pk__in=versions),
        models.LabelRule: Q(version__in=versions),
        models.ConfusionMatrix: Q(version__in=versions),
    }

    def rows(model: Any) -> Any:
        wanted = narrowed.get(model, Q()) if predictor else Q()
        return model.objects.filter(wanted).prefetch_related(*(field.name for field in model._meta.many_to_many))

    with reading():
        return Snapshot(rows, rows(models.ConfusionMatrix))


@lru_cache(maxsize=1)
def _read(stamp: UUID | None) -> Snapshot:
    return read_registry()


@lru_cache(maxsize=4)
def _read_past(stamp: UUID, moment: datetime) -> Snapshot:
    with reading():
        matrices: list[Any] = list(models.ConfusionMatrix.objects.held_at(moment).prefetch_related("organisms"))
        for row in matrices:
            row.status = row.status_then
        return Snapshot(Past(moment).rows, matrices)


def _organisms(rows: dict[int, models.Organism]) -> dict[int, Organism]:
    def lineage(pk: int | None) -> tuple[str, ...]:
        return () if pk is None else (*lineage(rows[pk].parent_id), rows[pk].slug)

    return {pk: Organism(row.name, lineage(pk), tuple(row.synonyms)) for pk, row in rows.items()}
