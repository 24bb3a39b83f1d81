"""Proteins grouped by the calls they got, with each group's chance of each class before any protein is checked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from distributions.stats.sampling import normalised

# A class that the benchmark lacks is taken to be called rightly this often, on the word of this many proteins.
FACE_VALUE = 0.6
FACE_VALUE_PROTEINS = 5
# On new proteins a tool guesses now and then: this often for each error that it made on the benchmark.
GUESSING = 0.5
# Tools err together, so `n` of them count as `n ** INDEPENDENCE` witnesses.
INDEPENDENCE = 0.5
# No class is impossible: this much of the mix is spread evenly.
EVEN_PART = 0.01
SCALING_ROUNDS = 50


@dataclass(frozen=True)
class Classifier:
    """One tool's calls. Protein `i` has the label `labels[i]`, and label `j` has the row `rows[j]`.

    Those are rows of `matrix` and `meaning`, as in a `Problem`. A tool without a benchmark has a matrix of zeros.
    """

    labels: np.ndarray
    rows: np.ndarray
    matrix: np.ndarray
    meaning: np.ndarray

    @property
    def calls(self) -> np.ndarray:
        """Each protein's row."""
        return self.rows[self.labels]

    @property
    def counts(self) -> np.ndarray:
        """The proteins of each row."""
        return np.bincount(self.calls, minlength=len(self.matrix))

    def rates(self, mix: np.ndarray) -> np.ndarray:
        """How often each class is expected to get each label."""
        calls = normalised(self.counts + 0.5)[:, None]
        plain = normalised(FACE_VALUE * normalised(self.meaning, axis=0) + (1 - FACE_VALUE) * calls, axis=0)
        rates = normalised(self.matrix + FACE_VALUE_PROTEINS * plain, axis=0)
        guessing = GUESSING * (1 - (rates * (self.meaning > 0)).sum(axis=0) @ mix)
        says_nothing = ~(self.matrix + self.meaning).any(axis=1, keepdims=True)
        return np.where(says_nothing, calls, (1 - guessing) * rates + guessing * calls)[self.rows]


@dataclass(frozen=True)
class Patterns:
    """A pattern is one combination of the tools' labels. Protein `i` has pattern `of_protein[i]`.

    `labels` marks each pattern's labels among those of all tools. Over all proteins, `chances` add up to `mix`.
    """

    of_protein: np.ndarray
    labels: csr_array
    chances: np.ndarray
    mix: np.ndarray
    benchmarked: bool

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.of_protein)


def face_value(classifiers: Sequence[Classifier]) -> np.ndarray:
    """The mean of the tools' shares as counted."""
    return normalised(np.sum([normalised(one.counts @ one.meaning) for one in classifiers], axis=0))


def patterns_of(classifiers: Sequence[Classifier], mix: np.ndarray) -> Patterns:
    """Groups the proteins, given the class shares that are expected from the calls alone."""
    mix = normalised(normalised(mix) + EVEN_PART / len(mix))
    of_protein, examples = _grouped(classifiers)
    starts = np.cumsum([0, *(len(one.rows) for one in classifiers)])
    columns = np.column_stack([one.labels[examples] for one in classifiers]) + starts[:-1]
    rows = np.arange(len(examples) + 1) * len(classifiers)
    labels = csr_array((np.ones(columns.size), columns.ravel(), rows), shape=(len(examples), starts[-1]))

    evidence = labels @ np.log(np.vstack([one.rates(mix) for one in classifiers]))
    odds = softmax(evidence * len(classifiers) ** (INDEPENDENCE - 1), axis=1)
    shares, scale = normalised(np.bincount(of_protein).astype(float)), mix
    for _ in range(SCALING_ROUNDS):
        scale = mix / np.maximum((shares / (odds @ scale)) @ odds, 1e-100)
    benchmarked = any(one.matrix.any() for one in classifiers)
    return Patterns(of_protein, labels, normalised(odds * scale), mix, benchmarked)


def _grouped(classifiers: Sequence[Classifier]) -> tuple[np.ndarray, np.ndarray]:
    """Each protein's pattern, and a protein of each pattern."""
    numbers = np.zeros(len(classifiers[0].labels), dtype=np.int64)
    for one in classifiers:
        keys = numbers * len(one.rows) + one.labels
        numbers = (np.bincount(keys) > 0).cumsum()[keys] - 1
    examples = np.empty(numbers.max(initial=-1) + 1, dtype=np.int64)
    examples[numbers] = np.arange(len(numbers))
    return numbers, examples
