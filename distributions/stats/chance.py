"""Whether two sides' calls differ by more than chance would make them, and how far a group's mean may be off.

A group is an array of shares, with a row for each proteome and a column for each class.
"""

import numpy as np
from scipy import special

from distributions.stats.sampling import mirrored_normal, symmetric_root

LEVEL = 0.05


def exact_test(a: np.ndarray, size_a: int, b: np.ndarray, size_b: int) -> np.ndarray:
    """Fisher's exact test of each class's count: twice the smaller tail."""
    from scipy.stats import hypergeom

    dealt = hypergeom(size_a + size_b, a + b, size_a)
    return (2 * np.minimum(dealt.cdf(a), dealt.sf(a - 1))).clip(max=1)


def welch_test(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Welch's t-test of each class's mean share."""
    one, other = (side.var(axis=0, ddof=1) / len(side) + 1e-24 for side in (a, b))
    freedom = (one + other) ** 2 / (one**2 / (len(a) - 1) + other**2 / (len(b) - 1))
    return 2 * special.stdtr(freedom, -abs(a.mean(axis=0) - b.mean(axis=0)) / np.sqrt(one + other))


def errors_of_mean(side: np.ndarray, draws: int, random: np.random.Generator) -> np.ndarray:
    """Draws of how far a group's mean share is from that of all proteomes like these, by Student's t."""
    freedom = len(side) - 1
    errors = mirrored_normal(random, draws, side.shape[1]) @ symmetric_root(np.atleast_2d(np.cov(side.T)) / len(side))
    spreads = np.sqrt(special.chdtri(freedom, (np.arange(draws) + 0.5) / draws) / freedom)
    return random.permutation(errors / spreads[:, None])


def holm(p: np.ndarray) -> np.ndarray:
    """P-values that allow for having looked at every class. Two classes are one question, asked twice."""
    if len(p) <= 2:
        return p
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)
