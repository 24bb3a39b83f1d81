"""Several methods' results on one proteome, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from distributions.stats.correction import Correction
from distributions.stats.distances import differences, distance, metric_named
from distributions.stats.estimate import all_classes
from distributions.stats.estimators import estimators
from distributions.stats.pooled import pool
from predictors.domain.errors import InputError


@dataclass(frozen=True)
class Entry:
    """`pooled` lets a result into the pool, if it has a matrix; `compared` lets it into the distances."""

    name: str
    correction: Correction
    pooled: bool = True
    compared: bool = True


def compare(entries: Sequence[Entry], method: str = "robust", metric: str = "euclidean") -> dict[str, Any]:
    metric_named(metric)
    methods = all_classes([list(estimators()), *(list(entry.correction.estimates) for entry in entries)])
    if method not in methods:
        raise InputError(f"there is no method '{method}'; choose from {', '.join(methods)}")
    members = [entry for entry in entries if entry.pooled and entry.correction.matrix]
    if len(members) < 2:
        members = []
    return {
        "classes": list(all_classes([entry.correction.classes for entry in entries])),
        "pooled": pool([entry.correction for entry in members]).to_json() if members else None,
        "pooled_from": [entry.name for entry in members],
        "distances": [
            _pair(a, b, method, metric) for a, b in combinations([entry for entry in entries if entry.compared], 2)
        ],
    }


def _pair(a: Entry, b: Entry, method: str, metric: str) -> dict[str, Any]:
    if method not in a.correction.estimates or method not in b.correction.estimates:
        method = "raw"
    first, second = a.correction.estimates[method], b.correction.estimates[method]
    return {
        "a": a.name,
        "b": b.name,
        "method": method,
        "metric": metric,
        **distance(first, second, metric),
        "differences": differences(first, second),
    }
