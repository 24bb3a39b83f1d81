"""Classes that the benchmark has no protein of. Nothing is known of their error rates, so they stay as counted."""

from collections.abc import Callable

import numpy as np

from distributions.stats.estimate import DRAWS
from distributions.stats.estimators import Shares
from distributions.stats.problem import Problem
from distributions.stats.sampling import mirrored_normal, normalised

# Two of these standard deviations span a factor of 2.7 in the odds, or all the false calls that the benchmark expects.
DOUBT = 0.5


def keeping_lacking(
    estimate: Callable[[Problem, np.random.Generator], Shares], problem: Problem, random: np.random.Generator
) -> Shares:
    """Gives lacking classes their raw shares, with wide intervals, and lets `estimate` divide the rest."""
    lacking = problem.lacking
    if not lacking.any():
        return estimate(problem, random)
    fraction = problem.raw
    draws = np.tile(fraction, (DRAWS, 1))
    rest = problem.without_lacking()
    if rest.counts.any() and not lacking.all():
        share = fraction[~lacking].sum()
        fraction[~lacking], draws[:, ~lacking] = (share * part for part in estimate(rest, random))
    false_calls = normalised(problem.matrix, axis=0) @ fraction @ problem.meaning[:, lacking]
    factor, offset = DOUBT * mirrored_normal(random, DRAWS, 2, lacking.sum()).swapaxes(0, 1)
    draws[:, lacking] = (fraction[lacking] * np.exp(factor) + false_calls * offset).clip(0)
    return fraction, normalised(draws)
