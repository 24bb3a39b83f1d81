"""How well versions do on benchmarks: one predictor over time, and all of them on one benchmark."""

from datetime import datetime

import msgspec
from msgspec import Struct, structs

from distributions.models import Ensemble
from distributions.stats.ensembles.training import MemberScore
from predictors.domain.errors import InputError, NotFound
from predictors.domain.grouping import by_key
from predictors.domain.performance import Performance, performance
from predictors.models import Predictor
from predictors.models.predictors import oldest_first
from predictors.services.accuracy_history import PastMatrix, past_matrix, predictor_history
from predictors.services.retired import retired_refs
from predictors.services.snapshot import Snapshot, load_registry

Key = tuple[str, str, tuple[str, ...]]


class MeasuredMatrix(Performance, kw_only=True, frozen=True):
    """A matrix with every figure of its performance."""

    id: int
    version: str
    scheme: str
    benchmark: str
    organisms: list[str]
    mode: str
    status: str
    proteins: int
    independent: bool | None
    created: datetime


class Board(Struct):
    """A benchmark, which goes by the `id` of any of its matrices. `best` is its most accurate version."""

    id: int
    benchmark: str
    scheme: str
    organisms: list[str]
    entries: int
    best: str
    accuracy: float | None


class Leaderboard(Board):
    """A benchmark's matrices, ranked. With `same_sizes`, all its matrices count as many proteins of each class.

    `members` has each ensemble, by its ref, followed by its members on the same proteins.
    """

    same_sizes: bool
    matrices: list[MeasuredMatrix]
    members: dict[str, list[MemberScore]]


def predictor_performance(predictor: Predictor, as_of: datetime | None = None) -> list[MeasuredMatrix]:
    """Every matrix, whatever its status, from the oldest version to the newest."""
    rows, registry = predictor_history(predictor, as_of).matrices, load_registry(as_of)
    versions = oldest_first(version for version in registry.versions.values() if version.predictor_id == predictor.pk)
    places = {version.ref: place for place, version in enumerate(versions)}
    return [_measured(row, registry) for row in sorted(rows, key=lambda row: places[row.version])]


def leaderboards(as_of: datetime | None = None) -> list[Board]:
    """Each benchmark with an approved matrix, the most contested first."""
    registry = load_registry(as_of)
    if as_of and not registry.matrices:
        raise NotFound("The registry held no matrix then.")
    found = [_board(ids, registry) for ids in _boards(registry, as_of).values()]
    return sorted(found, key=lambda board: (-board.entries, board.benchmark, board.id))


def leaderboard(matrix: int, as_of: datetime | None = None) -> Leaderboard:
    """The approved matrices on the same benchmark as this one, the most accurate first."""
    registry = load_registry(as_of)
    ids = _boards(registry, as_of).get(_board_of(matrix, registry)) if matrix in load_registry().matrices else None
    if not ids:
        raise NotFound("This benchmark has no approved matrix of a predictor in use, or had none then.")
    rows = [_measured(past_matrix(pk, registry), registry) for pk in ids]
    sizes = [{name: one.proteins for name, one in row.classes.items() if one.proteins} for row in rows]
    members = {
        ref: msgspec.convert([report | {"name": ref}, *report["members"]], list[MemberScore])
        for ref, report in Ensemble.objects.filter(matrix__in=ids).values_list("version__ref", "report")
        if "right" in report
    }
    same = all(one == sizes[0] for one in sizes)
    return Leaderboard(**structs.asdict(_board(ids, registry)), same_sizes=same, matrices=rows, members=members)


def _board_of(matrix: int, registry: Snapshot) -> Key:
    """Accuracies in different schemes, or on different organisms' parts of a benchmark, cannot be ranked together."""
    candidate = registry.candidates[matrix]
    return candidate.benchmark, candidate.scheme.slug, tuple(sorted(one.name for one in candidate.organisms))


def _boards(registry: Snapshot, as_of: datetime | None) -> dict[Key, list[int]]:
    """The approved matrices by benchmark, less those of retired ensembles."""
    retired = retired_refs(as_of)
    in_use = [int(pk) for pk, one in registry.by_name.matrices.items() if one.version not in retired]
    in_use.sort(key=lambda pk: (-(registry.accuracy(pk) or 0), pk))
    return by_key((_board_of(pk, registry), pk) for pk in in_use)


def _board(ranked: list[int], registry: Snapshot) -> Board:
    benchmark, scheme, organisms = _board_of(ranked[0], registry)
    best, accuracy = registry.candidates[ranked[0]].version, registry.accuracy(ranked[0])
    return Board(min(ranked), benchmark, scheme, list(organisms), len(ranked), best, accuracy)


def _measured(row: PastMatrix, registry: Snapshot) -> MeasuredMatrix:
    candidate = registry.candidates[row.id]
    try:
        figures = performance(registry.in_classes(row.id))
    except InputError:
        figures = Performance()
    organisms = [one.name for one in candidate.organisms]
    return MeasuredMatrix(**structs.asdict(row) | structs.asdict(figures), mode=candidate.mode, organisms=organisms)
