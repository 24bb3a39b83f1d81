"""The figure and tables of a contrast."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple

from distributions.analysis.contrasts.answers import Contrast
from distributions.analysis.contrasts.wording import methods_text
from distributions.charts.exports import Files, figure_files
from distributions.charts.figures import Figure
from distributions.charts.intervals import Dot, interval_dots
from distributions.charts.tables import COUNT, PERCENT, POINTS, SHARE, SPREAD, TEXT, Column, Table, csv_text

AnyChart = TypeVar("AnyChart", Figure, Table)
TIDY = "a b estimate class fraction_a fraction_b difference low high ratio ratio_low ratio_high p differs caveats"
RATIO = replace(SPREAD, show="{:,.2f}".format, interval=lambda low, high: f"({low:,.2f} to {high:,.2f})")
P_VALUE = Column(lambda p: "< 0.001" if p < 0.001 else f"{p:.3f}")


def contrast_charts(contrast: Contrast) -> list[Figure | Table]:
    """The main figure first."""
    charts: list[Figure | Table] = [contrast_figure(contrast), differences_table(contrast), _counted(contrast)]
    if contrast.not_found:
        charts.append(Table("not-found", "Ids that were not found", {"Id": TEXT}, [[id] for id in contrast.not_found]))
    return charts


def contrast_files(contrast: Contrast) -> Files:
    """What `--out` writes: the tidy table, the calls as counted, the methods text, the JSON and the figure."""
    figure, _, *tables = contrast_charts(contrast)
    return {
        "differences.csv": lambda: csv_text(difference_rows(contrast)).encode(),
        **{f"{table.name}.csv": partial(table.to_bytes, "csv") for table in tables},
        "contrast-methods.txt": lambda: f"{methods_text(contrast)}\n".encode(),
        "contrast.json": lambda: msgspec.json.format(msgspec.json.encode(contrast)) + b"\n",
        **figure_files([figure]),
    }


def has_intervals(contrast: Contrast) -> bool:
    """Plain counts of two sets of proteins have none. Ends that equal the value would claim that there is no error."""
    return contrast.corrected or contrast.design == "groups"


def difference_rows(contrast: Contrast) -> Iterator[Sequence[object]]:
    """A tidy table: its header, and a row for each class."""
    a, b, caveats = contrast.a, contrast.b, " ".join(note.message for note in contrast.notes)
    yield TIDY.split()
    for name, one in contrast.differences.items():
        ratio: list[float | None] = [*astuple(spread)] if (spread := contrast.ratios[name]) else [None] * 3
        difference: list[float | None] = [one.value, one.low, one.high]
        if not has_intervals(contrast):
            difference[1:] = ratio[1:] = [None, None]
        numbers = a.shares[name].fraction, b.shares[name].fraction, *difference, *ratio, one.p
        yield a.name, b.name, contrast.estimate, name, *numbers, one.differs, caveats


def differences_table(contrast: Contrast, title: str = "Every class") -> Table:
    a, b = contrast.a, contrast.b
    columns = [("Class", TEXT), (a.name, SHARE), (b.name, SHARE), ("Difference", POINTS), ("Ratio", RATIO)]
    rows: list[list[Any]] = [
        [name, a.shares[name], b.shares[name], one, contrast.ratios[name], one.p, "yes" if one.differs else "no"]
        for name in contrast.classes
        for one in [contrast.differences[name]]
    ]
    if not has_intervals(contrast):
        columns = [(heading, replace(kind, parts=(), interval=None)) for heading, kind in columns]
        rows = [[row[0], *(cell and astuple(cell)[0] for cell in row[1:5]), *row[5:]] for row in rows]
    caption = (
        f"{'With 95% intervals' if has_intervals(contrast) else 'As counted, with no intervals'}. The difference is "
        f"{a.name} less {b.name}, and the ratio the first over the second. p tests the calls against chance, and "
        "allows for the number of classes."
    )
    return _marked(Table("differences", title, [*columns, ("p", P_VALUE), ("Differs", TEXT)], rows, caption), contrast)


def contrast_figure(contrast: Contrast) -> Figure:
    ones = {name: contrast.differences[name] for name in contrast.questions}
    dots = [Dot(name, one, name, hollow=not one.differs) for name, one in ones.items()]
    axis = f"{contrast.estimate.capitalize()} difference in share (percentage points)"
    spec = interval_dots(dots, axis, groups=list(contrast.differences), form=".1f", differences=True) | {"width": 360}
    lines = " Lines are 95% intervals." * any(one.low != one.high for one in ones.values())
    caption = f"Right of the dashed line, {contrast.a.name} has more.{lines} A filled dot is a class that differs."
    title = f"Shares in {contrast.a.name}, less {contrast.b.name}"
    return _marked(Figure("differences", title, spec, caption), contrast)


def _marked(chart: AnyChart, contrast: Contrast) -> AnyChart:
    return replace(chart, caveats=[note.message for note in contrast.notes], estimate=contrast.estimate)


def _counted(contrast: Contrast) -> Table:
    everyone = [(side.name, one) for side in (contrast.a, contrast.b) for one in side.proteomes]
    classes = [name for name in contrast.differences if any(one.counted[name] for _, one in everyone)]
    grouped = contrast.design == "groups"
    heads = [("Group", TEXT)] * grouped + [("Calls on", TEXT), ("Proteins", COUNT), ("No call", COUNT)]
    rows = [
        [*[group] * grouped, one.name, one.proteins, one.uncalled, *map(one.counted.get, classes)]
        for group, one in everyone
    ]
    columns = [*heads, *((name, PERCENT) for name in classes)]
    return Table("calls", "The calls as counted", columns, rows, shown=50, folded=True, estimate="raw")
