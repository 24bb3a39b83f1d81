"""What stands above a table's header is skipped as a title, so it must not be data, as it is in a sorted file."""

import re

from predictors.domain.errors import InputError
from predictors.formats.ids import id_rank
from predictors.formats.tables.headings import COUNT_HEADING, OTHER_HEADING
from predictors.formats.tables.numbers import NUMBER
from predictors.formats.tables.table import Header, names_total, plain

_CAPTION = re.compile(
    r"(?i)#(?!N/A).*|.*:|(?:supplementary )?(?:table|figure|year|version|release|run|tax(?:on)? ?id)\b.*"
)


def check_title(header: Header, id_column: int) -> None:
    above = {line: cells for line, cells in header.rows_above if len(cells) == len(header.names)}
    if not above:
        return
    below = {cell for row in header.first_rows if len(row) == len(header.names) for cell in enumerate(row) if cell[1]}
    shapes = {_shape(cell) for column, cell in below if column == id_column}
    for line, cells in above.items():
        id, is_full = cells[id_column], sum(map(bool, cells)) > 1
        shape = _shape(id) if id and not _names_fact(id) else ""
        # A code of the same make as the ids is one. Any single word may be, if nothing sets it off from the table.
        is_code = "9" in shape and shape in shapes
        is_word = bool(shape) and " " not in id and (shape in shapes or "9" in shape or id.isupper())
        is_set_off = any(number not in above for number in range(line, header.line))
        if is_code or (is_full and (below.intersection(enumerate(cells)) or (is_word and not is_set_off))):
            raise _above_header(header, line)


def check_title_of_counts(header: Header, label: int, count: int) -> None:
    for line, cells in header.rows_above:
        is_count = len(cells) > max(label, count) and NUMBER.fullmatch(cells[count])
        if is_count and cells[label] and not _names_fact(cells[label]):
            raise _above_header(header, line)


def _shape(id: str) -> str:
    """'A9A' for YOR126C."""
    return re.sub(r"\d+", "9", re.sub(r"[A-Z]+", "A", re.sub(r"[a-z]+", "a", id.split()[0])))


def _names_fact(cell: str) -> bool:
    """Whether a cell names a fact, as in 'Year,2024' or 'Name,Alice'."""
    heading = plain(cell)
    is_heading = id_rank(heading) or COUNT_HEADING.fullmatch(heading) or OTHER_HEADING.fullmatch(heading)
    return bool(is_heading or names_total(cell) or _CAPTION.fullmatch(cell))


def _above_header(header: Header, line: int) -> InputError:
    return InputError(
        f"this row of data is above the header, which is on line {header.line}; move it below or, if it is a title, "
        "start it with '#'",
        line=line,
    )
