"""Figures other than shares: differences, accuracies and distances."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import astuple

from distributions.analysis.answers import Share
from distributions.charts.encodings import (
    GREY,
    class_colour,
    layer,
    named,
    number,
    tooltip,
    two_lines,
    values,
    whiskers,
)
from distributions.charts.rendering import Spec
from distributions.charts.shares import step_axis
from predictors.domain.performance import Spread


class Dot(NamedTuple):
    """A value with its interval. `group` gives its colour or shape, and a `hollow` one is in doubt."""

    row: str
    interval: Spread | Share
    group: str
    hollow: bool = False

    def datum(self, times: int = 1) -> Spec:
        value, low, high = (times * number for number in astuple(self.interval)[:3])
        return {"row": self.row, "value": value, "low": low, "high": high, "group": self.group, "hollow": self.hollow}


def interval_dots(
    dots: Sequence[Dot],
    title: str,
    *,
    groups: Sequence[str] = (),
    legend: bool = False,
    form: str = ".1%",
    differences: bool = False,
) -> Spec:
    """Dots with whiskers, in rows, along an axis called `title`. Dots of one row stand side by side.

    `groups` are all that there could be, such as a scheme's classes, so that each keeps its colour. `form` is a d3
    format. `differences` of shares are drawn in percentage points, with a dashed line at 0.
    """
    rows = [dot.row for dot in dots]
    crowd = max(Counter(rows).values(), default=1)
    places: Spec = {"y": named("row", rows, domain=False, **two_lines(rows))}
    names = list(dict.fromkeys([*groups, *(dot.group for dot in dots)]))
    if crowd > 1:
        places["y"]["axis"] |= {"grid": True, "tickBand": "extent"}
        places["yOffset"] = {"field": "group", "type": "nominal", "scale": {"domain": names}}
    colour = class_colour(names, "group", legend=legend)
    x = values("value", title, re.sub(r"\.\d", "~", form))
    solid = {"condition": {"test": {"field": "hollow", "equal": True}, "value": 0}, "value": 1}
    style = {"size": 90 if crowd == 1 else 55, "opacity": 1, "strokeWidth": 1.8}
    details = tooltip("row", "group", value=form, low=form, high=form)
    points = layer("point", style, **places, x=x, fill=colour, stroke=colour, fillOpacity=solid, tooltip=details)
    zero = {"data": {"values": [{}]}, **layer("rule", {"strokeDash": [3, 3]}, x={"datum": 0})}
    layers = [zero] * differences + [whiskers(1.5, **places), points]
    step = 12 if crowd > 1 else 36 if two_lines(rows) else 24
    data = [dot.datum(100 if differences else 1) for dot in dots]
    return {"data": {"values": data}, "width": 480, "height": {"step": step}, "layer": layers}


def accuracy_dots(dots: Sequence[Dot]) -> Spec:
    """Accuracies, each with its number. A dot's `group` is its overlap with training, in words."""
    shapes = {"Independent of training": "circle", "Not known": "square", "Overlaps training": "triangle-up"}
    key = {"domain": list(shapes), "range": list(shapes.values())}
    x = values("value", "Accuracy on the benchmark, with 95% interval", zero=False)
    shape = {"field": "training", "scale": key, "legend": {"title": None, "orient": "top"}}
    details = tooltip("row", "training", value=".1%", low=".1%", high=".1%")
    points = layer("point", {"filled": True, "size": 90, "opacity": 1}, x=x, shape=shape, tooltip=details)
    beside = {"align": "left", "dx": 9, "fontSize": 12}
    label = layer("text", beside, x=number("high"), text={"field": "value", "format": ".1%"})
    rows = [dot.row for dot in dots]
    return {
        "data": {"values": [dot.datum() | {"training": dot.group} for dot in dots]},
        "width": 440,
        "height": {"step": 36 if two_lines(rows) else 26},
        "encoding": {"y": named("row", rows, domain=False, **two_lines(rows))},
        "layer": [whiskers(1.5), points, label],
    }


def distance_steps(steps: Sequence[Mapping[str, float]], title: str) -> Spec:
    """A thin line for each pair of predictors, and a thick one for their mean. A step has each pair's distance."""
    numbered = [(number, step) for number, step in enumerate(steps, 1) if step]
    pairs = [{"step": number, "pair": pair, "value": step[pair]} for number, step in numbered for pair in step]
    means = [{"step": number, "pair": "Mean of all pairs", "value": fmean(step.values())} for number, step in numbered]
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
