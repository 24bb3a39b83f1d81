"""A predictor's performance over its versions, and each benchmark's leaderboard."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.http import HttpRequest, HttpResponseBase
from rest_framework import serializers

from distributions.admin.reports.viewing import TRAINING, Titles, View
from distributions.charts import COUNT, MOMENT, PERCENT, SPREAD, TEXT, Chart, Figure, Link, Table
from distributions.charts.heatmaps import Cell, heatmap
from distributions.charts.intervals import Dot, accuracy_dots, interval_dots
from distributions.charts.matrices import BY_CLASS
from distributions.charts.tables import RATE
from distributions.services.reports.performance import (
    Board,
    Leaderboard,
    MeasuredMatrix,
    leaderboard,
    leaderboards,
    predictor_performance,
)
from predictors.admin.base import address, crumbs_to, page, row_page, url_of
from predictors.api.base import AsOf
from predictors.models import ConfusionMatrix, Predictor

Rows = Sequence[MeasuredMatrix]
FIGURES = {"Proteins": COUNT, "Accuracy": RATE, "MCC": SPREAD, "Called": PERCENT, "Reliability": SPREAD}
FIGURES |= {"Training overlap": TEXT}
EXPLAINED = (
    "With 95% intervals. Accuracy and MCC are over the proteins that have a call. "
    "Reliability is accuracy beyond chance (Cohen's kappa) times the share called."
)


class BoardQuery(AsOf):
    matrix = serializers.IntegerField(required=False)


@row_page(Predictor, "performance", "predictor_history")
def predictor_page(request: HttpRequest, predictor: Predictor) -> HttpResponseBase:
    view = View(request, "Performance", crumbs=crumbs_to(predictor), stem=predictor.slug)
    view.choose_date()
    with view.explaining():
        as_of, titles = view.asked(AsOf).get("as_of"), view.titles
        rows = predictor_performance(predictor, as_of)
        if not rows:
            view["remarks"] = [f"{predictor.name} has no confusion matrix yet, so nothing is known of its errors."]
            return view.answer()
        # Versions on the same benchmark are the ones that can be compared, so they go together.
        boards = [(row.benchmark, row.scheme, row.organisms) for row in rows]
        grouped = [row for _, row in sorted(zip(boards, rows, strict=True), key=lambda one: boards.index(one[0]))]
        labels = [f"{_version(row, titles)}\non {_benchmark(row)}" for row in grouped]
        caption = "Versions on one benchmark are together, oldest first. Only those can be compared with each other."
        figures = _figures(grouped, labels, f"{predictor.name} across versions and benchmarks", caption)
        columns = {"Matrix": TEXT, "Benchmark": TEXT, **FIGURES, "Added": MOMENT}
        cells = []
        for row in rows:
            is_ranked = row.status == ConfusionMatrix.Status.APPROVED and not titles.is_retired(row.version)
            board = _board_link(row, as_of) if is_ranked else _benchmark(row)
            cells.append([_matrix_link(row, titles), board, *_numbers(row), row.created])
        table = Table("performance", "Every matrix, from the oldest version on", columns, cells, EXPLAINED)
        view.show(*figures[:1], table, *figures[1:])
    return view.answer()


@page("leaderboards/", "leaderboards")
def leaderboards_page(request: HttpRequest) -> HttpResponseBase:
    view = View(request, "Leaderboards", stem="leaderboard")
    with view.explaining():
        query = view.asked(BoardQuery)
        as_of, titles = query.get("as_of"), view.titles
        boards = leaderboards(as_of)
        if not boards:
            view["remarks"] = ["No matrix is approved yet."]
            return view.answer()
        board = leaderboard(query.get("matrix", boards[0].id), as_of)
        options = ((one.id, f"{_benchmark(one)} · {one.scheme} · {one.entries}") for one in boards)
        view.choose("matrix", "Benchmark · scheme · entries", options, board.id)
        rows = board.matrices
        if not board.same_sizes:
            view["remarks"] = ["These matrices do not count the same proteins, so small gaps between them mean little."]
        caption = (
            "Where intervals overlap, the order may be chance. A tool looks too good on its own training proteins."
        )
        figures = _figures(rows, [_version(row, titles) for row in rows], _benchmark(board), caption)
        columns = {"Rank": COUNT, "Matrix": TEXT, **FIGURES}
        cells = [[_rank(row, rows), _matrix_link(row, titles), *_numbers(row)] for row in rows]
        ranks = Table("ranks", "Ranked by accuracy", columns, cells, EXPLAINED)
        view.show(*figures[:1], ranks, *_members(board, titles), *figures[1:])
        columns = {"Benchmark": TEXT, "Scheme": TEXT, "Entries": COUNT, "Most accurate": TEXT, "Accuracy": PERCENT}
        cells = [[_board_link(one, as_of), one.scheme, one.entries, titles(one.best), one.accuracy] for one in boards]
        view.show(Table("benchmarks", "All benchmarks", columns, cells, folded=True))
    view.choose_date()
    return view.answer()


def _figures(rows: Rows, labels: Sequence[str], title: str, caption: str) -> list[Chart]:
    times, dots, cells, by_class = Counter(labels), [], [], []
    for label, row in zip(labels, rows, strict=True):
        if not row.accuracy:
            continue
        label += f", matrix {row.id}" * (times[label] > 1)
        dots.append(Dot(label, row.accuracy, TRAINING[row.independent]))
        for name, one in row.classes.items():
            if f1 := one.f1:
                detail = f"95%: {f1.low:.2f} to {f1.high:.2f}, from {one.proteins:,} proteins"
                cells.append(Cell(label, name, f1.value, f"{f1.value:.2f}", detail))
                by_class.append([label.replace("\n", " "), name, one.proteins, one.precision, one.recall, f1])
    if not dots:
        return []
    classes = list(dict.fromkeys(cell.column for cell in cells))
    grid = heatmap(cells, [dot.row for dot in dots], classes, legend="F1", form=".1f", top=1, row_height=34)
    empty = "An empty cell is a class that the benchmark lacks."
    return [
        Figure("accuracy", title, accuracy_dots(dots), caption),
        Figure("classes", "How well each class is found (F1)", grid, empty),
        Table("classes", "Precision and recall per class", {"Matrix": TEXT, **BY_CLASS}, by_class, folded=True),
    ]


def _rank(row: MeasuredMatrix, rows: Rows) -> int | None:
    """Equal accuracies share a rank."""
    if not row.accuracy:
        return None
    return 1 + sum(other.accuracy.value > row.accuracy.value for other in rows if other.accuracy)


def _numbers(row: MeasuredMatrix) -> list[object]:
    called = row.coverage and row.coverage.value
    return [row.proteins, row.accuracy, row.mcc, called, row.reliability, TRAINING[row.independent]]


def _version(row: MeasuredMatrix, titles: Titles) -> str:
    marks = ", ".join(mark for mark in (row.mode, row.status) if mark not in ("", ConfusionMatrix.Status.APPROVED))
    return titles(row.version) + (f" ({marks})" if marks else "")


def _benchmark(row: MeasuredMatrix | Board) -> str:
    unsaid = ", ".join(name for name in row.organisms if name.lower() not in row.benchmark.lower())
    return row.benchmark + (f" ({unsaid})" if unsaid else "")


def _matrix_link(row: MeasuredMatrix, titles: Titles) -> Link:
    return Link(_version(row, titles), url_of(ConfusionMatrix, row.id))


def _board_link(row: MeasuredMatrix | Board, as_of: datetime | None) -> Link:
    return Link(_benchmark(row), address("leaderboards", matrix=row.id, as_of=as_of))


def _members(board: Leaderboard, titles: Titles) -> Iterator[Figure]:
    for number, (ref, scores) in enumerate(board.members.items(), 1):
        ranked = sorted(scores, key=lambda one: -one.right.value)
        dots = [Dot(titles(one.name), one.right, "ensemble" if one.name == ref else "other") for one in ranked]
        spec = interval_dots(dots, "Proteins called right, with 95% interval")
        caption = "On the same proteins, each called by a model trained without it. Here no call counts as wrong."
        yield Figure(f"members-{number}", f"{titles(ref)} and its members", spec, caption)
