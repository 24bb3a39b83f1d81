"""The class mix that best explains the calls if the benchmark's error rates hold (Rogan-Gladen, for many classes)."""

from functools import partial

import numpy as np

from distributions.stats.estimate import DRAWS
from distributions.stats.estimators import FunctionEstimator, Shares
from distributions.stats.lacking import keeping_lacking
from distributions.stats.problem import Problem
from distributions.stats.sampling import normalised, scatter
from distributions.stats.simplex import nearest_shares


def estimate(problem: Problem, random: np.random.Generator) -> Shares:
    labels, classes = problem.matrix.shape
    proteins, sizes = problem.counts.sum(), problem.matrix.sum(axis=0)
    called = problem.counts / proteins
    rates = np.where(sizes > 0, normalised(problem.matrix, axis=0), normalised(problem.meaning, axis=0))
    smoothed = normalised(problem.matrix + 1 / labels, axis=0)

    def noise(mix: np.ndarray) -> np.ndarray:
        """Per class, the weight of its sampling noise: in the benchmark, and in the proteome."""
        return mix**2 / (sizes + 1) + mix / proteins

    # Labels are weighted by their precision, which depends on the mix: a first fit supplies it.
    mix = problem.raw
    for _ in range(2):
        weighted = rates / (smoothed @ noise(mix) + 1 / proteins**2)[:, None]
        gram = rates.T @ weighted
        # Of mixes that fit equally well, the one nearest the raw shares wins.
        pull = 1e-10 * gram.diagonal() + 1e-12 * gram.max() + 1e-12
        mix = nearest_shares(gram + np.diag(pull), (called @ weighted + pull * problem.raw)[None])[0]

    # Each draw fits noisy calls, with a faint pull to a random mix that spreads out what the matrix cannot tell apart.
    noisy = called + scatter(random, DRAWS, smoothed.T, noise(mix))
    anchors = normalised(random.standard_exponential((DRAWS, classes)) ** 2)
    pull = pull + classes
    return mix, nearest_shares(gram + np.diag(pull), noisy @ weighted + pull * anchors)


estimator = FunctionEstimator("inverse", "1", partial(keeping_lacking, estimate, doubt=0.0))
