"""One estimate for a proteome from several predictors."""

from collections.abc import Sequence

import numpy as np

from distributions.stats.correction import Correction
from distributions.stats.estimate import Estimate, all_classes
from distributions.stats.sampling import normalised


def pool(corrections: Sequence[Correction]) -> Estimate:
    """From corrected results of different predictors on the same proteins."""
    classes = all_classes([correction.classes for correction in corrections])
    members = [correction.regroup({}, classes) for correction in corrections]
    seen = np.array([[name not in member.unseen for name in classes] for member in members])
    fractions = np.array([member.estimates["robust"].fraction for member in members])
    draws = np.array([member.estimates["robust"].samples for member in members])

    # A method counts the classes that it cannot see under its other ones: it borrows their shares from the rest.
    borrowed = ~seen * fractions.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    own = (1 - borrowed.sum(axis=1, keepdims=True)).clip(0)
    fractions, draws = normalised(own * fractions + borrowed), normalised(own[:, None] * draws + borrowed[:, None])
    turns = np.arange(draws.shape[1])
    return Estimate(classes, fractions.mean(axis=0), draws[turns % len(members), turns].astype(np.float32))
