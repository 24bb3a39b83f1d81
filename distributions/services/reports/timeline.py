"""How a proteome's shares and distances moved as versions, matrices, uploads and true labels changed."""

from collections.abc import Sequence
from datetime import datetime
from itertools import combinations, pairwise

import numpy as np
from django.db.models import Q, Subquery
from django.db.models.functions import Coalesce
from msgspec import Struct, structs

from distributions.analysis.answers import Comparison, Distribution, LabelsUsed, Share, StoredResult
from distributions.analysis.caveats import best_caveats
from distributions.analysis.comparison import check_method
from distributions.analysis.parts import whole_size
from distributions.models import BestEstimate, Proteome, Result
from distributions.services.reports.moments import EMPTY, Moment, followed, last_moments
from distributions.services.reports.record import Cause
from distributions.services.reports.shown import Shown
from distributions.services.results.best import StoredBest
from distributions.services.results.selection import OUTLINE, choose_answers, in_full, marked
from distributions.services.results.stored import stored_results
from distributions.stats.distances import metric_named
from predictors.domain.errors import NotFound
from predictors.models import Event
from predictors.services.snapshot import load_registry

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


class StepBest(Struct):
    """The best estimate after a step. It is from these `results`, and `id` is null where they alone give it."""

    id: int | None
    shares: Distribution
    results: list[int]
    labels: LabelsUsed | None
    caveats: list[str]
    largest_move: LargestMove | None


class Step(Struct):
    """The comparison as one event left it. As `as_of`, `at` gives the whole of that comparison."""

    at: datetime
    cause: Cause
    changes: list[StepChange]
    best: StepBest | None
    results: list[StepResult]
    distances: list[StepDistance]


class Timeline(Struct):
    """A proteome's last changes.

    `earlier` is the `as_of` that gives the steps before these. `left_out` counts predictors that do not fit.
    """

    proteome: str
    scheme: str | None
    classes: list[str]
    metric: str
    left_out: int
    earlier: datetime | None
    steps: list[Step]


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
    if question is None:
        return Timeline(proteome.slug, None, [], metric, 0, None, [])
    shown, left_out = followed(results, current, question, registry)
    moments = last_moments(proteome, shown, question, registry, as_of, STEPS + 1)
    used = in_full(list({answer.result: answer for moment in moments for answer in moment.answers.values()}.values()))
    rows = {row.id: _as_then(row) for row in stored_results(used, as_of)}
    events = Event.objects.select_related("actor").in_bulk([moment.event for moment in moments])

    def step(last: Moment, now: Moment) -> Step:
        old, new = ({slug: rows[one.result.pk] for slug, one in moment.answers.items()} for moment in (last, now))
        best = _best(now.best, last.best, new) if now.best else None
        shares = _state(new, question.names, method, metric)
        return Step(now.at, Cause.of(events[now.event]), _changes(old, new, method), best, *shares)

    earlier = moments[0].at if len(moments) > STEPS else None
    steps = [step(*pair) for pair in pairwise(moments if earlier else [EMPTY, *moments])]
    return Timeline(proteome.slug, question.slug, list(question.names), metric, left_out, earlier, steps)


def last_change(proteome: Proteome) -> Cause | None:
    """The cause of the latest change to any of its results or best estimates."""
    newest = Coalesce("ended", "created").desc()
    result, best = (
        Subquery(
            model.objects.filter(proteome=proteome).order_by(newest).values_list(Coalesce("ended_by", "event"))[:1]
        )
        for model in (Result, BestEstimate)
    )
    event = Event.objects.select_related("actor").filter(Q(pk=result) | Q(pk=best)).order_by("-pk").first()
    return Cause.of(event) if event else None


def _as_then(result: StoredResult) -> StoredResult:
    return structs.replace(result, notes=[note for note in result.notes if note.code != "not-current"])


def _best(best: StoredBest, last: StoredBest | None, state: State) -> StepBest:
    compared = Comparison(results=list(state.values()), best_from=best.sources, labels=best.labels, notes=best.notes)
    move = _largest_move(last.shares, best.shares) if last else None
    return StepBest(best.id, best.shares, best.results, best.labels, best_caveats(compared), move)


def _largest_move(old: Distribution, new: Distribution) -> LargestMove:
    none = Share(0, 0, 0)
    moves = (LargestMove(name, new.get(name, none).fraction - old.get(name, none).fraction) for name in new | old)
    return max(moves, key=lambda move: round(abs(move.value), 9))


def _fractions(result: StoredResult, classes: Sequence[str], method: str) -> list[float]:
    shares = result.shares_under(method)
    return [shares[name].fraction if name in shares else 0.0 for name in classes]


def _state(
    state: State, classes: Sequence[str], method: str, metric: str
) -> tuple[list[StepResult], list[StepDistance]]:
    whole, results, distances = whole_size(one.proteins for one in state.values()), [], []
    state = {slug: marked(one, whole) for slug, one in state.items()}
    for slug, one in state.items():
        shares = {name: one.shares_under(method)[name] for name in classes if one.measures(name)}
        results.append(StepResult.of(one, method, id=one.id, name=one.name, predictor=slug, shares=shares))
    wholes, measure, values = [one for one in results if not one.partial], metric_named(metric), {}
    for name in {method, "raw"}:
        table = np.array([_fractions(state[one.predictor], classes, name) for one in wholes]).reshape(-1, len(classes))
        values[name] = measure(table[:, None], table[None]).tolist()
    for (first, a), (second, b) in combinations(enumerate(wholes), 2):
        used = method if a.method == b.method == method else "raw"
        distances.append(StepDistance(a.predictor, b.predictor, used, values[used][first][second]))
    return results, distances


def _changes(old: State, new: State, method: str) -> list[StepChange]:
    changes = []
    for slug in sorted({*old, *new}):
        was, now = old.get(slug), new.get(slug)
        if not was:
            changes.append(StepChange(new[slug].name, "added", None, new[slug].id, None))
        elif not now:
            changes.append(StepChange(was.name, "removed", was.id, None, None))
        elif was is not now:
            move = _largest_move(*(one.shares_under(method) for one in (was, now)))
            kinds = {"name": "version", "prediction_set": "calls", "matrix": "matrix"}
            kind = next((kind for key, kind in kinds.items() if getattr(was, key) != getattr(now, key)), "settings")
            changes.append(StepChange(now.name, kind, was.id, now.id, move))
    return changes
