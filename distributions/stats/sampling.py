"""Random draws that several estimators need."""

import numpy as np


def normalised(weights: np.ndarray, axis: int = -1) -> np.ndarray:
    """Scaled to add up to 1 along an axis. What is all zero stays so."""
    return weights / np.maximum(weights.sum(axis=axis, keepdims=True), np.finfo(weights.dtype).tiny)


def mirrored_normal(random: np.random.Generator, draws: int, *shape: int) -> np.ndarray:
    """Standard normal rows, each with its negative: half the cost, and a mean of exactly zero."""
    half = random.standard_normal((draws // 2, *shape))
    return np.concatenate([half, -half])


def scatter(random: np.random.Generator, draws: int, shares: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Normal noise like that of a sum of multinomials, one for each row of `shares`.

    A row's noise is that of one trial times its entry in `variances`. Each draw adds up to zero.
    """
    covariance = np.diag(variances @ shares) - (shares.T * variances) @ shares
    return mirrored_normal(random, draws, len(covariance)) @ symmetric_root(covariance)


def symmetric_root(covariance: np.ndarray) -> np.ndarray:
    """The symmetric square root of one matrix or many.

    It is unique, so draws made with it do not depend on the linear algebra library.
    """
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(values.clip(0))[..., None, :]) @ vectors.mT
