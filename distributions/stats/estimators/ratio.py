"""Equations 1 and 2 of Marot-Lassauzaie, Bernhofer and Rost (2018): share each label's proteins out along its row."""

import numpy as np

from distributions.stats.estimate import DRAWS
from distributions.stats.estimators import FunctionEstimator, Shares
from distributions.stats.problem import Problem
from distributions.stats.sampling import normalised, scatter


def estimate(problem: Problem, random: np.random.Generator) -> Shares:
    sizes = problem.matrix.sum(axis=1)
    rows = np.where(sizes[:, None] > 0, normalised(problem.matrix), problem.meaning)
    weights = normalised(problem.counts)
    fraction = weights @ rows

    # One protein spread over each row keeps an empty cell from looking certain.
    smoothed = normalised(problem.matrix + np.where(sizes[:, None] > 0, 1 / rows.shape[1], problem.meaning))
    benchmark_noise = weights**2 / (sizes + 1)
    proteome_noise = weights / problem.counts.sum()
    draws = fraction + scatter(random, DRAWS, smoothed, benchmark_noise + proteome_noise)
    return fraction, normalised(draws.clip(0))


estimator = FunctionEstimator("ratio", "1", estimate)
