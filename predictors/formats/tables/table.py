"""Tables as people save them: any separator, a title above the header, empty rows, repeated headers."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from predictors.domain.errors import InputError
from predictors.formats.source import Source

DELIMITERS = "\t;,"
TITLE_LINES = 60
TOTALS = frozenset({"total", "totals", "sum", "grandtotal", "\u03c3", "\u2211"})
_TOTAL = re.compile(
    r"(?:row|column|col|predicted|observed|true|actual|n)?(?:tot|totals?|sum|all|overall)"
    r"(?:predicted|observed|n|count|number|no)?(?:of)?(?:proteins|proteome|genes|sequences|classes)?"
)


class Row(NamedTuple):
    line: int
    cells: list[str]


class OpenQuoteError(InputError):
    """The text ends inside a quoted cell."""


def plain(heading: str) -> str:
    """The form in which headings are compared: only letters and digits count, in any case."""
    return re.sub(r"[^\w\u2211]|_", "", unicodedata.normalize("NFKC", heading).casefold())


def names_total(name: str) -> bool:
    """'Total', 'All', 'Row sum', 'Total proteins', 'Total (n)' and the like."""
    return plain(name) in TOTALS or bool(_TOTAL.fullmatch(plain(name)))


def second_header(line: int) -> InputError:
    return InputError("a second header starts a table with other columns; split the file", line=line)


def refuse_formula_error(cell: str, line: int | None = None) -> None:
    """Refuses `#REF!` and the like, which stand where a spreadsheet has lost a value."""
    if cell.startswith("#") and re.fullmatch(r"#\w[A-Z/0]+[!?]", cell):
        raise InputError(f"{shown(cell)} is a spreadsheet's error; mend the formula, or empty the cell", line=line)


def shown(text: str) -> str:
    """A user's text, quoted and cut to fit in a message."""
    text = " ".join(text.split())
    return f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'"


@dataclass(frozen=True)
class Header:
    """A line in the head of a file, split into the names of columns."""

    head: str = field(repr=False)
    line: int
    delimiter: str
    names: tuple[str, ...]

    @cached_property
    def headings(self) -> list[str]:
        """The names, `plain`."""
        return list(map(plain, self.names))

    @property
    def rows_above(self) -> list[Row]:
        return [row for row in sample(self.head, self.delimiter) if row.line < self.line] if self.line > 1 else []

    @cached_property
    def first_rows(self) -> list[list[str]]:
        """The rows below it in the head."""
        return [row.cells for row in sample(self.head, self.delimiter) if row.line > self.line]

    @cached_property
    def first_cells(self) -> list[list[str]]:
        """For each column, its filled cells in those rows."""
        return [
            [row[column] for row in self.first_rows if column < len(row) and row[column] not in ("", name)]
            for column, name in enumerate(self.names)
        ]

    def places(self, pattern: str | re.Pattern[str]) -> list[int]:
        """The columns whose plain headings match."""
        return [at for at, heading in enumerate(self.headings) if re.fullmatch(pattern, heading)]

    def find(self, *headings: str) -> int | None:
        """The column with the first of these headings that the table has."""
        for heading in filter(self.headings.__contains__, map(plain, headings)):
            column = self.headings.index(heading)
            if self.headings.count(heading) > 1:
                raise InputError(f"two columns are headed {shown(self.names[column])}", line=self.line)
            return column
        return None

    def require(self, *headings: str) -> int:
        column = self.find(*headings)
        if column is None:
            raise InputError(f"the table has no column '{headings[0]}'", line=self.line)
        return column

    def body(self, lines: Iterable[str], first_line: int = 1, *, pad: bool = False) -> Iterator[Row]:
        """The rows of data in these lines, each as wide as the header. Short ones are refused or padded."""
        width, names = len(self.names), self.headings
        first = next(column for column, name in enumerate(names) if name)
        heading = re.compile(r"[\W_]*".join(["", *map(re.escape, names[first]), ""]), re.IGNORECASE).fullmatch
        for row in split_rows(lines, self.delimiter, first_line):
            cells = row.cells
            if row.line <= self.line or (cells[0].startswith(("#", "```")) and not any(cells[1:])):
                continue
            if len(cells) != width:
                if any(cells[width:]) or (len(cells) < width and not pad and any(names[len(cells) :])):
                    hint = "; does a cell need quotes?" if len(cells) > width else ""
                    raise InputError(f"the row has {len(cells)} cells and the header {width}{hint}", line=row.line)
                cells[:] = cells[:width] + [""] * (width - len(cells))
            if heading(cells[first]):
                if list(map(plain, cells)) != names:
                    raise second_header(row.line)
                continue
            yield row


