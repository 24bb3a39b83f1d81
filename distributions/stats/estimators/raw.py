"""The calls as counted."""

import numpy as np

from distributions.stats.estimators import FunctionEstimator, Shares
from distributions.stats.problem import Problem


def estimate(problem: Problem, random: np.random.Generator) -> Shares:
    return problem.raw, problem.raw[None]


estimator = FunctionEstimator("raw", "1", estimate, needs=())
