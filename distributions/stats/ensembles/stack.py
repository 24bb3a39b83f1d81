"""Multinomial regression on the members' votes, with a ridge penalty."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from distributions.stats.ensembles.votes import distinct_rows, examples, spread

# scikit-learn's C: the smaller, the stronger the penalty.
SETTINGS = (0.03, 0.3, 3.0)


class Regression(TypedDict):
    """`weights[m][v][c]` is what member m's vote for `votes[v]` adds to the log odds of `classes[c]`."""

    classes: list[str]
    votes: list[str]
    weights: list[list[list[float]]]
    intercepts: list[float]


def fit(votes: np.ndarray, places: np.ndarray, classes: Sequence[str], setting: float) -> Regression:
    from sklearn.linear_model import LogisticRegression

    votes, truth, worth = examples(votes, places)
    # Most proteins repeat another's votes and class, and one weighted row does for them all.
    rows, codes = distinct_rows(np.hstack([votes.reshape(len(votes), -1), np.eye(len(classes), dtype=bool)[truth]]))
    learner = LogisticRegression(C=setting, max_iter=1000)
    learner.fit(spread(votes[rows]).reshape(len(rows), -1), truth[rows], sample_weight=np.bincount(codes, worth))
    weights, intercepts = learner.coef_, learner.intercept_
    if len(learner.classes_) == 2:
        weights, intercepts = np.concatenate([-weights, weights]) / 2, np.concatenate([-intercepts, intercepts]) / 2
    return {
        "classes": [classes[place] for place in learner.classes_],
        "votes": list(classes),
        "weights": weights.T.reshape(*votes.shape[1:], -1).tolist(),
        "intercepts": intercepts.tolist(),
    }


def scores(model: Regression, votes: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each class's probability."""
    features = spread(votes[:, :, [classes.index(name) for name in model["votes"]]])
    logits = np.tensordot(features, model["weights"]) + model["intercepts"]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares = np.zeros((len(votes), len(classes)))
    shares[:, [classes.index(name) for name in model["classes"]]] = odds / odds.sum(axis=1, keepdims=True)
    return shares
