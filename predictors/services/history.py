"""How well a predictor did, across versions and benchmarks."""

from datetime import datetime
from typing import Any

from django.http import Http404

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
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
        "accuracy": _accuracy(pk, known),
        "proteins": candidate.matrix.total,
        "independent": row.independent,
        "created": row.created,
    }


def _accuracy(pk: int, known: Registry) -> float | None:
    try:
        cells = {names: count for names, count in known.in_classes(pk).cells().items() if names[0] != NO_CALL}
    except InputError:
        return None
    called = sum(cells.values())
    return sum(count for (row, column), count in cells.items() if row == column) / called if called else None
