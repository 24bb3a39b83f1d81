"""Figures and tables as values, which can be saved, shown in a notebook, or put on an admin page.

    figure = Figure("shares", "Corrected shares", spec, caption="…", caveats=["…"], estimate="robust")
    figure.save("shares.pdf")

In a spec:
- users' text goes in `data.values` or a scale's `domain`, never in a field name, an expression or a `sort` list
  (which becomes an expression). `named` orders an axis that way;
- `class_colour` gives each class its colour. A mark without a colour takes the text's, in light and in dark.
"""

from collections.abc import Sequence
from dataclasses import replace

from distributions.charts.figures import Figure
from distributions.charts.heatmaps import matrix_heatmap
from distributions.charts.tables import COUNT, DECIMAL, MOMENT, PERCENT, POINTS, SHARE, SPREAD, TEXT, Link, Table

Chart = Figure | Table


def of_estimate(estimate: str, caveats: Sequence[str], *charts: Chart) -> list[Chart]:
    """Charts of the same numbers, each of which names their estimate and carries their caveats."""
    return [replace(chart, estimate=estimate, caveats=caveats) for chart in charts]
