"""`correct`: corrects sets of calls and compares them, where nobody has said which are of one proteome."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

from distributions.analysis.answers import ChosenSample, Comparison
from distributions.analysis.comparison import Overlaps, compare, of_same_proteins
from distributions.analysis.ensembles.answers import RuleCount
from distributions.analysis.files import Named
from distributions.analysis.inputs import Options, correct_sets, open_calls
from distributions.analysis.joins import NUMBERED_APART, IdMap, numbered_apart, require_same_numbering
from distributions.analysis.overlap import on_shared_proteins, overlaps_among
from distributions.analysis.parts import beside, whole_size
from distributions.analysis.questions import by_question
from distributions.analysis.requests import CorrectedSet
from distributions.stats.estimate import all_classes
from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.domain.registry import Registry

if TYPE_CHECKING:
    from distributions.analysis.best import Evidence

# Runs of one tool that overlap less than this are of different proteomes.
FEW = 0.1
MAX_COMPARED = 40


def correct_and_compare(calls: Any, options: Options, method: str, metric: str) -> Comparison:
    """`calls` are as `open_calls` takes them. Distances compare the estimate `method`, by `metric`."""
    method, metric = method.lower(), metric.lower()
    with _opened(calls, options) as sets:
        corrected, catalogue, count = _corrected(sets, options)
        comparison = _compared(corrected, catalogue, options, method, metric)
        if count is None:
            return comparison
        # The matrix and the true labels were the rule's.
        alone = replace(options, matrix=None, independent=None, known=None, sample=None)
        members = _compared(*correct_sets(sets, alone), alone, method, metric)
    comparison.results, comparison.rule = [*members.results, *comparison.results], count
    comparison.classes = list(all_classes([comparison.classes, members.classes]))
    comparison.pooled, comparison.pooled_from = members.pooled, members.pooled_from
    comparison.distances = members.distances
    return comparison


def choose_among(calls: Any, options: Options, n: int, seed: int) -> ChosenSample:
    """The `n` proteins that are most worth checking next, and what checks would gain."""
    with _opened(calls, options) as sets:
        corrected, catalogue, _ = _corrected(sets, options)
        members, _ = _of_one_proteome(by_question(corrected, list(catalogue.schemes.values())), options.indexed_id_map)
        return _evidence(members, catalogue, options).sample(n, seed)


@contextmanager
def _opened(calls: Any, options: Options) -> Iterator[list[Named]]:
    """The sets, which `shared` cuts to the proteins that all have."""
    with open_calls(calls, options.reading, merge=options.merge) as sets:
        if options.shared:
            cut = on_shared_proteins([one.calls for one in sets], options.indexed_id_map)
            sets = [replace(one, calls=calls, whole=one.calls) for one, calls in zip(sets, cut, strict=True)]
        yield sets


def _corrected(sets: Sequence[Named], options: Options) -> tuple[list[CorrectedSet], Registry, RuleCount | None]:
    """The sets, corrected. With a rule there is only the rule's own, and its count."""
    if options.rule is None:
        return *correct_sets(sets, options), None
    from distributions.analysis.ensembles.rule_requests import apply_to

    (ruled,) = apply_to([sets], options.rule, options)
    return [ruled.corrected], ruled.catalogue, ruled.count


def _compared(
    corrected: Sequence[CorrectedSet], catalogue: Registry, options: Options, method: str, metric: str
) -> Comparison:
    groups = by_question(corrected, list(catalogue.schemes.values()))
    if options.known is not None or options.sample is not None:
        members, overlaps = _of_one_proteome(groups, options.indexed_id_map)
        return _evidence(members, catalogue, options).into(compare(members, overlaps, method=method, metric=metric))
    compared = [_compare_group(group, options.indexed_id_map, method, metric) for group in groups]
    notes = [note for one in compared for note in one.notes]
    # One question is answered in full: the first that several predictors have a view on.
    main = next((one for one in compared if one.pooled), compared[0] if len(groups) == 1 else Comparison())
    if len(groups) > 1:
        listed = "; ".join(", ".join(one.name for one in group) for group in groups)
        notes.insert(0, Note("different-schemes", f"These answer different questions and are not compared: {listed}."))
        others = [one for one in compared if one.pooled and one is not main]
        notes += [Note("not-pooled", f"To pool {', '.join(one.pooled_from)}, give them alone.") for one in others]
    results = {result.name: result for one in compared for result in one.results}
    main.classes = list(all_classes([one.correction.classes for group in groups for one in group]))
    main.distances = [pair for one in compared for pair in one.distances]
    main.results, main.notes = [results[one.name] for one in corrected], notes
    return main


