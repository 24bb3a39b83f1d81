"""How far apart two distributions are. Classes are matched by name, and one that a side lacks has share 0."""

from collections.abc import Callable

import numpy as np

from distributions.stats.estimate import TAIL, Estimate, all_classes, interval
from predictors.domain.errors import InputError
from predictors.domain.performance import Spread

Metric = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _jensen_shannon(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    middle = np.maximum((a + b) / 2, 1e-300)
    bits = sum((side * np.log2(np.maximum(side, 1e-300) / middle)).sum(axis=-1) for side in (a, b)) / 2
    return np.sqrt(np.clip(bits, 0, 1))


# Each works along the last axis.
METRICS: dict[str, Metric] = {
    "euclidean": lambda a, b: np.sqrt(((a - b) ** 2).sum(axis=-1)),
    "rms": lambda a, b: np.sqrt(((a - b) ** 2).mean(axis=-1)),
    "total-variation": lambda a, b: np.abs(a - b).sum(axis=-1) / 2,
    "hellinger": lambda a, b: np.sqrt(((np.sqrt(a) - np.sqrt(b)) ** 2).sum(axis=-1) / 2),
    "jensen-shannon": _jensen_shannon,
}


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise InputError(f"there is no metric '{name}'; choose from {', '.join(METRICS)}")
    return METRICS[name]


def distance(a: Estimate, b: Estimate, metric: str = "euclidean") -> Spread:
    measure = metric_named(metric)
    a, b = _aligned(a, b)
    value = measure(a.fraction, b.fraction)
    drawn = measure(*_paired(a, b))
    low, high = interval(value, drawn)
    # Noise only ever adds to a squared distance: once in the estimates, and again in their draws.
    # Taking both off lets the interval reach 0 when noise alone could explain the gap.
    inflation = max((drawn**2).mean() - value**2, 0)
    if len(drawn) > 1:
        low = min(low, np.sqrt(max(np.sort(drawn)[int(TAIL * len(drawn))] ** 2 - 2 * inflation, 0)))
    return Spread(float(value), float(low), float(high))


def differences(a: Estimate, b: Estimate) -> dict[str, Spread]:
    """Each class's share in `a` less its share in `b`."""
    a, b = _aligned(a, b)
    values = a.fraction - b.fraction
    figures = np.stack([values, *interval(values, np.subtract(*_paired(a, b)))], axis=1).tolist()
    return {name: Spread(*row) for name, row in zip(a.classes, figures, strict=True)}


def _aligned(a: Estimate, b: Estimate) -> tuple[Estimate, Estimate]:
    if a.classes == b.classes:
        return a, b
    classes = all_classes([a.classes, b.classes])
    return a.regroup({}, classes), b.regroup({}, classes)


def _paired(a: Estimate, b: Estimate) -> tuple[np.ndarray, np.ndarray]:
    """Equal inputs have equal draws, so one side is read backwards to keep the two independent."""
    rows = max(len(a.draws), len(b.draws))
    first, second = (np.resize(side.samples, (rows, len(side.classes))) for side in (a, b))
    return first, second[::-1]
