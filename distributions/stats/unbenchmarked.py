"""Classes that the benchmark has no protein of. Nothing is known of their error rates, so they stay as counted."""

from collections.abc import Callable

import numpy as np

from distributions.stats.estimate import DRAWS
from distributions.stats.estimators import Shares
from distributions.stats.problem import Problem
from distributions.stats.sampling import mirrored_normal, normalised

# Two of these standard deviations span a factor of 2.7 in the odds, or all the false calls that the benchmark expects.
DOUBT = 0.5


def keeping_unbenchmarked(
    estimate: Callable[[Problem, np.random.Generator], Shares], problem: Problem, random: np.random.Generator
) -> Shares:
    """Gives unbenchmarked classes their raw shares, with wide intervals, and lets `estimate` divide the rest."""
    unbenchmarked = problem.unbenchmarked
    if not unbenchmarked.any():
        return estimate(problem, random)
    fraction = problem.raw
    draws = np.tile(fraction, (DRAWS, 1))
    rest = problem.without_unbenchmarked()
    if rest.counts.any() and not unbenchmarked.all():
        share = fraction[~unbenchmarked].sum()
        fraction[~unbenchmarked], draws[:, ~unbenchmarked] = (share * part for part in estimate(rest, random))
    false_calls = normalised(problem.matrix, axis=0) @ fraction @ problem.meaning[:, unbenchmarked]
    factor, offset = DOUBT * mirrored_normal(random, DRAWS, 2, unbenchmarked.sum()).swapaxes(0, 1)
    draws[:, unbenchmarked] = (fraction[unbenchmarked] * np.exp(factor) + false_calls * offset).clip(0)
    return fraction, normalised(draws)
