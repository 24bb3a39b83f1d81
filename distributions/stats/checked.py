"""Class shares from the calls on all proteins and the true classes of a sample of them.

The sample corrects each pattern's chances, by a multinomial regression that starts from what the matrices say. The
regression conditions on the calls, so the sample may be drawn at any rate that depends only on them.
docs/narrowing.md has the model, and how its constants were checked.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import betaincinv, log_softmax, softmax
from threadpoolctl import ThreadpoolController

from distributions.stats.estimate import TAIL, Bounded
from distributions.stats.patterns import Patterns
from distributions.stats.sampling import normalised

# The expected mix is worth so many checked proteins for each class, with a matrix and without.
MIX_WORTH = 5.0
RAW_MIX_WORTH = 1.0
# That worth is shared among the classes by this power of their shares.
WORTH_POWER = 0.7
# The worth halves once the sample has moved the mix this far, in mean log likelihood: a wrong start is soon let go.
SURPRISE = 0.5
# A few checks cannot show that the start is wrong, so intervals add up to this many times its variance.
CAUTION = 3.0
FEW_CHECKS = 30
# Standard deviations, on the log scale, of how much sharper the calls are than expected and of each label's own quirks.
SHARPNESS_SPREAD = 0.3
LABEL_SPREAD = 0.6
# Unsettled proteins are unlike the others, so the expected mix is worth only this part as much for them.
UNSETTLED_WORTH = 0.3
INTERVAL_SPREADS = 3.92  # standard deviations in a 95% interval


@dataclass(frozen=True)
class Checks:
    """For each pattern, how many checked proteins are in each class, and how many could not be settled."""

    found: np.ndarray
    unsettled: np.ndarray


@dataclass(frozen=True)
class Shared:
    """So many `proteins` shared out among the classes, by this mean and covariance, beside those that are `certain`.

    `chances` are each pattern's, as the checks have corrected them.
    """

    certain: np.ndarray
    proteins: int
    mean: np.ndarray
    covariance: np.ndarray
    chances: np.ndarray

    def bounds(self, adding: np.ndarray | None = None) -> Bounded:
        """The share and interval of each class, or of each group of classes that a column of `adding` marks."""
        adding = np.eye(len(self.mean)) if adding is None else adding
        mean, variance = (self.mean @ adding).clip(0, 1), (adding * (self.covariance @ adding)).sum(axis=0)
        # A beta distribution has the skew that a rare class needs: it may be absent, or several times as common.
        size = np.maximum(mean * (1 - mean) / np.maximum(variance, 1e-15) - 1, 0.1)
        ends = (betaincinv(mean * size, (1 - mean) * size, tail) for tail in (TAIL, 1 - TAIL))
        low, high = (np.where(np.isnan(end), mean, end) * self.proteins for end in ends)
        whole = np.array([np.floor(low), np.ceil(high)]) / max(self.proteins, 1)
        found = Bounded(mean, np.minimum(whole[0], mean), np.maximum(whole[1], mean))
        return found.beside(self.certain @ adding, self.proteins)


# numpy and scipy each bring a BLAS, and on arrays this small their threads only wait for each other.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def checked_shares(patterns: Patterns, checks: Checks, start: Bounded | None = None) -> Shared:
    """Settled proteins count as they are, and the others are shared out by their corrected chances.

    `start` is the estimate from the calls alone, where a matrix gives one.
    """
    sizes, certain = patterns.sizes, checks.found.sum(axis=0)
    left = (sizes - checks.found.sum(axis=1)).clip(0)
    proteins, classes = round(left.sum()), len(certain)
    if not proteins:
        return Shared(certain, 0, patterns.mix, np.zeros((classes, classes)), patterns.chances)

    fit = Fit(patterns, checks)
    expected = (left - checks.unsettled).clip(0)[:, None] * fit.chances
    # Being hard to settle is one more outcome of the fit. Only the calls say which classes such proteins are in.
    hard = checks.unsettled + expected[:, classes:].sum(axis=1)
    hard_mix, hard_share = normalised(hard @ patterns.chances), hard.sum() / proteins
    counting = np.vstack([np.eye(classes), hard_mix])[: fit.chances.shape[1]]
    mean = expected[:, :classes].sum(axis=0) / proteins + hard_share * hard_mix
    covariance = counting.T @ fit.covariance(expected) @ counting / proteins**2
    if start:
        # A few checks must not make a good matrix look worse, unless they move the estimate.
        most = ((start.high - start.low) / INTERVAL_SPREADS) ** 2 + (mean - start.fraction) ** 2
        covariance *= min(most.sum() / max(covariance.trace(), 1e-15), 1)
    doubt = hard_share**2 / (1 + UNSETTLED_WORTH * fit.worth * hard.sum() / sizes.sum())
    covariance += doubt * (np.diag(hard_mix) - np.outer(hard_mix, hard_mix))
    return Shared(certain, proteins, mean, covariance, normalised(fit.chances[:, :classes]))


class Fit:
    """The most probable corrections to the log chances, and their uncertainty by Laplace's approximation.

    The unknowns are a shift for each outcome, the calls' sharpness, and a quirk for each label and outcome.
    """

    def __init__(self, patterns: Patterns, checks: Checks) -> None:
        chances, found, mix = patterns.chances, checks.found, patterns.mix
        self.worth = (MIX_WORTH if patterns.benchmarked else RAW_MIX_WORTH) * len(mix)
        self.weights = self.worth * normalised(mix**WORTH_POWER)
        evidence = np.log(chances / mix)
        evidence -= (chances * evidence).sum(axis=1, keepdims=True)
        if checks.unsettled.any():
            rate = checks.unsettled.sum() / (checks.unsettled.sum() + found.sum() + 1)
            chances = np.column_stack([chances * (1 - rate), np.full(len(chances), rate)])
            found, evidence = np.column_stack([found, checks.unsettled]), np.pad(evidence, [(0, 0), (0, 1)])
            self.weights = np.append(self.weights, 1)

        quirks = patterns.labels * (LABEL_SPREAD / np.sqrt(patterns.labels[[0]].sum()))
        # Quirks are measured from their mean, so that they say who is in a class and leave its size to the shift.
        centre = quirks.T @ normalised(patterns.sizes[:, None] * chances * (1 - chances), axis=0)
        rows = np.flatnonzero(found.any(axis=1))
        self.everywhere = _Terms(SHARPNESS_SPREAD * evidence, quirks, centre)
        self.sampled = _Terms(SHARPNESS_SPREAD * evidence[rows], quirks[rows], centre)
        self.start, self.found = np.log(chances[rows]), found[rows]

        zeros = np.zeros(len(self.weights) + 1 + centre.size)
        mode = minimize(self._loss, zeros, jac=True, method="L-BFGS-B", options={"ftol": 1e-10}).x
        self.chances = softmax(np.log(chances) + self.everywhere.times(mode), axis=1)
        self.sampled_chances = self.chances[rows]
        self.precision = self._prior(mode)[2] / (1 + CAUTION * FEW_CHECKS / (FEW_CHECKS + found.sum()))

    def covariance(self, expected: np.ndarray) -> np.ndarray:
        """The covariance of the outcomes' totals over each pattern's `expected` proteins: the fit's own, and chance."""
        outcomes = np.eye(expected.shape[1])
        # Scaled by the prior, the curvature is near the identity, and few steps solve it.
        scale = self.precision**-0.5
        pulls = (expected[:, [place]] * (one - self.chances) for place, one in enumerate(outcomes))
        slopes = np.array([scale * self.everywhere.back(pull) for pull in pulls])
        curvature = LinearOperator((len(scale),) * 2, lambda v: v + scale * self._curve(scale * v), dtype=float)
        solved = np.array([cg(curvature, slope, rtol=1e-3)[0] for slope in slopes])
        return slopes @ solved.T + np.diag(expected.sum(axis=0)) - expected.T @ self.chances

    def _loss(self, unknowns: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(self.start + self.sampled.times(unknowns), axis=1)
        excess = self.found.sum(axis=1, keepdims=True) * np.exp(logs) - self.found
        penalty, slope, _ = self._prior(unknowns)
        return penalty - (self.found * logs).sum(), slope + self.sampled.back(excess)

    def _prior(self, unknowns: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The penalty, its slope and its curvature: gamma with a heavy tail for the shifts, and normal for the rest."""
        shift, rest = unknowns[: len(self.weights)].clip(max=50), unknowns[len(self.weights) :]
        surprise = (self.weights * (np.expm1(shift) - shift)).mean() / SURPRISE
        weights = self.weights / (1 + surprise)
        return (
            len(shift) * SURPRISE * np.log1p(surprise) + rest @ rest / 2,
            np.concatenate([weights * np.expm1(shift), rest]),
            np.concatenate([weights * np.exp(shift), np.ones(len(rest))]),
        )

    def _curve(self, unknowns: np.ndarray) -> np.ndarray:
        """The curvature of the sample's likelihood, times a vector."""
        moved, chances = self.sampled.times(unknowns), self.sampled_chances
        moved -= (chances * moved).sum(axis=1, keepdims=True)
        return self.sampled.back(self.found.sum(axis=1, keepdims=True) * chances * moved)


class _Terms:
    """The linear map from the unknowns to the log chances of some patterns, and its transpose."""

    def __init__(self, evidence: np.ndarray, quirks: np.ndarray, centre: np.ndarray) -> None:
        self.evidence, self.quirks, self.transposed, self.centre = evidence, quirks, quirks.T, centre

    def times(self, unknowns: np.ndarray) -> np.ndarray:
        outcomes = self.centre.shape[1]
        shift, sharpness, cells = unknowns[:outcomes], unknowns[outcomes], unknowns[outcomes + 1 :]
        cells = cells.reshape(self.centre.shape)
        return shift - (self.centre * cells).sum(axis=0) + sharpness * self.evidence + self.quirks @ cells

    def back(self, pull: np.ndarray) -> np.ndarray:
        totals = pull.sum(axis=0)
        cells = self.transposed @ pull - self.centre * totals
        return np.concatenate([totals, [np.vdot(self.evidence, pull)], cells.ravel()])
