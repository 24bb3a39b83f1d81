"""Fits a `Prior` to a proteome's counts and draws from the result, by Laplace's approximation.

There are far more unknowns (one for each cell of the matrix) than labels, so all the algebra is done over labels.
Arrays run over accounts or draws first, then labels, then classes.
"""

import numpy as np

from distributions.stats.drift import Prior
from distributions.stats.sampling import mirrored_normal, normalised

MAX_STEPS = 40
SETTLED = 0.02
LONGEST_STEP = 1.5
# The largest part of a step that is taken.
PACE = 0.8


class Posterior:
    """Each account's most probable table, found by damped Gauss-Newton steps on the centred log counts.

    `origin` is the share of each label's proteins in each class, and so also the slope of the label's log count.
    """

    def __init__(self, prior: Prior, counts: np.ndarray) -> None:
        self.prior = prior
        counts = counts + 0.5
        # A label's own drift changes no origin, so it acts as noise in its count.
        self.noise = prior.label + 1 / counts
        identity, shift = np.eye(len(counts)), prior.shift[:, None, None]
        centring = identity - 1 / len(counts)
        moved, last = np.zeros((2, *prior.log_table.shape))
        pace = np.full_like(shift, PACE)
        for _ in range(MAX_STEPS):
            table = np.exp(prior.log_table + moved)
            self.origin = origin = normalised(table)
            gap = (np.log(counts / table.sum(axis=2)) + (origin * moved).sum(axis=2)) @ centring
            own = (origin**2 * prior.cell).sum(axis=2) + self.noise
            # Centring leaves nothing in the direction of a constant; filling that in makes the matrix invertible.
            spread = centring @ (shift * origin @ origin.mT + identity * own[:, None]) @ centring + 1 / len(counts)
            self.precision = centring @ np.linalg.inv(spread) @ centring
            pull = self.precision @ gap[..., None]
            step = shift * (pull.mT @ origin) + prior.cell * pull * origin - moved
            length = abs(step).max(axis=(1, 2), keepdims=True)
            if length.max() < SETTLED:
                break
            # Calls that are far from the benchmark's make steps overshoot, and swing to and fro unless they are slowed.
            undoes_half = (last * (2 * step + last)).sum(axis=(1, 2), keepdims=True) < 0
            pace, last = np.where(undoes_half, pace / 2, np.minimum(1.5 * pace, PACE)), step
            moved += pace * step / np.maximum(1, length / LONGEST_STEP)
        self.mix = normalised(table.sum(axis=1))
        self.log_evidence = -((gap * pull[..., 0]).sum(axis=1) + np.linalg.slogdet(spread)[1]) / 2

    def origins(self, account: int, draws: int, random: np.random.Generator) -> np.ndarray:
        """Draws of which classes each label's proteins belong to."""
        origin, noise = self.origin[account], self.noise[account]
        shift_variance, cell_variance = self.prior.shift[account], self.prior.cell[account]

        # Draw from the prior, then take back whatever the counts would have shown.
        shift = mirrored_normal(random, draws, origin.shape[1]) * np.sqrt(shift_variance)
        cell = mirrored_normal(random, draws, *origin.shape) * np.sqrt(cell_variance)
        shown = shift @ origin.T + np.einsum("dpo,po->dp", cell, origin)
        pull = (shown + mirrored_normal(random, draws, len(noise)) * np.sqrt(noise)) @ self.precision[account]
        shift -= shift_variance * pull @ origin
        cell -= pull[..., None] * (cell_variance * origin)

        # A class can be absent, which noise in the log of its share never allows, so falls are in the square root.
        shift -= np.log(np.exp(shift) @ self.mix[account])[:, None]
        factor = np.where(shift < 0, (1 + shift / 2).clip(1e-6) ** 2, np.exp(shift))
        return normalised(origin * np.exp(cell) * factor[:, None])
