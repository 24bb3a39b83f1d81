"""How good a predictor is, read from its confusion matrix. Every function takes the matrix under class names.

Proteins with no call lower `coverage` and `reliability`, and are left out of every other figure. A call of "one of
these n classes" counts as 1/n of a call of each, which is what guessing among them would score.
"""

from functools import lru_cache
from math import sqrt

import msgspec
import numpy as np
from numpy.typing import NDArray

from predictors.domain.matrix import NO_CALL, ONE_OF, Matrix

Floats = NDArray[np.float64]

Z = 1.959964  # of a 95% interval
DRAWS = 1000


class Spread(msgspec.Struct, frozen=True):
    """A distance, a difference or a rate, with its 95% interval."""

    value: float
    low: float
    high: float


class ClassPerformance(msgspec.Struct, frozen=True):
    """How well one class is called. `proteins` of the benchmark are observed in it, called or not."""

    precision: Spread | None = None
    recall: Spread | None = None
    f1: Spread | None = None
    proteins: int = 0


class Performance(msgspec.Struct, frozen=True):
    """A matrix's figures, each null if undefined.

    `coverage` is the share of proteins that have a call, and `reliability` is Cohen's kappa times that.
    """

    accuracy: Spread | None = None
    mcc: Spread | None = None
    coverage: Spread | None = None
    reliability: Spread | None = None
    classes: dict[str, ClassPerformance] = {}


@lru_cache(maxsize=4096)
def accuracy(matrix: Matrix) -> float | None:
    """The share of called proteins that are called right."""
    _, square = _square(matrix)
    return float(square.trace() / square.sum()) if square.any() else None


@lru_cache(maxsize=4096)
def performance(matrix: Matrix) -> Performance:
    """The figures of a matrix, with 95% intervals.

    Shares have Wilson intervals. Those of MCC and reliability come from seeded Dirichlet draws of the counts.
    """
    names, square = _square(matrix)
    called = round(square.sum())
    observed = matrix.class_sizes
    mcc, reliability = _beyond_chance(square, matrix.total - called)
    classes = {name: _of_class(square, index, observed.get(name, 0)) for index, name in enumerate(names)}
    return Performance(share(square.trace(), called), mcc, share(called, matrix.total), reliability, classes)


def label_precision(matrix: Matrix) -> dict[str, Spread | None]:
    """For each call, how often it holds: for "one of these", how often the protein is in any of them."""
    return {
        label: share(sum(n for name, n in zip(matrix.observed, row, strict=True) if name in label.split(ONE_OF)), total)
        for label, row in matrix.rows.items()
        if label != NO_CALL and (total := sum(row))
    }


def share(hits: float, trials: float) -> Spread | None:
    """A proportion with its Wilson interval."""
    if not trials:
        return None
    value = min(hits / trials, 1.0)
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    reach = Z * sqrt(trials * value * (1 - value) + Z**2 / 4) / (trials + Z**2)
    return _figure(value, max(centre - reach, 0), min(centre + reach, 1))


def _square(matrix: Matrix) -> tuple[list[str], Floats]:
    """The called proteins, with the same classes as rows (predicted) and as columns (observed)."""
    rows = {label: counts for label, counts in matrix.rows.items() if label != NO_CALL}
    names = list(dict.fromkeys([*matrix.observed, *(name for label in rows for name in label.split(ONE_OF))]))
    square = np.zeros((len(names), len(names)))
    for label, counts in rows.items():
        meant = [names.index(name) for name in label.split(ONE_OF)]
        square[meant, : len(counts)] += np.array(counts) / len(meant)
    return names, square


def _of_class(square: Floats, index: int, proteins: int) -> ClassPerformance:
    if not proteins:
        # Every call of a class that the benchmark lacks looks wrong, which says nothing of the tool.
        return ClassPerformance()
    right, predicted, observed = square[index, index], square[index].sum(), square[:, index].sum()
    # F1 rises with the share of right calls among proteins called or observed, and so takes its interval from that.
    overlap = share(right, predicted + observed - right)
    f1 = overlap and Spread(*(2 * end / (1 + end) for end in msgspec.structs.astuple(overlap)))
    return ClassPerformance(share(right, predicted), share(right, observed), f1, proteins)


def _beyond_chance(square: Floats, uncalled: int) -> tuple[Spread | None, Spread | None]:
    """MCC, and the reliability index: Cohen's kappa times coverage."""
    size = len(square)
    if not square.any():
        return None, None
    # Half a right and half a wrong protein, so that a small, faultless benchmark does not look certain.
    prior = np.where(np.eye(size, dtype=bool), 0.5 / size, 0.5 / (size * size - size))
    random = np.random.default_rng(0)
    tables = np.concatenate([square[None], random.standard_gamma(square + prior, (DRAWS, size, size))])
    called = tables.sum(axis=(1, 2))
    coverage = called / (called + np.append(uncalled, random.standard_gamma(uncalled, DRAWS)))
    predicted, observed = tables.sum(axis=2) / called[:, None], tables.sum(axis=1) / called[:, None]
    chance = (predicted * observed).sum(axis=1)
    gain = tables.trace(axis1=1, axis2=2) / called - chance
    spread = (1 - (predicted**2).sum(axis=1)) * (1 - (observed**2).sum(axis=1))
    return _drawn(gain, np.sqrt(spread.clip(0))), _drawn(gain * coverage, 1 - chance)


def _drawn(above: Floats, below: Floats) -> Spread | None:
    """A ratio whose first entry is from the counts themselves, and the rest from draws."""
    defined = below > 1e-7
    if not defined[0]:
        return None
    values = (above[defined] / below[defined]).clip(-1, 1)
    return _figure(values[0], *np.quantile(values, [0.025, 0.975]))


def _figure(value: float, low: float, high: float) -> Spread:
    return Spread(float(value), float(min(low, value)), float(max(high, value)))
