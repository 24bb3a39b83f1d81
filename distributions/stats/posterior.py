"""Fits a `Prior` to a proteome's counts and draws from the result, by Laplace's approximation.

There are far more unknowns (one for each cell of the matrix) than labels, so all the algebra is done over labels.
Arrays run over accounts or draws first, then labels, then classes.
"""

import numpy as np

from distributions.stats.drift import Prior
from distributions.stats.sampling import normalised

MAX_STEPS = 40
SETTLED = 0.02
# An account whose log evidence is this far below the best one's gets no draw, so it need not settle.
HOPELESS = 60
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
            sizes = table.sum(axis=2)
            self.origin = origin = table / sizes[..., None]
            gap = (np.log(counts / sizes) + np.vecdot(origin, moved)) @ centring
            by_cell, by_class = prior.cell * origin, shift * origin
            own = np.vecdot(by_cell, origin) + self.noise
            # Centring leaves nothing in the direction of a constant; filling that in makes the matrix invertible.
            spread = centring @ (by_class @ origin.mT + identity * own[:, None]) @ centring + 1 / len(counts)
            pull = np.linalg.solve(spread, gap[..., None])
            step = pull.mT @ by_class + pull * by_cell - moved
            length = abs(step).max(axis=(1, 2), keepdims=True)
            self.log_evidence = -(np.vecdot(gap, pull[..., 0]) + np.linalg.slogdet(spread)[1]) / 2
            in_the_running = self.log_evidence > self.log_evidence[prior.weight > 0].max() - HOPELESS
            if length[in_the_running].max() < SETTLED:
                break
            # Calls that are far from the benchmark's make steps overshoot, and swing to and fro unless they are slowed.
            undoes_half = (last * (2 * step + last)).sum(axis=(1, 2), keepdims=True) < 0
            pace, last = np.where(undoes_half, pace / 2, np.minimum(1.5 * pace, PACE)), step
            moved += pace * step / np.maximum(1, length / LONGEST_STEP)
        self.precision = centring @ np.linalg.inv(spread) @ centring
        self.mix = normalised(table.sum(axis=1))

    def origins(self, account: int, pairs: int, random: np.random.Generator) -> np.ndarray:
        """Pairs of draws of which classes each label's proteins belong to."""
        origin, noise = self.origin[account], self.noise[account]
        shift_variance, cell_variance = self.prior.shift[account], self.prior.cell[account]

        # Draw from the prior, then take back whatever the counts would have shown.
        shift = random.standard_normal((pairs, origin.shape[1])) * np.sqrt(shift_variance)
        cell = random.standard_normal((pairs, *origin.shape)) * np.sqrt(cell_variance)
        shown = shift @ origin.T + np.einsum("dpo,po->dp", cell, origin)
        pull = (shown + random.standard_normal((pairs, len(noise))) * np.sqrt(noise)) @ self.precision[account]
        shift -= shift_variance * pull @ origin
        drift = np.exp(cell - pull[..., None] * (cell_variance * origin))
        # Each draw comes with its mirror image: half the cost, and a mean of exactly zero.
        shift, drifted = np.concatenate([shift, -shift]), np.concatenate([origin * drift, origin / drift])

        # A class can be absent, which noise in the log of its share never allows, so falls are in the square root.
        shift -= np.log(np.exp(shift) @ self.mix[account])[:, None]
        drifted *= np.where(shift < 0, (1 + shift / 2).clip(1e-6) ** 2, np.exp(shift))[:, None]
        return drifted / np.einsum("dpo->dp", drifted).clip(np.finfo(float).tiny)[..., None]
