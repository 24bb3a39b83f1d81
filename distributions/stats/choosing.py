"""Which proteins are most worth checking, and what checking them is expected to find."""

import numpy as np

from distributions.stats.checked import Checks
from distributions.stats.label_problem import LabelProblem
from distributions.stats.patterns import Patterns

# Sure calls can be wrong too, so no protein is drawn at less than this part of the mean rate.
LEAST_RATE = 0.4


def choose(patterns: Patterns, free: np.ndarray, n: int, random: np.random.Generator) -> np.ndarray:
    """`n` different proteins out of `free`, in random order, so that the first so many are a sample too.

    It lines the proteins up by their likeliest two classes and steps through evenly from a random start.
    """
    ranked = np.argsort(-patterns.chances, axis=1)[:, :2]
    place = (ranked[:, 0] * len(patterns.mix) + ranked[:, -1])[patterns.of_protein]
    shuffled = random.permutation(free)
    line = shuffled[np.argsort(place[shuffled], kind="stable")]
    rates = _rates(patterns, line, n)
    sure = rates == 1
    ends = rates[~sure].cumsum()
    steps = np.searchsorted(ends, np.arange(n - sure.sum()) + random.random()).clip(max=len(ends) - 1)
    return random.permutation(np.concatenate([line[sure], line[~sure][steps]]))


def widths_after(problem: LabelProblem, part: float) -> np.ndarray:
    """The width of each class's interval, in proteins, once this part of the unlabelled ones is checked.

    They are all taken to be settled, and to bear out what the calls and the checks so far say.
    """
    patterns, checks, free = problem.patterns, problem.checks, np.flatnonzero(problem.is_free)
    if n := round(part * len(free)):
        drawn = np.bincount(patterns.of_protein[free], _rates(patterns, free, n), len(patterns.chances))
        checks = Checks(checks.found + drawn[:, None] * problem.checked.chances, checks.unsettled)
    _, low, high = problem.shared_out(checks).bounds()
    return problem.unknown * (high - low)


def _rates(patterns: Patterns, proteins: np.ndarray, n: int) -> np.ndarray:
    """Each protein's chance of being among the `n`: higher where its class is in doubt, most so for a rare class."""
    doubt = np.sqrt((patterns.chances * (1 - patterns.chances)) @ patterns.mix**-0.5)[patterns.of_protein[proteins]]
    doubt = np.maximum(doubt, LEAST_RATE * doubt.mean()) + 1e-9
    sure = np.zeros(len(proteins), dtype=bool)
    while not sure.all():
        rates = np.where(sure, 1, doubt * (n - sure.sum()) / doubt[~sure].sum())
        if (rates[~sure] < 1 - 1e-9).all():
            return rates
        sure |= rates >= 1 - 1e-9
    return np.ones(len(proteins))