def split_rows(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Row]:
    """The rows that are not empty, with their cells trimmed. The lines keep their ends."""
    end = "\0"  # never in a source, so it is in a cell only when a quote is still open
    reader = csv.reader(chain(lines, [end]), delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            following = first_line + reader.line_num
            if following - line > 1:
                if cells[-1].endswith(end):
                    raise OpenQuoteError("a quotation mark is never closed", line=line)
                if any("\n" in cell and cell.count(delimiter) >= max(len(cells) - 1, 1) for cell in cells):
                    raise InputError("a stray quotation mark joins this row to the following ones", line=line)
            cells = list(map(str.strip, cells))
            if any(cells) and cells != [end]:
                yield Row(line, cells)
            line = following
    except csv.Error as error:
        raise InputError("a cell is too long; is a quotation mark left open?", line=line) from error


def lines_of(text: str) -> list[str]:
    """Unlike `str.splitlines`, breaks at line feeds only."""
    return [line + "\n" for line in text.split("\n")[:-1]]


def all_lines(source: Source) -> Iterator[str]:
    return (line for block in source.blocks() for line in lines_of(block.data.decode()))


@lru_cache(maxsize=len(DELIMITERS))
def sample(head: str, delimiter: str) -> list[Row]:
    """The rows in the head of a file, up to any fault, which the full reading will report. They are split once."""
    rows: list[Row] = []
    with suppress(InputError):
        rows.extend(split_rows(lines_of(head), delimiter))
    return rows


@lru_cache(maxsize=1)
def possible_headers(head: str) -> list[Header]:
    """Each early line that could be a header. Every table reader looks through these."""
    found = []
    for number, line in enumerate(head.split("\n", TITLE_LINES)[:-1], 1):
        # A header has words for cells, so a line of scores is not worth splitting.
        if len(line) < 50_000 and len(re.findall(r"\d[.,]\d\d", line[:300])) < 4:
            splits = [(next(csv.reader([line], delimiter=mark, skipinitialspace=True)), mark) for mark in DELIMITERS]
            for cells, mark in sorted(splits, key=lambda split: -len(split[0])):
                if len(cells) > 1:
                    cells = ["", *cells] if number == 1 and _lacks_corner(head, mark, len(cells)) else cells
                    found.append(Header(head, number, mark, tuple(map(str.strip, cells))))
    return found


def _lacks_corner(head: str, delimiter: str, width: int) -> bool:
    """R's write.table numbers the rows, and leaves that column out of the header."""
    # Sorted or filtered rows do not start at 1, and only R's quotes tell their numbers from ids.
    if not re.match(rf'.*\n(?:1|"\d+"){delimiter}', head):
        return False
    rows = [row.cells for row in sample(head, delimiter)[1:]]
    return all(len(cells) == width + 1 and cells[0].isdigit() for cells in rows) and any(cells[-1] for cells in rows)


def find_header(head: str, fits: Callable[[Sequence[str]], object]) -> Header | None:
    """The first line whose plain headings fit."""
    return next((header for header in possible_headers(head) if fits(header.headings)), None)
