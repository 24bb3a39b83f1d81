"""Figure 1 of Marot-Lassauzaie, Bernhofer and Rost (2018)."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from distributions.charts.encodings import GREY, PALETTE, named, tooltip, values
from distributions.stats.estimators import estimators


def estimates_in(rows: Sequence[dict[str, Any]]) -> list[str]:
    """In their usual order, which stored JSON does not keep."""
    present = [name for row in rows for name in row["distance"]]
    return [name for name in dict.fromkeys([*estimators(), *present]) if name in present]


def validation_chart(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """For each method, a bar for each estimate: its distance to the observed shares."""
    estimates = estimates_in(rows)
    bars = [
        {"method": row["name"], "estimate": name, "proteins": row["proteins"], "distance": value}
        for row in rows
        for name, value in row["distance"].items()
        if value is not None
    ]
    shades = cycle(PALETTE[1:])
    colours = [{"raw": GREY, "robust": PALETTE[0]}.get(name) or next(shades) for name in estimates]
    return {
        "data": {"values": bars},
        "width": 460,
        "height": {"step": 11},
        "mark": "bar",
        "encoding": {
            "x": values("distance", "Distance to the observed shares (shorter is better)", ".2f"),
            "y": named("method", (row["name"] for row in rows)),
            "yOffset": {"field": "estimate", "type": "nominal", "scale": {"domain": estimates}},
            "color": {
                "field": "estimate",
                "type": "nominal",
                "scale": {"domain": estimates, "range": colours},
                "legend": {"title": "Estimate"},
            },
            "tooltip": tooltip("method", "estimate", distance=".3f", proteins=","),
        },
    }
