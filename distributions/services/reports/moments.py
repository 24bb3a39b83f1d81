"""The moments at which a proteome's comparison, or its best estimate, changed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain, groupby, islice, pairwise
from typing import NamedTuple

from distributions.charts.exports import MAX_SHOWN
from distributions.models import Proteome, Result
from distributions.services.results.best import StoredBest
from distributions.services.results.best_of_results import best_history
from distributions.services.results.selection import Kind, choose_answers, shortlist
from distributions.services.results.stored import ResultInScheme
from predictors.domain.errors import NotFound
from predictors.domain.schemes import Scheme
from predictors.models import EVER, Predictor
from predictors.services.snapshot import Snapshot


class Moment(NamedTuple):
    """What was in force from `at` on: the `answers` by predictor, and the best estimate."""

    at: datetime
    event: int
    answers: dict[str, ResultInScheme]
    best: StoredBest | None = None


EMPTY = Moment(EVER, 0, {})  # what the first step starts from


def last_moments(
    proteome: Proteome, results: Sequence[Result], scheme: Scheme, registry: Snapshot, as_of: datetime | None, most: int
) -> list[Moment]:
    """The last `most` of them, oldest first. True labels change the best estimate without any new result."""
    moments = list(islice(_newest_first(results, scheme, registry, as_of), most))[::-1]
    history: list[StoredBest] = []
    with suppress(NotFound):  # All its sets had been withdrawn.
        history = best_history(proteome, scheme.slug, as_of, since=moments[0].at) if moments else []
    for best in history:
        if earlier := sum(moment.at <= best.created for moment in moments):
            last = moments[earlier - 1]
            # A best estimate is stored just after the results of the same event, and is part of their step.
            moments[earlier - (last.event == best.event) : earlier] = [Moment(best.created, best.event, last.answers)]
    return [
        moment._replace(best=next((one for one in history if one.created <= moment.at < (one.ended or EVER)), None))
        for moment in moments[-most:]
    ]


def followed(
    results: Sequence[Result], current: Sequence[Result], scheme: Scheme, registry: Snapshot
) -> tuple[list[Result], int]:
    """The results of as many predictors as fit, those compared now first, and how many others there are."""

    def predictor(result: Result) -> Predictor:
        return registry.versions[result.version_id].predictor

    # One that was overtaken before it was computed was never in force.
    fitting = [one for one in results if scheme.covers(registry.schemes[one.scheme_id]) and one.created != one.ended]
    compared = [answer.result for answer in shortlist(choose_answers(current, registry, scheme.slug)[1])]
    tools = [tool for tool in dict.fromkeys(map(predictor, [*compared, *fitting])) if tool.kind != Kind.EXPERIMENTAL]
    kept = set(tools[:MAX_SHOWN])
    return [one for one in fitting if predictor(one) in kept], len(tools) - len(kept)


def _newest_first(
    results: Sequence[Result], scheme: Scheme, registry: Snapshot, as_of: datetime | None
) -> Iterator[Moment]:
    """The comparison as each event left it. Events that left it as it was are no steps."""
    began = {one: (one.created, one.event_id) for one in results}
    ended = {one: (at, one.ended_by_id or 0) for one in results if (at := one.ended_as_of(as_of))}

    def after(change: tuple[datetime, int]) -> Moment:
        in_force = [one for one in results if began[one] <= change < ended.get(one, (EVER, 0))]
        answers = [one for one in choose_answers(in_force, registry, scheme.slug)[1] if not one.result.problem]
        return Moment(*change, {registry.versions[one.result.version_id].predictor.slug: one for one in answers})

    events = groupby(sorted({*began.values(), *ended.values()}, reverse=True), key=lambda change: change[1])
    moments = chain((after(max(changes)) for _, changes in events), [EMPTY])
    return (moment for moment, before in pairwise(moments) if moment.answers != before.answers)
