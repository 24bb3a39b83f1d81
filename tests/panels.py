"""Simulated predictors that err together, on a benchmark and on a proteome where they err more."""

import numpy as np
import pandas as pd

CLASSES = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota"]


def simulated(proteins, *, tools=3, classes=4, seed=0):
    """The calls, their true classes and each tool's matrix."""
    random, names = np.random.default_rng(seed), np.array(CLASSES[:classes])
    mistaken_for = random.permutation(classes)

    def draw(count, mix, hard):
        truth = random.choice(classes, count, p=mix)
        decoy, difficulty = np.where(random.random(count) < 0.5, mistaken_for[truth], 0), random.random(count)
        calls = {}
        for tool in range(tools):
            wrong = np.where(random.random(count) < 0.6, decoy, random.choice(classes, count))
            calls[f"tool{tool}"] = names[np.where(random.random(count) < hard * difficulty, wrong, truth)]
        ids = pd.Index([f"protein{number}" for number in range(count)], name="id")
        return pd.DataFrame(calls, ids), pd.Series(names[truth], ids, name="truth")

    mix = random.dirichlet([4] * classes)
    benchmark, observed = draw(3000, mix, 0.7)
    matrices = [pd.crosstab(benchmark[tool].rename("predicted"), observed.rename("observed")) for tool in benchmark]
    return *draw(proteins, random.dirichlet(20 * mix), 0.9), matrices
