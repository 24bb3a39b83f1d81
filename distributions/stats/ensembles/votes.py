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


def credit(called: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each protein, of one method or of each member: 1 if right, 1/n if among n classes, else 0."""
    return called[np.arange(len(truth)), ..., truth] / np.maximum(called.sum(axis=-1), 1)
