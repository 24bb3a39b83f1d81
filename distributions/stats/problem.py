"""Counts and a confusion matrix as nameless arrays: all that an estimator of one method's result sees."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows are the labels that a method gives, columns the classes that proteins can be in.

    `counts[p]` proteins of the proteome have label `p`. `matrix[p, o]` benchmark proteins of class `o` got it.
    `meaning[p]` is the label at face value: all on one class, split evenly over several, or all zero
    for a label that names no class (no call, or a class that the organism lacks).
    """

    counts: np.ndarray
    matrix: np.ndarray
    meaning: np.ndarray
    overlaps_training: bool = False
    other_organisms: bool = False

    @property
    def raw(self) -> np.ndarray:
        """The labels at face value."""
        counted = self.counts @ self.meaning
        return counted / counted.sum() if counted.any() else np.full(len(counted), 1 / len(counted))

    @property
    def unbenchmarked(self) -> np.ndarray:
        """Which classes the benchmark has no protein of."""
        return self.matrix.sum(axis=0) == 0

    @property
    def seed(self) -> int:
        return seed_of(np.concatenate([self.counts, self.matrix.ravel()]))

    def without_unbenchmarked(self) -> "Problem":
        """The part that the benchmark can speak for: its own classes, and the calls that name them."""
        if not self.unbenchmarked.any():
            return self
        kept = (1 - self.meaning[:, self.unbenchmarked].sum(axis=1)).round(12)
        rows, columns = kept > 0, ~self.unbenchmarked
        return replace(
            self,
            counts=(self.counts * kept)[rows],
            matrix=(self.matrix * kept[:, None])[rows][:, columns],
            meaning=self.meaning[rows][:, columns] / kept[rows, None],
        )


def seed_of(contents: np.ndarray) -> int:
    """A seed from the contents, so that equal inputs give equal numbers and different ones independent draws."""
    return int.from_bytes(hashlib.sha256(contents.astype("<f8").tobytes()).digest()[:8])


def pose(
    counts: Mapping[str, int],
    matrix: Matrix,
    meanings: Mapping[str, Sequence[str]],
    classes: Collection[str],
) -> tuple[Problem, tuple[str, ...], tuple[str, ...]]:
    """The problem, with the names of its rows and its columns.

    `meanings` gives each label's classes among `classes`. Rows and columns that hold nothing are dropped, and the
    rest are ordered by their contents, so that neither names nor their order reach the numbers.
    """
    labels, names = np.array(list(meanings), dtype=object), np.array(list(classes), dtype=object)
    row_of = {label: row for row, label in enumerate(labels)}
    column_of = {name: column for column, name in enumerate(names)}
    called = np.array([counts.get(label, 0) for label in labels], dtype=float)
    cells, meaning = np.zeros((2, len(labels), len(names)))
    kept = [place for place, name in enumerate(matrix.observed) if name in column_of]
    cells[np.ix_([row_of[label] for label in matrix.predicted], [column_of[matrix.observed[c]] for c in kept])] = (
        np.array(matrix.counts, dtype=float)[:, kept]
    )
    for label, members in meanings.items():
        meaning[row_of[label], [column_of[name] for name in members]] = 1 / max(len(members), 1)
    if not counts.get(NO_CALL):
        # Lists of calls often leave the uncalled out, so having none says nothing about the mix.
        cells[labels == NO_CALL] = 0

    columns = np.flatnonzero(cells.any(axis=0) | (called @ meaning > 0))
    could_be_called = np.array([label in matrix.predicted for label in labels]) | (called > 0)
    rows = np.flatnonzero(cells.any(axis=1) | (could_be_called & meaning[:, columns].any(axis=1)))
    if not called[rows].any():
        raise InputError("no call can be corrected: each names a class that neither this organism nor the matrix has")
    traits = [cells.sum(axis=0), called @ meaning, (cells * meaning).sum(axis=0), cells.sum(axis=1) @ meaning]
    columns = columns[np.lexsort(np.array(traits)[:, columns].round(6))]
    cells, meaning = cells[:, columns], meaning[:, columns]
    rows = rows[np.lexsort(np.column_stack([called, cells, meaning])[rows].T)]
    cells, meaning = cells[rows], meaning[rows]
    meaning /= np.maximum(meaning.sum(axis=1, keepdims=True), 1e-9)
    return Problem(called[rows], cells, meaning), tuple(labels[rows]), tuple(names[columns])
