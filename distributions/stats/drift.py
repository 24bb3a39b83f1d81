"""What `robust` believes before it looks at the fit: how far class mixes and error rates move from a benchmark's.

Every spread is a standard deviation on the log scale. docs/methods.md says how the constants were chosen.
"""

from dataclasses import dataclass

import numpy as np

from distributions.stats.problem import Problem
from distributions.stats.sampling import normalised

# The expected mix is the benchmark's and the raw one, each raised to a power. What the two leave of 1 flattens it.
BENCHMARK_POWER = 0.5
RAW_POWER = 0.17
# A proteome is usually near that mix and sometimes far from it, and then its error rates move further too.
FAR_WEIGHT = 0.2
MIX_SPREADS = (0.6, 1.4)
DRIFT_SPREADS = (0.28, 0.48)
# Rates measured on a tool's own training proteins move this much further on new ones.
OVERLAP_SPREAD = 1.5
# The chance that error rates do not drift at all.
STEADY_WEIGHT = 0.35
# Drifting rates lose this part of their own pattern to that of a plain tool, which errs somewhat more often.
FADING = 0.4
MORE_ERRORS = 1.4
# A plain tool's errors favour a label, and a label's rate drifts, with these powers of its share of the calls.
ERROR_POWER = 0.4
DRIFT_POWER = 0.3
# A label that names no one class, such as no call, is known only by its row. A row of few proteins must not steer the
# fit, so it is filled out with some of the usual mix, and its label may become many times as common in every class.
VAGUE_SPREAD = 2.0
VAGUE_PROTEINS = 10


@dataclass(frozen=True)
class Prior:
    """Normal beliefs in each of several regimes, which run along the first axis of every field but `log_mix`.

    The class mix is `softmax(log_mix + shift)`. Class `o` gets label `p` at the rate
    `softmax(log_rates[:, o] + label + cell[:, o])[p]`. `shift`, `label` and `cell` have mean 0 and these variances.
    """

    weight: np.ndarray
    log_mix: np.ndarray
    log_rates: np.ndarray
    shift: np.ndarray
    label: np.ndarray
    cell: np.ndarray


def prior_for(problem: Problem) -> Prior:
    labels, classes = problem.matrix.shape
    vague = (problem.meaning.max(axis=1) < 1) * VAGUE_PROTEINS / (VAGUE_PROTEINS + problem.matrix.sum(axis=1))
    cells = problem.matrix + 1 / labels + VAGUE_PROTEINS * vague[:, None] * _usual_origins(problem)
    rates, mix = normalised(cells, axis=0), normalised(cells.sum(axis=0))
    calls = normalised(problem.counts + 0.5) + 0.02 / labels
    right = problem.meaning > 0
    # A class that no label names is expected to be as common as in the benchmark.
    raw = np.where(right.any(axis=0), calls @ problem.meaning, mix)

    far = np.array([0, 1, 0, 1])
    drifting = np.array([0, 0, 1, 1])
    if problem.overlaps_training:
        far, drifting = far[2:], drifting[2:]
    drift = (drifting * np.take(DRIFT_SPREADS, far) * (OVERLAP_SPREAD if problem.overlaps_training else 1)) ** 2
    fading = FADING * drifting[:, None, None]
    return Prior(
        weight=np.where(far, FAR_WEIGHT, 1 - FAR_WEIGHT) * np.where(drifting, 1 - STEADY_WEIGHT, STEADY_WEIGHT),
        log_mix=BENCHMARK_POWER * np.log(mix) + RAW_POWER * np.log(raw),
        log_rates=(1 - fading) * np.log(rates) + fading * np.log(_plain_rates(rates, mix, right, calls)),
        shift=np.outer(np.take(MIX_SPREADS, far) ** 2, np.ones(classes)),
        label=np.outer(drift, (calls * labels) ** (2 * DRIFT_POWER)) + np.outer(drifting, (VAGUE_SPREAD * vague) ** 2),
        # The benchmark's sampling noise, and drift, which is doubled for right calls.
        cell=1 / (problem.matrix + 0.5) + drift[:, None, None] * (1 + right),
    )


def _usual_origins(problem: Problem) -> np.ndarray:
    """For each label, the benchmark's mix of the classes that it could mean."""
    could_mean = (problem.meaning > 0) | ~problem.meaning.any(axis=1, keepdims=True)
    return normalised(could_mean * (problem.matrix.sum(axis=0) + 1))


def _plain_rates(rates: np.ndarray, mix: np.ndarray, right: np.ndarray, calls: np.ndarray) -> np.ndarray:
    """The rates of a tool of like skill without this one's quirks: it either knows a protein's class, or guesses.

    Labels that name no class, and classes that no label names, keep their rates.
    """
    part = np.ix_(right.any(axis=1), right.any(axis=0))
    plain = rates.copy()
    if right.any():
        named, right, mix = normalised(rates[part], axis=0), right[part], normalised(mix[part[1][0]])
        wrong, wrong_by_chance = (named * ~right).sum(axis=0) @ mix, named @ mix @ ~right @ mix
        guessing = np.clip(MORE_ERRORS * wrong / max(wrong_by_chance, 1e-15), 1e-15, 1)
        guesses = normalised(calls[part[0]] ** ERROR_POWER, axis=0)
        plain[part] = rates[part].sum(axis=0) * (
            (1 - guessing) * normalised(named * right, axis=0) + guessing * guesses
        )
    return plain
