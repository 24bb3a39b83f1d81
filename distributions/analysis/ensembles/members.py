"""Choosing members: the talk wants them better than chance, wrong on different proteins, and of different kinds."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import ceil, comb, sqrt

import numpy as np

from distributions.analysis.ensembles.answers import MemberCandidate, MemberSubset, Ranking, Survey
from distributions.analysis.reference import Sample
from distributions.stats.ensembles import vote
from distributions.stats.ensembles.training import Model
from distributions.stats.ensembles.votes import credit, spread
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.domain.performance import accuracy, label_precision, performance
from predictors.domain.schemes import Scheme
from predictors.domain.tools import ToolVersion

NO_MATRIX = Note(
    "no-matrix",
    "It was built without a reference, so it has no out-of-fold matrix and its shares are not corrected. "
    "Run a benchmark on its calls to get one.",
)
UNLIKE_BENCHMARKS = Note(
    "unlike-benchmarks", "The members were measured on different benchmarks, so their ranks compare unlike things."
)


def binomial_error(members: int, error: float) -> float:
    """The chance that at least half of these many independent members are wrong."""
    wrong = range(ceil(members / 2), members + 1)
    return sum(comb(members, count) * error**count * (1 - error) ** (members - count) for count in wrong)


def error_correlation(wrong: np.ndarray, called: np.ndarray) -> list[list[float | None]]:
    """How alike the errors of each pair of members are, on the proteins that both call.

    None if one is always right there, or always wrong.
    """
    calls, errors = called.astype(float), (wrong & called).astype(float)
    both, own = calls.T @ calls, errors.T @ calls
    variance = own * (both - own)
    with np.errstate(invalid="ignore"):
        values = (both * (errors.T @ errors) - own * own.T) / np.sqrt(variance * variance.T)
    return [[None if np.isnan(value) else value for value in row] for row in values.tolist()]


def survey(votes: np.ndarray, sample: Sample, members: Sequence[str], categories: Sequence[str]) -> Survey:
    """Measures the candidates.

    `votes` are for the sample's proteins. A member is wrong where it does not vote for an observed class.
    """
    wrong = credit(votes, sample.places) == 0
    rows = [
        _candidate(name, category, votes[:, place], sample)
        for place, (name, category) in enumerate(zip(members, categories, strict=True))
    ]
    able = [place for place, row in enumerate(rows) if row.beats_chance]
    guessing = 1 - spread(sample.places).mean(axis=0).max()  # the error of the commonest class
    subsets = []
    for chosen, error in _growing(votes, sample, able, categories):
        mean = float(wrong[:, chosen].mean())
        majority = float((wrong[:, chosen].sum(axis=1) >= len(chosen) / 2).mean())
        names = [members[place] for place in chosen]
        subsets.append(MemberSubset(names, mean, binomial_error(len(chosen), mean), majority, error))
    suggested = _smallest_good([one for one in subsets[1:] if one.vote_error < guessing], len(votes))
    return Survey(rows, error_correlation(wrong, votes.sum(axis=2) > 0), subsets, suggested)


def _candidate(name: str, category: str, called: np.ndarray, sample: Sample) -> MemberCandidate:
    matrix = sample.matrix(called)
    figures, mix = performance(matrix), spread(sample.places).mean(axis=0)
    # Its calls, dealt at random over the whole reference. So a tool that knows one class only can beat chance too.
    by_chance = (spread(called) @ mix).sum() / max(called.any(axis=1).sum(), 1)
    able = bool(figures.accuracy and figures.accuracy.low > by_chance)
    return MemberCandidate(
        name, category, figures.accuracy, figures.coverage, figures.reliability, able, label_precision(matrix)
    )


def _growing(
    votes: np.ndarray, sample: Sample, able: Sequence[int], categories: Sequence[str]
) -> list[tuple[list[int], float]]:
    """Ever larger sets of members, from the best up, each time adding what lowers the vote's error most.

    A new category wins a near tie.
    """
    accuracies = vote.fit(votes, sample.places, sample.classes)["accuracies"]
    path: list[tuple[list[int], float]] = []

    def measured(chosen: list[int]) -> tuple[list[int], float]:
        model = Model("vote", vote.ranked([accuracies[place] for place in chosen]))
        return chosen, 1 - float(credit(model.calls(votes[:, chosen], sample.classes)[0], sample.places).mean())

    def cost(option: tuple[list[int], float]) -> float:
        kinds = {categories[place] for place in option[0]} - {""}
        return option[1] - len(kinds) * _noise(option[1], len(votes)) / 4 if path else option[1]

    chosen: list[int] = []
    while rest := [place for place in able if place not in chosen]:
        # A second member alone never outvotes the first, so the second and third are chosen together.
        additions = combinations(rest, min(2, len(rest)) if len(chosen) == 1 else 1)
        path.append(min((measured([*chosen, *more]) for more in additions), key=cost))
        chosen = path[-1][0]
    return path


def _smallest_good(subsets: Sequence[MemberSubset], proteins: int) -> list[str]:
    """The fewest members whose vote is within one standard error of the best."""
    least = min((subset.vote_error for subset in subsets), default=0)
    return next((one.members for one in subsets if one.vote_error <= least + _noise(least, proteins)), [])


def _noise(error: float, proteins: int) -> float:
    return sqrt(error * (1 - error) / proteins)


def vote_by_matrices(tools: Sequence[ToolVersion], scheme: Scheme) -> tuple[Model, Ranking]:
    """A vote without a reference.

    A member is ranked by its matrix of the benchmark that most members share; then an independent, then the newest.
    """
    options = [[one for one in tool.matrices if scheme.covers(one.scheme)] for tool in tools]
    if bare := [tool.ref for tool, own in zip(tools, options, strict=True) if not own]:
        raise InputError(
            f"without a reference, members are ranked by their matrices, and there is no approved one for "
            f"{', '.join(bare)} in the scheme '{scheme.slug}'"
        )
    shared = Counter(name for own in options for name in {one.benchmark for one in own})
    chosen = [max(reversed(own), key=lambda one: (shared[one.benchmark], bool(one.independent))) for own in options]
    accuracies = [_accuracy(tool, one, scheme) for tool, one in zip(tools, chosen, strict=True)]
    notes = [NO_MATRIX] + [UNLIKE_BENCHMARKS] * (len({one.benchmark for one in chosen}) > 1)
    return Model("vote", vote.ranked(accuracies)), Ranking([int(one.key) for one in chosen], notes)


def _accuracy(tool: ToolVersion, candidate: Candidate, scheme: Scheme) -> float:
    """That of a matrix, with its classes as the scheme groups them."""
    groups = scheme.groups.get(candidate.scheme.slug, {})
    grouped = candidate.matrix.renamed(str, lambda name: groups.get(candidate.scheme.find(name) or name, name))
    return accuracy(tool.label_map(scheme, next(iter(candidate.organisms), None)).matrix(grouped)) or 0
