"""Least squares over shares: numbers that are not negative and add up to 1."""

import numpy as np

ROUNDS = 12


def nearest_shares(gram: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each row `t` of `targets`, the shares `x` that minimise `x gram x / 2 - t x`.

    Every row takes primal-dual active-set steps at once: solve with some shares held at zero, then hold those that
    came out negative and release those that pull upwards. Rows drop out as they settle.
    """
    size = len(gram)
    shares = np.zeros(targets.shape)
    rows = np.arange(len(targets))
    free = np.ones(targets.shape, dtype=bool)
    for step in range(ROUNDS + size):
        mask = free[rows]
        sides = np.stack([targets[rows] * mask, mask], axis=-1)
        if step:
            systems = np.where(mask[:, :, None] & mask[:, None, :], gram, np.eye(size))
            fitted, levelling = np.moveaxis(np.linalg.solve(systems, sides), -1, 0)
        else:
            fitted, levelling = np.moveaxis(sides, -1, 0) @ np.linalg.inv(gram)
        level = ((1 - fitted.sum(axis=1)) / levelling.sum(axis=1))[:, None]
        solved = fitted + level * levelling
        shares[rows] = solved
        # Releasing can cycle. Once it stops, each step holds at least one more share, so the loop ends.
        rising = (targets[rows] + level - solved @ gram > 0) & (step < ROUNDS)
        free[rows] = np.where(mask, solved >= 0, rising)
        rows = rows[(free[rows] != mask).any(axis=1)]
        if not len(rows):
            break
    shares = shares.clip(0)
    return shares / shares.sum(axis=1, keepdims=True)
