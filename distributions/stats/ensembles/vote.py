"""The talk's voting scheme: of N members, the one of rank r has the weight N - r + 1."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from distributions.stats.ensembles.votes import credit

SETTINGS = (None,)


class Ranks(TypedDict):
    weights: list[int]
    accuracies: list[float]


def fit(votes: np.ndarray, places: np.ndarray, classes: Sequence[str], setting: None = None) -> Ranks:
    """Ranks the members by their accuracy on the proteins that they call."""
    calls = np.maximum(votes.any(axis=2).sum(axis=0), 1)
    return ranked((credit(votes, places).sum(axis=0) / calls).tolist())


def ranked(accuracies: Sequence[float]) -> Ranks:
    """Weights the members by rank. Of members that are equally accurate, the one named first ranks higher."""
    worst_first = sorted(range(len(accuracies)), key=lambda member: (accuracies[member], -member))
    weights = [worst_first.index(member) + 1 for member in range(len(accuracies))]
    return {"weights": weights, "accuracies": list(accuracies)}


def scores(model: Ranks, votes: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    """Each class's score, over the weight of the members that did not abstain."""
    weights = np.array(model["weights"])
    return (weights @ votes) / np.maximum(votes.any(axis=2) @ weights, 1)[:, None]


def break_ties(model: Ranks, votes: np.ndarray, leading: np.ndarray) -> np.ndarray:
    """The best-ranked member that voted for any of the leading classes decides, then the next among those it left."""
    tied = np.flatnonzero(leading.sum(axis=1) > 1)
    leading = leading.copy()
    for member in np.argsort(model["weights"])[::-1]:
        backed = leading[tied] & votes[tied, member]
        leading[tied] = np.where(backed.any(axis=1, keepdims=True), backed, leading[tied])
    return leading
