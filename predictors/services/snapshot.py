"""The registry as plain values, read once per change rather than once per result."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar
from uuid import UUID

from django.db.models import Q

from predictors import models
from predictors.catalogue import shipped
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelRule
from predictors.domain.matrix import Matrix
from predictors.domain.organisms import Organism, find_organism
from predictors.domain.performance import accuracy
from predictors.domain.schemes import Scheme
from predictors.domain.tools import ToolVersion
from predictors.domain.versions import UNVERSIONED, same_version
from predictors.history.locking import reading
from predictors.history.past import Past
from predictors.models.matrices import FACTS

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
    """The registry as plain values, by their rows' ids. Requests share it, so nothing in it may be changed."""

    def __init__(self, rows: Tables, matrices: Iterable[models.ConfusionMatrix]) -> None:
        self.organisms = _organisms({row.pk: row for row in rows(models.Organism)})
        self.schemes = {row.pk: row.value(self._scope(row.organisms.all())) for row in rows(models.Scheme)}
        self.scheme_ids = {scheme.slug: pk for pk, scheme in self.schemes.items()}
        self.versions: dict[int, models.Version] = {row.pk: row for row in rows(models.Version)}
        self.matrices = {row.pk: row for row in matrices}
        self.statuses = {pk: row.status for pk, row in self.matrices.items()}
        self.candidates = {pk: self._candidate(row) for pk, row in self.matrices.items()}
        self._rules: dict[int, dict[str, list[LabelRule]]] = defaultdict(lambda: defaultdict(list))
        for rule in rows(models.LabelRule):
            organism = self.organism(rule.organism_id)
            value = LabelRule(rule.label, tuple(rule.classes), organism.slug if organism else None)
            self._rules[rule.version_id][self.schemes[rule.scheme_id].slug].append(value)
        self._accuracies: dict[int, float | None] = {}
        self._by_slug = {organism.slug: organism for organism in self.organisms.values()}
        self._own: dict[int | None, list[int]] = defaultdict(list)
        self._shipped: dict[int, list[Candidate]] = defaultdict(list)
        for pk, matrix in self.matrices.items():
            self._own[matrix.version_id].append(pk)
            if matrix.catalogue_name and matrix.status == Status.APPROVED:
                self._shipped[self.versions[matrix.version_id].predictor_id].append(self.candidates[pk])
        self.tools: dict[int, ToolVersion] = {}
        for pk, row in self.versions.items():
            applying = [one for one in self.matrices_of(row) if self.matrices[one].status == Status.APPROVED]
            self.tools[pk] = self.tool_with(row, [self.candidates[one] for one in applying])
        for name in ("organisms", "schemes", "versions", "matrices", "candidates", "tools"):
            setattr(self, name, _ById(name, getattr(self, name)))

    def organism(self, pk: int | None) -> Organism | None:
        return None if pk is None else self.organisms[pk]

    def find_organism(self, text: str) -> int:
        """The id of the organism with this slug, name or synonym."""
        found = find_organism(text, self.organisms.values())
        for pk, organism in self.organisms.items():
            if organism is found:
                return pk
        known = ", ".join(organism.slug for organism in self.organisms.values())
        raise InputError(f"there is no organism '{text}'; register it, or use one of {known}")

    def find_scheme(self, slug: str) -> int:
        if slug not in self.scheme_ids:
            raise InputError(f"there is no scheme '{slug}'")
        return self.scheme_ids[slug]

    def scheme(self, slug: str) -> Scheme:
        return self.schemes[self.find_scheme(slug)]

    def find_version(self, ref: str) -> models.Version:
        """The version with this ref or, where that is unambiguous, as people write it: 'SignalP@6'."""
        for version in self.versions.values():
            if version.ref == ref:
                return version
        slug, _, number = ref.lower().partition("@")
        siblings = [version for version in self.versions.values() if version.predictor.slug.lower() == slug]
        if len(alike := [version for version in siblings if same_version(version.version, number or UNVERSIONED)]) == 1:
            return alike[0]
        hint = f"the registered ones are {', '.join(map(str, siblings))}" if siblings else "register it first"
        hint = hint if number or siblings else "write it with its predictor, as in signalp@6.0"
        raise InputError(f"there is no version '{ref}'; {hint}")

    def modes(self, version: models.Version) -> set[str] | None:
        """A shipped tool's modes, with those that the lab has added. None for a lab's own, which may have any."""
        slug = version.predictor.slug
        if (modes := shipped(frozenset([slug])).modes(slug)) is None:
            return None
        own = [tool for pk, tool in self.tools.items() if self.versions[pk].predictor.slug == slug]
        added = (
            mode for one in own for mode in (*one.mode_organisms, one.default_mode, *(m.mode for m in one.matrices))
        )
        return {*modes, *added} - {""}

    def in_classes(self, matrix: int) -> Matrix:
        """A stored matrix under its scheme's class names."""
        candidate = self.candidates[matrix]
        tool = self.tools[self.matrices[matrix].version_id]
        return tool.label_map(candidate.scheme, next(iter(candidate.organisms), None)).matrix(candidate.matrix)

    def accuracy(self, matrix: int) -> float | None:
        """A stored matrix's accuracy, or None if it has no calls or its names have lost their meaning."""
        with suppress(InputError):
            if matrix not in self._accuracies:
                self._accuracies[matrix] = accuracy(self.in_classes(matrix))
        return self._accuracies.get(matrix)

    def first_of_line(self, row: models.ConfusionMatrix) -> int:
        """The id of the matrix that this one's line of corrections began with."""
        while row.supersedes_id:
            row = self.matrices[row.supersedes_id]
        return row.pk

    def _scope(self, rows: Iterable[models.Organism]) -> tuple[Organism, ...]:
        return tuple(self.organisms[row.pk] for row in rows)

    def _candidate(self, row: models.ConfusionMatrix) -> Candidate:
        return Candidate(
            key=row.pk,
            version=self.versions[row.version_id].ref,
            scheme=self.schemes[row.scheme_id],
            matrix=row.value(),
            organisms=self._scope(row.organisms.all()),
            place=self.first_of_line(row),
            **{name: getattr(row, name) for name in FACTS},
        )

    def matrices_of(self, version: models.Version) -> list[int]:
        """The ids of the matrices that a version chooses among, once they are approved."""
        own = {*self._own.get(version.pk, ()), *self._own.get(version.linked_to_id, ())}
        return sorted(pk for pk in own if not self.matrices[pk].on_request)

    def tool_with(self, row: models.Version, matrices: Sequence[Candidate]) -> ToolVersion:
        """A version as it is with these matrices approved."""
        predictor, rules = row.predictor, dict(self._rules.get(row.pk, {}))
        declared = [scheme.pk for scheme in row.schemes.all()] or [predictor.scheme_id]
        declared.sort(key=lambda pk: pk != predictor.scheme_id)
        further = [self.scheme_ids[slug] for slug in (*rules, *(matrix.scheme.slug for matrix in matrices))]
        keys, implied = {matrix.key for matrix in matrices}, predictor.mode_organisms.items()
        return ToolVersion(
            ref=row.ref,
            schemes=tuple(self.schemes[pk] for pk in dict.fromkeys([*declared, *further])),
            rules=rules,
            matrices=tuple(matrices),
            experimental=predictor.kind == models.Predictor.Kind.EXPERIMENTAL,
            default_mode=row.default_mode,
            mode_organisms={mode: self._by_slug[slug] for mode, slug in implied if slug in self._by_slug},
            unlinked=tuple(one for one in self._shipped.get(predictor.pk, ()) if one.key not in keys),
        )


def load_registry(as_of: datetime | None = None) -> Snapshot:
    """The registry as it is now, or as it was then."""
    stamp, stamped = models.WriteLock.objects.values_list("stamp", "stamped").first() or (None, None)
    return _read_past(stamp, as_of) if as_of and stamped and as_of < stamped else _read(stamp)


def read_registry(predictor: int | None = None) -> Snapshot:
    """The registry straight from its rows. With a predictor's id it holds only that one, which suits a write."""
    related = {models.Scheme: ["organisms"], models.Version: ["schemes", "predictor__organisms"]}
    versions = models.Version.objects.filter(Q(predictor=predictor) | Q(borrowers__predictor=predictor)).values("pk")
    narrowed: dict[Any, str] = {models.Version: "pk", models.LabelRule: "version", models.ConfusionMatrix: "version"}

    def rows(model: Any) -> Any:
        wanted = {f"{narrowed[model]}__in": versions} if predictor and model in narrowed else {}
        return model.objects.filter(**wanted).prefetch_related(*related.get(model, ()))

    with reading():
        return Snapshot(rows, rows(models.ConfusionMatrix).prefetch_related("organisms"))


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
