"""How good a predictor is, read from its confusion matrix. Every function takes the matrix under class names.

Proteins with no call lower `coverage` and `reliability`, and are left out of every other figure. A call of "one of
these n classes" counts as 1/n of a call of each, which is what guessing among them would score.
"""

from functools import lru_cache
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from predictors.domain.matrix import NO_CALL, Matrix
from predictors.domain.schemes import ONE_OF

Figure = dict[str, float] | None
Floats = NDArray[np.float64]

Z = 1.959964  # of a 95% interval
DRAWS = 1000


@lru_cache(maxsize=4096)
def accuracy(matrix: Matrix) -> float | None:
    """The share of called proteins that are called right."""
    _, square = _square(matrix)
    return float(square.trace() / square.sum()) if square.any() else None


@lru_cache(maxsize=4096)
def performance(matrix: Matrix) -> dict[str, Any]:
    """Each figure is a value with a 95% interval, or None if undefined. The answer is shared: do not change it.

    Shares have Wilson intervals. Those of MCC and reliability come from seeded Dirichlet draws of the counts.
    """
    names, square = _square(matrix)
    called = round(square.sum())
    observed = dict(zip(matrix.observed, map(sum, zip(*matrix.counts, strict=True)), strict=True))
    mcc, reliability = _beyond_chance(square, matrix.total - called)
    return {
        "accuracy": share(square.trace(), called),
        "mcc": mcc,
        "coverage": share(called, matrix.total),
        "reliability": reliability,
        "classes": {name: _of_class(square, index, observed.get(name, 0)) for index, name in enumerate(names)},
    }


def label_precision(matrix: Matrix) -> dict[str, Figure]:
    """For each call, how often it holds: for "one of these", how often the protein is in any of them."""
    return {
        label: share(sum(n for name, n in zip(matrix.observed, row, strict=True) if name in label.split(ONE_OF)), total)
        for label, row in zip(matrix.predicted, matrix.counts, strict=True)
        if label != NO_CALL and (total := sum(row))
    }


def share(hits: float, trials: float) -> Figure:
    """A proportion with its Wilson interval."""
    if not trials:
        return None
    value = min(hits / trials, 1.0)
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    reach = Z * sqrt(trials * value * (1 - value) + Z**2 / 4) / (trials + Z**2)
    return _figure(value, max(centre - reach, 0), min(centre + reach, 1))


def _square(matrix: Matrix) -> tuple[list[str], Floats]:
    """The called proteins, with the same classes as rows (predicted) and as columns (observed)."""
    rows = {label: counts for label, counts in zip(matrix.predicted, matrix.counts, strict=True) if label != NO_CALL}
    names = list(dict.fromkeys([*matrix.observed, *(name for label in rows for name in label.split(ONE_OF))]))
    square = np.zeros((len(names), len(names)))
    for label, counts in rows.items():
        meant = [names.index(name) for name in label.split(ONE_OF)]
        square[meant, : len(counts)] += np.array(counts) / len(meant)
    return names, square


def _of_class(square: Floats, index: int, proteins: int) -> dict[str, Any]:
    if not proteins:
        # Every call of a class that the benchmark lacks looks wrong, which says nothing of the tool.
        return {"precision": None, "recall": None, "f1": None, "proteins": 0}
    right, predicted, observed = square[index, index], square[index].sum(), square[:, index].sum()
    # F1 rises with the share of right calls among proteins called or observed, and so takes its interval from that.
    overlap = share(right, predicted + observed - right)
    return {
        "precision": share(right, predicted),
        "recall": share(right, observed),
        "f1": {end: 2 * value / (1 + value) for end, value in overlap.items()} if overlap else None,
        "proteins": proteins,
    }


def _beyond_chance(square: Floats, uncalled: int) -> tuple[Figure, Figure]:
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


def _drawn(above: Floats, below: Floats) -> Figure:
    """A ratio whose first entry is from the counts themselves, and the rest from draws."""
    defined = below > 1e-7
    if not defined[0]:
        return None
    values = (above[defined] / below[defined]).clip(-1, 1)
    return _figure(values[0], *np.quantile(values, [0.025, 0.975]))


def _figure(value: float, low: float, high: float) -> dict[str, float]:
    return {"value": float(value), "low": float(min(low, value)), "high": float(max(high, value))}
