"""Least squares over shares: numbers that are not negative and add up to 1."""

import numpy as np

ROUNDS = 12


def nearest_shares(gram: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """For each row `t` of `targets`, the shares `x` that minimise `x gram x / 2 - t x`.

    Every row takes primal-dual active-set steps at once: solve with some shares held at zero, then hold those that
    came out negative and release those that pull upwards. Rows drop out as they settle.
    """
    shares = np.zeros(targets.shape)
    rows, free = np.arange(len(targets)), np.ones(targets.shape, dtype=bool)
    for step in range(ROUNDS + len(gram)):
        wanted = targets[rows]
        fitted, levelling = _solved(gram, wanted, free)
        level = ((1 - fitted.sum(axis=1)) / levelling.sum(axis=1))[:, None]
        shares[rows] = solved = fitted + level * levelling
        # Releasing can cycle. Once it stops, each step holds at least one more share, so the loop ends.
        rising = (wanted + level > solved @ gram) & (step < ROUNDS)
        freed = np.where(free, solved >= 0, rising)
        unsettled = (freed != free).any(axis=1)
        rows, free = rows[unsettled], freed[unsettled]
        if not len(rows):
            break
    shares = shares.clip(0)
    return shares / shares.sum(axis=1, keepdims=True)


def _solved(gram: np.ndarray, wanted: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Solves each row's `free` part of `gram` for that row of `wanted`, and for ones. Like rows share an inverse."""

    def inverse(free: np.ndarray) -> np.ndarray:
        part = free[..., :, None] & free[..., None, :]
        return np.linalg.inv(np.where(part, gram, np.eye(len(gram)))) * part

    if (free == free[0]).all():
        shared = inverse(free[0])
        return wanted @ shared.T, shared.sum(axis=1)[None]
    _, first, kind = np.unique(free.view(f"S{len(gram)}")[:, 0], return_index=True, return_inverse=True)
    inverses = inverse(free[first])
    return np.einsum("rij,rj->ri", inverses[kind], wanted), np.einsum("kij->ki", inverses)[kind]
