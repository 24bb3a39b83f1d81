"""A comparison as the charts, the text and the files that Python, `--out` and REST all hand out."""

import re
from collections.abc import Callable, Iterable
from functools import partial

import msgspec
from msgspec.structs import astuple

from distributions.analysis.answers import Comparison
from distributions.analysis.methods_text import comparison_methods
from distributions.analysis.tidy import distance_rows, share_rows
from distributions.charts import Chart, Figure
from distributions.charts.comparisons import distance_charts, share_charts
from distributions.charts.results import result_charts
from distributions.charts.tables import csv_text

# By name. Drawing is slow, so a file's content is made only when it is asked for.
Files = dict[str, Callable[[], bytes]]
# More results than this do not fit in one figure, and are too many to draw one by one.
MAX_SHOWN = 16


def charts_of(comparison: Comparison, estimate: str = "robust") -> list[Chart]:
    """The figure of shares first."""
    if only := (asked := comparison.answered).only_result:
        return result_charts(only)
    return [*share_charts(asked, estimate), *distance_charts(asked, estimate)]


def files_of(comparison: Comparison, estimate: str = "robust", proteome: str = "") -> Files:
    """The tidy tables, the methods text, the JSON, and each figure as SVG and PDF."""
    drawn = "robust" if comparison.answered.only_result else estimate
    files: Files = {
        "shares.csv": lambda: csv_text(share_rows(comparison)).encode(),
        "distances.csv": lambda: csv_text(distance_rows(comparison)).encode(),
        "methods.txt": lambda: f"{comparison_methods(comparison, drawn, proteome)}\n".encode(),
        "comparison.json": lambda: msgspec.json.format(msgspec.json.encode(comparison)) + b"\n",
    }
    if rule := comparison.rule:
        files["rule-steps.csv"] = lambda: csv_text([("step", "removed", "left"), *map(astuple, rule.steps)]).encode()
        files["rule-proteins.csv"] = lambda: csv_text([["id"], *([id] for id in rule.ids)]).encode()
    if comparison.results:
        files |= figure_files(charts_of(comparison, estimate))
    if not comparison.only_result and len(comparison.results) <= MAX_SHOWN:
        for place, result in enumerate(comparison.results, 1):
            name = re.sub(r"[^\w.@]+", "-", result.name)[-60:]
            files |= figure_files(result_charts(result), f"{place}-{name}-")
    return files


def figure_files(charts: Iterable[Chart], prefix: str = "") -> Files:
    return {
        f"{prefix}{chart.name}.{suffix}": partial(chart.to_bytes, suffix)
        for chart in charts
        if isinstance(chart, Figure)
        for suffix in ("svg", "pdf")
    }
