"""All that a result's numbers depend on, as a value that is stored with them and gives them again."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from distributions.analysis.answers import MatrixFacts, MatrixUsed
from distributions.stats.correction import Correction, correct
from predictors.domain.choice import Candidate
from predictors.domain.matrix import ONE_OF, Matrix
from predictors.domain.organisms import Organism

Combinations = list[tuple[tuple[str, ...], int]]


class MatrixInputs(MatrixFacts, kw_only=True, omit_defaults=True):
    """A confusion matrix under class names, with what is known of it."""

    predicted: tuple[str, ...]
    observed: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]
    several: dict[str, int] = {}

    @classmethod
    def of(cls, chosen: Candidate, matrix: Matrix, organism: Organism | None) -> "MatrixInputs":
        return cls(
            id=chosen.key,
            version=chosen.version or None,
            organisms=[own.name for own in chosen.organisms],
            other_organisms=chosen.from_other_organisms(organism),
            several=dict(matrix.several),
            **{name: getattr(chosen, name) for name in ("benchmark", "source", "origin", "independent", "note")},
            **{name: getattr(matrix, name) for name in ("predicted", "observed", "counts")},
        )


class Inputs(Struct, kw_only=True, omit_defaults=True):
    """A correction's inputs, in the `classes` that it runs on. Any `groups` add those up to the result's classes.

    `combinations` counts the proteins by all their classes, where some have several labels.
    """

    classes: tuple[str, ...]
    groups: dict[str, str]
    counts: dict[str, int]
    uncalled: int
    ruled_out: tuple[str, ...]
    matrix: MatrixInputs | None
    combinations: Combinations = []

    def matrix_value(self) -> Matrix | None:
        used = self.matrix
        return Matrix(used.predicted, used.observed, used.counts, used.several) if used else None

    def matrix_used(self, reason: str) -> MatrixUsed | None:
        if not (used := self.matrix):
            return None
        sizes = dict(zip(used.observed, map(sum, zip(*used.counts, strict=True)), strict=True))
        return MatrixUsed(
            **{name: getattr(used, name) for name in MatrixFacts.__struct_fields__},
            proteins=sum(sizes.values()),
            unbenchmarked=[name for name in self.classes if not sizes.get(name)],
            reason=reason,
        )

    def group_of_each_class(self) -> dict[str, str]:
        return {name: self.groups.get(name, name) for name in self.classes}

    def correct(self, only: Collection[str] | None = None) -> Correction:
        """The correction in the inputs' own classes. `only` names some of the estimators."""
        used = self.matrix
        labels = [*self.counts, *(used.predicted if used else ())]
        return correct(
            self.counts,
            self.matrix_value(),
            uncalled=self.uncalled,
            classes=self.classes,
            shared={label: label.split(ONE_OF) for label in labels if ONE_OF in label},
            ruled_out=self.ruled_out,
            overlaps_training=used is not None and used.independent is False,
            other_organisms=used is not None and used.other_organisms,
            only=only,
        )

    def completed(self, correction: Correction, classes: Sequence[str]) -> Correction:
        """What `correct` gave, with its proteins in several places, and added up to the result's `classes`."""
        correction = correction.in_several_places(self.combinations)
        return correction.regroup(self.groups, classes) if self.groups else correction


class StoredInputs(Inputs, kw_only=True):
    """A result's inputs. `labels` gives each of the tool's labels its class. `size` is the proteome's, if stated."""

    labels: dict[str, str]
    organism: str | None
    mode: str
    size: int | None
