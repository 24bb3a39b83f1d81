"""The difference in class shares between two sets of proteins that one method called.

The two sides lie either side of a middle, which the default estimate corrects. Their calls then differ by
`rates @ difference + noise`. Errors that both sides share only move the middle, so they cancel. What is left is each
side's own drift in error rates, and chance. Every spread is a standard deviation on the log scale;
docs/comparing-groups.md says how the constants were chosen.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from distributions.stats.sampling import mirrored_normal, normalised, symmetric_root

# How far a class's share, and a label's rate, usually move from one side to the other.
SHIFT = 0.27
DRIFT = 0.22
# Sometimes both move this many times as far, and sometimes a single class does, by this spread.
FAR = 2.5
SINGLE = 3.0
# The odds of those two, and of sides that differ by chance alone, against the usual case.
UNUSUAL_ODDS = 0.2
CHANCE_ODDS = 3.0
# Rare classes and labels move further, by this power of their share. The spreads are those at a tenth.
RARITY = 0.25
# The regimes are rough pictures, so a good fit counts for less than it would if one of them were true.
EVIDENCE_POWER = 0.6
# The estimate is moved this part of the way to the difference as counted.
FACE_VALUE = 0.2

# The middle's draws are cut off at this many times their mean. In an odd mix, a few make a rare class common.
HIGHEST = 3
TABLES = 300
DRAWS = 8 * TABLES
# A class that the benchmark lacks is taken to be called rightly, as if by this many proteins.
UNMEASURED_PROTEINS = 20
RAKING_STEPS = 15


@dataclass(frozen=True)
class Pair:
    """Draws of both sides' class shares, row for row. `gain` turns a difference in calls into one in classes."""

    a: np.ndarray
    b: np.ndarray
    gain: np.ndarray


class Beliefs(NamedTuple):
    """Covariances before the calls are seen: of the difference, of the calls with it, and of the calls."""

    classes: np.ndarray
    crossed: np.ndarray
    calls: np.ndarray

    @property
    def gain(self) -> np.ndarray:
        return np.linalg.solve(self.calls, self.crossed)


def corrected_pair(
    a: np.ndarray,
    b: np.ndarray,
    chance: float,
    matrix: np.ndarray,
    meaning: np.ndarray,
    middle: np.ndarray,
    random: np.random.Generator,
) -> Pair:
    """Both sides' class shares, from the share of each label in the calls of `a` and of `b`.

    `chance` is one over the proteins of `a`, plus the same of `b`. `matrix` and `meaning` are labels by classes, as in
    a `Problem`. `middle` holds draws of the class shares behind the mean of the two sides' calls.
    """
    calls = normalised((a + b) / 2 + chance / 4)
    middle = middle.clip(max=HIGHEST * middle.mean(axis=0))
    mixes = normalised(middle[np.linspace(0, len(middle) - 1, TABLES).astype(int)] + 1e-4)
    cells = matrix + 1 / len(a) + meaning * np.where(matrix.any(axis=0), 0.5, UNMEASURED_PROTEINS)
    usual = _raked(cells, calls, mixes.mean(axis=0))
    tables = _raked(cells * np.exp(mirrored_normal(random, TABLES, *cells.shape) / np.sqrt(cells + 1)), calls, mixes)

    odds, shifts, drifts = _regimes(len(mixes[0]))
    regimes = _beliefs(usual, shifts, drifts, chance)
    fit = -(np.linalg.solve(regimes.calls, a - b) @ (a - b) + np.linalg.slogdet(regimes.calls)[1]) / 2
    weights = normalised(odds * np.exp(EVIDENCE_POWER * (fit - fit.max())))
    drawn = random.permutation(np.searchsorted(weights.cumsum(), (np.arange(TABLES) + 0.5) / TABLES))

    beliefs = _beliefs(tables, shifts[drawn], drifts[drawn], chance)
    gains = beliefs.gain
    expected = (a - b) @ gains
    face_value = np.where(meaning.any(axis=1, keepdims=True), meaning, normalised(usual))
    expected += FACE_VALUE * ((a - b) @ face_value - expected.mean(axis=0))
    noise = mirrored_normal(random, DRAWS // TABLES, TABLES, 1, len(mixes[0]))
    differences = expected + (noise @ symmetric_root(beliefs.classes - beliefs.crossed.mT @ gains))[..., 0, :]
    # Proteomes of one group differ in their classes, far more than in how the tool errs on them.
    steady = _beliefs(usual, np.full((1, len(mixes[0])), FAR * SHIFT), np.array([DRIFT]), chance)
    return Pair(*_either_side(mixes, differences), steady.gain[0])


def _either_side(middle: np.ndarray, differences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two sides' shares. A difference is better known than its middle, so the middle gives way at 0 and 1."""
    half = differences.clip(-1, 1) / 2
    middle = middle.clip(abs(half), 1 - abs(half))
    return (middle + half).reshape(-1, half.shape[-1]), (middle - half).reshape(-1, half.shape[-1])


def _regimes(classes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Odds, each class's shift and the drift: for chance alone, the usual case, far, and each single class."""
    scales = np.array([0, 1, FAR, *[1] * classes])
    single = np.vstack([np.zeros((3, classes)), SINGLE * np.eye(classes)])
    odds = np.array([CHANCE_ODDS, 1, UNUSUAL_ODDS, *[UNUSUAL_ODDS / classes] * classes])
    return odds, np.hypot(SHIFT * scales[:, None], single), DRIFT * scales


def _beliefs(table: np.ndarray, shifts: np.ndarray, drifts: np.ndarray, chance: float) -> Beliefs:
    """`table` has the share of proteins with each label and class. The first axis runs over regimes or draws."""
    mix, calls = table.sum(axis=-2), table.sum(axis=-1)
    rates = table / mix[..., None, :]
    # How shares move with their logs, which is also the covariance of one protein's class, or of its call.
    by_class = _diagonal(mix) - mix[..., None] * mix[..., None, :]
    by_label = _diagonal(calls) - table @ rates.mT
    classes = by_class @ _diagonal((shifts * _rarity(mix)) ** 2) @ by_class + chance * by_class
    noise = by_label @ _diagonal((drifts[:, None] * _rarity(calls)) ** 2) @ by_label + chance * by_label
    # Differences add up to 0. Filling in the direction of a constant makes the covariance invertible.
    return Beliefs(classes, rates @ classes, rates @ classes @ rates.mT + noise + chance / calls.shape[-1])


def _rarity(shares: np.ndarray) -> np.ndarray:
    return (10 * shares + 0.02) ** -RARITY


def _raked(cells: np.ndarray, calls: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """The table with the benchmark's pattern of confusions that adds up to these calls and this class mix."""
    for _ in range(RAKING_STEPS):
        cells = normalised(normalised(cells, axis=-2) * mix[..., None, :]) * calls[:, None]
    return cells


def _diagonal(values: np.ndarray) -> np.ndarray:
    return values[..., None] * np.eye(values.shape[-1])
