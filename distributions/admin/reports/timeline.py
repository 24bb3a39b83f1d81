"""A proteome's shares and distances over time."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from msgspec import to_builtins

from distributions.admin.reports.viewing import Titles, address, proteome_view
from distributions.analysis.caveats import by_sentence
from distributions.analysis.wording import estimate_title, percent, shares_title
from distributions.api.reports.queries import TimelineQuery
from distributions.charts import COUNT, DECIMAL, MOMENT, SHARE, TEXT, Figure, Link, Table
from distributions.charts.intervals import distance_steps
from distributions.charts.shares import share_steps
from distributions.models import Proteome, Result
from distributions.services.reports.timeline import StepChange, Timeline, timeline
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
        query = view.asked(TimelineQuery)
        found = timeline(proteome, **query)
        offered = [found.scheme, *(one.scheme for one in questions(proteome))]
        view.choose_scheme(filter(None, dict.fromkeys(offered)), found.scheme)
        view["left_out"] = found.left_out
        if found.earlier:
            earlier = query | {"scheme": found.scheme, "as_of": found.earlier.isoformat()}
            view["further"] = Link("Earlier steps", address("timeline", pk, **earlier))
        if found.steps:
            titles = view.titles
            view.show(_steps(found, proteome, query, titles), *_shares(found, query["method"], titles))
            view.show(*_distances(found, query["method"], titles))
    view.choose_method()
    view.choose_metric()
    view.choose_date()
    return view.answer()


def _steps(found: Timeline, proteome: Proteome, query: dict[str, Any], titles: Titles) -> Table:
    def told(change: StepChange) -> Iterator[Link | str]:
        move = change.largest_move
        size = f" ({move.name} {percent(move.value, '+')} points)" if move and move.value else ""
        yield Link(titles(change.name), url_of(Result, change.after or change.before))
        yield f" {CHANGES[change.change]}{size}"
        if change.change in ("calls", "version"):
            pair = {"a": change.before, "b": change.after, "scheme": found.scheme, "method": query["method"]}
            yield from (": ", Link("see what changed", address("two_versions", proteome.pk, **pair)))
        yield ". "

    rows = []
    for number, step in enumerate(found.steps, 1):
        then, cause = query | {"scheme": found.scheme, "as_of": step.at.isoformat()}, step.cause
        rows.append(
            [
                Link(str(number), address("distributions_proteome_change", proteome.pk, **then)),
                step.at,
                cause.author or "protcensus",
                cause.summary + (f". Reason: {cause.reason}" if cause.reason else ""),
                [part for change in step.changes for part in told(change)],
            ]
        )
    columns = {"Step": TEXT, "When": MOMENT, "Author": TEXT, "Cause": TEXT, "Effect (largest move)": TEXT}
    caption = "Each predictor is followed in its newest version. A step's number opens the comparison as it stood then."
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
