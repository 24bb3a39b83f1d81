"""How well versions do on benchmarks: one predictor over time, and all of them on one benchmark."""

from collections import defaultdict
from datetime import datetime
from typing import Any

import msgspec
from django.http import Http404

from predictors.domain.errors import InputError
from predictors.domain.performance import Performance, performance
from predictors.models import ConfusionMatrix, Predictor
from predictors.models.predictors import oldest_first
from predictors.services.accuracy_history import matrix_accuracy, matrix_row, predictor_history
from predictors.services.snapshot import Registry, load_registry

Board = tuple[str, str, tuple[str, ...]]


def predictor_performance(predictor: Predictor, as_of: datetime | None = None) -> list[dict[str, Any]]:
    """Every matrix, whatever its status, from the oldest version to the newest."""
    rows, registry = predictor_history(predictor, as_of), load_registry(as_of)
    versions = oldest_first(version for version in registry.versions.values() if version.predictor_id == predictor.pk)
    places = {version.ref: place for place, version in enumerate(versions)}
    return [_measured(row, registry) for row in sorted(rows, key=lambda row: places[row["version"]])]


def leaderboards(as_of: datetime | None = None) -> list[dict[str, Any]]:
    """Each benchmark with an approved matrix, the most contested first. It goes by the id of any of its matrices."""
    registry = load_registry(as_of)
    if as_of and not registry.matrices:
        raise Http404("The registry held no matrix then.")
    found = [
        _heading(board, ids)
        | {"best": registry.candidates[ids[0]].version, "accuracy": matrix_accuracy(ids[0], registry)}
        for board, ids in _boards(registry).items()
    ]
    return sorted(found, key=lambda board: (-board["entries"], board["benchmark"], board["id"]))


def leaderboard(matrix: int, as_of: datetime | None = None) -> dict[str, Any]:
    """The approved matrices on the same benchmark as this one, the most accurate first."""
    registry = load_registry(as_of)
    board = _board_of(matrix, registry) if matrix in load_registry().matrices else None
    ids = _boards(registry).get(board) if board else None
    if not (board and ids):
        raise Http404("This benchmark has no approved matrix, or had none then.")
    rows = [_measured(matrix_row(pk, registry), registry) for pk in ids]
    sizes = [{name: one["proteins"] for name, one in row["classes"].items() if one["proteins"]} for row in rows]
    return _heading(board, ids) | {"same_sizes": all(one == sizes[0] for one in sizes), "matrices": rows}


def _board_of(matrix: int, registry: Registry) -> Board:
    """Accuracies in different schemes, or on different organisms' parts of a benchmark, cannot be ranked together."""
    candidate = registry.candidates[matrix]
    return candidate.benchmark, candidate.scheme.slug, tuple(sorted(one.name for one in candidate.organisms))


def _boards(registry: Registry) -> dict[Board, list[int]]:
    approved = [pk for pk, row in registry.matrices.items() if row.status == ConfusionMatrix.Status.APPROVED]
    boards = defaultdict(list)
    for pk in sorted(approved, key=lambda pk: (-(matrix_accuracy(pk, registry) or 0), pk)):
        boards[_board_of(pk, registry)].append(pk)
    return boards


def _heading(board: Board, ids: list[int]) -> dict[str, Any]:
    benchmark, scheme, organisms = board
    return {"id": min(ids), "benchmark": benchmark, "scheme": scheme, "organisms": list(organisms), "entries": len(ids)}


def _measured(row: dict[str, Any], registry: Registry) -> dict[str, Any]:
    candidate = registry.candidates[row["id"]]
    try:
        figures = performance(registry.in_classes(row["id"]))
    except InputError:
        figures = Performance()
    return (
        row
        | msgspec.to_builtins(figures)
        | {"mode": candidate.mode, "organisms": [one.name for one in candidate.organisms]}
    )
