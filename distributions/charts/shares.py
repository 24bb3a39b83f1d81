"""Class shares: a bar for the estimate, a whisker for its 95% interval, and a diamond for the raw calls."""

from collections.abc import Sequence
from typing import Any

from msgspec import to_builtins

from distributions.analysis.answers import Share
from distributions.analysis.wording import percent
from distributions.charts.encodings import class_colour, class_colours, named, tooltip, values
from distributions.charts.figures import Spec

RAW, INTERVAL = "Raw calls, before correction", "95% interval"
SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left")
PALE = {"condition": {"test": {"field": "pale", "equal": True}, "value": 0.35}, "value": 0.9}
SHARE_A_SCALE = 3
Bar = dict[str, Any]


def bar(row: str, name: str, share: Share, raw: float | None = None, *, pale: bool = False) -> Bar:
    """One bar of a figure.

    `row` labels it and the class `name` colours it. Give `raw` only beside a corrected share.
    """
    return {
        "row": row,
        "class": name,
        **to_builtins(share),
        "raw": raw,
        "pale": pale,
        "text": f"{percent(share.fraction)}%",
        "raw_text": "" if raw is None else f"raw {percent(raw)}%",
    }


def share_bars(bars: Sequence[Bar], classes: Sequence[str], title: str) -> Spec:
    """One bar a row, each with its number. `classes` are all those of the scheme."""
    # In columns beside the bars, because a number next to a diamond would be read as the diamond's.
    numbers = [
        {
            "mark": {"type": "text", "x": "width", "dx": offset, "fontSize": 12, **style},
            "encoding": {"text": {"field": field}},
        }
        for field, offset, style in (
            ("text", 56, {"align": "right", "fontWeight": "bold"}),
            ("raw_text", 70, {"align": "left"}),
        )
    ]
    panel = _panel(bars, classes, title, step=28, width=520)
    return panel | {"data": {"values": list(bars)}, "layer": [*panel["layer"], *numbers]}


