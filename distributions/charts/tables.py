"""Tables that are rounded on the page and written in full in their CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from distributions.analysis.wording import percent
from distributions.charts.saving import Saveable
from predictors.domain.matrix import is_integer

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers are written in full."""
    text = io.StringIO()
    csv.writer(text).writerows([f"'{cell}" if _may_run(cell) else cell for cell in row] for row in rows)
    return text.getvalue()


def _may_run(cell: Any) -> bool:
    """A class that is named -1 is only a number."""
    is_text = isinstance(cell, str) and not is_integer(cell)
    return is_text and cell.lstrip(" ").startswith(FORMULA_STARTS)


@dataclass(frozen=True)
class Link:
    """Text that leads somewhere. A `TEXT` cell may be one, or a list of these and plain texts."""

    text: str
    url: str


@dataclass(frozen=True)
class Column:
    """How one kind of cell is shown and written. A cell of None is left empty.

    `show` gives plain text. A cell with `parts` has an interval, and takes that many columns in the CSV.
    """

    show: Callable[[Any], str]
    numeric: bool = True
    parts: tuple[str, ...] = ()
    unit: str = ""
    on_page: bool = True
    interval: Callable[[float, float], str] | None = None

    def headings(self, heading: str) -> list[str]:
        return [heading + self.unit, *(f"{heading} (95% {part})" for part in self.parts[1:])]

    def html(self, cell: Any) -> str:
        if cell is None:
            return ""
        if self.interval:
            value, low, high = self.written(cell)
            return self.show(value) + (f" <small>{self.interval(low, high)}</small>" if low != high else "")
        if isinstance(cell, list):
            return "".join(map(self.html, cell))
        if isinstance(cell, Link):
            return f'<a href="{escape(cell.url)}">{escape(cell.text)}</a>'
        return escape(self.show(cell))

    def written(self, cell: Any) -> list[Any]:
        if self.parts:
            return [cell and getattr(cell, part) for part in self.parts]
        if isinstance(cell, list):
            return ["".join(self.written(part)[0] for part in cell).strip()]
        return [cell.text if isinstance(cell, Link) else cell]


def _with_interval(point: str, write: Callable[[float], str], unit: str = "", to: str = "\N{EN DASH}") -> Column:
    return Column(
        lambda value: write(value) + unit,
        parts=(point, "low", "high"),
        unit=FRACTION if unit else "",
        interval=lambda low, high: f"({write(low)}{to}{write(high)})",
    )


FRACTION = " (fraction)"
TEXT = Column(str, numeric=False)
CSV_ONLY = Column(str, on_page=False)
MOMENT = Column("{:%Y-%m-%d %H:%M} UTC".format, numeric=False)
COUNT = Column("{:,}".format)
DECIMAL = Column("{:z.3f}".format)
PERCENT = Column(lambda fraction: f"{percent(fraction)}%", unit=FRACTION)
# With intervals: a class's share, any other proportion, a distance, and a difference of shares in percentage points.
SHARE = _with_interval("fraction", percent, "%")
RATE = _with_interval("value", percent, "%")
SPREAD = _with_interval("value", "{:z.3f}".format)
POINTS = _with_interval("value", lambda fraction: percent(fraction, "+"), " pt", " to ")


@dataclass(frozen=True)
class Lazily(Sequence[Any]):
    """Rows that are made from `things` only when read, since a page shows few of a long table's."""

    cells: Callable[[Any], Sequence[Any]]
    things: Sequence[Any]

    def __len__(self) -> int:
        return len(self.things)

    def __getitem__(self, place: Any) -> Any:
        return list(map(self.cells, self.things[place])) if isinstance(place, slice) else self.cells(self.things[place])


@dataclass(frozen=True)
class Table(Saveable):
    """Shows in a notebook, and saves as CSV. `columns` are headings with their kinds, as a mapping or as pairs.

    The page shows only the first `shown` rows, and those of a `folded` table only when asked.
    """

    formats = ("csv",)

    columns: Mapping[str, Column] | Sequence[tuple[str, Column]]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    shown: int = 100
    folded: bool = False

    @property
    def heads(self) -> list[tuple[str, Column]]:
        return list(self.columns.items() if isinstance(self.columns, Mapping) else self.columns)

    def html(self) -> str:
        """The <table> element, with the first `shown` rows. A template's loop is slow over thousands of cells."""
        kept = [
            (place, escape(heading).replace("/", "/<wbr>"), kind, ' class="number"' * kind.numeric)
            for place, (heading, kind) in enumerate(self.heads)
            if kind.on_page
        ]
        head = "".join(f'<th scope="col"{style}>{heading}</th>' for _, heading, _, style in kept)
        rows = (
            "".join(f"<td{style}>{kind.html(row[place])}</td>" for place, _, kind, style in kept)
            for row in self.rows[: self.shown]
        )
        return (
            f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table>"
        )

    def csv_rows(self) -> Iterator[list[Any]]:
        """Every row in full. Each ends with the estimate and the caveats, so that filtering cannot lose them."""
        heads = self.heads
        last = {"Estimate": self.estimate, "Caveats": " ".join(self.caveats)}
        last = {heading: text for heading, text in last.items() if text and heading not in dict(heads)}
        yield [*(text for heading, kind in heads for text in kind.headings(heading)), *last]
        for row in self.rows:
            cells = (value for (_, kind), cell in zip(heads, row, strict=True) for value in kind.written(cell))
            yield [*cells, *last.values()]

    def _content(self, suffix: str) -> bytes:
        return csv_text(self.csv_rows()).encode()

    def _repr_html_(self) -> str:
        more = f"These are the first {self.shown:,} of {len(self.rows):,} rows." * (len(self.rows) > self.shown)
        below = "".join(f"<p>{escape(text)}</p>" for text in (more, self.caption, *self.caveats) if text)
        return f"<p><strong>{escape(self.title)}</strong></p>{self.html()}{below}"
