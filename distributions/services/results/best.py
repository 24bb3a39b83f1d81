"""Reading a proteome's stored best estimates, now or at a past moment."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from distributions.analysis.answers import Answer, Comparison, Distribution, LabelsUsed, ProteomeComparison, Software
from distributions.models import BestEstimate, Proteome, Result
from distributions.services.results.stored import answer_from, stored_results
from distributions.stats.correction import estimator_versions
from distributions.stats.estimators import label_estimators
from predictors.domain.notes import Note
from predictors.services.snapshot import load_registry

# Raise this when pooling or the model of true labels gives other numbers: stored estimates are then computed again.
BEST_VERSION = "1"
NOT_ON_SHARED = Note("labels-unused", "True labels count in the whole proteome's best estimate, not in this one.")
FROM_ALL = Note("best-of-all", "The best estimate is the proteome's own, and also rests on methods that are not shown.")
NOT_CURRENT = Note("not-current", "This best estimate is no longer in force: its results or labels have changed.")


class Best(Answer, kw_only=True):
    """The distribution to report for a proteome. It is from the `results` of the versions `sources`, and any labels."""

    shares: Distribution
    sources: list[str]
    results: list[int]
    labels: LabelsUsed | None = None
    notes: list[Note] = []


class StoredBest(Best, kw_only=True):
    """A best estimate, in force from `created` until `ended`. `id` is null where its results alone give it.

    `cause` is the summary of the `event` that brought it about.
    """

    id: int | None
    scheme: str
    created: datetime
    ended: datetime | None
    event: int
    cause: str
    software: Software


class BestHistory(Answer):
    """A proteome's best estimates in one scheme, oldest first."""

    history: list[StoredBest]


def model_versions() -> dict[str, str]:
    """The versions of all that stored numbers are computed with: each estimator, and the best estimate."""
    return (
        estimator_versions() | {name: one.version for name, one in label_estimators().items()} | {"best": BEST_VERSION}
    )


def stored_best(row: BestEstimate, as_of: datetime | None = None) -> StoredBest:
    return StoredBest(
        **asdict(msgspec.json.decode(row.numbers, type=Best)),
        id=row.pk,
        scheme=load_registry(as_of).schemes[row.scheme_id].slug,
        created=row.created,
        ended=row.ended_as_of(as_of),
        event=row.event_id,
        cause=row.event.summary,
        software=msgspec.convert(row.software, Software),
    )


def with_stored_best(
    compared: ProteomeComparison, proteome: Proteome, as_of: datetime | None, *, shared: bool
) -> ProteomeComparison:
    """The comparison with the best estimate that was in force.

    Without labels, a choice of other methods has its own.
    """
    rows = BestEstimate.objects.in_force(as_of).filter(proteome=proteome.pk)
    row = rows.filter(scheme=load_registry(as_of).scheme_ids[compared.scheme]).first() if compared.scheme else None
    if row is None:
        return compared
    best = msgspec.json.decode(row.numbers, type=Best)
    if shared:
        return replace(compared, notes=[*[NOT_ON_SHARED] * bool(best.labels), *compared.notes])
    if not best.labels and best.results != [one.id for one in compared.results if one.name in compared.best_from]:
        return compared
    beyond = not {one.name for one in compared.results}.issuperset(best.sources)
    return replace(compared, **_fields(best, [*[FROM_ALL] * beyond, *compared.notes]), best_id=row.pk)


def as_comparison(row: BestEstimate, as_of: datetime | None = None) -> Comparison:
    """A best estimate beside the results that it is from, for its figure and its methods text."""
    best, registry = stored_best(row, as_of), load_registry(as_of)
    found, scheme = Result.objects.in_bulk(best.results), registry.schemes[row.scheme_id]
    answers = [answer for pk in best.results if pk in found and (answer := answer_from([found[pk]], scheme, registry))]
    notes = [NOT_CURRENT] * bool(best.ended)
    return Comparison(
        classes=list(best.shares), results=list(stored_results(answers, row.created)), **_fields(best, notes)
    )


def _fields(best: Best, notes: Sequence[Note]) -> dict[str, Any]:
    return {"best": best.shares, "best_from": best.sources, "labels": best.labels, "notes": [*best.notes, *notes]}
