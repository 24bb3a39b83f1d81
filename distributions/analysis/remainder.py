"""What the calls alone say of the proteins whose classes are not known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from distributions.analysis.corrected import Corrected
from distributions.analysis.labelled import Labelled
from distributions.analysis.sheets import ClassesOf
from distributions.analysis.truth import Truth
from distributions.stats.correction import Correction, correct
from distributions.stats.estimate import Estimate
from distributions.stats.patterns import Classifier, patterns_of
from distributions.stats.pooled import pool
from distributions.stats.sampling import normalised
from predictors.domain.matrix import NO_CALL, ONE_OF, Matrix
from predictors.domain.notes import Note

# With so many known proteins, a tool that has no matrix is benchmarked on them.
LEAST_BENCHMARK = 50
# The tools' joint calls are benchmarked on them too, unless more than a tenth of the mix is in classes with hardly any.
LEAST_OF_A_CLASS = 5
MOST_UNCOVERED = 0.1
CONSENSUS_PART = 1 / 3
Cells = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Remainder:
    """The proteins whose class is not known.

    `classes` are those that a protein can be in. `corrected` is None if no predictor has a matrix.
    """

    classes: tuple[str, ...]
    classifiers: list[Classifier]
    counted: np.ndarray
    corrected: Estimate | None
    notes: list[Note]


def remainder_of(labelled: Labelled, truth: Truth) -> Remainder:
    classes, rest = _possible(labelled, truth), ~labelled.is_known
    everywhere, classifiers, corrections, notes = [], [], [], []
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
        everywhere.append(Classifier(codes, np.array([rows.index(call) for call in calls]), matrix, meaning))
        classifiers.append(replace(everywhere[-1], labels=codes[rest]))
        if labelled.is_whole and rest.all() and member.correction.matrix:
            corrections.append(member.correction)
        elif cells:
            counts, used = dict(zip(rows, classifiers[-1].counts.tolist(), strict=True)), member.result.matrix_used
            facts = (
                {"overlaps_training": used.independent is False, "other_organisms": used.other_organisms}
                if used
                else {}
            )
            corrections += _corrected(counts, cells, member.correction.classes, truth, **facts)
    counted = normalised(sum(normalised(one.counts @ one.meaning) for one in classifiers) + np.zeros(len(classes)))
    corrected = _pooled(corrections, classes) if corrections else None
    if corrected and not rest.all():
        known = normalised(labelled.shares_in(classes, labelled.is_known).sum(axis=0))
        corrected = _beside_known(corrected, corrections, _consensus(labelled, everywhere, corrected, truth), known)
    return Remainder(classes, classifiers, counted, corrected, notes)


def _possible(labelled: Labelled, truth: Truth) -> tuple[str, ...]:
    """The classes that a protein can be in.

    Not a class that the organism lacks, or a label that is no class, unless a protein is found in it.
    """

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


def _corrected(
    counts: dict[str, int], cells: Cells, classes: Sequence[str], truth: Truth, **facts: Any
) -> list[Correction]:
    """These counts corrected with the `facts` of their matrix, or nothing if none of them is a call that can be."""
    called = Counter({row: count for row, count in counts.items() if count})
    whole = {place: round(count) for place, count in cells.items()}
    usable = [row for row in called if row != NO_CALL and not set(row.split(ONE_OF)) <= set(truth.absent)]
    if not usable or min(len({place[axis] for place in whole} - {NO_CALL}) for axis in (0, 1)) < 2:
        return []
    correction = correct(
        called,
        Matrix.from_cells(whole),
        classes=classes,
        shared={row: row.split(ONE_OF) for row in counts if ONE_OF in row},
        ruled_out=truth.absent,
        **facts,
    )
    return [correction]


def _pooled(corrections: Sequence[Correction], classes: Sequence[str]) -> Estimate:
    first = corrections[0]
    return (pool(corrections) if len(corrections) > 1 else first.estimates[first.default]).regroup({}, classes)


def _consensus(
    labelled: Labelled, classifiers: Sequence[Classifier], pooled: Estimate, truth: Truth
) -> Estimate | None:
    """The tools' joint calls, corrected by their matrix on the known proteins. None if those miss common classes."""
    classes, known = pooled.classes, labelled.shares_in(pooled.classes, labelled.is_known).sum(axis=0)
    if len(classifiers) < 2 or pooled.fraction[known < LEAST_OF_A_CLASS].sum() > MOST_UNCOVERED:
        return None
    patterns = patterns_of(classifiers, pooled.fraction)
    codes = patterns.chances.argmax(axis=1)[patterns.of_protein]
    counts = np.bincount(codes[~labelled.is_known], minlength=len(classes)).tolist()
    cells = _measured(labelled, codes, classes, classes)
    used = [one.result.matrix_used for one in labelled.members]
    trained = all(one and one.independent is False for one in used)
    found = _corrected(dict(zip(classes, counts, strict=True)), cells, classes, truth, overlaps_training=trained)
    return _pooled(found, classes) if found else None


def _beside_known(
    pooled: Estimate, corrections: Sequence[Correction], consensus: Estimate | None, known: np.ndarray
) -> Estimate:
    """Little-studied proteins can throw one tool far off, so the pool is moved to the tools' median.

    A class that no tool can see is taken to be as common as among the `known`, give or take all of that.
    """
    each = np.array([_pooled([one], pooled.classes).fraction for one in corrections])
    fraction = normalised(np.array([np.median(own[own > 0]) if own.any() else 0 for own in each.T]))
    draws = normalised((pooled.samples + fraction - pooled.fraction).clip(0))
    if consensus:
        fraction = (1 - CONSENSUS_PART) * fraction + CONSENSUS_PART * consensus.fraction
        theirs = np.random.default_rng(0).random((len(draws), 1)) < CONSENSUS_PART
        draws = np.where(theirs, np.resize(consensus.samples, draws.shape), draws)
    unseen = known * (fraction == 0)
    lent = np.linspace(0, 2, len(draws))[:, None] * unseen
    draws = normalised((1 - lent.sum(axis=1, keepdims=True)).clip(0) * draws + lent)
    return Estimate(pooled.classes, (1 - unseen.sum()) * fraction + unseen, draws)
