"""Grids of shaded cells."""

from collections.abc import Sequence
from typing import NamedTuple

from distributions.charts.encodings import layer, named, number, tooltip, two_lines
from distributions.charts.rendering import Spec
from distributions.stats.clustering import Branch
from predictors.domain.matrix import Matrix

# Past this many columns there is no room for text in the cells.
MAX_LABELLED = 24


class Cell(NamedTuple):
    """Its `value` shades it, its `text` is written in it, and its `detail` is for its tooltip."""

    row: str
    column: str
    value: float
    text: str
    detail: str


def heatmap(
    cells: Sequence[Cell],
    rows: Sequence[str],
    columns: Sequence[str],
    *,
    legend: str,
    form: str = ".0%",
    top: float | None = None,
    row_title: str | None = None,
    column_title: str | None = None,
    row_height: int = 28,
) -> Spec:
    top = top or max((cell.value for cell in cells), default=0) or 1
    labelled = len(columns) <= MAX_LABELLED
    longest = max((len(cell.text) for cell in cells), default=0)
    blues = {"domain": [0, top], "range": ["#f1f6fb", "#6baed6", "#08407f"], "interpolate": "lab"}
    key = {"title": legend, "format": form, "gradientLength": 110, "titleOrient": "right", "tickCount": 4}
    shade, details = number("value", scale=blues, legend=key), tooltip("row", "column", "detail")
    ink = {"condition": {"test": {"field": "value", "gt": 0.62 * top}, "value": "white"}, "value": "#111827"}
    layers = [
        layer("rect", {"stroke": "white", "strokeWidth": 0.5}, color=shade, tooltip=details),
        layer("text", text={"field": "text"}, color=ink),
    ]
    return {
        "data": {"values": [cell._asdict() for cell in cells]},
        "width": {"step": max(46 if len(columns) > 3 else 80, 7 * longest + 10) if labelled else 16},
        "height": {"step": row_height if labelled else 16},
        "encoding": {
            "x": named("column", columns, column_title, labelAngle=-40, domain=False),
            "y": named("row", rows, row_title, domain=False, **two_lines(rows)),
        },
        "layer": layers if labelled else layers[:1],
    }


def matrix_heatmap(matrix: Matrix) -> Spec:
    """Counts, shaded by their share of the observed class, so that a rare class's errors show too."""
    totals = matrix.class_sizes
    cells = []
    for (predicted, observed), count in matrix.cells().items():
        detail = f"{count:,} of the {totals[observed]:,} observed as {observed} were predicted as {predicted}"
        cells.append(Cell(predicted, observed, count / (totals[observed] or 1), f"{count:,}", detail))
    return heatmap(
        cells,
        matrix.predicted,
        matrix.observed,
        legend="Share of the column",
        top=1,
        row_title="Predicted class",
        column_title="Observed (true) class",
    )


def with_tree(grid: Spec, rows: int, branches: Sequence[Branch]) -> Spec:
    """Puts a dendrogram beside a heatmap."""
    lines = []
    for branch in branches:
        (first, second), top = branch.places, branch.height
        ends = zip(branch.places, branch.heights, strict=True)
        lines.append({"x": top, "x2": top, "y": first, "y2": second})
        lines += [{"x": height, "x2": top, "y": place, "y2": place} for place, height in ends]
    places = {"domain": [-0.5, rows - 0.5], "reverse": True, "nice": False, "zero": False}
    x = number("x", axis={"title": "Distance", "grid": False, "tickCount": 2})
    rules = layer("rule", x=x, y=number("y", scale=places, axis=None), x2={"field": "x2"}, y2={"field": "y2"})
    tree = {"data": {"values": lines}, "width": 110, "height": rows * grid["height"]["step"], **rules}
    return {"hconcat": [grid, tree], "spacing": 2} if lines else grid
