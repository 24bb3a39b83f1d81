"""From a tool's own labels to a scheme's classes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.matrix import NO_CALL, ONE_OF, Matrix, spelling
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme

LABELS_NAMED = 12


@dataclass(frozen=True)
class LabelRule:
    """A label means one class, one of several, or with none, no call. `organism` limits the rule to that group."""

    label: str
    classes: tuple[str, ...]
    organism: str | None = None


class UnmappedLabels(InputError):
    def __init__(self, labels: Iterable[str], scheme: Scheme) -> None:
        self.labels = sorted(labels)
        classes = ", ".join(scheme.names)
        super().__init__(f"no class of the scheme '{scheme.slug}' ({classes}) matches {listed(self.labels)}")


def listed(labels: Sequence[str], most: int = LABELS_NAMED) -> str:
    """The first few labels, quoted for a message."""
    more = f" and {len(labels) - most} more" if len(labels) > most else ""
    return ", ".join(f"'{label}'" for label in labels[:most]) + more


class LabelMap:
    """What one version's labels mean in one scheme, for one organism.

    A rule beats a synonym, and a rule for a narrower organism beats one for a wider. Labels that neither covers are
    read through the `finer` map, where the scheme groups another.
    """

    def __init__(
        self,
        scheme: Scheme,
        rules: Iterable[LabelRule] = (),
        organism: Organism | None = None,
        finer: "LabelMap | None" = None,
    ) -> None:
        self.scheme = scheme
        self.finer = finer
        widest_first = [None, *(organism.lineage if organism else ())]
        applying = sorted(
            (rule for rule in rules if rule.organism in widest_first),
            key=lambda rule: widest_first.index(rule.organism),
        )
        self.rules = {spelling(rule.label): rule.classes for rule in applying}

    def classes(self, label: str) -> tuple[str, ...] | None:
        """The classes that a label stands for, in the scheme's order: none for no call, and None if it is unmapped."""
        if spelling(label) in self.rules:
            return self._ordered(self.rules[spelling(label)])
        if self.finer and (fine := self.finer.classes(label)) is not None:
            return self._ordered([self.scheme.groups[self.finer.scheme.slug][name] for name in fine])
        if spelling(label) == spelling(NO_CALL):
            return ()
        found = [self.scheme.find(part) for part in label.split(ONE_OF)]
        return None if None in found else self._ordered(found)

    def predicted(self, labels: Iterable[str]) -> dict[str, str]:
        """Each label's row in a matrix: a class, several joined by `ONE_OF`, or `NO_CALL`."""
        meanings = {label: self.classes(label) for label in labels}
        if unmapped := [label for label, classes in meanings.items() if classes is None]:
            raise UnmappedLabels(unmapped, self.scheme)
        return {label: ONE_OF.join(classes or (NO_CALL,)) for label, classes in meanings.items()}

    def of_counted(self, label_counts: Mapping[str, int]) -> dict[str, str]:
        """The `predicted` of the labels that some protein has."""
        return self.predicted(label for label, count in label_counts.items() if count)

    def count(self, label_counts: Mapping[str, int]) -> Counter[str]:
        return sums((name, label_counts[label]) for label, name in self.of_counted(label_counts).items())

    def matrix(self, matrix: Matrix) -> Matrix:
        """The matrix under the scheme's class names. Its rows are read exactly as the tool's calls are."""
        columns = {name: self.scheme.find(name) or "" for name in matrix.observed}
        if unknown := [name for name, found in columns.items() if not found]:
            raise UnmappedLabels(unknown, self.scheme)
        return _renamed(matrix, tuple(self.predicted(matrix.predicted).items()), tuple(columns.items()))

    def _ordered(self, names: Sequence[str | None]) -> tuple[str, ...]:
        return tuple(name for name in self.scheme.names if name in names)


@lru_cache(maxsize=32)
def _renamed(matrix: Matrix, rows: tuple[tuple[str, str], ...], columns: tuple[tuple[str, str], ...]) -> Matrix:
    """A new matrix is renamed in the same way for thousands of proteomes."""
    return matrix.renamed(dict(rows).__getitem__, dict(columns).__getitem__)
