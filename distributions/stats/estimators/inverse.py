"""The class mix that best explains the calls if the benchmark's error rates hold (Rogan-Gladen, for many classes)."""

from functools import partial

import numpy as np

from distributions.stats.estimate import DRAWS
from distributions.stats.estimators import FunctionEstimator, Shares
from distributions.stats.problem import Problem
from distributions.stats.unbenchmarked import keeping_unbenchmarked
from distributions.stats.unmixing import unmixed


def estimate(problem: Problem, random: np.random.Generator) -> Shares:
    unmixing = unmixed(problem)
    return unmixing.mix, unmixing.draws(DRAWS, random)


estimator = FunctionEstimator("inverse", "2", partial(keeping_unbenchmarked, estimate))
