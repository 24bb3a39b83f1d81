"""How well `robust` does on settings that had no say in its constants: `python -m tests.benchmarks.accuracy_tuning`.

It scores random sets of constants once. Then, for each real setting, it takes the mean of the sets that did best
on all the other settings, and scores that on the one left out.
"""

from unittest import mock

import numpy as np

from distributions.stats import correction, drift
from distributions.stats.estimators import estimators, robust
from tests.benchmarks.accuracy import GROUPS, measure, row

TRIALS, BEST = 400, 12
RANGES = {
    (drift, "FILLING"): (1, 9),
    (drift, "RAW_POWER"): (0, 0.45),
    (drift, "FLATTENING"): (0.1, 0.55),
    (drift, "STEADY_WEIGHT"): (0.15, 1),
    (drift, "STEADY_SPREAD"): (0.6, 1.6),
    (drift, "SHIFT_FACTOR"): (1.2, 4),
    (drift, "SHIFT_POWER"): (1, 1.8),
    (drift, "FADING"): (0.15, 0.6),
    (drift, "MORE_ERRORS"): (1, 1.9),
    (drift, "SIZE_POWER"): (0.1, 0.6),
    (drift, "LABEL_DRIFT"): (0.15, 0.5),
    (drift, "ERROR_DRIFT"): (0.3, 0.8),
    (drift, "FOREIGN_WEIGHT"): (0.3, 2),
    (drift, "FOREIGN_SPREAD"): (1, 2.2),
    (robust, "EVIDENCE_POWER"): (0.2, 0.7),
    (robust, "RARITY_POWER"): (0, 0.8),
}
WEIGHTS = {"DeepLoc 2": 1, "DeepLoc 2, other sets": 1, "Older tools": 1, "Catalogue pairs": 0.5, "Simulated": 0.5}
# Settings that have one of these words share an experiment's labels, so they are left out together.
SOURCES = ("UniProt", "Atlas", "OpenCell", "fly", "GFP")


def figures_with(constants, settings):
    for (module, name), value in zip(RANGES, constants, strict=True):
        setattr(module, name, value)
    return np.array([measure({name: proteomes})["robust"] for _, name, proteomes in settings])


def best_constants(trials, figures, groups, used):
    """By error, interval score and any shortfall in coverage."""
    loss = 0
    for group in set(groups[used]):
        error, coverage, _, interval_score = figures[:, used & (groups == group)].mean(axis=1).T
        loss += WEIGHTS[group] * (error + 0.2 * interval_score + 0.5 * (0.94 - coverage).clip(0))
    chosen = [trials[place] for place in np.argsort(loss)[:BEST]]
    return [np.mean(values, axis=0) for values in zip(*chosen, strict=True)]


def main():
    settings = [(group, *setting) for group in WEIGHTS if group in GROUPS for setting in GROUPS[group]().items()]
    groups = np.array([group for group, _, _ in settings])
    random = np.random.default_rng(0)
    trials = [[random.uniform(*limits) for limits in RANGES.values()] for _ in range(TRIALS)]
    figures = np.array([figures_with(constants, settings) for constants in trials])
    sources = np.array([next((word for word in SOURCES if word in name), name) for _, name, _ in settings])
    for group in dict.fromkeys(groups):
        held_out = [
            figures_with(best_constants(trials, figures, groups, sources != sources[place]), [settings[place]])[0]
            for place in np.flatnonzero(groups == group)
        ]
        print(row(group, "robust", np.mean(held_out, axis=0)))
    for (_, name), value in zip(RANGES, best_constants(trials, figures, groups, sources != ""), strict=True):
        print(name, value.round(2))


if __name__ == "__main__":
    needed = {name: estimators()[name] for name in ("raw", "robust")}
    with mock.patch.object(correction, "estimators", lambda: needed):
        main()
