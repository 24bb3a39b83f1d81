"""The hand-written algebra, against general tools."""

import numpy as np
import pytest
from scipy.optimize import minimize, nnls

from distributions.stats import posterior
from distributions.stats.drift import Prior
from distributions.stats.posterior import Posterior
from distributions.stats.sampling import normalised
from distributions.stats.simplex import nearest_shares
from tests.distributions.stats.test_census import plan


@pytest.mark.parametrize("classes", [2, 5, 20])
def test_nearest_shares_is_the_constrained_least_squares_fit(classes):
    random = np.random.default_rng(classes)
    design, wanted = random.random((classes + 1, classes)), random.random((30, classes + 1))
    heavy = 1e5  # a row this heavy holds the sum at 1
    expected = [nnls(np.vstack([design, np.full(classes, heavy)]), [*row, heavy])[0] for row in wanted]
    assert np.allclose(nearest_shares(design.T @ design, wanted @ design), expected, atol=1e-5)


def test_the_posterior_is_at_its_most_probable_table():
    random = np.random.default_rng(0)
    log_table, counts = random.normal(size=(4, 3)), np.array([900, 50, 300, 2000])
    label, shift, cell = random.random(4), 0.7, random.random((4, 3))

    def table(at):
        return np.exp(log_table + at[:3] + at[3:].reshape(4, 3))

    def cost(at):
        gap = np.log((counts + 0.5) / table(at[1:]).sum(axis=1)) - at[0]
        return (gap**2 / (label + 1 / (counts + 0.5))).sum() + (at[1:] ** 2 / [*[shift] * 3, *cell.ravel()]).sum()

    found = Posterior(Prior(np.ones(1), log_table[None], label[None], np.array([shift]), cell[None]), counts)
    assert np.allclose(found.origin[0], normalised(table(minimize(cost, np.zeros(16)).x[1:])), atol=0.01)
    assert not np.allclose(found.origin[0], normalised(np.exp(log_table)), atol=0.1)


@pytest.mark.parametrize("nucleus", [500, 600, 700])
def test_the_fit_settles_on_calls_that_are_far_from_the_benchmarks(monkeypatch, nucleus):
    """A fit that swings to and fro would give numbers that depend on the step at which it was cut off."""
    counts = dict.fromkeys(plan("deeploc@2.0", {"Nucleus": 1}, "human").scheme.names, 500) | {"Nucleus": nucleus}
    planned = plan("deeploc@2.0", counts, "human")
    settled = planned.run().estimates["robust"]
    monkeypatch.setattr(posterior, "MAX_STEPS", posterior.MAX_STEPS + 1)
    assert planned.run().estimates["robust"] == settled
