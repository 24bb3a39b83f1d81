"""A proteome's shares and distances over time."""

from collections import Counter
from collections.abc import Iterator, Mapping

from django.http import HttpRequest, HttpResponseBase

from distributions.admin.reports.viewing import Query, Titles, proteome_view
from distributions.analysis.caveats import by_sentence
from distributions.analysis.summary import Summary
from distributions.analysis.wording import estimate_title, label_sources, percent, series, shares_title
from distributions.api.reports.queries import DistancesQuery
from distributions.charts import COUNT, DECIMAL, MOMENT, SHARE, TEXT, Chart, Figure, Link, Table, of_estimate
from distributions.charts.intervals import distance_steps
from distributions.charts.shares import Point, best_steps, share_steps
from distributions.charts.tables import CSV_ONLY
from distributions.models import BestEstimate, Proteome, Result
from distributions.services.reports.timeline import LargestMove, StepBest, StepChange, Timeline, timeline
from distributions.services.results.selection import questions
from predictors.admin.base import address, row_page, url_of

CHANGES = {
    "added": "added",
    "removed": "removed",
    "version": "took over from another version",
    "calls": "has other calls",
    "matrix": "has another matrix",
    "settings": "was recomputed",
}


@row_page(Proteome, "timeline", "timeline")
def timeline_page(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:
    view = proteome_view(request, proteome, "timeline")
    with view.explaining():
        query = view.asked(DistancesQuery)
        found = timeline(proteome, **query)
        offered = [found.scheme, *(one.scheme for one in questions(proteome))]
        view.choose_scheme(filter(None, dict.fromkeys(offered)), found.scheme)
        view.stem += f"-{found.scheme}"
        view["left_out"] = found.left_out
        if found.earlier:
            earlier = query | {"scheme": found.scheme, "as_of": found.earlier.isoformat()}
            view["further"] = Link("Earlier steps", address("timeline", proteome.pk, **earlier))
        if found.steps:
            bests = {number: step.best for number, step in enumerate(found.steps, 1) if step.best}
            view.show(_steps(found, proteome, query, view.titles), *_shares(found, query["method"], view.titles))
            if bests:
                view.lead_with(_largest_move(bests), *_bests(bests, found, proteome))
            view.show(*_distances(found, query["method"], view.titles))
    view.choose_method()
    view.choose_metric()
    view.choose_date()
    return view.answer()


def _largest_move(bests: Mapping[int, StepBest]) -> Summary:
    answer = "The best estimate has not moved in these steps."
    if moves := [(number, move) for number, best in bests.items() if (move := best.largest_move) and move.value]:
        number, move = max(moves, key=lambda one: abs(one[1].value))
        answer = f"The best estimate moved most at step {number}: {_moved(move)}."
    return Summary(answer, "", bests[max(bests)].caveats, [])


def _bests(bests: Mapping[int, StepBest], found: Timeline, proteome: Proteome) -> list[Chart]:
    points = [Point(number, name, share) for number, best in bests.items() for name, share in best.shares.items()]
    spec = best_steps(points, found.classes, len(found.steps))
    title = f"Best estimate of {proteome.name}, after each step"
    caption = "Shares of proteins, with 95% intervals. Each panel has its own scale."
    columns = [("Step", COUNT), *((name, SHARE) for name in found.classes), ("Caveats", CSV_ONLY)]
    rows = [[number, *map(best.shares.get, found.classes), " ".join(best.caveats)] for number, best in bests.items()]
    return [
        Figure("best-over-time", title, spec, caption, caveats=bests[max(bests)].caveats),
        Table("best-over-time", "The best estimate at each step", columns, rows, folded=True),
    ]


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


def _steps(found: Timeline, proteome: Proteome, query: Query, titles: Titles) -> Table:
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
        comparison = url_of(Proteome, proteome.pk, **then)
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


def _shares(found: Timeline, method: str, titles: Titles) -> list[Chart]:
    seen = {name for step in found.steps for row in step.results for name in row.shares}
    if not (classes := [name for name in found.classes if name in seen]):
        return []
    points, rows = [], []
    # A line breaks where a predictor had no result, so that it does not claim one.
    present: Counter[str] = Counter()
    for number, step in enumerate(found.steps, 1):
        changed = {change.after for change in step.changes}
        for row in step.results:
            present[row.predictor] += 1
            label = titles.marked(row.name, partial=row.partial, uncorrected=row.method != method)
            tool, run, pale = titles(row.predictor), number - present[row.predictor], label != titles(row.name)
            points += [Point(number, name, share, tool, label, run, pale) for name, share in row.shares.items()]
            if row.id in changed or number == 1:
                rows.append([number, label, *map(row.shares.get, classes)])
    title = f"{shares_title(method)} of each method, after each step"
    spec = share_steps(points, found.classes, len(found.steps))
    columns = [("Step", COUNT), ("Version", TEXT), *((name, SHARE) for name in classes)]
    return of_estimate(
        method,
        by_sentence([(titles(row.name), row.caveats) for row in found.steps[-1].results]),
        Figure("shares-over-time", title, spec, "A pale point is from a set that was partial or not corrected."),
        Table("shares-over-time", "Shares at each step that changed them", columns, rows, folded=True),
    )


def _distances(found: Timeline, method: str, titles: Titles) -> list[Chart]:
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
    steps = [{f"{pair.a} and {pair.b}": pair.value for pair in step.distances} for step in found.steps]
    spec = distance_steps(steps, title)
    heading = f"How far the methods disagreed, by {estimate_title(method)}"
    return [
        Figure("distances-over-time", heading, spec, caption, estimate=method),
        Table("distances-over-time", "Distances, latest step first", columns, rows, folded=True, estimate=method),
    ]
