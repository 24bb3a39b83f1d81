"""Finds a matrix's headings and cells in text, however it was saved or pasted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from predictors.domain.errors import InputError
from predictors.formats.tables.numbers import NUMBER
from predictors.formats.tables.table import DELIMITERS, Row, lines_of, split_rows

DASHES = ("-", "\u2013", "\u2014", ".", "\u00b7")
CORNER = re.compile(r"\s*([A-Za-z]+(?: (?:class|label))?\s*[\\/]\s*[A-Za-z]+(?: (?:class|label)\b)?)(.*)")


@dataclass
class Grid:
    delimiter: str
    above: list[Row]  # titles and spanning headings; a cell's place is counted from the corner's column
    header: Row  # the corner, then the names of the columns
    body: list[Row]  # a name, then a cell for each column
    margin: list[str]  # words to the left of the rows' names


def cells_of(text: str) -> tuple[str, list[Row]]:
    """Split by whichever separator leaves the most rows with a name and numbers."""
    lines = lines_of(text)
    splits = []
    for delimiter in DELIMITERS + "|&":
        try:
            splits.append((delimiter, list(split_rows(lines, delimiter))))
        except InputError:
            if delimiter == DELIMITERS[-1] and not splits:
                raise
    splits.append((" ", [Row(number, _words(line)) for number, line in enumerate(lines, 1) if line.strip()]))
    delimiter, rows = max(splits, key=lambda split: sum(_has_numbers(row.cells) for row in split[1]))
    return delimiter, [row for row in rows if not re.fullmatch(r"[-=:+_`\s]*|```\w+", "".join(row.cells))]


def find_grid(delimiter: str, rows: list[Row]) -> Grid:
    first = next((at for at, row in enumerate(rows) if is_data(row.cells) and not _is_corner(row.cells)), None)
    if first is None:
        raise InputError("no matrix was found: it needs a row of class names, then for each class its name and counts")
    if not first:
        raise InputError(
            "the matrix has no row of class names; start it with 'predicted\\observed' and the classes",
            line=rows[0].line,
        )
    last = max(at for at, row in enumerate(rows) if sum(map(bool, row.cells)) > 1 and _has_numbers(row.cells))
    # A row with a fault in it still belongs to the body, where the fault is reported.
    corner = next((at for at, row in enumerate(rows[:first]) if _is_corner(row.cells)), first - 1)
    if corner < first - 1 and not any(_has_numbers(row.cells) for row in rows[corner + 1 : first]):
        corner = first - 1
    while last + 1 < len(rows) and _continues(rows[last + 1], rows[last], rows[corner], delimiter):
        last += 1
    header, body = rows[corner], rows[corner + 1 : last + 1]
    if delimiter == " ":
        above, header = rows[:corner], _spaced_header(header, body)
        if above and header.cells[0].isalpha():  # R prints what the rows are in the corner, and the columns above
            above[-1] = Row(above[-1].line, ["", *above[-1].cells])
        return Grid(delimiter, above, header, body, [])
    start = min(
        next(at for at, cell in enumerate(row.cells) if is_value(cell)) for row in body if _has_numbers(row.cells)
    )
    start = max(start - 1, 0)
    end = max(at for row in (header, *body) for at, cell in enumerate(row.cells) if cell) + 1
    if len(header.cells) == end - 1 and all(header.cells) and not _is_corner(header.cells):  # R leaves the corner out
        header = Row(header.line, ["", *header.cells])
    margin = [cell for row in body for cell in row.cells[:start] if cell]
    above, (header,), body = (
        [Row(line, cells[start:end] or [""]) for line, cells in part] for part in (rows[:corner], [header], body)
    )
    return Grid(delimiter, above, header, body, margin)


def is_value(cell: str) -> bool:
    return cell in DASHES or bool(NUMBER.fullmatch(cell))


def _has_numbers(cells: Sequence[str]) -> bool:
    return any(map(NUMBER.fullmatch, cells[1:]))


def is_data(cells: Sequence[str]) -> bool:
    return sum(map(is_value, cells[1:])) >= 2 and _has_numbers(cells)


def _is_corner(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) > 2 and "\\" in next(cell for cell in cells if cell)


def _continues(row: Row, previous: Row, header: Row, delimiter: str) -> bool:
    """Whether a row without numbers is a broken row of the matrix, rather than a footnote."""
    filled = [cell for cell in row.cells if cell]
    is_cut_name = row.line == previous.line + 1 and any(name.startswith(filled[0]) for name in header.cells if name)
    return is_cut_name or (delimiter != " " and len(filled) > 2) or any(map(is_value, filled[1:]))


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
    corner = ""
    if (found := CORNER.fullmatch(text)) and re.search(r"(?i)pred", found[1]):
        corner, text = found.groups()
    names = sorted((re.escape(row.cells[0]) for row in body), key=len, reverse=True)
    words = re.findall(rf"(?i)(?:{'|'.join(names)})(?!\S)|\S+", text)
    if not corner and len(words) == width + 1 and words[1:] == [row.cells[0] for row in body]:
        return Row(header.line, words)
    for cells in (re.split(r"\s{2,}", text.strip()), words):
        if len(cells) == width:
            return Row(header.line, [corner, *cells])
    raise InputError(
        f"cannot tell where the names of the {width} columns start and end; separate the cells by tabs or commas",
        line=header.line,
    )
