"""Classes that the benchmark has no protein of. Nothing is known of their error rates, so they stay as counted."""

from collections.abc import Callable

import numpy as np

from distributions.stats.estimate import DRAWS
from distributions.stats.estimators import Shares
from distributions.stats.problem import Problem
from distributions.stats.sampling import mirrored_normal, normalised


def keeping_lacking(
    estimate: Callable[[Problem, np.random.Generator], Shares],
    problem: Problem,
    random: np.random.Generator,
    doubt: float,
) -> Shares:
    """Gives lacking classes their raw shares and lets `estimate` divide the rest.

    `doubt` is the standard deviation of a lacking class's log odds in the draws.
    """
    lacking = problem.lacking
    if not lacking.any():
        return estimate(problem, random)
    fraction = problem.raw
    draws = np.tile(fraction, (DRAWS, 1))
    rest = problem.without_lacking()
    if rest.counts.any() and not lacking.all():
        share = fraction[~lacking].sum()
        fraction[~lacking], draws[:, ~lacking] = (share * part for part in estimate(rest, random))
    draws[:, lacking] *= np.exp(doubt * mirrored_normal(random, DRAWS, lacking.sum()))
    return fraction, normalised(draws)
