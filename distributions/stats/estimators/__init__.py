"""Ways to estimate class shares. Each is an entry point in the group `protcensus.estimators`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Protocol

import numpy as np

from distributions.stats.problem import Problem

BUILT_IN = ("raw", "ratio", "inverse", "robust")
# What an estimator may need: a confusion matrix, and in its benchmark some proteins of every class that is called.
MATRIX, EVERY_CLASS = "matrix", "every-class"

# The share of each of the problem's classes, and rows of equally plausible shares (one row for a plain count).
Shares = tuple[np.ndarray, np.ndarray]


class Estimator(Protocol):
    """A way to estimate shares. It may also have `needs`; without that, it needs a matrix."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """Changes whenever the numbers do, so that stored results are computed again."""

    def estimate(self, problem: Problem, random: np.random.Generator) -> Shares: ...


@dataclass(frozen=True)
class FunctionEstimator:
    name: str
    version: str
    estimate: Callable[[Problem, np.random.Generator], Shares]
    needs: Collection[str] = (MATRIX,)


def runs_with(estimator: Estimator, available: Collection[str]) -> bool:
    """Whether all that the estimator needs is available."""
    needs = set(getattr(estimator, "needs", [MATRIX]))
    if unknown := needs - {MATRIX, EVERY_CLASS}:
        raise ValueError(f"the estimator '{estimator.name}' needs '{min(unknown)}', which protcensus cannot give it")
    return needs.issubset(available)


@cache
def estimators() -> dict[str, Estimator]:
    """The built-in ones first, in the order in which they are shown."""
    found = {plugin.name: plugin for plugin in (point.load() for point in entry_points(group="protcensus.estimators"))}
    return {name: found[name] for name in (*BUILT_IN, *sorted(found))}
