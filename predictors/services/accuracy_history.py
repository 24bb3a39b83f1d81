"""How well a predictor did, across versions and benchmarks."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from django.http import Http404

from predictors.domain.errors import InputError
from predictors.domain.performance import accuracy
from predictors.models import Predictor
from predictors.services.snapshot import Registry, load_registry


def predictor_history(predictor: Predictor, as_of: datetime | None = None) -> list[dict[str, Any]]:
    registry = load_registry(as_of)
    found = [
        pk for pk, row in registry.matrices.items() if registry.versions[row.version_id].predictor_id == predictor.pk
    ]
    if as_of and not found:
        raise Http404("The registry held no matrix for this predictor then.")
    return [matrix_row(pk, registry) for pk in found]


def matrix_row(pk: int, registry: Registry) -> dict[str, Any]:
    row, candidate = registry.matrices[pk], registry.candidates[pk]
    return {
        "id": pk,
        "version": candidate.version,
        "scheme": candidate.scheme.slug,
        "benchmark": row.benchmark,
        "status": row.status,
        "accuracy": matrix_accuracy(pk, registry),
        "proteins": candidate.matrix.total,
        "independent": row.independent,
        "created": row.created,
    }


def matrix_accuracy(pk: int, registry: Registry) -> float | None:
    """None also if a change of label rules has left one of the matrix's names unmapped."""
    measured = _accuracies(registry)
    if pk not in measured:
        try:
            measured[pk] = accuracy(registry.in_classes(pk))
        except InputError:
            measured[pk] = None
    return measured[pk]


@lru_cache(maxsize=4)
def _accuracies(registry: Registry) -> dict[int, float | None]:
    """Filled as lists ask, for each state of the registry."""
    return {}
