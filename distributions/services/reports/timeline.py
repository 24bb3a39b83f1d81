"""How a proteome's shares and distances moved as versions, matrices and uploads changed."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations, groupby, islice
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Subquery
from django.db.models.functions import Coalesce
from django.http import Http404

from distributions.models import Proteome, Result
from distributions.services.reports.record import cause
from distributions.services.results.selection import (
    MAX_SHOWN,
    OUTLINE,
    Kind,
    choose_answers,
    in_full,
    mark_partial,
    shortlist,
)
from distributions.services.results.stored import ResultInScheme, check_method, estimate_used, is_measured, results_json
from distributions.stats.distances import metric_named
from predictors.domain.schemes import Scheme
from predictors.models import Event, Predictor
from predictors.services.snapshot import Registry, load_registry

STEPS = 20


class Step(NamedTuple):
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
) -> dict[str, Any]:
    """The last steps up to `as_of`, oldest first. Each is the default comparison as one event left it."""
    check_method(method)
    registry = load_registry(as_of)
    stored = Result.objects.filter(proteome=proteome).only(*OUTLINE, "created", "ended", "event", "ended_by")
    results = list(stored.filter(created__lte=as_of) if as_of else stored)
    if as_of and not results:
        raise Http404("The registry held no result for this proteome then.")
    current = [one for one in results if not one.ended_as_of(as_of)]
    question = choose_answers(current, registry, scheme)[0] or choose_answers(results, registry)[0]
    followed, left_out = _followed(results, current, question, registry) if question else ([], 0)
    steps = list(islice(_newest_first(followed, question, registry, as_of), STEPS + 1))[::-1] if question else []
    before = steps.pop(0) if len(steps) > STEPS else None
    states = [before.answers if before else {}, *(step.answers for step in steps)]
    used = in_full(list({answer.result: answer for state in states for answer in state.values()}.values()))
    rows = {row["id"]: row for row in results_json(used, as_of)}
    shown = [{slug: rows[answer.result.pk] for slug, answer in state.items()} for state in states]
    classes = list(question.names) if question else []
    events = Event.objects.select_related("actor").in_bulk([step.event for step in steps])
    return {
        "proteome": proteome.slug,
        "scheme": question and question.slug,
        "classes": classes,
        "metric": metric,
        "left_out": left_out,
        "earlier": before and before.at,
        "steps": [
            {
                "at": step.at,
                "cause": cause(events[step.event]),
                "changes": _changes(old, new, classes, method),
                **_state(new, classes, method, metric),
            }
            for step, old, new in zip(steps, shown, shown[1:], strict=False)
        ],
    }


def last_change(proteome: Proteome) -> dict[str, Any] | None:
    """The cause of the latest change to any of its results."""
    ordered = Result.objects.filter(proteome=proteome).order_by(Coalesce("ended", "created").desc())
    latest = ordered.values_list(Coalesce("ended_by", "event"))[:1]
    event = Event.objects.select_related("actor").filter(pk=Subquery(latest)).first()
    return cause(event) if event else None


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
) -> Iterator[Step]:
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
            yield Step(undone[0][0], event, after)
        after = before


def _fractions(row: dict[str, Any], classes: Sequence[str], method: str) -> list[float]:
    shares = row["estimates"][estimate_used(row, method)]
    return [shares[name]["fraction"] if name in shares else 0.0 for name in classes]


def _state(by_predictor: dict[str, dict[str, Any]], classes: Sequence[str], method: str, metric: str) -> dict[str, Any]:
    rows: list[dict[str, Any]] = [row | {"predictor": slug, "notes": []} for slug, row in by_predictor.items()]
    mark_partial(rows)
    wholes = [row for row in rows if not row["partial"]]
    measure, values = metric_named(metric), {}
    for name in {method, "raw"}:
        shares = np.array([_fractions(row, classes, name) for row in wholes]).reshape(len(wholes), len(classes))
        values[name] = measure(shares[:, None], shares[None]).tolist()
    distances = []
    for (first, a), (second, b) in combinations(enumerate(wholes), 2):
        used = method if method in a["estimates"] and method in b["estimates"] else "raw"
        distances.append(
            {"a": a["predictor"], "b": b["predictor"], "method": used, "value": values[used][first][second]}
        )
    return {
        "results": [
            {key: row[key] for key in ("id", "name", "predictor", "partial")}
            | {
                "method": (used := estimate_used(row, method)),
                "shares": {name: row["estimates"][used][name] for name in classes if is_measured(row, name)},
            }
            for row in rows
        ],
        "distances": distances,
    }


def _changes(
    old: dict[str, dict[str, Any]], new: dict[str, dict[str, Any]], classes: Sequence[str], method: str
) -> list[dict[str, Any]]:
    changes = []
    for slug in sorted({*old, *new}):
        was, now = old.get(slug), new.get(slug)
        change = {"name": (now or old[slug])["name"], "before": was and was["id"], "after": now and now["id"]}
        if not (was and now):
            changes.append(change | {"change": "added" if now else "removed", "largest_move": None})
        elif was is not now:
            moves = np.subtract(_fractions(now, classes, method), _fractions(was, classes, method))
            place = int(np.abs(moves).argmax())
            kinds = {"name": "version", "prediction_set": "calls", "matrix": "matrix"}
            kind = next((kind for key, kind in kinds.items() if was[key] != now[key]), "settings")
            changes.append(
                change | {"change": kind, "largest_move": {"name": classes[place], "value": float(moves[place])}}
            )
    return changes
