"""The notes that go with a correction. Their codes are listed in docs/methods.md."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from distributions.stats.problem import Problem
from distributions.stats.sampling import normalised
from distributions.stats.unmixing import unmixed
from predictors.domain.labels import listed
from predictors.domain.matrix import NO_CALL
from predictors.domain.notes import Note

THIN = 20  # benchmark proteins; below this a class's recall is uncertain by more than 20 points
NAMES_SHOWN = 8
# The share of expected calls that may be all but absent. Real proteomes lacked 0.1% at most, real lists of one
# location 3%, and proteins that were chosen by their calls 9% or more.
MOST_MISSING = 0.05
MISSING_CALLS = Note(
    "missing-calls",
    "Some calls that the tool makes by mistake on such proteins are all but absent. If the proteins were chosen by "
    "their calls or scores, the confusion matrix does not hold for them, and their shares and intervals are wrong.",
)


def call_notes(
    counts: Mapping[str, int], uncalled: int, meanings: Mapping[str, Sequence[str]], measured: Collection[str] | None
) -> Iterator[Note]:
    """What became of unusual calls. `measured` holds the labels that the matrix has proteins for, if there is one."""
    labels = [label for label, count in counts.items() if count]

    def calls(chosen: Sequence[str]) -> str:
        return f"{_listed(chosen)} ({_proteins(sum(counts[label] for label in chosen))})"

    if uncalled and NO_CALL in (measured or ()):
        yield Note(
            "uncalled-corrected",
            f"{_proteins(uncalled)} had no call. The corrected shares include them, through the matrix's "
            f"'{NO_CALL}' row; the raw shares do not.",
        )
    elif uncalled:
        yield Note("uncalled-left-out", f"{_proteins(uncalled)} had no call. The shares are of the called proteins.")
    if several := [label for label in labels if len(meanings[label]) > 1]:
        yield Note(
            "shared-label",
            f"Calls of {calls(several)} stand for several classes. The raw shares split them evenly.",
        )
    if impossible := [label for label in labels if not meanings[label]]:
        message = f"Calls of {calls(impossible)} must be errors, since this organism has no such class."
        if measured is not None:
            message += " The raw shares show them as counted, and the corrected ones give them to other classes."
            if unknown := [label for label in impossible if label not in measured]:
                message += f" The matrix does not say what {_listed(unknown)} stands for, so those go in proportion."
        yield Note("ruled-out", message)
    if measured is not None and (empty := [label for label in labels if meanings[label] and label not in measured]):
        yield Note(
            "empty-row",
            f"No benchmark protein was called {calls(empty)}, so the matrix cannot say how often such a call is "
            "right. 'ratio' leaves those proteins as called.",
        )


def matrix_notes(
    problem: Problem, classes: Sequence[str], unseen: Sequence[str], foreign: Sequence[str]
) -> Iterator[Note]:
    """Notes on where the matrix is a weak guide to this proteome."""
    sizes = problem.matrix.sum(axis=0)
    if foreign:
        yield Note(
            "labels-not-classes",
            f"None of the matrix's predicted labels ({_listed(foreign)}) is one of its observed classes. The raw "
            "shares are of the labels, and the corrected ones of the classes.",
        )
    if unseen:
        yield Note(
            "unseen-class",
            f"This method cannot see {_listed(unseen)}: no protein was called so, and the benchmark has none. "
            "The share of 0 is not a measurement; any such proteins are counted under other classes.",
        )
    if problem.unbenchmarked.any():
        absent = _listed(compress(classes, problem.unbenchmarked))
        yield Note(
            "missing-class",
            f"The benchmark has no protein of {absent}, so that share cannot be "
            "corrected. 'robust' and 'inverse' keep it as counted; 'ratio' is too low for it.",
        )
    if thin := list(compress(classes, (sizes > 0) & (sizes < THIN))):
        yield Note(
            "thin-class",
            f"The benchmark has fewer than {THIN} proteins of {_listed(thin)}, so those error rates are rough.",
        )
    rates = normalised(problem.matrix[:, ~problem.unbenchmarked], axis=0)
    if rates.size and np.linalg.matrix_rank(rates) < rates.shape[1]:
        yield Note(
            "singular-matrix",
            "The matrix cannot tell some classes apart: different class mixes would give the same calls. "
            "'inverse' shows one of them, and 'robust' leans on the benchmark's mix.",
        )
    yield from _misfit_notes(problem.without_unbenchmarked())
    if problem.overlaps_training:
        yield Note(
            "training-overlap",
            "The benchmark overlaps the tool's training set, so the matrix makes the tool look better than it is. "
            "'robust' widens its intervals for that, but may still leave too many false calls in a rare class; 'ratio' "
            "and 'inverse' make no allowance. Prefer an independent matrix.",
        )
    if problem.other_organisms:
        yield Note(
            "other-organisms",
            "The matrix was measured on other organisms, whose class mix and error rates may differ from this one's.",
        )


def _misfit_notes(measured: Problem) -> Iterator[Note]:
    """Notes if no mix of classes gives these calls. Drift in the error rates thins a label, but seldom empties it."""
    if not measured.matrix.any() or not measured.counts.any():
        return
    labels, best = len(measured.counts), unmixed(measured)
    if best.misfit <= labels + 3 * np.sqrt(2 * labels):
        return
    yield Note(
        "unexplained-counts",
        "No class mix gives these calls at the benchmark's error rates, so the tool errs differently here. "
        "'robust' allows for drift in those rates; do not rely on 'inverse'.",
    )
    expected = best.rates @ best.mix
    if expected[normalised(measured.counts) < expected / 10].sum() > MOST_MISSING:
        yield MISSING_CALLS


def _listed(names: Iterable[str]) -> str:
    return listed(sorted(names), NAMES_SHOWN)


def _proteins(count: int) -> str:
    return f"{count:,} protein{'s' * (count != 1)}"
