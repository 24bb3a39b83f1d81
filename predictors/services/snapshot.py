"""The registry as plain values, read once per change rather than once per result."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from uuid import UUID

from predictors import models
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelRule
from predictors.domain.matrix import Matrix
from predictors.domain.methods import Method
from predictors.domain.organisms import Organism, find_organism
from predictors.domain.versions import same_version
from predictors.services.ledger import writing

Status = models.ConfusionMatrix.Status


class Registry:
    """Everything goes by its row's id. It is shared between requests, so nothing in it may be changed."""

    def __init__(self) -> None:
        self.organisms = _organisms()
        self.schemes = {
            row.pk: row.value(self._scope(row.organisms.all()))
            for row in models.Scheme.objects.prefetch_related("organisms")
        }
        self.scheme_ids = {scheme.slug: pk for pk, scheme in self.schemes.items()}
        versions = models.Version.objects.select_related("predictor").prefetch_related(
            "schemes", "predictor__organisms"
        )
        self.versions = {row.pk: row for row in versions}
        self.matrices = {row.pk: row for row in models.ConfusionMatrix.objects.prefetch_related("organisms")}
        self.candidates = {pk: self._candidate(row) for pk, row in self.matrices.items()}
        self._rules: dict[int, dict[str, list[LabelRule]]] = defaultdict(lambda: defaultdict(list))
        rules = models.LabelRule.objects.values_list("version", "scheme__slug", "label", "classes", "organism__slug")
        for version, scheme, label, classes, organism in rules:
            self._rules[version][scheme].append(LabelRule(label, tuple(classes), organism))
        self._shipped: dict[int, list[models.ConfusionMatrix]] = defaultdict(list)
        for matrix in self.matrices.values():
            if matrix.catalogue_name and matrix.status == Status.APPROVED:
                self._shipped[self.versions[matrix.version_id].predictor_id].append(matrix)
        self.methods = {pk: self._method(row) for pk, row in self.versions.items()}

    def organism(self, pk: int | None) -> Organism | None:
        return None if pk is None else self.organisms[pk]

    def find_organism(self, text: str) -> int:
        """By slug, name or synonym."""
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

    def find_version(self, ref: str) -> models.Version:
        """By its ref or, where that is unambiguous, as people write it: 'SignalP@6' is 'signalp@6.0'."""
        for version in self.versions.values():
            if version.ref == ref:
                return version
        slug, _, number = ref.lower().partition("@")
        siblings = [version for version in self.versions.values() if version.predictor.slug.lower() == slug]
        if len(alike := [version for version in siblings if same_version(version.version, number)]) == 1:
            return alike[0]
        hint = f"the registered ones are {', '.join(map(str, siblings))}" if siblings else "register it first"
        hint = hint if number or siblings else "write it with its predictor, as in signalp@6.0"
        raise InputError(f"there is no version '{ref}'; {hint}")

    def in_classes(self, matrix: int) -> Matrix:
        """A stored matrix under its scheme's class names."""
        candidate = self.candidates[matrix]
        method = self.methods[self.matrices[matrix].version_id]
        return method.label_map(candidate.scheme, next(iter(candidate.organisms), None)).matrix(candidate.matrix)

    def _scope(self, rows: Iterable[models.Organism]) -> tuple[Organism, ...]:
        return tuple(self.organisms[row.pk] for row in rows)

    def _candidate(self, row: models.ConfusionMatrix) -> Candidate:
        return Candidate(
            key=row.pk,
            version=self.versions[row.version_id].ref,
            scheme=self.schemes[row.scheme_id],
            matrix=row.value(),
            benchmark=row.benchmark,
            source=row.source,
            origin=row.origin,
            organisms=self._scope(row.organisms.all()),
            mode=row.mode,
            independent=row.independent,
            measured=row.measured,
            note=row.note,
        )

    def _method(self, row: models.Version) -> Method:
        predictor = row.predictor
        approved = [
            matrix
            for matrix in self.matrices.values()
            if matrix.status == Status.APPROVED and matrix.version_id in (row.pk, row.linked_to_id)
        ]
        declared = [scheme.pk for scheme in row.schemes.all()] or [predictor.scheme_id]
        declared.sort(key=lambda pk: pk != predictor.scheme_id)
        ruled = [self.scheme_ids[slug] for slug in self._rules[row.pk]]
        own = dict.fromkeys([*declared, *ruled, *(matrix.scheme_id for matrix in approved)])
        by_slug = {organism.slug: organism for organism in self.organisms.values()}
        return Method(
            ref=row.ref,
            schemes=tuple(self.schemes[pk] for pk in own),
            rules=dict(self._rules[row.pk]),
            matrices=tuple(self.candidates[matrix.pk] for matrix in approved),
            experimental=predictor.kind == models.Predictor.Kind.EXPERIMENTAL,
            default_mode=row.default_mode,
            mode_organisms={mode: by_slug[slug] for mode, slug in predictor.mode_organisms.items() if slug in by_slug},
            unlinked=tuple(self.candidates[one.pk] for one in self._shipped[predictor.pk] if one not in approved),
        )


def registry() -> Registry:
    """The registry as it is now."""
    return _read(models.Ledger.objects.values_list("stamp", flat=True).first())


@lru_cache(maxsize=1)
def _read(stamp: UUID | None) -> Registry:
    # It takes many queries, and the lock keeps a change from landing between them.
    with writing():
        return Registry()


def _organisms() -> dict[int, Organism]:
    rows = models.Organism.objects.in_bulk()

    def lineage(pk: int | None) -> tuple[str, ...]:
        return () if pk is None else (*lineage(rows[pk].parent_id), rows[pk].slug)

    return {pk: Organism(row.name, lineage(pk), tuple(row.synonyms)) for pk, row in rows.items()}
