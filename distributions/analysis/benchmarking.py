"""`benchmark`: a confusion matrix from one method's calls and the true labels of the same proteins."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import product
from math import inf
from typing import Any

from distributions.analysis.answers import Benchmark
from distributions.analysis.ensembles.rule_requests import apply_to
from distributions.analysis.files import Named, Reading
from distributions.analysis.inputs import Options, correct_sets, open_calls, open_truth, requests_for
from distributions.analysis.reference import Reference, explained
from distributions.analysis.requests import CorrectedSet, correct_set
from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.labels import LabelMap, listed
from predictors.domain.matrix import ALL_OF, ONE_OF, is_integer, spelling
from predictors.domain.notes import Note
from predictors.domain.performance import performance
from predictors.domain.schemes import Scheme, SchemeClass


def measure(calls: Any, truth: Any, options: Options, truth_reading: Reading | None = None) -> Benchmark:
    """Measures calls against true labels, both as `open_calls` takes them.

    Several files are chunks of one run, except for a rule's members.
    """
    with (
        open_calls(calls, options.reading, merge=options.rule is None) as predicted,
        open_truth(truth, truth_reading, merge=True) as observed,
    ):
        return _measured(predicted, observed, options)


def _measured(calls: Sequence[Named], truth: Sequence[Named], options: Options) -> Benchmark:
    """Scores each protein's main label, as results count it. One that is truly in `k` classes is `1/k` in each."""
    ruled = apply_to([calls], options.rule, options)[0].corrected if options.rule is not None else None
    calls = [Named(ruled.name, ruled.calls)] if ruled else calls
    for sets, what in ((calls, "calls"), (truth, "true labels")):
        if len(sets) > 1:
            raise InputError(f"give one column of {what}, not {listed([one.name for one in sets])}")
        if not sets[0].calls.has_ids:
            raise InputError(
                f"the {what} are only totals, and a benchmark needs each protein's", file=sets[0].calls.file
            )
    predicted = ruled or correct_sets(calls, options)[0][0]
    (request,), catalogue = requests_for(truth, Options(organism=options.organism))
    scheme = predicted.labels.scheme if predicted.labels else None
    observed = correct_set(truth[0], replace(request, scheme=scheme), catalogue)
    if observed.labels and not predicted.labels:
        (predicted,), _ = correct_sets(calls, replace(options, scheme=observed.result.scheme))
    ours = predicted.labels or LabelMap(_own_scheme(predicted, observed))
    table = predicted.calls.table()
    reference = Reference(observed.calls.table(), observed.labels or ours, options.indexed_id_map)
    sample = reference.sample(table, predicted.name)
    matrix = sample.matrix(sample.called(table, ours))
    left_out = explained(sample.tally.left_out)
    notes = [Note("left-out", f"Some rows of the true labels are left out ({left_out}).")] if left_out else []
    called = {name for row, counts in matrix.rows.items() if any(counts) for name in row.split(ONE_OF)}
    if never := [name for name in matrix.observed if name not in called]:
        notes.append(Note("never-called", f"No protein was called {listed(never)}, which the true labels have."))
    return Benchmark(
        name=predicted.result.title or predicted.name,
        scheme=ours.scheme.slug or None,
        proteins=matrix.total,
        matrix=matrix,
        performance=performance(matrix),
        notes=notes,
    )


def _own_scheme(predicted: CorrectedSet, observed: CorrectedSet) -> Scheme:
    """The labels as written, unless the two sides use different words for a class of a shipped scheme."""
    called, true = (
        {spelling(label): label for cell in sorted(one.calls.combination_counts) for label in cell.split(ALL_OF)}
        for one in (predicted, observed)
    )
    names = called | true
    schemes = sorted(shipped(frozenset()).schemes.values(), key=lambda scheme: len(scheme.classes))
    scheme = max(schemes, key=lambda scheme: sum(map(bool, map(scheme.find, names.values()))))
    found = [name for label in names.values() if (name := scheme.find(label))]
    if len(set(found)) < len(found) == len(names):
        return scheme
    # Beside a name that the scheme lacks, two words for one class would be scored as two classes.
    for ours, theirs in product(called.keys() - true.keys(), true.keys() - called.keys()):
        if scheme.find(ours) and scheme.find(ours) == scheme.find(theirs):
            odd = [label for label in names.values() if not scheme.find(label)]
            raise InputError(
                f"the calls have '{called[ours]}' where the true labels have '{true[theirs]}', and no scheme has "
                f"these with {listed(odd)}; give the classes the same names in both"
            )
    if called.keys().isdisjoint(true):
        sides = f"the calls are {listed(list(called.values()))} and the true labels {listed(list(true.values()))}"
        raise InputError(f"{sides}; give the classes the same names in both")
    _refuse_misspelt(predicted, true)
    _refuse_misspelt(observed, called)
    return Scheme(
        "", "The labels as written", tuple(SchemeClass(names[key]) for key in sorted(names, key=_numbers_by_value))
    )


def _numbers_by_value(name: str) -> tuple[float, str]:
    return (int(name) if is_integer(name) else inf), name


def _refuse_misspelt(side: CorrectedSet, other: Collection[str]) -> None:
    """A label that the other side lacks is a slip if it is nearly a far commoner one. Numbered classes are not."""
    uses = sums((label, count) for cell, count in side.calls.combination_counts.items() for label in cell.split(ALL_OF))

    def numbers(label: str) -> list[str]:
        return re.findall(r"\d+|[+-]$|(?<![^\W_])(?:[IVX]+|[A-Za-z])(?![^\W_])", label)

    for label in (label for label in uses if spelling(label) not in other):
        rivals = {spelling(one): one for one in uses if uses[one] > 4 * uses[label] and numbers(one) == numbers(label)}
        if near := get_close_matches(spelling(label), rivals, cutoff=0.8):
            raise InputError(
                f"'{label}' looks like a slip for '{rivals[near[0]]}'; mend it or, if it is a class of its own, give "
                "it a name that differs more",
                file=side.calls.file,
            )
