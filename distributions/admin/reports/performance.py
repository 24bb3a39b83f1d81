"""A predictor's performance over its versions, and each benchmark's leaderboard."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from msgspec import to_builtins
from rest_framework import serializers

from distributions.admin.reports.viewing import TRAINING, Titles, View, address
from distributions.charts import COUNT, MOMENT, PERCENT, SPREAD, TEXT, Figure, Link, Table
from distributions.charts.heatmaps import heatmap
from distributions.charts.intervals import Dot, accuracy_dots, interval_dots
from distributions.charts.tables import RATE
from distributions.services.reports.performance import (
    Board,
    Leaderboard,
    MeasuredMatrix,
    leaderboard,
    leaderboards,
    predictor_performance,
)
from predictors.admin.base import page, url_of
from predictors.api.base import AsOf
from predictors.models import ConfusionMatrix, Predictor

Rows = Sequence[MeasuredMatrix]
FIGURES = {"Proteins": COUNT, "Accuracy": RATE, "MCC": SPREAD, "Called": PERCENT, "Reliability": SPREAD}
EXPLAINED = (
    "With 95% intervals. Accuracy and MCC are over the proteins that have a call. "
    "Reliability is accuracy beyond chance (Cohen's kappa) times the share called."
)


class BoardQuery(AsOf):
    matrix = serializers.IntegerField(required=False)


@page("predictors/predictor/<int:pk>/performance/", "predictor_history")
def predictor_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    predictor = get_object_or_404(Predictor, pk=pk)
    crumbs = [("Predictors", url_of(Predictor)), (predictor.name, url_of(Predictor, pk))]
    view = View(request, "Performance", crumbs=crumbs, stem=predictor.slug)
    view.choose_date()
    with view.explaining():
        query = view.asked(AsOf)
        rows = predictor_performance(predictor, **query)
        if not rows:
            view["remarks"] = [f"{predictor.name} has no confusion matrix yet, so nothing is known of its errors."]
            return view.answer()
        # Versions on the same benchmark are the ones that can be compared, so they go together.
        boards = [(row.benchmark, row.scheme, row.organisms) for row in rows]
        grouped = [row for _, row in sorted(zip(boards, rows, strict=True), key=lambda one: boards.index(one[0]))]
        labels = [f"{_version(row, view.titles)}\non {_benchmark(row)}" for row in grouped]
        caption = "Versions on one benchmark are together, oldest first. Only those can be compared with each other."
        figures = _figures(grouped, labels, f"{predictor.name} across versions and benchmarks", caption)
        columns = {"Matrix": TEXT, "Benchmark": TEXT, **FIGURES, "Training overlap": TEXT, "Added": MOMENT}
        cells = [
            [
                _matrix_link(row, view.titles),
                _board_link(row, query) if _is_ranked(row, view.titles) else _benchmark(row),
                *_numbers(row),
                TRAINING[row.independent],
                row.created,
            ]
            for row in rows
        ]
        table = Table("performance", "Every matrix, from the oldest version on", columns, cells, EXPLAINED)
        view.show(*figures[:1], table, *figures[1:])
    return view.answer()


@page("leaderboards/", "leaderboards")
def leaderboards_page(request: HttpRequest) -> HttpResponseBase:
    view = View(request, "Leaderboards", stem="leaderboard")
    with view.explaining():
        query = view.asked(BoardQuery)
        boards = leaderboards(query.get("as_of"))
        if not boards:
            view["remarks"] = ["No matrix is approved yet."]
            return view.answer()
        board = leaderboard(query.get("matrix", boards[0].id), query.get("as_of"))
        options = ((one.id, f"{_benchmark(one)} · {one.scheme} · {one.entries}") for one in boards)
        view.choose("matrix", "Benchmark · scheme · entries", options, board.id)
        rows = board.matrices
        if not board.same_sizes:
            view["remarks"] = ["These matrices do not count the same proteins, so small gaps between them mean little."]
        caption = (
            "Where intervals overlap, the order may be chance. A tool looks too good on its own training proteins."
        )
        figures = _figures(rows, [_version(row, view.titles) for row in rows], _benchmark(board), caption)
        columns = {"Rank": COUNT, "Matrix": TEXT, **FIGURES, "Training overlap": TEXT}
        cells = [
            [_rank(row, rows), _matrix_link(row, view.titles), *_numbers(row), TRAINING[row.independent]]
            for row in rows
        ]
        ranks = Table("ranks", "Ranked by accuracy", columns, cells, EXPLAINED)
        view.show(*figures[:1], ranks, *_members(board, view.titles), *figures[1:])
        view.show(
            Table(
                "benchmarks",
                "All benchmarks",
                {"Benchmark": TEXT, "Scheme": TEXT, "Entries": COUNT, "Most accurate": TEXT, "Accuracy": PERCENT},
                [
                    [_board_link(one, query), one.scheme, one.entries, view.titles(one.best), one.accuracy]
                    for one in boards
                ],
                folded=True,
            )
        )
    view.choose_date()
    return view.answer()


def _figures(rows: Rows, labels: Sequence[str], title: str, caption: str) -> list[Figure | Table]:
    times = Counter(labels)
    named = {
        label if times[label] == 1 else f"{label}, matrix {row.id}": row
        for label, row in zip(labels, rows, strict=True)
        if row.accuracy
    }
    if not named:
        return []
    points = [
        {"row": label, "training": TRAINING[row.independent], **to_builtins(row.accuracy)}
        for label, row in named.items()
    ]
    per_class = [
        (label, name, one, one.f1) for label, row in named.items() for name, one in row.classes.items() if one.f1
    ]
    cells = [
        {
            "row": label,
            "column": name,
            "value": f1.value,
            "text": f"{f1.value:.2f}",
            "detail": f"95%: {f1.low:.2f} to {f1.high:.2f}, from {one.proteins:,} proteins",
        }
        for label, name, one, f1 in per_class
    ]
    classes = list(dict.fromkeys(name for _, name, *_ in per_class))
    grid = heatmap(cells, list(named), classes, legend="F1", form=".1f", top=1, row_height=34)
    return [
        Figure("accuracy", title, accuracy_dots(points), caption),
        Figure(
            "classes", "How well each class is found (F1)", grid, "An empty cell is a class that the benchmark lacks."
        ),
        Table(
            "classes",
            "Precision and recall per class",
            {"Matrix": TEXT, "Class": TEXT, "Proteins": COUNT, "Precision": RATE, "Recall": RATE, "F1": SPREAD},
            [
                [label.replace("\n", " "), name, one.proteins, one.precision, one.recall, f1]
                for label, name, one, f1 in per_class
            ],
            folded=True,
        ),
    ]


def _rank(row: MeasuredMatrix, rows: Rows) -> int | None:
    """Equal accuracies share a rank."""
    if not row.accuracy:
        return None
    return 1 + sum(other.accuracy.value > row.accuracy.value for other in rows if other.accuracy)


def _numbers(row: MeasuredMatrix) -> list[Any]:
    return [
        row.proteins,
        row.accuracy,
        row.mcc,
        row.coverage and row.coverage.value,
        row.reliability,
    ]


def _version(row: MeasuredMatrix, titles: Titles) -> str:
    marks = ", ".join(mark for mark in (row.mode, row.status) if mark not in ("", ConfusionMatrix.Status.APPROVED))
    return titles(row.version) + (f" ({marks})" if marks else "")


def _benchmark(row: MeasuredMatrix | Board) -> str:
    unsaid = ", ".join(name for name in row.organisms if name.lower() not in row.benchmark.lower())
    return row.benchmark + (f" ({unsaid})" if unsaid else "")


def _matrix_link(row: MeasuredMatrix, titles: Titles) -> Link:
    return Link(_version(row, titles), url_of(ConfusionMatrix, row.id))


def _board_link(row: MeasuredMatrix | Board, query: dict[str, Any]) -> Link:
    return Link(_benchmark(row), address("leaderboards", matrix=row.id, as_of=query.get("as_of")))


def _is_ranked(row: MeasuredMatrix, titles: Titles) -> bool:
    return row.status == ConfusionMatrix.Status.APPROVED and not titles.is_retired(row.version)


def _members(board: Leaderboard, titles: Titles) -> Iterator[Figure]:
    for number, (ref, contenders) in enumerate(board.members.items(), 1):
        dots = [
            Dot(
                titles(one.name),
                one.right.value,
                one.right.low,
                one.right.high,
                "ensemble" if one.name == ref else "other",
            )
            for one in sorted(contenders, key=lambda one: -one.right.value)
        ]
        spec = interval_dots(dots, "Proteins called right, with 95% interval")
        caption = "On the same proteins, each called by a model trained without it. Here no call counts as wrong."
        yield Figure(f"members-{number}", f"{titles(ref)} and its members", spec, caption)
