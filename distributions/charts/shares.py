"""Class shares: a bar for the estimate, a whisker for its 95% interval, and a diamond for the raw calls."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from distributions.analysis.answers import Share
from distributions.analysis.wording import percent
from distributions.charts.encodings import class_colour, class_colours, layer, named, number, tooltip, values, whiskers
from distributions.charts.rendering import Spec

RAW, INTERVAL = "Raw calls, before correction", "95% interval"
SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left")
PALE = {"condition": {"test": {"field": "pale", "equal": True}, "value": 0.35}, "value": 0.9}
SHARE_A_SCALE = 3


class Bar(NamedTuple):
    """`row` labels it and the class `name` colours it. Give `raw` only beside a corrected share."""

    row: str
    name: str
    share: Share
    raw: float | None = None
    pale: bool = False


class Point(NamedTuple):
    """The share of the class `name` after a step. A predictor's line starts a new `run` after a gap."""

    step: int
    name: str
    share: Share
    predictor: str = ""
    version: str = ""
    run: int = 0
    pale: bool = False


def share_bars(bars: Sequence[Bar], classes: Sequence[str], title: str) -> Spec:
    """One bar a row, each with its number. `classes` are all those of the scheme."""
    # In columns beside the bars, because a number next to a diamond would be read as the diamond's.
    columns = {"text": {"dx": 56, "align": "right", "fontWeight": "bold"}, "raw_text": {"dx": 70, "align": "left"}}
    numbers = [layer("text", {"x": "width", "fontSize": 12, **columns[name]}, text={"field": name}) for name in columns]
    panel = _panel(bars, classes, title, step=28, width=520)
    data = [
        _datum(bar)
        | {"text": f"{percent(bar.share.fraction)}%", "raw_text": "" if bar.raw is None else f"raw {percent(bar.raw)}%"}
        for bar in bars
    ]
    return panel | {"data": {"values": data}, "layer": [*panel["layer"], *numbers]}


def share_panels(bars: Sequence[Bar], classes: Sequence[str], title: str) -> Spec:
    """A panel for each class. Where there are many, each has an axis of its own, so that rare ones can be read."""
    shown = [name for name in classes if any(bar.name == name for bar in bars)]
    columns = len(shown) if len(shown) < 4 else 2 if len(shown) == 4 else 3 if len(shown) < 10 else 4
    rows = len({bar.row for bar in bars})
    panel = _panel(bars, classes, None, step=16 if rows > 4 else 24, width=min(340, 720 // max(columns, 1)))
    below = {"text": title, "orient": "bottom", "anchor": "middle", "frame": "bounds", "offset": 8, "fontSize": 12}
    return _repeated(panel, bars, "class", shown, columns) | {
        "title": below,
        "spacing": {"row": 10, "column": 26},
        "resolve": {"scale": {"x": "independent" if len(shown) > SHARE_A_SCALE else "shared"}},
    }


def share_steps(points: Sequence[Point], classes: Sequence[str], steps: int) -> Spec:
    """A panel for each predictor, with a line for each class."""
    predictors = list(dict.fromkeys(point.predictor for point in points))
    seen = {point.name for point in points}
    colours = {name: shade for name, shade in class_colours(classes).items() if name in seen}
    colour = class_colour(classes, legend=True) | {"scale": {"domain": list(colours), "range": list(colours.values())}}
    columns = min(len(predictors), 3)
    # Ten lines are too many to tell apart by colour alone.
    shape = colour | {"scale": {"domain": list(colours), "range": list(SHAPES)}}
    details = tooltip("version", "class", step="d", fraction=".1%", low=".1%", high=".1%")
    line = layer("line", {"interpolate": "step-after", "strokeWidth": 1.3}, detail={"field": "run"})
    dot = layer("point", {"filled": True, "size": 45}, shape=shape, opacity=PALE, tooltip=details)
    panel = {
        "width": min(520, 690 // columns),
        "height": 170,
        "encoding": {"x": step_axis(steps), "y": values("fraction", "Share of proteins"), "color": colour},
        "layer": [line, dot],
    }
    return _repeated(panel, points, "predictor", predictors, columns)


def best_steps(points: Sequence[Point], classes: Sequence[str], steps: int) -> Spec:
    """A panel for each class, with its share and interval at each step."""
    shown = [name for name in classes if any(point.name == name and point.share.high for point in points)]
    columns = len(shown) if len(shown) < 4 else 3 if len(shown) < 10 else 4
    details = tooltip("class", step="d", fraction=".1%", low=".1%", high=".1%")
    share = {"y": values("fraction", None), "color": class_colour(classes), "tooltip": details}
    layers = [
        layer("rule", y=number("low"), y2={"field": "high"}),
        layer("circle", {"size": 70, "opacity": 1}, **share),
    ]
    panel = {"width": min(340, 690 // columns), "height": 100, "encoding": {"x": step_axis(steps)}, "layer": layers}
    return _repeated(panel, points, "class", shown, columns) | {"resolve": {"scale": {"y": "independent"}}}


def step_axis(steps: int) -> Spec:
    return named("step", range(1, steps + 1), "Step", labelAngle=0, labelOverlap=True)


def _datum(mark: Bar | Point) -> Spec:
    fields = mark._asdict()
    return {"class": fields.pop("name"), **asdict(fields.pop("share")), **fields}


def _repeated(panel: Spec, marks: Sequence[Bar | Point], field: str, names: Sequence[str], columns: int) -> Spec:
    """The panel once for each of these `names` in the marks' `field`, in that order."""
    data = [one | {"order": names.index(one[field])} for one in map(_datum, marks) if one[field] in names]
    header = {"title": None, "labelFontWeight": "bold", "labelAnchor": "start", "labelPadding": 4}
    facet = {"field": field, "type": "nominal", "sort": {"field": "order", "op": "min"}, "header": header}
    return {"data": {"values": data}, "facet": facet, "columns": columns, "spec": panel}


def _panel(bars: Sequence[Bar], classes: Sequence[str], title: str | None, *, step: int, width: int) -> Spec:
    keys = {RAW: "diamond", INTERVAL: "stroke"} if any(bar.raw is not None for bar in bars) else {}
    key = {
        "datum": RAW,
        "scale": {"domain": list(keys), "range": list(keys.values())},
        "legend": {"title": None, "orient": "top", "symbolSize": 90, "symbolStrokeWidth": 1.3, "offset": 8},
    }
    ticks = {"expr": "ceil(width / 65)"} if title else width // 65
    x = number("fraction", stack=None, axis={"title": title, "format": "~%", "tickCount": ticks, "labelFlush": False})
    details = tooltip("row", "class", fraction=".2%", low=".2%", high=".2%")
    shares = layer("bar", {"height": {"band": 0.75}}, x=x, color=class_colour(classes), opacity=PALE, tooltip=details)
    diamond = {"size": 55, "strokeWidth": 1.3, "opacity": 1}
    raw = layer("point", diamond, x=number("raw"), shape=key, tooltip=tooltip("row", "class", raw=".2%"))
    layers = [shares, whiskers(1.3)] + [raw] * bool(keys)
    y = named("row", (bar.row for bar in bars), labelPadding=8, domain=False)
    return {"width": width, "height": {"step": step}, "encoding": {"y": y}, "layer": layers}
