"""How a proteome's shares and distances moved as versions, matrices and uploads changed."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations, groupby, islice
from typing import NamedTuple

import numpy as np
from django.db.models import Subquery
from django.db.models.functions import Coalesce
from msgspec import Struct, structs

from distributions.analysis.answers import Distribution, StoredResult
from distributions.analysis.comparison import check_method
from distributions.analysis.parts import whole_size
from distributions.models import Proteome, Result
from distributions.services.reports.record import Cause
from distributions.services.reports.shown import Shown
from distributions.services.results.selection import (
    MAX_SHOWN,
    OUTLINE,
    Kind,
    choose_answers,
    in_full,
    marked,
    shortlist,
)
from distributions.services.results.stored import ResultInScheme, stored_results
from distributions.stats.distances import metric_named
from predictors.domain.errors import NotFound
from predictors.domain.schemes import Scheme
from predictors.models import Event, Predictor
from predictors.services.snapshot import Registry, load_registry

STEPS = 20


State = dict[str, StoredResult]  # by predictor


class StepResult(Shown, kw_only=True):
    id: int | None
    name: str
    predictor: str
    shares: Distribution


class StepDistance(Struct):
    a: str
    b: str
    method: str
    value: float


class LargestMove(Struct):
    name: str
    value: float


class StepChange(Struct):
    """What became of one predictor's result, from the id `before` to the id `after`.

    `change` is added, removed, version, calls, matrix or settings.
    """

    name: str
    change: str
    before: int | None
    after: int | None
    largest_move: LargestMove | None


class Step(Struct):
    """The comparison as one event left it. As `as_of`, `at` gives the whole of that comparison."""

    at: datetime
    cause: Cause
    changes: list[StepChange]
    results: list[StepResult]
    distances: list[StepDistance]


class Timeline(Struct):
    """`earlier` is the `as_of` that gives the steps before these. `left_out` counts predictors that do not fit."""

    proteome: str
    scheme: str | None
    classes: list[str]
    metric: str
    left_out: int
    earlier: datetime | None
    steps: list[Step]


class _Moment(NamedTuple):
    """`answers` are those in force from `at` on, by predictor."""

    at: datetime
    event: int
    answers: dict[str, ResultInScheme]


def timeline(
    proteome: Proteome,
    *,
    scheme: str = "",
    method: str = "robust",
    metric: str = "euclidean",
    as_of: datetime | None = None,
) -> Timeline:
    """The last steps up to `as_of`, oldest first. Each is the default comparison as one event left it."""
    check_method(method)
    registry = load_registry(as_of)
    stored = Result.objects.filter(proteome=proteome).only(*OUTLINE, "created", "ended", "event", "ended_by")
    results = list(stored.filter(created__lte=as_of) if as_of else stored)
    if as_of and not results:
        raise NotFound("The registry held no result for this proteome then.")
    current = [one for one in results if not one.ended_as_of(as_of)]
    question = choose_answers(current, registry, scheme)[0] or choose_answers(results, registry)[0]
    followed, left_out = _followed(results, current, question, registry) if question else ([], 0)
    steps = list(islice(_newest_first(followed, question, registry, as_of), STEPS + 1))[::-1] if question else []
    before = steps.pop(0) if len(steps) > STEPS else None
    states = [before.answers if before else {}, *(step.answers for step in steps)]
    used = in_full(list({answer.result: answer for state in states for answer in state.values()}.values()))
    rows = {row.id: _as_then(row) for row in stored_results(used, as_of)}
    shown = [{slug: rows[answer.result.pk] for slug, answer in state.items()} for state in states]
    classes = list(question.names) if question else []
    events = Event.objects.select_related("actor").in_bulk([step.event for step in steps])
    told = [
        Step(
            step.at,
            Cause.of(events[step.event]),
            _changes(old, new, classes, method),
            *_state(new, classes, method, metric),
        )
        for step, old, new in zip(steps, shown, shown[1:], strict=False)
    ]
    slug, earlier = question.slug if question else None, before.at if before else None
    return Timeline(proteome.slug, slug, classes, metric, left_out, earlier, told)


def last_change(proteome: Proteome) -> Cause | None:
    """The cause of the latest change to any of its results."""
    ordered = Result.objects.filter(proteome=proteome).order_by(Coalesce("ended", "created").desc())
    latest = ordered.values_list(Coalesce("ended_by", "event"))[:1]
    event = Event.objects.select_related("actor").filter(pk=Subquery(latest)).first()
    return Cause.of(event) if event else None


def _followed(
    results: Sequence[Result], current: Sequence[Result], scheme: Scheme, registry: Registry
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
    results: Sequence[Result], scheme: Scheme, registry: Registry, as_of: datetime | None
) -> Iterator[_Moment]:
    """Undoes one event after another. Events that left the comparison as it was are no steps."""
    moves = [(one.created, one.event_id, True, one) for one in results]
    moves += [(ended, one.ended_by_id or 0, False, one) for one in results if (ended := one.ended_as_of(as_of))]
    moves.sort(key=lambda move: move[:2], reverse=True)
    in_force = {one for one in results if not one.ended_as_of(as_of)}

    def compared() -> dict[str, ResultInScheme]:
        answers = choose_answers(list(in_force), registry, scheme.slug)[1]
        return {
            registry.versions[one.result.version_id].predictor.slug: one for one in answers if not one.result.problem
        }

    after = compared()
    for event, group in groupby(moves, key=lambda move: move[1]):
        undone = list(group)
        for _, _, began, result in undone:
            (in_force.discard if began else in_force.add)(result)
        if (before := compared()) != after:
            yield _Moment(undone[0][0], event, after)
        after = before


def _as_then(result: StoredResult) -> StoredResult:
    return structs.replace(result, notes=[note for note in result.notes if note.code != "not-current"])


def _fractions(result: StoredResult, classes: Sequence[str], method: str) -> list[float]:
    shares = result.estimates[result.estimate_used(method)]
    return [shares[name].fraction if name in shares else 0.0 for name in classes]


def _state(
    state: State, classes: Sequence[str], method: str, metric: str
) -> tuple[list[StepResult], list[StepDistance]]:
    whole, results, distances = whole_size(one.proteins for one in state.values()), [], []
    state = {slug: marked(one, whole) for slug, one in state.items()}
    for slug, one in state.items():
        shares = {name: one.estimates[one.estimate_used(method)][name] for name in classes if one.measures(name)}
        results.append(StepResult.of(one, method, id=one.id, name=one.name, predictor=slug, shares=shares))
    wholes, measure, values = [one for one in results if not one.partial], metric_named(metric), {}
    for name in {method, "raw"}:
        table = np.array([_fractions(state[one.predictor], classes, name) for one in wholes]).reshape(-1, len(classes))
        values[name] = measure(table[:, None], table[None]).tolist()
    for (first, a), (second, b) in combinations(enumerate(wholes), 2):
        used = method if a.method == b.method == method else "raw"
        distances.append(StepDistance(a.predictor, b.predictor, used, values[used][first][second]))
    return results, distances


def _changes(old: State, new: State, classes: Sequence[str], method: str) -> list[StepChange]:
    changes = []
    for slug in sorted({*old, *new}):
        was, now = old.get(slug), new.get(slug)
        if not was:
            changes.append(StepChange(new[slug].name, "added", None, new[slug].id, None))
        elif not now:
            changes.append(StepChange(was.name, "removed", was.id, None, None))
        elif was is not now:
            moves = np.subtract(_fractions(now, classes, method), _fractions(was, classes, method))
            place = int(np.abs(moves).argmax())
            kinds = {"name": "version", "prediction_set": "calls", "matrix": "matrix"}
            kind = next((kind for key, kind in kinds.items() if getattr(was, key) != getattr(now, key)), "settings")
            changes.append(StepChange(now.name, kind, was.id, now.id, LargestMove(classes[place], float(moves[place]))))
    return changes
