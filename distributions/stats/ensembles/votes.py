"""Arithmetic on votes."""

import numpy as np


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of a boolean table: the first place of each distinct row, and each row's number among those."""
    packed = np.packbits(np.ascontiguousarray(table), axis=1)
    if packed.shape[1] <= 8:
        rows = np.pad(packed, [(0, 0), (0, 8 - packed.shape[1])]).view(">u8")  # numbers sort much faster than bytes
    else:
        rows = packed.view(f"V{packed.shape[1]}")
    _, firsts, codes = np.unique(rows.ravel(), return_index=True, return_inverse=True)
    return firsts, codes


def spread(votes: np.ndarray) -> np.ndarray:
    """A vote for n classes as 1/n of a vote for each."""
    return votes / np.maximum(votes.sum(axis=-1, keepdims=True), 1)


def credit(called: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each protein, of one method or of each member: what it adds to the diagonal of a confusion matrix."""
    return np.einsum("p...c,pc->p...", called, spread(places)) / np.maximum(called.sum(axis=-1), 1)


def examples(votes: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row for each place of each protein, to learn from: the votes, the number of the class, and its weight."""
    proteins, truth = np.nonzero(places)
    return votes[proteins], truth, spread(places)[proteins, truth]


def rounded(numbers: np.ndarray, total: float) -> np.ndarray:
    """Whole numbers that add up to `total`: those with the largest remainders are rounded up."""
    whole, remainders = np.divmod(numbers.round(6), 1)
    whole[np.argsort(-remainders.round(6), kind="stable")[: round(total - whole.sum())]] += 1
    return whole