def _evidence(members: Sequence[CorrectedSet], catalogue: Registry, options: Options) -> "Evidence":
    from distributions.analysis.given_labels import evidence_for  # scipy and pyarrow are slow to import

    return evidence_for(members, catalogue, options)


def _of_one_proteome(groups: Sequence[Sequence[CorrectedSet]], id_map: IdMap) -> tuple[list[CorrectedSet], Overlaps]:
    """The sets and their overlaps. True labels answer one question about one set of proteins."""
    if len(groups) > 1:
        listed = "; ".join(", ".join(one.name for one in group) for group in groups)
        raise InputError(f"a sample or known labels answer one question, and these answer several: {listed}")
    if len(groups[0]) > MAX_COMPARED:
        raise InputError(f"a sample or known labels go with at most {MAX_COMPARED} sets of calls")
    members, overlaps = _with_overlaps(groups[0], id_map)
    wholes = [one for one in members if not one.result.partial and one.result.kind != "experimental"]
    for a, b in combinations(wholes, 2):
        if not of_same_proteins(a, b, overlaps):
            require_same_numbering(a.calls.table(), b.calls.table(), (a.name, b.name))
            raise InputError(
                f"a sample or known labels are of one set of proteins, and {a.name} and {b.name} are not. "
                "Add --merge if they are chunks of one run, or --shared for the proteins that all have"
            )
    return members, overlaps


def _with_overlaps(group: Sequence[CorrectedSet], id_map: IdMap) -> tuple[list[CorrectedSet], Overlaps]:
    """The sets, with those marked that are only a part, and the labels that each two give to the same proteins."""
    joinable = {one.name: one.calls for one in group if one.calls.has_ids}
    overlaps = overlaps_among(joinable, id_map) if len(joinable) > 1 else {}
    return [replace(one, result=beside(one.result, _whole_size(one, group, overlaps))) for one in group], overlaps


def _compare_group(group: Sequence[CorrectedSet], id_map: IdMap, method: str, metric: str) -> Comparison:
    if len(group) > MAX_COMPARED:
        comparison = compare([], {}, method=method, metric=metric)
        comparison.results = [one.result for one in group]
        comparison.notes = [Note("too-many", f"More than {MAX_COMPARED} results are not compared or pooled.")]
        return comparison
    group, overlaps = _with_overlaps(group, id_map)
    comparison = compare(group, overlaps, method=method, metric=metric)
    if parts := ", ".join(one.name for one in group if one.result.partial):
        advice = "Add --shared to compare the proteins that all have."
        comparison.notes.insert(0, Note("partial", f"Too small a part to be compared or pooled: {parts}. {advice}"))
    wholes = [one for one in group if not one.result.partial]
    if any(_separate_runs(a, b, overlaps) and not a.other_organism(b) for a, b in combinations(wholes, 2)):
        advice = "Runs of one tool on different proteins are shown apart. If they are chunks of one run, add --merge."
        comparison.notes.append(Note("separate-runs", advice))
    for a, b in combinations(group, 2):
        may_be_why = overlaps.get((a.name, b.name)) == {} and (a.calls.numbered or b.calls.numbered)
        if may_be_why and numbered_apart(a.calls.table(), b.calls.table()):
            comparison.notes.append(Note("row-numbers", f"{a.name} and {b.name} {NUMBERED_APART}."))
            break
    return comparison


def _whole_size(one: CorrectedSet, group: Sequence[CorrectedSet], overlaps: Overlaps) -> int:
    """The size of this set's proteome, from the predictions that may be of it. A table of counts may be of any."""
    return whole_size(
        other.calls.proteins
        for other in group
        if one.calls.has_ids and other.calls.has_ids and other.result.kind != "experimental"
        if not (one.other_organism(other) or _separate_runs(one, other, overlaps))
    )


def _separate_runs(a: CorrectedSet, b: CorrectedSet, overlaps: Overlaps) -> bool:
    pairs = overlaps.get((a.name, b.name), overlaps.get((b.name, a.name)))
    return pairs is not None and a.same_predictor(b) and pairs.total() < FEW * min(a.calls.proteins, b.calls.proteins)
