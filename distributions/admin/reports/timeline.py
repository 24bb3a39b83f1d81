"""A proteome's shares and distances over time."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from msgspec import to_builtins

from distributions.admin.reports.viewing import Titles, View, address, proteome_view
from distributions.analysis.caveats import by_sentence
from distributions.analysis.summary import Summary
from distributions.analysis.wording import estimate_title, label_sources, percent, series, shares_title
from distributions.api.reports.queries import DistancesQuery
from distributions.charts import COUNT, DECIMAL, MOMENT, SHARE, TEXT, Figure, Link, Table
from distributions.charts.intervals import distance_steps
from distributions.charts.shares import best_steps, share_steps
from distributions.charts.tables import CSV_ONLY
from distributions.models import BestEstimate, Proteome, Result
from distributions.services.reports.timeline import LargestMove, StepBest, StepChange, Timeline, timeline
from distributions.services.results.selection import questions
from predictors.admin.base import page, url_of

CHANGES = {
    "added": "added",
    "removed": "removed",
    "version": "took over from another version",
    "calls": "has other calls",
    "matrix": "has another matrix",
    "settings": "was recomputed",
}


@page("distributions/proteome/<int:pk>/timeline/", "timeline")
def timeline_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    proteome, view = proteome_view(request, pk, "timeline")
    with view.explaining():
        query = view.asked(DistancesQuery)
        found = timeline(proteome, **query)
        offered = [found.scheme, *(one.scheme for one in questions(proteome))]
        view.choose_scheme(filter(None, dict.fromkeys(offered)), found.scheme)
        view.stem += f"-{found.scheme}"
        view["left_out"] = found.left_out
        if found.earlier:
            earlier = query | {"scheme": found.scheme, "as_of": found.earlier.isoformat()}
            view["further"] = Link("Earlier steps", address("timeline", pk, **earlier))
        if found.steps:
            titles = view.titles
            _lead_with_best(view, found, proteome)
            view.show(_steps(found, proteome, query, titles), *_shares(found, query["method"], titles))
            view.show(*_best_table(found), *_distances(found, query["method"], titles))
    view.choose_method()
    view.choose_metric()
    view.choose_date()
    return view.answer()


def _lead_with_best(view: View, found: Timeline, proteome: Proteome) -> None:
    if not (bests := {number: step.best for number, step in enumerate(found.steps, 1) if step.best}):
        return
    points = [
        {"step": number, "class": name, **to_builtins(share)}
        for number, best in bests.items()
        for name, share in best.shares.items()
    ]
    moves = [(number, best.largest_move) for number, best in bests.items() if best.largest_move]
    answer = "The best estimate has not moved in these steps."
    if moves := [(number, move) for number, move in moves if move.value]:
        number, move = max(moves, key=lambda one: abs(one[1].value))
        answer = f"The best estimate moved most at step {number}: {_moved(move)}."
    spec, caveats = best_steps(points, found.classes, len(found.steps)), bests[max(bests)].caveats
    caption = "Shares of proteins, with 95% intervals. Each panel has its own scale."
    title = f"Best estimate of {proteome.name}, after each step"
    view.lead_with(Summary(answer, "", caveats, []), Figure("best-over-time", title, spec, caption, caveats=caveats))


def _best_table(found: Timeline) -> list[Table]:
    rows = [
        [number, *map(step.best.shares.get, found.classes), " ".join(step.best.caveats)]
        for number, step in enumerate(found.steps, 1)
        if step.best
    ]
    columns = [("Step", COUNT), *((name, SHARE) for name in found.classes), ("Caveats", CSV_ONLY)]
    return [Table("best-over-time", "The best estimate at each step", columns, rows, folded=True)] * bool(rows)


def _moved(move: LargestMove) -> str:
    return f"{move.name} {percent(move.value, '+')} points"


def _best_cell(best: StepBest | None, page: str) -> Link | str:
    """How the best estimate moved, as a link to its own page, or else to that of the comparison."""
    if best is None:
        return "None"
    move = best.largest_move
    text = "First" if move is None else _moved(move) if move.value else "No change"
    labels = series(label_sources(best.labels))
    return Link(text + f", with {labels}" * bool(labels), url_of(BestEstimate, best.id) if best.id else page)


def _steps(found: Timeline, proteome: Proteome, query: dict[str, Any], titles: Titles) -> Table:
    def told(change: StepChange) -> Iterator[Link | str]:
        move = change.largest_move
        size = f" ({_moved(move)})" if move and move.value else ""
        yield Link(titles(change.name), url_of(Result, change.after or change.before))
        yield f" {CHANGES[change.change]}{size}"
        if change.change in ("calls", "version"):
            pair = {"a": change.before, "b": change.after, "scheme": found.scheme, "method": query["method"]}
            yield from (": ", Link("see what changed", address("two_versions", proteome.pk, **pair)))
        yield ". "

    rows = []
    for number, step in enumerate(found.steps, 1):
        then, cause = query | {"scheme": found.scheme, "as_of": step.at.isoformat()}, step.cause
        comparison = address("distributions_proteome_change", proteome.pk, **then)
        rows.append(
            [
                Link(str(number), comparison),
                step.at,
                cause.author or "protcensus",
                cause.summary + (f". Reason: {cause.reason}" if cause.reason else ""),
                _best_cell(step.best, comparison),
                [part for change in step.changes for part in told(change)],
            ]
        )
    columns = {"Step": TEXT, "When": MOMENT, "Author": TEXT, "Cause": TEXT, "Best estimate": TEXT, "Results": TEXT}
    caption = "A move is that of the class that moved most. A step's number opens the comparison as it stood then."
    return Table("steps", "What changed, and why", columns, rows, caption)


def _shares(found: Timeline, method: str, titles: Titles) -> list[Figure | Table]:
    points, rows = [], []
    # A line breaks where a predictor had no result, so that it does not claim one.
    present: Counter[str] = Counter()
    for number, step in enumerate(found.steps, 1):
        changed = {change.after for change in step.changes}
        for row in step.results:
            present[row.predictor] += 1
            label = titles.marked(row.name, partial=row.partial, uncorrected=row.method != method)
            facts = {"step": number, "run": number - present[row.predictor], "predictor": titles(row.predictor)}
            facts |= {"version": label, "pale": label != titles(row.name)}
            points += [facts | {"class": name, **to_builtins(share)} for name, share in row.shares.items()]
            if row.id in changed or number == 1:
                rows.append([number, label, *map(row.shares.get, found.classes)])
    if not points:
        return []
    seen = {point["class"] for point in points}
    kept = [0, 1, *(place for place, name in enumerate(found.classes, 2) if name in seen)]
    columns = [("Step", COUNT), ("Version", TEXT), *((name, SHARE) for name in found.classes)]
    caveats = by_sentence([(titles(row.name), row.caveats) for row in found.steps[-1].results])
    spec = share_steps(points, found.classes, len(found.steps))
    return [
        Figure(
            "shares-over-time",
            f"{shares_title(method)} of each method, after each step",
            spec,
            "A pale point is from a set that was partial or not corrected.",
            caveats=caveats,
            estimate=method,
        ),
        Table(
            "shares-over-time",
            "Shares at each step that changed them",
            [columns[place] for place in kept],
            [[row[place] for place in kept] for row in rows],
            folded=True,
            caveats=caveats,
            estimate=method,
        ),
    ]


def _distances(found: Timeline, method: str, titles: Titles) -> list[Figure | Table]:
    rows = [
        [number, titles(pair.a), titles(pair.b), pair.method, pair.value]
        for number, step in reversed(list(enumerate(found.steps, 1)))
        for pair in step.distances
    ]
    if not rows:
        return []
    title = f"{found.metric.capitalize()} distance"
    caption = "Each thin line is a pair of predictors, and the thick one their mean. Partial sets are left out."
    columns = {"Step": COUNT, "A": TEXT, "B": TEXT, "Estimate": TEXT, title: DECIMAL}
    spec = distance_steps(to_builtins(found.steps), title)
    heading = f"How far the methods disagreed, by {estimate_title(method)}"
    return [
        Figure("distances-over-time", heading, spec, caption, estimate=method),
        Table("distances-over-time", "Distances, latest step first", columns, rows, folded=True, estimate=method),
    ]
