"""Finds a matrix's headings and cells in text, however it was saved or pasted."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from predictors.domain.errors import InputError
from predictors.formats.tables.numbers import NUMBER
from predictors.formats.tables.table import DELIMITERS, Row, lines_of, split_rows

DASHES = ("-", "\u2013", "\u2014", ".", "\u00b7")
_CORNER = re.compile(r"(?i)(?=.*pred)[a-z]+(?: class| label)? ?[\\/] ?[a-z]+(?: class\b| label\b)?")


@dataclass
class Grid:
    delimiter: str
    above: list[Row]  # titles and spanning headings; a cell's place is counted from the corner's column
    header: Row  # the corner, then the names of the columns
    body: list[Row]  # a name, then a cell for each column
    margin: list[str]  # words to the left of the rows' names


def cells_of(text: str) -> tuple[str, list[Row]]:
    """The separator that leaves the most rows with a name and numbers, and the rows that are no mere rules."""
    lines, splits = lines_of(text), []
    for delimiter in DELIMITERS + "|&":
        with suppress(InputError):
            splits.append((delimiter, list(split_rows(lines, delimiter))))
    splits.append((" ", [Row(number, _words(line)) for number, line in enumerate(lines, 1) if line.strip()]))
    delimiter, rows = max(splits, key=lambda split: sum(_has_numbers(row.cells) for row in split[1]))
    return delimiter, [row for row in rows if not re.fullmatch(r"[-=:+_`\s]*|```\w+", "".join(row.cells))]


def find_grid(delimiter: str, rows: list[Row]) -> Grid:
    """The header is the row with a backslash in its corner, or else the one above the first counts."""
    first = next((at for at, row in enumerate(rows) if is_data(row.cells) and not _is_header(rows[at:])), 0)
    if not first:
        raise InputError(
            "no matrix was found: it needs a row with 'predicted\\observed' and the classes' names, then for each "
            "class its name and its counts"
        )
    corner = first - 1
    while corner and _has_numbers(rows[corner].cells) and not _is_header(rows[corner:]):
        corner -= 1  # a row with a fault in it still belongs to the body, where the fault is reported
    header = rows[corner]
    last = max(at for at, row in enumerate(rows) if at == first or _is_row(row.cells, header.cells))
    above, body = rows[:corner], rows[corner + 1 : last + 1]
    if delimiter == " ":
        header = _spaced_header(header, body)
        if above and header.cells[0].isalpha():  # R prints what the rows are in the corner, and the columns above
            above[-1] = Row(above[-1].line, ["", *above[-1].cells])
        return Grid(delimiter, above, header, body, [])
    start = min(at for row in body for at, cell in enumerate(row.cells[1:]) if is_value(cell))
    start -= start and is_value(rows[first].cells[start])  # the classes are named by numbers
    end = max(at for row in (header, *body) for at, cell in enumerate(row.cells) if cell) + 1
    if len(header.cells) == end - 1 and all(header.cells) and not _is_corner(header.cells):  # R leaves the corner out
        header = Row(header.line, ["", *header.cells])
    margin = [cell for row in body for cell in row.cells[:start] if cell]
    cut = [Row(line, cells[start:end] or [""]) for line, cells in (*above, header, *body)]
    return Grid(delimiter, cut[:corner], cut[corner], cut[corner + 1 :], margin)


def is_value(cell: str) -> bool:
    return cell in DASHES or bool(NUMBER.fullmatch(cell))


def is_data(cells: Sequence[str]) -> bool:
    return sum(map(is_value, cells[1:])) >= 2 and _has_numbers(cells)


def _has_numbers(cells: Sequence[str]) -> bool:
    return any(map(NUMBER.fullmatch, cells[1:]))


def _is_corner(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) > 2 and "\\" in next(cell for cell in cells if cell)


def _is_header(rows: Sequence[Row]) -> bool:
    """Whether the first row names the columns, even if by numbers: it has a corner, or the next rows' names."""
    names = rows[0].cells[1:]
    return _is_corner(rows[0].cells) or (len(names) > 1 and names == [row.cells[0] for row in rows[1 : len(names) + 1]])


def _is_row(cells: Sequence[str], header: Sequence[str]) -> bool:
    """Whether this is a row of the matrix, perhaps a broken one, rather than a footnote."""
    name, *rest = filter(None, cells)
    return any(map(is_value, rest)) or any(column.startswith(name) for column in header[1:])


def _words(line: str) -> list[str]:
    """A name, which may have spaces in it, and the numbers after it."""
    words = re.sub(r" +%", "%", line).split()
    start = len(words)
    while start > 1 and is_value(words[start - 1]):
        start -= 1
    return [line.strip().rsplit(None, len(words) - start + line.count(" %"))[0], *words[start:]]


def _spaced_header(header: Row, body: Sequence[Row]) -> Row:
    """Where only spaces separate the columns' names, the rows' names show which words belong together."""
    text, width = " ".join(header.cells), max(len(row.cells) for row in body) - 1
    corner = found[0] if (found := _CORNER.match(text)) else ""
    names = sorted((re.escape(row.cells[0]) for row in body), key=len, reverse=True)
    words = re.findall(rf"(?i)(?:{'|'.join(names)})(?!\S)|\S+", text := text.removeprefix(corner))
    if not corner and len(words) == width + 1 and words[1:] == [row.cells[0] for row in body]:
        return Row(header.line, words)
    for cells in (re.split(r"\s{2,}", text.strip()), words):
        if len(cells) == width:
            return Row(header.line, [corner, *cells])
    raise InputError(
        f"cannot tell where the names of the {width} columns start and end; separate the cells by tabs or commas",
        line=header.line,
    )
