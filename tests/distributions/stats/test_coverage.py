"""The estimates and their intervals, against known truths."""

from itertools import permutations

import numpy as np
import pytest

from distributions.stats.correction import correct
from distributions.stats.distances import METRICS, differences, distance
from predictors.catalogue import shipped
from predictors.domain.matrix import Matrix
from tests.benchmarks.accuracy import measure, score
from tests.benchmarks.accuracy_cases import deeploc, in_classes, real_shifts, simulated, simulations, stand_in, stored
from tests.benchmarks.accuracy_deeploc import experiments
from tests.shared_data import needs_shared


@pytest.mark.parametrize(
    ("cases", "limits"),
    [
        (deeploc, {"robust": (0.07, 0.15), "anywhere": (0.10, 0.22)}),
        (real_shifts, {"robust": (0.11, 0.26), "pooled": (0.10, 0.22)}),
    ],
)
def test_real_experiments(cases, limits):
    figures = measure(cases())
    for method, (most_error, worst_score) in limits.items():
        error, coverage, width, interval_score = figures[method]
        assert error < most_error and coverage > 0.93 and interval_score < worst_score
        assert method != "pooled" or width < figures["robust"][2]


@needs_shared
def test_the_stored_experiments_are_those_of_the_data():
    assert experiments() == stored("accuracy_deeploc.toml")


def test_a_matrix_from_training_proteins_still_covers_new_ones():
    known = [entry for entry in shipped().matrices.values() if entry.scheme.slug == "localization"]
    cases = [
        stand_in(in_classes(source), in_classes(target))
        for source, target in permutations(known, 2)
        if source.independent is False
        and target.independent is not False
        and source.version.partition("@")[0] == target.version.partition("@")[0]
    ]
    estimates = [correct(case.counts, case.matrix, overlaps_training=True).estimates["robust"] for case in cases]
    assert np.mean([score(estimate, case.truth)[1] for estimate, case in zip(estimates, cases, strict=True)]) >= 0.9


def test_where_error_rates_hold():
    figures = measure(simulations())
    assert figures["inverse"][0] < figures["robust"][0] < figures["raw"][0]
    assert figures["inverse"][1] > 0.9
    assert figures["robust"][1] > 0.93


def test_ratio_covers_where_the_mix_is_the_benchmarks():
    random = np.random.default_rng(0)
    cases = [simulated(random, 4, 0.7, 500, proteins=1000, shift=0) for _ in range(100)]
    assert 0.92 < np.mean([score(case.corrected().estimates["ratio"], case.truth)[1] for case in cases]) < 0.99


@pytest.mark.parametrize("gap", [0, 0.03, 0.2])
def test_distances_and_differences_cover(gap):
    """Two predictors, each with a benchmark of its own, on two proteomes whose mixes differ by `gap`."""
    random = np.random.default_rng(1)
    rates = 0.05 + 0.75 * np.eye(5)
    mixes = [np.array([0.3, 0.3, 0.2, 0.1, 0.1]) + np.array([1, -1, 0, 0, 0]) * step for step in (0, gap)]

    def result(mix):
        counts = random.multinomial(np.round(10_000 * mix).astype(int), rates).sum(axis=0)
        matrix = Matrix.of("abcde", "abcde", random.multinomial(400, rates).T)
        return correct(dict(zip("abcde", counts, strict=True)), matrix).estimates

    pairs = [[result(mix) for mix in mixes] for _ in range(80)]
    for method in ("inverse", "robust"):
        for name, metric in METRICS.items():
            found = [distance(a[method], b[method], name) for a, b in pairs]
            assert np.mean([each.low <= metric(*mixes) <= each.high for each in found]) >= 0.9
        found = [differences(a[method], b[method])["b"] for a, b in pairs]
        assert np.mean([each.low <= gap <= each.high for each in found]) >= 0.9
