"""Ways to estimate class shares. Each is an entry point in the group `protcensus.estimators`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Protocol

import numpy as np

from distributions.stats.problem import Problem

BUILT_IN = ("raw", "ratio", "inverse", "robust")

# The share of each of the problem's classes, and rows of equally plausible shares (one row for a plain count).
Shares = tuple[np.ndarray, np.ndarray]


class Estimator(Protocol):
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


@cache
def estimators() -> dict[str, Estimator]:
    """The built-in ones first, in the order in which they are shown."""
    found = {plugin.name: plugin for plugin in (point.load() for point in entry_points(group="protcensus.estimators"))}
    return {name: found[name] for name in (*BUILT_IN, *sorted(found))}
