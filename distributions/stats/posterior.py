"""Fits a `Prior` to a proteome's counts and draws from the result, by Laplace's approximation.

There are far more unknowns (one for each cell of the matrix) than labels, so all the algebra is done over labels.
Arrays run over regimes or draws first, then labels, then classes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from distributions.stats.drift import Prior
from distributions.stats.sampling import mirrored_normal, normalised

MAX_STEPS = 40
SETTLED = 0.02
LONGEST_STEP = 1.5  # in prior standard deviations


class Terms(NamedTuple):
    """The unknowns of a `Prior`, or something with their shapes."""

    shift: np.ndarray
    label: np.ndarray
    cell: np.ndarray

    def of(self, regime: int) -> "Terms":
        return Terms(*(term[regime] for term in self))


@dataclass(frozen=True)
class Slope:
    """How the log of each label's expected share changes with the unknowns, up to a constant."""

    rates: np.ndarray
    origin: np.ndarray  # of the proteins with a label, the share in each class

    def times(self, terms: Terms) -> np.ndarray:
        moved = terms.cell + terms.label[..., None]
        by_class = terms.shift - np.einsum("...po,...po->...o", self.rates, moved)
        return np.einsum("...po,...po->...p", self.origin, moved) + np.einsum("...po,...o->...p", self.origin, by_class)

    def share_out(self, pull: np.ndarray, variances: Terms) -> Terms:
        """The unknowns' response to a pull on each label: the transpose of `times`, weighted by their variances."""
        shift = np.einsum("...p,...po->...o", pull, self.origin)
        cell = pull[..., None] * self.origin - self.rates * shift[..., None, :]
        return Terms(variances.shift * shift, variances.label * np.einsum("...po->...p", cell), variances.cell * cell)

    def covariance(self, variances: Terms) -> np.ndarray:
        """Of the labels' log shares, for every regime."""
        origin, identity = self.origin, np.eye(self.origin.shape[1])
        by_label = identity - origin @ self.rates.mT
        by_class = variances.shift + (self.rates**2 * variances.cell).sum(axis=1)
        crossed = (origin * variances.cell * self.rates) @ origin.mT
        return (
            (origin * by_class[:, None]) @ origin.mT
            + (by_label * variances.label[:, None]) @ by_label.mT
            + identity * (origin**2 * variances.cell).sum(axis=2, keepdims=True)
            - crossed
            - crossed.mT
        )


class Posterior:
    """Each regime's most probable unknowns, found by damped Gauss-Newton steps on the centred log counts."""

    def __init__(self, prior: Prior, counts: np.ndarray) -> None:
        self.prior = prior
        self.counts = counts + 0.5
        self.variances = Terms(prior.shift, prior.label, prior.cell)
        self.mode = Terms(*map(np.zeros_like, self.variances))
        centring = np.eye(len(counts)) - 1 / len(counts)
        for _ in range(MAX_STEPS):
            rates = _rates(prior.log_rates, self.mode)
            table = rates * _mix(prior, self.mode.shift)[:, None]
            self.slope = Slope(rates, normalised(table))
            gap = (np.log(self.counts / table.sum(axis=2)) + self.slope.times(self.mode)) @ centring
            # Centring leaves nothing in the direction of a constant; filling that in makes the matrix invertible.
            spread = centring @ (self.slope.covariance(self.variances) + np.diag(1 / self.counts)) @ centring
            spread += 1 / len(counts)
            self.precision = centring @ np.linalg.inv(spread) @ centring
            pull = (self.precision @ gap[..., None])[..., 0]
            if self._step_towards(self.slope.share_out(pull, self.variances)) < SETTLED:
                break
        self.log_evidence = -((gap * pull).sum(axis=1) + np.linalg.slogdet(spread)[1]) / 2

    def _step_towards(self, target: Terms) -> float:
        steps = [new - old for new, old in zip(target, self.mode, strict=True)]
        squares = [step**2 / (variance + 1e-12) for step, variance in zip(steps, self.variances, strict=True)]
        lengths = np.sqrt(np.hstack([square.reshape(len(square), -1) for square in squares]).max(axis=1))
        damping = 0.8 / np.maximum(1, lengths / LONGEST_STEP)
        self.mode = Terms(*(old + (step.T * damping).T for old, step in zip(self.mode, steps, strict=True)))
        return lengths.max()

    def origins(self, regime: int, draws: int, random: np.random.Generator) -> np.ndarray:
        """Draws of which classes each label's proteins belong to."""
        mode, variances = self.mode.of(regime), self.variances.of(regime)
        slope = Slope(self.slope.rates[regime], self.slope.origin[regime])

        # Draw from the prior, then take back whatever the counts would have shown.
        free = Terms(*(mirrored_normal(random, draws, *term.shape) * np.sqrt(term) for term in variances))
        shown = slope.times(free) + mirrored_normal(random, draws, len(self.counts)) / np.sqrt(self.counts)
        taken = slope.share_out(shown @ self.precision[regime], variances)
        drawn = Terms(*(centre + noise - back for centre, noise, back in zip(mode, free, taken, strict=True)))

        # A class can be absent, which noise in the log of its share never allows, so falls are in the square root.
        mix = _mix(self.prior, mode.shift)
        factor = _mix(self.prior, drawn.shift) / mix
        mixes = mix * np.where(factor < 1, (1 + np.log(factor) / 2).clip(1e-6) ** 2, factor)
        return normalised(_rates(self.prior.log_rates[regime], drawn) * mixes[:, None])


def _mix(prior: Prior, shift: np.ndarray) -> np.ndarray:
    return normalised(np.exp(prior.log_mix + shift))


def _rates(log_rates: np.ndarray, terms: Terms) -> np.ndarray:
    return normalised(np.exp(log_rates + terms.label[..., None] + terms.cell), axis=-2)
