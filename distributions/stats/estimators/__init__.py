"""Ways to estimate class shares. Each is an entry point in the group `protcensus.estimators`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Any, Protocol

import numpy as np

from distributions.stats.estimate import Estimate

BUILT_IN = ("raw", "ratio", "inverse", "robust")
# What an estimator may need: a confusion matrix, and in its benchmark some proteins of every class that is called.
MATRIX, EVERY_CLASS = "matrix", "every-class"
# Or true labels of the proteome's own proteins, beside each one's calls: a checked sample, and a database's.
SAMPLE, KNOWN = "sample", "known"

# The share of each of the problem's classes, and rows of equally plausible shares (one row for a plain count).
Shares = tuple[np.ndarray, np.ndarray]


class Estimator(Protocol):
    """A way to estimate shares. It may also have `needs`; without that, it needs a matrix.

    Its problem is a `Problem`, of one method's counts. If it needs true labels, it is a `LabelProblem`, of a proteome.
    """

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """Changes whenever the numbers do, so that stored results are computed again."""

    def estimate(self, problem: Any, random: np.random.Generator) -> Shares: ...


@dataclass(frozen=True)
class FunctionEstimator:
    name: str
    version: str
    estimate: Callable[[Any, np.random.Generator], Any]
    needs: Collection[str] = (MATRIX,)


def runs_with(estimator: Estimator, available: Collection[str]) -> bool:
    """Whether all that the estimator needs is available."""
    needs = set(getattr(estimator, "needs", [MATRIX]))
    if unknown := needs - {MATRIX, EVERY_CLASS, SAMPLE, KNOWN}:
        raise ValueError(f"the estimator '{estimator.name}' needs '{min(unknown)}', which protcensus cannot give it")
    return needs.issubset(available)


def fit(estimator: Estimator, problem: Any, classes: tuple[str, ...]) -> Estimate:
    """What an estimator gives, if each row of it is a distribution. Its name and the problem seed its draws."""
    shares = estimator.estimate(problem, np.random.default_rng([problem.seed, *estimator.name.encode()]))
    fraction, draws = shares
    rows = np.vstack(shares)
    if rows.shape[1] != len(classes) or not (rows.min() >= 0 and abs(rows.sum(axis=1) - 1).max() < 1e-6):
        raise ValueError(f"the estimator '{estimator.name}' gave shares that are not a distribution")
    return Estimate(classes, fraction, draws.astype(np.float32))


@cache
def estimators() -> dict[str, Estimator]:
    """Those of each method's own result. The built-in ones come first, in the order in which they are shown."""
    found = {one.name: one for one in _installed() if runs_with(one, [MATRIX, EVERY_CLASS])}
    return {name: found[name] for name in (*BUILT_IN, *sorted(found))}


@cache
def label_estimators() -> dict[str, Estimator]:
    """The plugins that need true labels. They have no part in a method's own result, so validations stay fair."""
    found = {one.name: one for one in _installed() if not runs_with(one, [MATRIX, EVERY_CLASS])}
    if taken := found.keys() & {"best", "pooled", *estimators()}:
        raise ValueError(f"the name of the estimator '{min(taken)}' is that of another estimate")
    return dict(sorted(found.items()))


@cache
def _installed() -> list[Estimator]:
    return [point.load() for point in entry_points(group="protcensus.estimators")]
