"""Figures other than shares: differences, accuracies and distances."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from distributions.charts.encodings import GREY, class_colour, named, tooltip, two_lines, values
from distributions.charts.figures import Spec
from distributions.charts.shares import step_axis

WHISKER: Spec = {
    "mark": {"type": "rule", "strokeWidth": 1.5},
    "encoding": {"x": {"field": "low", "type": "quantitative"}, "x2": {"field": "high"}},
}


@dataclass(frozen=True)
class Dot:
    """A value with its interval. `group` gives its colour, and a `hollow` one is in doubt."""

    row: str
    value: float
    low: float
    high: float
    group: str = ""
    hollow: bool = False


def interval_dots(
    dots: Sequence[Dot],
    title: str,
    *,
    groups: Sequence[str] = (),
    legend: bool = False,
    form: str = ".1%",
    line_at: float | None = None,
) -> Spec:
    """Dots with whiskers, in rows, along an axis called `title`. Dots of one row stand side by side.

    `groups` are all that there could be, such as a scheme's classes, so that each keeps its colour. `form` is a d3
    format, and `line_at` draws a dashed line, as at no difference.
    """
    rows = [dot.row for dot in dots]
    crowd = max(Counter(rows).values(), default=1)
    places: dict[str, Any] = {"y": named("row", rows, domain=False, **two_lines(rows))}
    names = list(dict.fromkeys([*groups, *(dot.group for dot in dots)]))
    if crowd > 1:
        places["y"]["axis"] |= {"grid": True, "tickBand": "extent"}
        places["yOffset"] = {"field": "group", "type": "nominal", "scale": {"domain": names}}
    colour = class_colour(names, "group", legend=legend)
    x = values("value", title, re.sub(r"\.\d", "~", form))
    solid = {"condition": {"test": {"field": "hollow", "equal": True}, "value": 0}, "value": 1}
    layers = [
        {"mark": WHISKER["mark"], "encoding": WHISKER["encoding"] | places},
        {
            "mark": {"type": "point", "size": 90 if crowd == 1 else 55, "opacity": 1, "strokeWidth": 1.8},
            "encoding": places
            | {"x": x, "fill": colour, "stroke": colour, "fillOpacity": solid}
            | {"tooltip": tooltip("row", "group", value=form, low=form, high=form)},
        },
    ]
    if line_at is not None:
        mark = {"type": "rule", "strokeDash": [3, 3]}
        layers.insert(0, {"data": {"values": [{}]}, "mark": mark, "encoding": {"x": {"datum": line_at}}})
    step = 12 if crowd > 1 else 36 if two_lines(rows) else 24
    return {"data": {"values": list(map(asdict, dots))}, "width": 480, "height": {"step": step}, "layer": layers}


def accuracy_dots(points: Sequence[dict[str, Any]]) -> Spec:
    """Each point has a `row`, a `value` with its `low` and `high`, and says its `training` overlap in words."""
    shapes = {"Independent of training": "circle", "Not known": "square", "Overlaps training": "triangle-up"}
    key = {"domain": list(shapes), "range": list(shapes.values())}
    dots = {
        "mark": {"type": "point", "filled": True, "size": 90, "opacity": 1},
        "encoding": {
            "x": values("value", "Accuracy on the benchmark, with 95% interval", zero=False),
            "shape": {"field": "training", "scale": key, "legend": {"title": None, "orient": "top"}},
            "tooltip": tooltip("row", "training", value=".1%", low=".1%", high=".1%"),
        },
    }
    label = {
        "mark": {"type": "text", "align": "left", "dx": 9, "fontSize": 12},
        "encoding": {"x": {"field": "high", "type": "quantitative"}, "text": {"field": "value", "format": ".1%"}},
    }
    rows = [point["row"] for point in points]
    return {
        "data": {"values": list(points)},
        "width": 440,
        "height": {"step": 36 if two_lines(rows) else 26},
        "encoding": {"y": named("row", rows, domain=False, **two_lines(rows))},
        "layer": [WHISKER, dots, label],
    }


def distance_steps(steps: Sequence[Mapping[str, Any]], title: str) -> Spec:
    """A thin line for each pair of predictors, and a thick one for their mean."""
    pairs = [
        {"step": number, "pair": f"{one['a']} and {one['b']}", "value": one["value"]}
        for number, step in enumerate(steps, 1)
        for one in step["distances"]
    ]
    means = [
        {"step": number, "pair": "Mean of all pairs", "value": fmean(one["value"] for one in step["distances"])}
        for number, step in enumerate(steps, 1)
        if step["distances"]
    ]
    line = {"type": "line", "interpolate": "step-after"}
    thin = {"color": GREY, "strokeWidth": 0.7, "point": {"color": GREY, "size": 14}}
    return {
        "width": 620,
        "height": 200,
        "encoding": {
            "x": step_axis(len(steps)),
            "y": values("value", title, "~f"),
            "detail": {"field": "pair"},
            "tooltip": tooltip("pair", step="d", value=".3f"),
        },
        "layer": [
            {"data": {"values": pairs}, "mark": line | thin},
            {"data": {"values": means}, "mark": line | {"strokeWidth": 2.5, "point": {"size": 50}}},
        ],
    }
