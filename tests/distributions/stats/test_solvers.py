"""The hand-written algebra, against general tools."""

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.special import softmax

from distributions.stats.posterior import Slope, Terms
from distributions.stats.sampling import normalised
from distributions.stats.simplex import nearest_shares


@pytest.mark.parametrize("classes", [2, 5, 20])
def test_nearest_shares_is_the_constrained_least_squares_fit(classes):
    random = np.random.default_rng(classes)
    design, wanted = random.random((classes + 1, classes)), random.random((30, classes + 1))
    heavy = 1e5  # a row this heavy holds the sum at 1
    expected = [nnls(np.vstack([design, np.full(classes, heavy)]), [*row, heavy])[0] for row in wanted]
    assert np.allclose(nearest_shares(design.T @ design, wanted @ design), expected, atol=1e-5)


def test_the_slope_is_the_derivative_and_its_covariance_follows():
    random = np.random.default_rng(0)
    labels, classes = 4, 3
    log_rates, log_mix = random.normal(size=(labels, classes)), random.normal(size=classes)

    def terms(flat):
        shift, label, cell = np.split(flat, [classes, classes + labels], axis=-1)
        return Terms(shift, label, cell.reshape(-1, labels, classes))

    def table(at):
        return softmax(log_rates + at.label[..., None] + at.cell, axis=1) * np.exp(log_mix + at.shift)[:, None]

    units = np.eye(classes + labels + labels * classes)
    start = table(terms(0 * units[:1]))
    jacobian = np.log(table(terms(1e-6 * units)).sum(axis=2) / start.sum(axis=2)).T / 1e-6
    slope = Slope(normalised(start, axis=1), normalised(start))
    variances, pull = random.random((1, len(units))), random.normal(size=(1, labels))

    assert np.allclose(slope.times(terms(units)), jacobian.T, atol=1e-5)
    assert np.allclose(slope.covariance(terms(variances)), jacobian * variances @ jacobian.T, atol=1e-5)
    expected = terms(pull @ jacobian * variances)
    for found, wanted in zip(slope.share_out(pull, terms(variances)), expected, strict=True):
        assert np.allclose(found, wanted, atol=1e-5)
