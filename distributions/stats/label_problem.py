"""Each protein's calls beside its true label, as arrays, and the estimators that take those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from distributions.stats.checked import Checks, Shared, checked_shares
from distributions.stats.estimate import Estimate
from distributions.stats.estimators import EVERY_CLASS, KNOWN, MATRIX, SAMPLE
from distributions.stats.patterns import Classifier, Patterns, face_value, patterns_of
from distributions.stats.problem import seed_of

Fitted = Estimate | Shared


@dataclass(frozen=True)
class LabelProblem:
    """Asks for the shares of `classes` among the proteins that are not known. The known ones count as they are.

    `truth[i]` is protein `i`'s true class: evenly split over several, and all zero if it has no label or could not be
    settled. No protein is both known and sampled. `start` is the answer without the sample, where a matrix gives one.
    """

    classes: tuple[str, ...]
    tools: Sequence[Classifier]
    truth: np.ndarray
    is_known: np.ndarray
    is_sampled: np.ndarray
    start: Estimate | None

    @property
    def unknown(self) -> int:
        """How many proteins are not known."""
        return int(np.count_nonzero(~self.is_known))

    @property
    def is_free(self) -> np.ndarray:
        """Which of the proteins that are not known are not sampled either."""
        return ~self.is_sampled[~self.is_known]

    @property
    def available(self) -> list[str]:
        """The needs of an estimator that are met. None is, if no protein is left to estimate."""
        met = {
            SAMPLE: self.is_sampled.any(),
            KNOWN: self.is_known.any(),
            MATRIX: all(tool.matrix.any() for tool in self.tools),
            EVERY_CLASS: all(tool.matrix.any(axis=0).all() for tool in self.tools),
        }
        return [need for need, is_met in met.items() if is_met and self.unknown]

    @property
    def seed(self) -> int:
        labelled = self.truth[self.is_known | self.is_sampled]
        return seed_of(np.array([self.unknown, *np.sort(labelled.sum(axis=0)).round(6)]))

    @cached_property
    def patterns(self) -> Patterns:
        """Of the proteins that are not known."""
        tools = [replace(tool, labels=tool.labels[~self.is_known]) for tool in self.tools]
        return patterns_of(tools, self.start.fraction if self.start else face_value(tools))

    @cached_property
    def checks(self) -> Checks:
        patterns, truth = self.patterns.of_protein[~self.is_free], self.truth[self.is_sampled]
        found = np.zeros_like(self.patterns.chances)
        np.add.at(found, patterns, truth)
        return Checks(found, np.bincount(patterns[~truth.any(axis=1)], minlength=len(found)))

    @cached_property
    def checked(self) -> Shared:
        return self.shared_out(self.checks)

    def shared_out(self, checks: Checks) -> Shared:
        """The shares if these were the checks."""
        return checked_shares(self.patterns, checks, self.start.bounds() if self.start else None)


def fit_best(problem: LabelProblem) -> Fitted:
    """The best estimate: from the sample if there is one, else from the matrices, else from the calls at face value."""
    return problem.start if problem.start and SAMPLE not in problem.available else problem.checked
