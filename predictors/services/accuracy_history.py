"""How well a predictor did, across versions and benchmarks."""

from datetime import datetime

from msgspec import Struct

from predictors.domain.errors import NotFound
from predictors.models import Predictor
from predictors.services.snapshot import Snapshot, load_registry


class PastMatrix(Struct):
    """A matrix in its predictor's history. `accuracy` is over the proteins that have a call."""

    id: int
    version: str
    scheme: str
    benchmark: str
    status: str
    accuracy: float | None
    proteins: int
    independent: bool | None
    created: datetime


class AccuracyHistory(Struct):
    matrices: list[PastMatrix]


def predictor_history(predictor: Predictor, as_of: datetime | None = None) -> AccuracyHistory:
    registry = load_registry(as_of)
    found = [
        pk for pk, row in registry.matrices.items() if registry.versions[row.version_id].predictor_id == predictor.pk
    ]
    if as_of and not found:
        raise NotFound("the registry held no matrix for this predictor then")
    return AccuracyHistory([past_matrix(pk, registry) for pk in found])


def past_matrix(pk: int, registry: Snapshot) -> PastMatrix:
    row, one = registry.matrices[pk], registry.candidates[pk]
    figures = registry.accuracy(pk), one.matrix.total
    return PastMatrix(
        pk, one.version, one.scheme.slug, row.benchmark, row.status, *figures, row.independent, row.created
    )
