"""How classes and names look in every chart."""

from collections.abc import Iterable
from itertools import cycle
from typing import Any

from distributions.charts.rendering import Spec
from predictors.domain.matrix import NO_CALL, spelling

# Okabe and Ito's colours, then those of Paul Tol's muted scheme, the darkest last.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9"),
    *("#117733", "#AA4499", "#999933", "#DDCC77", "#44AA99", "#CC6677", "#882255"),
)
GREY = "#8C8C8C"
# Classes that occur in several schemes keep their colour across them.
SHARED_CLASSES = (
    *("Nucleus", "Cytoplasm", "Extracellular", "Cell membrane", "Mitochondrion", "Endoplasmic reticulum"),
    *("Plastid", "Golgi apparatus", "Lysosome/Vacuole", "Peroxisome"),
)
FIXED = dict(zip(map(spelling, SHARED_CLASSES), PALETTE, strict=False)) | {
    spelling("other"): GREY,
    spelling(NO_CALL): GREY,
    spelling("Other organelle"): "#999933",
    spelling("membrane"): "#CC79A7",
    spelling("Cytoplasmic membrane"): "#CC79A7",
    spelling("Beta barrel"): "#D55E00",
    spelling("Signal peptide"): "#009E73",
}


def class_colours(classes: Iterable[str]) -> dict[str, str]:
    """Each class's colour.

    Give all of a scheme's classes, in its order, so that a class has the same colour in every chart.
    """
    fixed = {name: FIXED.get(spelling(name)) for name in classes}
    free = cycle([colour for colour in PALETTE if colour not in fixed.values()])
    return {name: colour or next(free) for name, colour in fixed.items()}


def class_colour(classes: Iterable[str], field: str = "class", *, legend: bool = False) -> Spec:
    """The `color` encoding for a field that holds class names."""
    colours = class_colours(classes)
    scale = {"domain": list(colours), "range": list(colours.values())}
    return {"field": field, "type": "nominal", "scale": scale, "legend": {"title": None} if legend else None}


def named(field: str, names: Iterable[str | int], title: str | None = None, **axis: Any) -> Spec:
    """An `x` or `y` encoding that lists these names in this order."""
    scale = {"domain": list(dict.fromkeys(names))}
    return {"field": field, "type": "nominal", "scale": scale, "axis": {"title": title, "ticks": False, **axis}}


def two_lines(names: Iterable[str]) -> Spec:
    """What `named` needs to break these names at their line ends."""
    broken = any("\n" in name for name in names)
    return {"labelExpr": "split(datum.label, '\\n')", "labelOffset": -6} if broken else {}


def number(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", **more}


def values(field: str, title: str | None, form: str = "~%", **scale: Any) -> Spec:
    """An `x` or `y` encoding for a number, by default a fraction shown in percent."""
    return number(field, scale=scale, axis={"title": title, "format": form})


def tooltip(*texts: str, **numbers: str) -> list[Spec]:
    """Fields that hold text, and fields that hold numbers with the format of each."""
    named = [{"field": field, "type": "nominal"} for field in texts]
    return named + [number(field, format=form) for field, form in numbers.items()]


def layer(mark: str, style: Spec | None = None, **encoding: Any) -> Spec:
    return {"mark": {"type": mark, **(style or {})}, "encoding": encoding}


def whiskers(width: float, **encoding: Any) -> Spec:
    """The layer of lines from each `low` to its `high`."""
    return layer("rule", {"strokeWidth": width}, x=number("low"), x2={"field": "high"}, **encoding)
