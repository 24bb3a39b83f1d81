"""Tables that are rounded on the page and written in full in their CSV."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.html import conditional_escape, format_html
from django.utils.safestring import mark_safe


@dataclass(frozen=True)
class Link:
    """A cell of a `TEXT` column that leads somewhere."""

    text: str
    url: str


@dataclass(frozen=True)
class Column:
    """A cell with `parts` is a mapping, and takes that many columns in the CSV. A cell of None is left empty."""

    show: Callable[[Any], str]
    numeric: bool = True
    parts: tuple[str, ...] = ()
    unit: str = ""
    on_page: bool = True

    def headings(self, heading: str) -> list[str]:
        return [heading + self.unit, *(f"{heading} (95% {part})" for part in self.parts[1:])]

    def html(self, cell: Any) -> str:
        if not self.on_page:
            return ""
        start = '<td class="number">' if self.numeric else "<td>"
        return f"{start}{'' if cell is None else conditional_escape(self.show(cell))}</td>"

    def written(self, cell: Any) -> list[Any]:
        if self.parts:
            return [cell and cell[part] for part in self.parts]
        return [cell.text if isinstance(cell, Link) else cell]


def percent(fraction: float, sign: str = "") -> str:
    """One decimal, or two where one would show a rare class as absent."""
    return f"{100 * fraction:{sign}z.{2 if 0.00005 <= abs(fraction) < 0.001 else 1}f}"


def _text(cell: Any) -> str:
    return format_html('<a href="{}">{}</a>', cell.url, cell.text) if isinstance(cell, Link) else str(cell)


def _with_interval(point: str, write: Callable[[float], str], unit: str = "", to: str = "\N{EN DASH}") -> Column:
    def show(cell: Mapping[str, float]) -> str:
        value, low, high = write(cell[point]) + unit, write(cell["low"]), write(cell["high"])
        return value if cell["low"] == cell["high"] else format_html("{} <small>{}{}{}</small>", value, low, to, high)

    return Column(show, parts=(point, "low", "high"), unit=FRACTION if unit else "")


FRACTION = " (fraction)"
TEXT = Column(_text, numeric=False)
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
class Table:
    """`columns` are headings with their kinds, as a mapping or as pairs.

    The page shows only the first `shown` rows, and those of a `folded` table only when asked.
    """

    name: str
    title: str
    columns: Mapping[str, Column] | Sequence[tuple[str, Column]]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    shown: int = 100
    folded: bool = False

    @property
    def heads(self) -> list[tuple[str, Column]]:
        return list(self.columns.items() if isinstance(self.columns, Mapping) else self.columns)

    def body(self) -> str:
        """As HTML. A template's loop is slow over thousands of cells."""
        kinds = [kind for _, kind in self.heads]
        rows = (zip(kinds, row, strict=True) for row in self.rows[: self.shown])
        return mark_safe("".join(f"<tr>{''.join(kind.html(cell) for kind, cell in row)}</tr>" for row in rows))

    def csv_rows(self) -> Iterator[list[Any]]:
        heads = self.heads
        yield [text for heading, kind in heads for text in kind.headings(heading)]
        for row in self.rows:
            yield [value for (_, kind), cell in zip(heads, row, strict=True) for value in kind.written(cell)]
