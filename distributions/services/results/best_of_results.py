"""The best estimate from stored results alone, and a proteome's history of best estimates."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, zip_longest
from typing import Any, cast

from msgspec.structs import asdict

from distributions.analysis.answers import Comparison, StoredResult
from distributions.analysis.comparison import compare
from distributions.analysis.corrected import Corrected
from distributions.models import BestEstimate, Proteome, Result
from distributions.services.results.best import Best, StoredBest, stored_best
from distributions.services.results.comparisons import members_of
from distributions.services.results.overlaps import overlaps_of
from distributions.services.results.selection import (
    OUTLINE,
    choose_answers,
    in_full,
    marked_results,
    standing,
)
from distributions.services.results.stored import ResultInScheme, corrections
from predictors.domain.schemes import Scheme
from predictors.models import EVER, Event
from predictors.services.snapshot import Snapshot, load_registry


def whole_members(answers: Sequence[ResultInScheme], registry: Snapshot, as_of: datetime | None) -> list[Corrected]:
    """The answers that have numbers and are no small part of the proteome."""
    answers = [answer for answer in in_full(answers) if not answer.result.problem]
    members = members_of(answers, marked_results(answers, as_of), corrections(answers), registry)
    return [one for one in members if not one.result.partial]


def compared_alone(proteome: Proteome, members: Sequence[Corrected]) -> Comparison:
    """The members' comparison with no labels, distances or notes."""
    sets = {one.name: cast(StoredResult, one.result).prediction_set for one in members}
    compared = compare(members, overlaps_of(proteome, sets), one_proteome=True, distances=False)
    compared.notes = []
    return compared


def best_in(compared: Comparison) -> Best | None:
    """The best estimate of a comparison of stored results, if it has one."""
    ids = [cast(StoredResult, one).id or 0 for one in compared.results if one.name in compared.best_from]
    if compared.best is None:
        return None
    return Best(
        shares=compared.best, sources=compared.best_from, results=ids, labels=compared.labels, notes=compared.notes
    )


def best_history(
    proteome: Proteome, scheme: str = "", as_of: datetime | None = None, since: datetime | None = None
) -> list[StoredBest]:
    """A proteome's best estimates, oldest first.

    With no scheme named, in that of the comparison. Those that ended by `since` may be left out.
    """
    registry = load_registry(as_of)
    question, _ = choose_answers(standing(proteome, as_of), registry, scheme)
    if question is None:
        return []
    until = {"proteome": proteome, "created__lte": as_of or EVER}
    schemes = [registry.scheme_ids[slug] for slug in (question.slug, *question.groups)]
    rows = BestEstimate.objects.filter(scheme__in=schemes, **until).select_related("event")
    # Where a finer scheme had labels before this one existed, the results alone were not the best estimate.
    stored = [one for row in rows if (one := stored_best(row, as_of)).scheme == question.slug or one.labels]
    history = [one for one in stored if one.scheme == question.slug]
    results = list(Result.objects.filter(**until).only(*OUTLINE, "created", "ended", "event", "ended_by"))
    changed: list[Result | BestEstimate] = [*results, *rows]
    causes = {one.ended: one.ended_by_id for one in changed} | {one.created: one.event_id for one in changed}
    for answers, start, end in _periods(results, stored, question, registry, as_of):
        # One event's results are stored one after another, and only what they end in counts.
        if end and (causes[end] == causes[start] or (since and end <= since)):
            continue
        members = whole_members(answers, registry, start)
        if best := best_in(compared_alone(proteome, members)):
            event, software = Event.objects.get(pk=causes[start] or 0), cast(StoredResult, members[-1].result).software
            when: dict[str, Any] = {"created": start, "ended": end, "event": event.pk, "cause": event.summary}
            history.append(StoredBest(**asdict(best) | when, id=None, scheme=question.slug, software=software))
    return sorted(history, key=lambda best: best.created)


def _periods(
    results: Sequence[Result], stored: Sequence[StoredBest], scheme: Scheme, registry: Snapshot, as_of: datetime | None
) -> list[tuple[list[ResultInScheme], datetime, datetime | None]]:
    """Each time in which the same results were in force, and no best estimate was stored: those, its start and end."""

    def holds(one: Result | StoredBest, moment: datetime) -> bool:
        return one.created <= moment < (one.ended or EVER)

    def answers_at(moment: datetime) -> list[ResultInScheme]:
        if any(holds(best, moment) for best in stored):
            return []
        return choose_answers([one for one in results if holds(one, moment)], registry, scheme.slug)[1]

    everything: list[Result | StoredBest] = [*results, *stored]
    changes = {moment for one in everything for moment in (one.created, one.ended) if moment}
    moments = sorted(one for one in changes if one <= (as_of or EVER))
    began = [(answers, next(alike)) for answers, alike in groupby(moments, answers_at)]
    ends = [start for _, start in began[1:]]
    return [(answers, start, end) for (answers, start), end in zip_longest(began, ends) if answers]
