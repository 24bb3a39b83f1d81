"""Figures of an ensemble and of its candidates."""

from collections.abc import Sequence
from typing import Any

from distributions.charts.encodings import GREY, PALETTE, named, tooltip, values
from distributions.charts.figures import Spec
from distributions.charts.heatmaps import heatmap
from distributions.charts.intervals import WHISKER

ERRORS = {
    "binomial_error": "Half or more wrong, if independent",
    "majority_error": "Half or more wrong, measured",
    "vote_error": "Weighted vote wrong, measured",
}


def gain_dots(name: str, report: dict[str, Any]) -> Spec:
    """The ensemble above its members, the best first."""
    members = sorted(report["members"], key=lambda member: -member["right"]["value"])
    points = [
        {"row": name, "role": "ensemble", **report["right"]},
        *({"row": member["name"], "role": "member", **member["right"]} for member in members),
        {"row": "always the commonest class", "role": "member", **report["guessing"]},
    ]
    colour = {"field": "role", "scale": {"domain": ["ensemble", "member"], "range": [PALETTE[0], GREY]}, "legend": None}
    dots = {
        "mark": {"type": "circle", "size": 120, "opacity": 1},
        "encoding": {
            "x": values("value", "Proteins called right, with 95% interval", zero=False),
            "color": colour,
            "tooltip": tooltip("row", value=".1%", low=".1%", high=".1%"),
        },
    }
    return {
        "data": {"values": points},
        "width": 460,
        "height": {"step": 24},
        "encoding": {"y": named("row", (point["row"] for point in points), domain=False)},
        "layer": [WHISKER, dots],
    }


def correlation_heatmap(names: Sequence[str], correlation: Sequence[Sequence[float | None]]) -> Spec:
    cells = [
        {"row": a, "column": b, "value": max(value, 0), "text": f"{value:z.2f}", "detail": f"Correlation {value:z.2f}"}
        for a, row in zip(names, correlation, strict=True)
        for b, value in zip(names, row, strict=True)
        if a != b and value is not None
    ]
    return heatmap(cells, names, names, legend="Correlation of errors", form=".1f", top=1)


def error_lines(subsets: Sequence[dict[str, Any]]) -> Spec:
    """What theory promises for ever more members, beside what they deliver."""
    points = [
        {"members": len(subset["members"]), "kind": words, "error": subset[name]}
        for subset in subsets
        for name, words in ERRORS.items()
    ]
    colours = {"domain": list(ERRORS.values()), "range": [GREY, PALETTE[1], PALETTE[0]]}
    return {
        "data": {"values": points},
        "width": 420,
        "height": 220,
        "mark": {"type": "line", "point": True},
        "encoding": {
            "x": named("members", (point["members"] for point in points), "Members", labelAngle=0),
            "y": values("error", "Share of proteins"),
            "color": {"field": "kind", "scale": colours, "legend": {"title": None, "labelLimit": 260}},
            "tooltip": tooltip("kind", members="d", error=".1%"),
        },
    }


def weight_heatmap(members: Sequence[str], fitted: dict[str, Any]) -> Spec:
    """Of a stack: what each member's vote for a class adds to that same class."""
    cells = [
        {"row": member, "column": name, "value": max(weight, 0), "text": f"{weight:z.1f}", "detail": f"{weight:+.2f}"}
        for member, weights in zip(members, fitted["weights"], strict=True)
        for place, name in enumerate(fitted["classes"])
        if (weight := weights[fitted["votes"].index(name)][place])
    ]
    return heatmap(cells, members, fitted["classes"], legend="Weight", form=".1f", column_title="Class voted for")