def share_panels(bars: Sequence[Bar], classes: Sequence[str], title: str) -> Spec:
    """A panel for each class. Where there are many, each has an axis of its own, so that rare ones can be read."""
    shown = [name for name in classes if any(one["class"] == name for one in bars)]
    columns = len(shown) if len(shown) < 4 else 2 if len(shown) == 4 else 3 if len(shown) < 10 else 4
    rows = len({one["row"] for one in bars})
    return {
        "data": {"values": [one | {"order": shown.index(one["class"])} for one in bars if one["class"] in shown]},
        "facet": _facet("class"),
        "columns": columns,
        "title": {
            "text": title,
            "orient": "bottom",
            "anchor": "middle",
            "frame": "bounds",
            "offset": 8,
            "fontSize": 12,
        },
        "spacing": {"row": 10, "column": 26},
        "spec": _panel(bars, classes, None, step=16 if rows > 4 else 24, width=min(340, 720 // max(columns, 1))),
        "resolve": {"scale": {"x": "independent" if len(shown) > SHARE_A_SCALE else "shared"}},
    }


def share_steps(points: Sequence[dict[str, Any]], classes: Sequence[str], steps: int) -> Spec:
    """A panel for each `predictor` with a line for each `class`. A new `run` starts after a gap."""
    predictors = list(dict.fromkeys(point["predictor"] for point in points))
    seen = {point["class"] for point in points}
    colours = {name: shade for name, shade in class_colours(classes).items() if name in seen}
    colour = class_colour(classes, legend=True) | {"scale": {"domain": list(colours), "range": list(colours.values())}}
    columns = min(len(predictors), 3)
    # Ten lines are too many to tell apart by colour alone.
    shape = colour | {"scale": {"domain": list(colours), "range": list(SHAPES)}}
    details = tooltip("version", "class", step="d", fraction=".1%", low=".1%", high=".1%")
    return {
        "data": {"values": [point | {"order": predictors.index(point["predictor"])} for point in points]},
        "facet": _facet("predictor"),
        "columns": columns,
        "spec": {
            "width": min(520, 690 // columns),
            "height": 170,
            "encoding": {"x": step_axis(steps), "y": values("fraction", "Share of proteins"), "color": colour},
            "layer": [
                {
                    "mark": {"type": "line", "interpolate": "step-after", "strokeWidth": 1.3},
                    "encoding": {"detail": {"field": "run"}},
                },
                {
                    "mark": {"type": "point", "filled": True, "size": 45},
                    "encoding": {"shape": shape, "opacity": PALE, "tooltip": details},
                },
            ],
        },
    }


def best_steps(points: Sequence[dict[str, Any]], classes: Sequence[str], steps: int) -> Spec:
    """A panel for each `class`, with its share and interval at each `step`."""
    shown = [name for name in classes if any(point["class"] == name and point["high"] for point in points)]
    columns = len(shown) if len(shown) < 4 else 3 if len(shown) < 10 else 4
    details = tooltip("class", step="d", fraction=".1%", low=".1%", high=".1%")
    share = {"y": values("fraction", None), "color": class_colour(classes), "tooltip": details}
    return {
        "data": {"values": [one | {"order": shown.index(one["class"])} for one in points if one["class"] in shown]},
        "facet": _facet("class"),
        "columns": columns,
        "spec": {
            "width": min(340, 690 // columns),
            "height": 100,
            "encoding": {"x": step_axis(steps)},
            "layer": [
                {"mark": "rule", "encoding": {"y": {"field": "low", "type": "quantitative"}, "y2": {"field": "high"}}},
                {"mark": {"type": "circle", "size": 70, "opacity": 1}, "encoding": share},
            ],
        },
        "resolve": {"scale": {"y": "independent"}},
    }


def step_axis(steps: int) -> dict[str, Any]:
    return named("step", range(1, steps + 1), "Step", labelAngle=0, labelOverlap=True)


def _facet(field: str) -> dict[str, Any]:
    header = {"title": None, "labelFontWeight": "bold", "labelAnchor": "start", "labelPadding": 4}
    return {"field": field, "type": "nominal", "sort": {"field": "order", "op": "min"}, "header": header}


def _panel(bars: Sequence[Bar], classes: Sequence[str], title: str | None, *, step: int, width: int) -> Spec:
    keys = {RAW: "diamond", INTERVAL: "stroke"} if any(one["raw"] is not None for one in bars) else {}
    key = {
        "datum": RAW,
        "scale": {"domain": list(keys), "range": list(keys.values())},
        "legend": {"title": None, "orient": "top", "symbolSize": 90, "symbolStrokeWidth": 1.3, "offset": 8},
    }
    axis = {
        "title": title,
        "format": "~%",
        "tickCount": {"expr": "ceil(width / 65)"} if title else width // 65,
        "labelFlush": False,
    }
    details = tooltip("row", "class", fraction=".2%", low=".2%", high=".2%")
    layers: list[Spec] = [
        {
            "mark": {"type": "bar", "height": {"band": 0.75}},
            "encoding": {
                "x": {"field": "fraction", "type": "quantitative", "stack": None, "axis": axis},
                "color": class_colour(classes),
                "opacity": PALE,
                "tooltip": details,
            },
        },
        {
            "mark": {"type": "rule", "strokeWidth": 1.3},
            "encoding": {"x": {"field": "low", "type": "quantitative"}, "x2": {"field": "high"}},
        },
    ]
    if keys:
        layers.append(
            {
                "mark": {"type": "point", "size": 55, "strokeWidth": 1.3, "opacity": 1},
                "encoding": {
                    "x": {"field": "raw", "type": "quantitative"},
                    "shape": key,
                    "tooltip": tooltip("row", "class", raw=".2%"),
                },
            }
        )
    y = named("row", (one["row"] for one in bars), labelPadding=8, domain=False)
    return {"width": width, "height": {"step": step}, "encoding": {"y": y}, "layer": layers}
