"""How well `robust` does on settings that had no say in its constants: `python -m tests.benchmarks.accuracy_tuning`.

It scores random sets of constants once. Then, for each real setting, it takes the mean of the sets that did best
on all the other settings, and scores that on the one left out.
"""

from unittest import mock

import numpy as np

from distributions.stats import correction, drift
from distributions.stats.estimators import estimators, robust
from tests.benchmarks.accuracy import measure, row
from tests.benchmarks.accuracy_cases import GROUPS

TRIALS, BEST = 600, 15
RANGES = {
    (drift, "BENCHMARK_POWER"): (0.3, 0.8),
    (drift, "RAW_POWER"): (0, 0.35),
    (drift, "FAR_WEIGHT"): (0.05, 0.5),
    (drift, "MIX_SPREADS"): ((0.35, 1), (0.9, 1.9)),
    (drift, "DRIFT_SPREADS"): ((0.15, 0.25), (0.55, 0.7)),
    (drift, "STEADY_WEIGHT"): (0.1, 0.55),
    (drift, "FADING"): (0.1, 0.6),
    (drift, "MORE_ERRORS"): (1, 1.9),
    (drift, "ERROR_POWER"): (0, 1),
    (drift, "DRIFT_POWER"): (0, 0.5),
    (robust, "EVIDENCE_POWER"): (0.3, 1),
}
GROUP_WEIGHTS = {"Real shifts": 1, "Catalogue pairs": 0.7, "Simulated": 0.5}


def figures_with(constants, settings):
    for (module, name), value in zip(RANGES, constants, strict=True):
        setattr(module, name, value)
    return np.array([measure({name: proteomes})["robust"] for _, name, proteomes in settings])


def best_constants(trials, figures, groups, used):
    """By error, interval score and any shortfall in coverage."""
    loss = 0
    for group, weight in GROUP_WEIGHTS.items():
        error, coverage, _, interval_score = figures[:, used & (groups == group)].mean(axis=1).T
        loss += weight * (error + 0.08 * interval_score + 0.5 * (0.94 - coverage).clip(0))
    chosen = [trials[place] for place in np.argsort(loss)[:BEST]]
    return [np.mean(values, axis=0) for values in zip(*chosen, strict=True)]


def main():
    settings = [(group, *setting) for group, build in GROUPS.items() for setting in build().items()]
    groups = np.array([group for group, _, _ in settings])
    random = np.random.default_rng(0)
    trials = [[random.uniform(*limits) for limits in RANGES.values()] for _ in range(TRIALS)]
    figures = np.array([figures_with(constants, settings) for constants in trials])
    places = np.arange(len(settings))
    for group in ("Real shifts", "Catalogue pairs"):
        held_out = [
            figures_with(best_constants(trials, figures, groups, places != place), [settings[place]])[0]
            for place in places[groups == group]
        ]
        print(row(f"{group}, each setting left out", "robust", np.mean(held_out, axis=0)))
    for (_, name), value in zip(RANGES, best_constants(trials, figures, groups, places >= 0), strict=True):
        print(name, value.round(2))


if __name__ == "__main__":
    needed = {name: estimators()[name] for name in ("raw", "robust")}
    with mock.patch.object(correction, "estimators", lambda: needed):
        main()
