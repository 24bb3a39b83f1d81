"""Figures other than shares: differences, accuracies and distances."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from distributions.charts.encodings import GREY, class_colour, named, tooltip, two_lines, values
from distributions.charts.figures import Spec
from distributions.charts.shares import step_axis

WHISKER: Spec = {
    "mark": {"type": "rule", "strokeWidth": 1.5},
    "encoding": {"x": {"field": "low", "type": "quantitative"}, "x2": {"field": "high"}},
}


def difference_dots(differences: Mapping[str, Mapping[str, float]], classes: Sequence[str], title: str) -> Spec:
    """Each class's signed difference in percentage points, against a line at zero."""
    points = [
        {"class": name} | {part: 100 * value for part, value in spread.items()} for name, spread in differences.items()
    ]
    y = named("class", differences, domain=False)
    dots = {
        "mark": {"type": "circle", "size": 130, "opacity": 1},
        "encoding": {
            "x": values("value", title, "~f"),
            "y": y,
            "color": class_colour(classes),
            "tooltip": tooltip("class", value="+.1f", low="+.1f", high="+.1f"),
        },
    }
    zero = {"data": {"values": [{}]}, "mark": {"type": "rule", "strokeDash": [3, 3]}, "encoding": {"x": {"datum": 0}}}
    whisker = {"mark": WHISKER["mark"], "encoding": {**WHISKER["encoding"], "y": y}}
    return {"data": {"values": points}, "width": 480, "height": {"step": 24}, "layer": [whisker, dots, zero]}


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
