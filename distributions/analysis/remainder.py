"""What the calls say of the proteins whose classes are not known, before any is checked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np

from distributions.analysis.corrected import Corrected
from distributions.analysis.labelled import Labelled
from distributions.analysis.sheets import ClassesOf
from distributions.analysis.truth import Truth
from distributions.stats.correction import Correction, correct
from distributions.stats.estimate import Estimate
from distributions.stats.label_problem import LabelProblem
from distributions.stats.patterns import Classifier, patterns_of
from distributions.stats.pooled import pool, with_borrowed
from distributions.stats.sampling import normalised
from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.matrix import NO_CALL, ONE_OF, Matrix
from predictors.domain.notes import Note

# With so many known proteins, a tool that has no matrix is benchmarked on them.
LEAST_BENCHMARK = 50
# The tools' joint calls are benchmarked on them too, unless more than a tenth of the mix is in classes with hardly any.
LEAST_OF_A_CLASS = 5
MOST_UNCOVERED = 0.1
CONSENSUS_PART = 1 / 3
Cells = Mapping[tuple[str, str], float]


def problem_of(labelled: Labelled) -> tuple[LabelProblem, list[Note]]:
    """The calls and labels as estimators take them, with notes on how its `start` was found."""
    classes, rest, truth = _possible(labelled), ~labelled.is_known, labelled.truth
    if len(classes) < 2:
        raise InputError(f"the calls and labels name only '{classes[0]}'; say what else there is with a scheme")
    has_label = labelled.is_known | labelled.is_sampled
    shares = np.zeros((len(rest), len(classes)))
    shares[has_label] = labelled.shares_in(classes, has_label)
    tools, corrections, notes = [], [], []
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
        tools.append(Classifier(codes, np.array([rows.index(call) for call in calls]), matrix, meaning))
        if labelled.is_whole and rest.all() and member.correction.matrix:
            corrections.append(member.correction)
        elif cells:
            counts = dict(zip(rows, np.bincount(tools[-1].calls[rest], minlength=len(rows)).tolist(), strict=True))
            used = member.result.matrix_used
            trained, foreign = (used.independent is False, used.other_organisms) if used else (False, False)
            corrections += _corrected(counts, cells, member.correction.classes, truth, trained, foreign)
    start = _pooled(corrections, classes) if corrections else None
    if start and not rest.all():
        known = normalised(shares[labelled.is_known].sum(axis=0))
        start = _beside_known(start, corrections, _consensus(labelled, tools, start), known)
    return LabelProblem(classes, tools, shares, labelled.is_known, labelled.is_sampled & rest, start), notes


def _possible(labelled: Labelled) -> tuple[str, ...]:
    """The classes that a protein can be in.

    Not a class that the organism lacks, or a label that is no class, unless a protein is found in it.
    """

    def allows(member: Corrected, name: str) -> bool:
        default = member.correction.reported
        if name not in default.classes or name in labelled.truth.absent:
            return False
        has_share = default.draws[:, default.classes.index(name)].any()
        return bool(has_share) or not member.correction.matrix or name in member.correction.unseen

    found = zip(labelled.classes, labelled.marks.sum(axis=0), strict=True)
    return tuple(name for name, seen in found if seen or any(allows(one, name) for one in labelled.members))


def _cells(matrix: Matrix | None, classes_of: ClassesOf) -> Cells:
    """A matrix under the names of the question, which may be coarser than its own."""

    @cache
    def renamed(name: str) -> str:
        return ONE_OF.join(dict.fromkeys(one for part in name.split(ONE_OF) for one in classes_of(part) or [part]))

    cells = matrix.cells() if matrix else {}
    return sums(((renamed(row), renamed(column)), count) for (row, column), count in cells.items())


def _measured(labelled: Labelled, codes: np.ndarray, calls: Sequence[str], classes: Sequence[str]) -> Cells:
    """A tool's matrix on the known proteins, if they are enough for one."""
    table = np.zeros((len(calls), len(classes)))
    np.add.at(table, codes[labelled.is_known], labelled.shares_in(classes, labelled.is_known))
    if table.sum() < LEAST_BENCHMARK or np.count_nonzero(table.sum(axis=0) >= 1) < 2:
        return {}
    return sums(zip(product(calls, classes), table.ravel(), strict=True))


def _corrected(
    counts: dict[str, int],
    cells: Cells,
    classes: Sequence[str],
    truth: Truth,
    overlaps_training: bool,
    other_organisms: bool,
) -> list[Correction]:
    """These counts corrected, or nothing if none of them is a call that can be."""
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
        overlaps_training=overlaps_training,
        other_organisms=other_organisms,
        only=["robust"],
    )
    return [correction]


def _pooled(corrections: Sequence[Correction], classes: Sequence[str]) -> Estimate:
    return (pool(corrections) if len(corrections) > 1 else corrections[0].reported).regroup({}, classes)


def _consensus(labelled: Labelled, classifiers: Sequence[Classifier], pooled: Estimate) -> Estimate | None:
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
    found = _corrected(dict(zip(classes, counts, strict=True)), cells, classes, labelled.truth, trained, False)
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
    draws = with_borrowed(draws, np.linspace(0, 2, len(draws))[:, None] * unseen)
    return Estimate(pooled.classes, (1 - unseen.sum()) * fraction + unseen, draws)
