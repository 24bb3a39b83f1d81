"""The best estimate from a checked sample beside ppi_py's: its accuracy, and its time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

import protcensus
from tests.benchmarks.speed.timing import Target, at_most, duration, medians
from tests.panels import simulated
from tests.shared_data import SHARED

ROUNDS = 20


@dataclass
class Accuracy:
    HEADER = ("Data", "Method", "Labels", "Error", "Mean width", "Interval score", "Coverage")

    data: str
    method: str
    labels: int
    scores: np.ndarray

    def cells(self):
        *figures, coverage = self.scores
        return self.data, self.method, str(self.labels), *(f"{one:.3f}" for one in figures), f"{coverage:.0%}"


def rows(folder):
    yield from _times()
    real = [panel for panel in map(_panel, sorted((SHARED / "panels").glob("*.csv.gz"))) if len(panel[0]) > 1000]
    data, panels = (
        ("real", real) if real else ("simulated", [simulated(2000, tools=6, classes=9, seed=n) for n in range(5)])
    )
    methods = {"ppi_py": _by_ppi, "protcensus, random": _at_random, "protcensus, chosen": _chosen}
    for labels in (50, 100, 200):
        for name, method in methods.items():
            scores = [_score(method(*panel, labels, seed), panel[1]) for panel in panels for seed in range(ROUNDS)]
            yield Accuracy(data, name, labels, np.mean(scores, axis=0))


def _times():
    seconds = {}
    for proteins in (20_000, 200_000):
        calls, truth, matrices = simulated(proteins, tools=6, classes=9)
        sample = truth.sample(100, random_state=0)
        works = (lambda: _ours(calls, matrices, sample), lambda: _ppi(calls, sample))  # noqa: B023
        medians(*works, rounds=1)
        seconds[proteins] = medians(*works, rounds=7)
    (ours, theirs), (larger, theirs_larger) = seconds.values()
    work = "`best` from six tools and 100 labels, 20,000 proteins"
    yield Target(work, duration(ours), "under 0.1 s", ours < 0.1, f"ppi_py: {duration(theirs)}")
    yield at_most(f"The same with 200,000 (ppi_py: {duration(theirs_larger)})", larger, "20,000", ours, 12)


def _panel(path):
    table = pd.read_csv(path, index_col="id")
    benchmark, target = (table[table.part == part] for part in ("benchmark", "target"))
    tools = list(table.columns.drop(["part", "truth"]))
    matrices = [pd.crosstab(benchmark[tool].rename("predicted"), benchmark.truth.rename("observed")) for tool in tools]
    return target[tools], target.truth, matrices


def _ours(calls, matrices, sample):
    best = protcensus.correct(calls, matrix=matrices, sample=sample).best
    return {name: (share.fraction, share.low, share.high) for name, share in best.items()}


def _ppi(calls, sample):
    """Its tuned estimate of each class's share, with the tools' mean vote as the prediction."""
    checked, found = calls.index.isin(sample.index), {}
    truth = sample[calls.index[checked]]
    for name in {*sample, *(name for tool in calls for name in calls[tool].dropna().unique())}:
        votes = (calls == name).to_numpy().mean(axis=1)
        given = (truth == name).to_numpy(float), votes[checked], votes[~checked]
        found[name] = np.hstack([ppi_mean_pointestimate(*given), *ppi_mean_ci(*given, alpha=0.05)]).clip(0, 1)
    return found


def _by_ppi(calls, truth, matrices, labels, seed):
    return _ppi(calls, truth.sample(labels, random_state=seed))


def _at_random(calls, truth, matrices, labels, seed):
    return _ours(calls, matrices, truth.sample(labels, random_state=seed))


def _chosen(calls, truth, matrices, labels, seed):
    return _ours(calls, matrices, truth[protcensus.choose_sample(calls, labels, matrix=matrices, seed=seed)])


def _score(found, truth):
    """The Euclidean error, the mean width, that plus 40 times the mean miss, and the coverage to within 0.1 points."""
    shares = truth.value_counts(normalize=True).reindex(list(found), fill_value=0).to_numpy()
    fraction, low, high = np.array(list(found.values())).T
    miss, width = np.maximum(low - shares, shares - high).clip(0), (high - low).mean()
    return np.linalg.norm(fraction - shares), width, width + 40 * miss.mean(), (miss <= 0.001).mean()
