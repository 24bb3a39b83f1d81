"""Results in the same classes, side by side: which are pooled, which give the best estimate, and how far apart."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations

import msgspec

from distributions.analysis.answers import Comparison, Distance, Distribution
from distributions.analysis.corrected import Corrected
from distributions.analysis.overlap import Pairs, agreement
from distributions.analysis.parts import MOST, is_oversize
from distributions.stats.distances import differences, distance, metric_named
from distributions.stats.estimate import Estimate, all_classes
from distributions.stats.estimators import estimators
from distributions.stats.pooled import pool
from predictors.domain.errors import InputError
from predictors.domain.notes import Note

# By the names of two results, with the labels in that order. A pair is absent where either has no ids.
Overlaps = Mapping[tuple[str, str], Pairs]
SameProteins = Callable[[Corrected, Corrected], bool]


def compare(
    members: Sequence[Corrected],
    overlaps: Overlaps,
    *,
    method: str = "robust",
    metric: str = "euclidean",
    one_proteome: bool = False,
    distances: bool = True,
) -> Comparison:
    """Pools and compares all but the partial results.

    `overlaps` name each pair in the order of `members`. With `one_proteome`, someone has said that all are of one
    proteome, so two sets that have no id in common merely name its proteins differently.
    """
    metric_named(metric)
    check_method(method, (name for one in members for name in one.result.estimates))
    same_proteins = partial(of_same_proteins, overlaps=overlaps, one_proteome=one_proteome)
    wholes = [one for one in members if not one.result.partial]
    # An ensemble says nothing that its members do not.
    eligible = [one for one in wholes if one.correction.matrix and one.result.kind == "computational"]
    pooled_from = _largest_pool(eligible, same_proteins)
    pooled = pool([one.correction for one in pooled_from]) if pooled_from else None
    predictions = [one for one in wholes if one.result.kind != "experimental"] or wholes
    best_from = []
    if one_proteome or all(same_proteins(a, b) for a, b in combinations(predictions, 2)):
        best_from = pooled_from or _newest_of_one(
            eligible or [one for one in predictions if one.correction.matrix] or predictions
        )
    pairs = combinations(wholes, 2) if distances else ()
    return Comparison(
        classes=list(all_classes([one.correction.classes for one in wholes])),
        best=distribution(pooled or best_from[0].correction.reported) if best_from else None,
        best_from=[one.name for one in best_from],
        pooled=distribution(pooled) if pooled else None,
        pooled_from=[one.name for one in pooled_from],
        distances=[_distance(a, b, overlaps.get((a.name, b.name)), method, metric) for a, b in pairs],
        results=[one.result for one in members],
        notes=_not_pooled(eligible, pooled_from),
    )


def of_same_proteins(a: Corrected, b: Corrected, overlaps: Overlaps, one_proteome: bool = False) -> bool:
    pairs = overlaps.get((a.name, b.name), overlaps.get((b.name, a.name)))
    if pairs is None and not one_proteome:
        # Tables of counts are taken to be of the same proteins, unless they are two runs of one tool.
        one_run_each = not a.same_predictor(b) or a.result.version != b.result.version
        return one_run_each and not a.other_organism(b)
    smaller, larger = sorted([a.result.proteins, b.result.proteins])
    joined = pairs.total() >= MOST * smaller if pairs else one_proteome
    return joined and not is_oversize(larger, smaller) and not a.other_organism(b)


def check_method(method: str, stored: Iterable[str] = ()) -> None:
    """Refuses an estimate that neither an installed estimator nor a `stored` result gives."""
    methods = dict.fromkeys([*estimators(), *stored])
    if method not in methods:
        raise InputError(f"there is no method '{method}'; choose from {', '.join(methods)}")


def distribution(estimate: Estimate) -> Distribution:
    return msgspec.convert(estimate.to_json(), Distribution)


def _largest_pool(eligible: Sequence[Corrected], same_proteins: SameProteins) -> list[Corrected]:
    """The most results that are from different predictors and of the same proteins, or none if no two are."""
    ranked = sorted(eligible, key=lambda one: -one.recency)
    largest: list[Corrected] = []
    for start in range(len(ranked)):
        if len(ranked) - start <= len(largest):
            break
        chosen: list[Corrected] = []
        for one in ranked[start:]:
            if all(not one.same_predictor(other) and same_proteins(one, other) for other in chosen):
                chosen.append(one)
        largest = max(largest, chosen, key=len)
    return [one for one in eligible if one in largest] if len(largest) > 1 else []


def _newest_of_one(candidates: Sequence[Corrected]) -> list[Corrected]:
    """The newest version, if all are of one predictor. Among several that cannot be pooled, nothing decides."""
    newest = [one for one in candidates if one.recency == max(other.recency for other in candidates)]
    return newest if len(newest) == 1 and _one_predictor(candidates) else []


def _one_predictor(members: Sequence[Corrected]) -> bool:
    return all(members[0].same_predictor(other) for other in members[1:])


def _not_pooled(eligible: Sequence[Corrected], pooled: Sequence[Corrected]) -> list[Note]:
    left_out = [one.name for one in eligible if one not in pooled]
    if not left_out or _one_predictor(eligible):
        return []
    rule = "Pooling needs different predictors on the same proteins, and files with ids must share them."
    return [Note("not-pooled", f"Not pooled: {', '.join(left_out)}. {rule}")]


def _distance(a: Corrected, b: Corrected, pairs: Pairs | None, method: str, metric: str) -> Distance:
    # A reference needs no correction. A predictor that has none is set against the other's raw shares: like with like.
    uncorrected = [one for one in (a, b) if method not in one.correction.estimates]
    if len(uncorrected) == 2 or any(one.result.kind != "experimental" for one in uncorrected):
        method = "raw"
    first, second = (one.correction.estimates[one.result.estimate_used(method)] for one in (a, b))
    return Distance(
        **msgspec.structs.asdict(distance(first, second, metric)),
        a=a.name,
        b=b.name,
        method=method,
        metric=metric,
        differences=differences(first, second),
        agreement=agreement(pairs or Pairs(), a.classes, b.classes),
    )
