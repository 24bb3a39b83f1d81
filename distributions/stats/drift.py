"""What `robust` believes before it fits the calls: three accounts of how a proteome relates to a benchmark.

Each account is a table of labels by classes, and how far it may move. Every spread is a standard deviation on the log
scale. docs/methods.md says how the constants were chosen.
"""

from dataclasses import dataclass

import numpy as np

from distributions.stats.problem import Problem
from distributions.stats.sampling import normalised

# A benchmark is filled out with this many proteins for each class whose calls are taken at face value, but for this
# share of errors that cancel. So a tiny benchmark has little say.
FILLING = 3.5
FILLING_ERRORS = 0.13
# The expected mix is the benchmark's, moved this part of the way to the raw one, and then flattened.
RAW_POWER = 0.17
FLATTENING = 0.36

# Steady: the error rates hold, and the mix may be anything.
STEADY_WEIGHT = 0.45
STEADY_SPREAD = 1.0

# Drifting, whose weight is 1: the mix moves with the distance between these calls and the benchmark's.
SHIFT_FACTOR = 2.9
SHIFT_POWER = 1.5
LEAST_DISTANCE = 0.1
# The rates lose this part of their own pattern to that of a plain tool, which errs more often.
FADING = 0.4
MORE_ERRORS = 1.45
# A label draws a plain tool's errors, and drifts, with this power of its share of the calls.
SIZE_POWER = 0.4
LABEL_DRIFT = 0.28
ERROR_DRIFT = 0.6
# Rates measured on a tool's own training proteins never hold. Their errors and drift are this many times as large, and
# the mix moves that much less, since surplus calls are then more likely errors.
OVERLAP_FACTOR = 2

# Foreign: the matrix says how often the tool errs, but not which way. Its weight is this, times that distance, over the
# tool's skill.
FOREIGN_WEIGHT = 1.25
FOREIGN_SPREAD = 1.35
# A label that names no one class, such as no call, is known only by its row. With fewer proteins it is half foreign.
VAGUE_PROTEINS = 10


@dataclass(frozen=True)
class Prior:
    """Normal beliefs under each account, which run along the first axis of every field.

    Proteins of class `o` with label `p` are in proportion to `exp(log_table[p, o] + label[p] + shift[o] + cell[p, o])`.
    `label`, `shift` and `cell` have mean 0 and these variances.
    """

    weight: np.ndarray
    log_table: np.ndarray
    label: np.ndarray
    shift: np.ndarray
    cell: np.ndarray


def prior_for(problem: Problem) -> Prior:
    labels, classes = problem.matrix.shape
    right = problem.meaning > 0
    calls = normalised(normalised(problem.counts + 0.5) + 0.02 / labels)
    # A class that no label names is expected to be as common as in the benchmark.
    raw = normalised(np.where(right.any(axis=0), calls @ problem.meaning, normalised(problem.matrix.sum(axis=0) + 1)))
    face_value = np.where(right.any(axis=1, keepdims=True), problem.meaning, raw)

    def cancelling(errors: float) -> np.ndarray:
        return calls[:, None] * ((1 - errors) * face_value + errors * raw)

    cells = problem.matrix + 1 / labels + FILLING * classes * cancelling(FILLING_ERRORS)
    rates, mix = normalised(cells, axis=0), normalised(cells.sum(axis=0))
    # Flattening fades with the number of classes: between two it would only pull the rare one towards a half.
    expected = (mix ** (1 - RAW_POWER) * raw**RAW_POWER) ** (1 - FLATTENING * max(1 - 2 / classes, 0))
    moved = np.log(calls / normalised(cells.sum(axis=1)))
    distance = np.hypot(np.sqrt(calls @ (moved - calls @ moved) ** 2), LEAST_DISTANCE)

    doubt = OVERLAP_FACTOR if problem.overlaps_training else 1
    guessing = _guessing(rates, mix, right)
    plain = _plain_rates(rates, right, calls, min(doubt * MORE_ERRORS * guessing, 1))
    drifted = normalised(rates ** (1 - FADING) * plain**FADING, axis=0)
    vague = (problem.meaning.max(axis=1) < 1) * VAGUE_PROTEINS / (VAGUE_PROTEINS + problem.matrix.sum(axis=1))
    label_drift = (LABEL_DRIFT * (calls * labels) ** SIZE_POWER) ** 2 + (FOREIGN_SPREAD * vague) ** 2
    cell_drift = (doubt * ERROR_DRIFT * np.where(right, 0.5, 1)) ** 2
    chance = 1 / (cells + 0.5)
    return Prior(
        weight=np.array([STEADY_WEIGHT * (doubt == 1), 1, FOREIGN_WEIGHT * right.any() * distance / (1.01 - guessing)]),
        log_table=np.log([rates * expected, drifted * expected, cancelling(min(doubt * guessing, 1))]),
        label=np.array([np.zeros(labels), label_drift, np.full(labels, FOREIGN_SPREAD**2)]),
        shift=np.array([STEADY_SPREAD, SHIFT_FACTOR * distance**SHIFT_POWER / doubt, 0]) ** 2,
        cell=np.array([chance, chance + cell_drift, np.full_like(cells, ERROR_DRIFT**2)]),
    )


def _guessing(rates: np.ndarray, mix: np.ndarray, right: np.ndarray) -> float:
    """How often a tool that either knows a protein's class or guesses would have to guess: 1 less Cohen's kappa."""
    part = np.ix_(right.any(axis=1), right.any(axis=0))
    named, wrong, mix = normalised(rates[part], axis=0), ~right[part], normalised(mix[right.any(axis=0)])
    by_chance = named @ mix @ wrong @ mix
    return float(np.clip((named * wrong).sum(axis=0) @ mix / by_chance, 1e-12, 1)) if by_chance else 1


def _plain_rates(rates: np.ndarray, right: np.ndarray, calls: np.ndarray, guessing: float) -> np.ndarray:
    """The rates of such a tool. Labels that name no class, and classes that no label names, keep their own."""
    part = np.ix_(right.any(axis=1), right.any(axis=0))
    known, guessed = normalised(rates[part] * right[part], axis=0), normalised(calls[part[0]] ** SIZE_POWER, axis=0)
    plain = rates.copy()
    plain[part] = rates[part].sum(axis=0) * ((1 - guessing) * known + guessing * guessed)
    return plain
