"""What proteins in several places add to a correction."""

import numpy as np
import pandas as pd

import protcensus
from predictors.catalogue import shipped
from tests.benchmarks.speed.timing import at_most, medians

PROTEINS = 20_000


def rows(folder):
    name = "deeploc2-fast-plants"
    matrix, random = shipped().matrices[name].matrix, np.random.default_rng(0)
    ids = [f"P{number}" for number in range(PROTEINS)]
    single = pd.Series(random.choice(matrix.observed, PROTEINS), ids)
    several = single.where(random.random(PROTEINS) > 0.25, random.choice(list(matrix.several), PROTEINS))

    def correct(calls):
        return protcensus.correct(calls, matrix=name).results[0]

    assert correct(several).anywhere.corrected and not correct(single).anywhere
    ours, plain = medians(lambda: correct(several), lambda: correct(single), rounds=9)
    yield at_most("`anywhere` for 20,000 proteins, a quarter in several places", ours, "one place each", plain, 1.5)
