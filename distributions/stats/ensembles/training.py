"""Training an ensemble, measuring it out of fold, and making its calls."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import msgspec
import numpy as np

from distributions.stats.ensembles import stack, tree, vote
from distributions.stats.ensembles.votes import credit, spread
from predictors.domain.errors import InputError
from predictors.domain.performance import Spread, Z, share

LEARNERS: dict[str, Any] = {"vote": vote, "tree": tree, "stack": stack}
FOLDS = 5


class MemberScore(msgspec.Struct):
    name: str
    right: Spread


class Gain(msgspec.Struct):
    """The shares of all the proteins that an ensemble and its members call `right`: no call counts as wrong here.

    `guessing` is what always calling the commonest class would score, and `gain` is over the best member.
    """

    right: Spread
    members: list[MemberScore]
    guessing: Spread
    best_member: str
    gain: Spread


@dataclass(frozen=True)
class Model:
    """A trained ensemble.

    `learned` names the classes that the training proteins had, and `fitted` is what the method's `fit` gave.
    """

    method: str
    fitted: Any
    learned: Sequence[str] = ()
    setting: float | None = None

    def calls(
        self, votes: np.ndarray, classes: Sequence[str], ruled_out: Collection[str] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """Proteins by classes, and each call's confidence. A vote that stays tied is a call of "one of these"."""
        possible = np.array([name not in ruled_out for name in classes])
        support = LEARNERS[self.method].scores(self.fitted, votes, classes) * possible
        voters = votes.any(axis=2).sum(axis=1, keepdims=True)
        if self.method != "vote":
            # A class that the reference lacks cannot be learned, and must not vanish for that: a majority calls it.
            backing = votes.sum(axis=1) / np.maximum(voters, 1) * possible
            unlearned = np.array([name not in self.learned for name in classes])
            majority = (backing > 0.5) & unlearned & (backing > (backing * ~unlearned).max(axis=1, keepdims=True))
            support = np.where(majority.any(axis=1, keepdims=True), backing * majority, support)
        confidence = support.max(axis=1)
        leading = (support == confidence[:, None]) & (support > 0) & (voters > 0)
        if self.method == "vote":
            return vote.break_ties(self.fitted, votes, leading), confidence
        return leading & (leading.cumsum(axis=1) == 1), confidence


def train(
    method: str, votes: np.ndarray, places: np.ndarray, classes: Sequence[str], ruled_out: Collection[str] = ()
) -> tuple[Model, np.ndarray]:
    """The model of all the proteins, and each protein's call by a model that never saw it.

    The setting is the one with the least squared error of the out-of-fold scores.
    """
    learner, voted = LEARNERS[method], votes.sum(axis=(1, 2)) > 0
    first_class = places.argmax(axis=1)
    if np.count_nonzero(np.bincount(first_class[voted]) > 1) < 2:
        raise InputError("training needs two classes that each have two or more reference proteins with a call")
    learned = list(compress(classes, places[voted].any(axis=0)))
    folds = _folds(np.where(voted, first_class, -1))
    held_out = [folds == fold for fold in np.unique(folds)]

    def fitted(proteins: np.ndarray, setting: float | None) -> Model:
        return Model(
            method, learner.fit(votes[proteins & voted], places[proteins & voted], classes, setting), learned, setting
        )

    def error(models: Sequence[Model]) -> float:
        return sum(
            ((learner.scores(model.fitted, votes[held], classes) - spread(places[held])) ** 2).sum()
            for model, held in zip(models, held_out, strict=True)
        )

    best = min(([fitted(~held, setting) for held in held_out] for setting in learner.SETTINGS), key=error)
    called = np.zeros_like(places)
    for model, held in zip(best, held_out, strict=True):
        called[held], _ = model.calls(votes[held], classes, ruled_out)
    return fitted(voted, best[0].setting), called


def gain(called: np.ndarray, votes: np.ndarray, places: np.ndarray, members: Sequence[str]) -> Gain:
    ours, theirs = credit(called, places), credit(votes, places)
    best = int(theirs.sum(axis=0).argmax())
    ahead = ours - theirs[:, best]
    value, reach = float(ahead.mean()), float(Z * ahead.std(ddof=1) / np.sqrt(len(ahead)))
    counts = ours.sum(), spread(places).sum(axis=0).max(), *theirs.sum(axis=0)
    right, guessing, *own = filter(None, (share(count, len(places)) for count in counts))
    scores = list(map(MemberScore, members, own))
    return Gain(right, scores, guessing, members[best], Spread(value, value - reach, value + reach))


def _folds(groups: np.ndarray) -> np.ndarray:
    """Each group is dealt evenly over the folds."""
    folds = np.empty(len(groups), dtype=int)
    folds[np.lexsort([np.random.default_rng(0).random(len(groups)), groups])] = np.arange(len(groups)) % FOLDS
    return folds
