"""One estimate for a proteome from several predictors."""

from collections.abc import Sequence

import numpy as np

from distributions.stats.correction import Correction
from distributions.stats.estimate import Estimate, all_classes
from distributions.stats.sampling import normalised

SHARED = 0.4  # of the variance of a predictor's error, the part that it has in common with the others


def pool(corrections: Sequence[Correction]) -> Estimate:
    """The mean of the `robust` estimates of different predictors on the same proteins.

    Predictors err on the same proteins, so only a part of their uncertainty averages out. Their disagreement is added.
    """
    classes = all_classes([correction.classes for correction in corrections])
    members = sorted(
        (correction.regroup({}, classes) for correction in corrections),
        key=lambda member: sorted(member.estimates["robust"].fraction),
    )
    seen = np.array([[name not in member.unseen for name in classes] for member in members])
    rows = max(len(member.estimates["robust"].draws) for member in members)
    fractions = np.array([member.estimates["robust"].fraction for member in members])
    draws = np.array([np.resize(member.estimates["robust"].samples, (rows, len(classes))) for member in members])

    turns = np.arange(rows)
    seeing = [np.flatnonzero(column) if column.any() else np.zeros(1, dtype=int) for column in seen.T]
    lent_fraction = np.array([fractions[who, place].mean() for place, who in enumerate(seeing)])
    lent_draws = np.column_stack([draws[who[turns % len(who)], turns, place] for place, who in enumerate(seeing)])
    speaker = turns % len(members)
    fractions = with_borrowed(fractions, ~seen * lent_fraction)
    fraction = fractions.mean(axis=0)
    mixture = with_borrowed(draws[speaker, turns], ~seen[speaker] * lent_draws)
    if all(member.first_release for member in members):  # Their intervals may be in print, and were the mixture's.
        return Estimate(classes, fraction, mixture.astype(np.float32))
    own = mixture - fractions[speaker]
    own *= np.sqrt(SHARED + (1 - SHARED) / np.array([len(who) for who in seeing]))
    apart = np.random.default_rng(0).standard_normal((rows, len(members))) @ (fractions - fraction) / len(members)
    return Estimate(classes, fraction, normalised((fraction + own + apart).clip(0)).astype(np.float32))


def with_borrowed(shares: np.ndarray, borrowed: np.ndarray) -> np.ndarray:
    """A method counts the classes that it cannot see under its others, so it makes room for their borrowed shares."""
    return normalised((1 - borrowed.sum(axis=1, keepdims=True)).clip(0) * shares + borrowed)
