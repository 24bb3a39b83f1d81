"""What the calls alone say of the proteins whose classes are not known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from distributions.analysis.corrected import Corrected
from distributions.analysis.labelled import Labelled
from distributions.analysis.sheets import ClassesOf
from distributions.analysis.truth import Truth
from distributions.stats.correction import Correction, correct
from distributions.stats.estimate import Estimate
from distributions.stats.patterns import Classifier
from distributions.stats.pooled import pool
from distributions.stats.sampling import normalised
from predictors.domain.matrix import NO_CALL, Matrix
from predictors.domain.notes import Note
from predictors.domain.schemes import ONE_OF

# With so many known proteins, a tool that has no matrix is benchmarked on them.
LEAST_BENCHMARK = 50
Cells = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Remainder:
    """`classes` are those that a protein can be in. `corrected` is None if no predictor has a matrix."""

    classes: tuple[str, ...]
    classifiers: list[Classifier]
    counted: np.ndarray
    corrected: Estimate | None
    notes: list[Note]


def remainder_of(labelled: Labelled, truth: Truth) -> Remainder:
    classes, rest = _possible(labelled, truth), ~labelled.is_known
    classifiers, corrections, notes = [], [], []
    for member in labelled.members:
        codes, labels = labelled.table.labels(member.name)
        calls = [member.classes.get(label or "", NO_CALL) for label in labels]
        cells = _cells(member.correction.matrix, truth.classes_of)
        if not cells and (cells := _measured(labelled, codes, calls, classes)):
            message = f"{member.name} has no matrix, so its error rates are taken from the known proteins."
            notes.append(Note("known-as-benchmark", message))
        rows = list(dict.fromkeys([*calls, *(row for row, _ in cells)]))
        matrix = np.array([[cells.get((row, name), 0) for name in classes] for row in rows], dtype=float)
        meaning = normalised(np.array([[name in row.split(ONE_OF) for name in classes] for row in rows], dtype=float))
        classifier = Classifier(codes[rest], np.array([rows.index(call) for call in calls]), matrix, meaning)
        classifiers.append(classifier)
        if rest.all() and member.correction.matrix:
            corrections.append(member.correction)
        elif cells:
            corrections += _corrected(dict(zip(rows, classifier.counts.tolist(), strict=True)), cells, member, truth)
    counted = normalised(sum(normalised(one.counts @ one.meaning) for one in classifiers) + np.zeros(len(classes)))
    known = normalised(labelled.shares_in(classes, labelled.is_known).sum(axis=0))
    corrected = _pooled(corrections, classes, known) if corrections else None
    return Remainder(classes, classifiers, counted, corrected, notes)


def _possible(labelled: Labelled, truth: Truth) -> tuple[str, ...]:
    """Not a class that the organism lacks, or a label that is no class, unless a protein is found in it."""

    def allows(member: Corrected, name: str) -> bool:
        default = member.correction.estimates[member.correction.default]
        if name not in default.classes or name in truth.absent:
            return False
        has_share = default.draws[:, default.classes.index(name)].any()
        return bool(has_share) or not member.correction.matrix or name in member.correction.unseen

    found = zip(labelled.classes, labelled.marks.sum(axis=0), strict=True)
    return tuple(name for name, seen in found if seen or any(allows(one, name) for one in labelled.members))


def _cells(matrix: Matrix | None, classes_of: ClassesOf) -> Cells:
    """A matrix under the names of the question, which may be coarser than its own."""

    def renamed(name: str) -> str:
        return ONE_OF.join(dict.fromkeys(one for part in name.split(ONE_OF) for one in classes_of(part) or [part]))

    cells: Cells = {}
    for (row, column), count in matrix.cells().items() if matrix else ():
        place = renamed(row), renamed(column)
        cells[place] = cells.get(place, 0) + count
    return cells


def _measured(labelled: Labelled, codes: np.ndarray, calls: Sequence[str], classes: Sequence[str]) -> Cells:
    """A tool's matrix on the known proteins, if they are enough for one."""
    table = np.zeros((len(calls), len(classes)))
    np.add.at(table, codes[labelled.is_known], labelled.shares_in(classes, labelled.is_known))
    if table.sum() < LEAST_BENCHMARK or np.count_nonzero(table.sum(axis=0) >= 1) < 2:
        return {}
    cells: Cells = {}
    for call, row in zip(calls, table, strict=True):
        cells |= {(call, name): cells.get((call, name), 0) + count for name, count in zip(classes, row, strict=True)}
    return cells


def _corrected(counts: dict[str, int], cells: Cells, member: Corrected, truth: Truth) -> list[Correction]:
    """These counts corrected as the member's own were, or nothing if none of them is a call that can be."""
    called = Counter({row: count for row, count in counts.items() if count})
    whole = {place: round(count) for place, count in cells.items()}
    usable = [row for row in called if row != NO_CALL and not set(row.split(ONE_OF)) <= set(truth.absent)]
    if not usable or min(len({place[axis] for place in whole} - {NO_CALL}) for axis in (0, 1)) < 2:
        return []
    used = member.result.matrix_used
    correction = correct(
        called,
        Matrix.from_cells(whole),
        classes=member.correction.classes,
        shared={row: row.split(ONE_OF) for row in counts if ONE_OF in row},
        ruled_out=truth.absent,
        # Tools are trained on what databases know.
        overlaps_training=used is None or used.independent is False,
        other_organisms=bool(used and used.other_organisms),
    )
    return [correction]


def _pooled(corrections: Sequence[Correction], classes: Sequence[str], known: np.ndarray) -> Estimate:
    """A class that no predictor can see is taken to be as common as among the known, give or take all of that."""
    first = corrections[0]
    estimate = (pool(corrections) if len(corrections) > 1 else first.estimates[first.default]).regroup({}, classes)
    unseen = known * ~estimate.draws.any(axis=0)
    lent = np.linspace(0, 2, len(estimate.draws))[:, None] * unseen
    draws = normalised((1 - lent.sum(axis=1, keepdims=True)).clip(0) * estimate.samples + lent)
    return Estimate(estimate.classes, (1 - unseen.sum()) * estimate.fraction + unseen, draws)
