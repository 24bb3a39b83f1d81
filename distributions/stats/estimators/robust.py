"""The default estimate: the class mix may differ from the benchmark's, and the error rates may drift."""

from functools import partial

import numpy as np

from distributions.stats.drift import prior_for
from distributions.stats.estimate import DRAWS
from distributions.stats.estimators import FunctionEstimator, Shares
from distributions.stats.posterior import Posterior
from distributions.stats.problem import Problem
from distributions.stats.sampling import normalised, scatter
from distributions.stats.unbenchmarked import keeping_unbenchmarked

# The accounts are rough pictures of real drift, so a good fit counts for less than it would if one of them were true.
EVIDENCE_POWER = 0.42
# Among many classes, real errors are larger in the rare ones and smaller in the common ones than the accounts expect.
RARITY_POWER = 0.5


def estimate(problem: Problem, random: np.random.Generator) -> Shares:
    prior = prior_for(problem)
    posterior = Posterior(prior, problem.counts)
    weights = normalised(
        prior.weight * np.exp(EVIDENCE_POWER * (posterior.log_evidence - posterior.log_evidence.max()))
    )
    pairs = np.diff(np.round(weights.cumsum() * DRAWS / 2), prepend=0).astype(int)
    origins = np.concatenate([posterior.origins(account, n, random) for account, n in enumerate(pairs) if n])

    # Sharing out the real counts keeps every draw true to them. Chance then decides each protein's own class.
    called = normalised(problem.counts)
    shares = called @ origins
    chance = scatter(random, DRAWS, origins.mean(axis=0), called / problem.counts.sum())
    fraction, classes = shares.mean(axis=0), shares.shape[1]
    stretch = (fraction * classes + 0.1) ** (-RARITY_POWER * max(1 - 2 / classes, 0))
    return fraction, normalised((fraction + stretch * (random.permutation(shares) - fraction) + chance).clip(0))


estimator = FunctionEstimator("robust", "6", partial(keeping_unbenchmarked, estimate))
