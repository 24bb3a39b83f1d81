"""The default estimate: the class mix may differ from the benchmark's, and the error rates may drift."""

from functools import partial

import numpy as np

from distributions.stats.estimate import DRAWS
from distributions.stats.estimators import FunctionEstimator, Shares
from distributions.stats.lacking import keeping_lacking
from distributions.stats.problem import Problem
from distributions.stats.sampling import normalised

# Prior weight, and the standard deviations of the mix, each cell, the diagonal and each row.
REGIMES = [(0.1, 0.7, 0, 0, 0), (0.1, 1.5, 0, 0, 0), (0.9, 0.7, 0.6, 0.3, 0.4), (0.9, 1.5, 0.6, 0.3, 0.4)]


def estimate(problem: Problem, random: np.random.Generator) -> Shares:
    labels, classes = problem.matrix.shape
    cells = problem.matrix + 0.5 / labels
    log_rates, log_mix = np.log(normalised(cells, axis=0)), 0.7 * np.log(cells.sum(axis=0))
    right, counts = problem.meaning > 0, problem.counts + 0.5
    centring = np.eye(labels) - 1 / labels

    def model(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mix, rows, diagonal, own = np.split(z, [classes, classes + labels, classes + labels + 1], axis=-1)
        logs = log_rates + own.reshape(*z.shape[:-1], labels, classes) + rows[..., None] + diagonal[..., None] * right
        return normalised(np.exp(log_mix + mix)), normalised(np.exp(logs), axis=-2)

    fits, evidence = [], []
    for weight, shift, cell, diagonal, row in REGIMES:
        scale = np.r_[
            [shift] * classes, [row] * labels, diagonal, np.sqrt(1 / (problem.matrix.ravel() + 0.5) + cell**2)
        ]
        z = np.zeros(len(scale))
        for _ in range(10):
            mix, rates = model(z * scale)
            called = rates @ mix
            origin = rates * mix / called[:, None]
            by_cell = origin[:, None, :] * (np.eye(labels)[:, :, None] - rates)
            parts = [origin, by_cell.sum(2), (by_cell * right).sum((1, 2))[:, None], by_cell.reshape(labels, -1)]
            slope = centring @ np.hstack(parts) * scale
            gap = centring @ np.log(counts / called) + slope @ z
            spread = slope @ slope.T + (centring / counts) @ centring + 1 / labels
            step = slope.T @ np.linalg.solve(spread, gap) - z
            z = z + 0.7 * step / max(1, np.abs(step * scale).max() / 2)
        evidence.append(np.log(weight) - (gap @ np.linalg.solve(spread, gap) + np.linalg.slogdet(spread)[1]) / 2)
        fits.append((z, scale, slope, spread))

    draws = []
    sizes = random.multinomial(DRAWS, normalised(np.exp(np.array(evidence) - max(evidence))))
    for size, (z, scale, slope, spread) in zip(sizes, fits, strict=True):
        free = random.standard_normal((size, len(z)))
        noise = random.standard_normal((size, labels)) / np.sqrt(counts) @ centring
        draws.append(model((z + free - (free @ slope.T + noise) @ np.linalg.solve(spread, slope)) * scale)[0])
    shares = random.permutation(np.concatenate(draws))
    return shares.mean(axis=0), shares


estimator = FunctionEstimator("robust", "1", partial(keeping_lacking, estimate, doubt=0.5))
