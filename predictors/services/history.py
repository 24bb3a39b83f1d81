"""How well a predictor did, across versions and benchmarks."""

from datetime import datetime
from functools import lru_cache
from typing import Any

from django.http import Http404

from predictors.domain.errors import InputError
from predictors.domain.performance import accuracy
from predictors.models import Predictor, StatusChange
from predictors.services.snapshot import Registry, registry


def statuses(as_of: datetime | None, **which: Any) -> dict[int, str]:
    """The status that each matrix had then, by id. `which` filters the matrices."""
    changes = StatusChange.objects.filter(**{f"matrix__{name}": value for name, value in which.items()})
    return dict((changes.filter(event__at__lte=as_of) if as_of else changes).values_list("matrix", "status"))


def predictor_history(predictor: Predictor, as_of: datetime | None = None) -> list[dict[str, Any]]:
    found = statuses(as_of, version__predictor=predictor)
    if as_of and not found:
        raise Http404("The registry held no matrix for this predictor then.")
    known = registry()
    return [matrix_row(pk, status, known) for pk, status in sorted(found.items())]


def matrix_row(pk: int, status: str, known: Registry) -> dict[str, Any]:
    row, candidate = known.matrices[pk], known.candidates[pk]
    return {
        "id": pk,
        "version": candidate.version,
        "scheme": candidate.scheme.slug,
        "benchmark": row.benchmark,
        "status": status,
        "accuracy": matrix_accuracy(pk, known),
        "proteins": candidate.matrix.total,
        "independent": row.independent,
        "created": row.created,
    }


def matrix_accuracy(pk: int, known: Registry) -> float | None:
    """None also if a change of label rules has left one of the matrix's names unmapped."""
    measured = _accuracies(known)
    if pk not in measured:
        try:
            measured[pk] = accuracy(known.in_classes(pk))
        except InputError:
            measured[pk] = None
    return measured[pk]


@lru_cache(maxsize=1)
def _accuracies(known: Registry) -> dict[int, float | None]:
    """Filled as lists ask, and dropped when the registry changes."""
    return {}
