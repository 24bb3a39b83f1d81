"""The class mix that best explains a proteome's calls, taking the benchmark's error rates as they are."""

from functools import lru_cache

import numpy as np

from distributions.stats.problem import Problem
from distributions.stats.sampling import normalised, scatter
from distributions.stats.simplex import nearest_shares

LEAST_VARIANCE = 1e-12  # keeps the weights within what double precision can solve


@lru_cache(maxsize=1)
def unmixed(problem: Problem) -> "Unmixing":
    """The fit, which `inverse` and a result's notes ask for one after the other."""
    return Unmixing(problem)


class Unmixing:
    """Weighted least squares, once the classes that the benchmark lacks are set aside."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # Setting an unbenchmarked class's calls aside can empty another's column. That one is read at face value.
        self.rates = normalised(np.where(problem.unbenchmarked, problem.meaning + 1e-6, problem.matrix), axis=0)
        # One protein spread over each column keeps an empty cell from looking certain.
        self.smoothed = normalised(problem.matrix + 1 / len(problem.matrix), axis=0)
        # No mix gives a label that the benchmark never saw, so those proteins are taken to be like the rest.
        known = problem.counts * problem.matrix.any(axis=1)
        self.called = normalised(known) if known.any() else self.rates @ problem.raw

        # Labels are weighted by their precision, which depends on the mix: a first fit supplies it.
        self.mix = problem.raw
        for _ in range(2):
            self.variances = self.smoothed @ self._noise() + max(1 / problem.counts.sum() ** 2, LEAST_VARIANCE)
            # Of mixes that fit equally well, the one nearest the raw shares wins.
            self.mix = self._fit(self.called[None], problem.raw, pull=0)[0]

    @property
    def misfit(self) -> float:
        """Chi-square of the calls against the best mix. Sampling noise alone gives less than about one per label."""
        return float(((normalised(self.problem.counts) - self.rates @ self.mix) ** 2 / self.variances).sum())

    def draws(self, draws: int, random: np.random.Generator) -> np.ndarray:
        """Fits to noisy calls, each pulled faintly to a random mix to spread out what the matrix cannot tell apart."""
        # Calls that fit worse than sampling noise allows show that there is more noise than that.
        excess = max(1, self.misfit / len(self.called))
        noisy = self.called + scatter(random, draws, self.smoothed.T, excess * self._noise())
        anchors = normalised(random.standard_exponential((draws, len(self.mix))) ** 2)
        return self._fit(noisy, anchors, pull=len(self.mix))

    def _noise(self) -> np.ndarray:
        """Per class, the weight of its sampling noise: in the benchmark, and in the proteome."""
        return self.mix**2 / (self.problem.matrix.sum(axis=0) + 1) + self.mix / self.problem.counts.sum()

    def _fit(self, called: np.ndarray, anchors: np.ndarray, pull: float) -> np.ndarray:
        weighted = self.rates / self.variances[:, None]
        gram = self.rates.T @ weighted
        pulls = pull + 1e-10 * gram.diagonal() + 1e-14 * gram.max()
        return nearest_shares(gram + np.diag(pulls), called @ weighted + pulls * anchors)
