"""Figures of an ensemble and of its candidates."""

from collections.abc import Callable, Sequence

from distributions.analysis.ensembles.answers import MemberSubset
from distributions.charts.encodings import GREY, PALETTE, layer, named, tooltip, values
from distributions.charts.heatmaps import Cell, heatmap
from distributions.charts.intervals import Dot, interval_dots
from distributions.charts.rendering import Spec
from distributions.stats.ensembles.stack import Regression
from distributions.stats.ensembles.training import Gain

ERRORS = {
    "binomial_error": "Half or more wrong, if independent",
    "majority_error": "Half or more wrong, measured",
    "vote_error": "Weighted vote wrong, measured",
}


def gain_dots(version: str, report: Gain, title_of: Callable[[str], str]) -> Spec:
    """The ensemble above its members, the best first."""
    members = sorted(report.members, key=lambda member: -member.right.value)
    dots = [
        Dot(title_of(version), report.right, "ensemble"),
        *(Dot(title_of(member.name), member.right, "other") for member in members),
        Dot("always the commonest class", report.guessing, "other"),
    ]
    return interval_dots(dots, "Proteins called right, with 95% interval")


def correlation_heatmap(names: Sequence[str], correlation: Sequence[Sequence[float | None]]) -> Spec:
    cells = [
        Cell(a, b, max(value, 0), f"{value:z.2f}", f"Correlation {value:z.2f}")
        for a, row in zip(names, correlation, strict=True)
        for b, value in zip(names, row, strict=True)
        if a != b and value is not None
    ]
    return heatmap(cells, names, names, legend="Correlation of errors", form=".1f", top=1)


def error_lines(subsets: Sequence[MemberSubset]) -> Spec:
    """What theory promises for ever more members, beside what they deliver."""
    points = [
        {"members": len(subset.members), "kind": words, "error": getattr(subset, name)}
        for subset in subsets
        for name, words in ERRORS.items()
    ]
    colours = {"domain": list(ERRORS.values()), "range": [GREY, PALETTE[1], PALETTE[0]]}
    x = named("members", (point["members"] for point in points), "Members", labelAngle=0)
    y, details = values("error", "Share of proteins"), tooltip("kind", members="d", error=".1%")
    colour = {"field": "kind", "scale": colours, "legend": {"title": None, "labelLimit": 260}}
    lines = layer("line", {"point": True}, x=x, y=y, color=colour, tooltip=details)
    return {"data": {"values": points}, "width": 420, "height": 220, **lines}


def weight_heatmap(members: Sequence[str], fitted: Regression) -> Spec:
    """A heatmap of a stack: what each member's vote for a class adds to that same class."""
    cells = [
        Cell(member, name, max(weight, 0), f"{weight:z.1f}", f"{weight:+.2f}")
        for member, weights in zip(members, fitted["weights"], strict=True)
        for place, name in enumerate(fitted["classes"])
        if (weight := weights[fitted["votes"].index(name)][place])
    ]
    return heatmap(cells, members, fitted["classes"], legend="Weight", form=".1f", column_title="Class voted for")
