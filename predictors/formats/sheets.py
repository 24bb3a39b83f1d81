"""A sheet of proteins to check, as it is written and as it comes back filled in."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from predictors.domain.errors import InputError
from predictors.formats.ids import id_column, id_header
from predictors.formats.matrices.orientation import axis_named
from predictors.formats.source import Source, naming
from predictors.formats.tables.headings import LABEL_HEADING
from predictors.formats.tables.table import Header, all_lines, plain, shown

HEADINGS = ("id", "class", "order")
# A shared sheet repeats each class here, so that an upload changes only the rows that were edited.
AS_DOWNLOADED = "as downloaded"
Column = TypeVar("Column")
MAX_ROWS = 1_000_000
TRUE_HEADING = re.compile(r"(?:y|ground)?(?:true|truth|actual|observed)(?:class|label|location|locali[sz]ation)?")
NUMBER = re.compile(r"(?i)[0-9]+(\.[0-9]*)?(e\+?[0-9]+)?")


class SheetRow(NamedTuple):
    """A protein's id, and what is written beside it. `before` is what stood there when the checker got the sheet."""

    id: str
    label: str
    before: str = ""


def in_order(rows: Sequence[tuple[float, SheetRow]], *, whole: bool) -> list[SheetRow]:
    """Numbered rows, sorted. If they are the `whole` sample, none may have been deleted above the last filled one."""
    last = max((number for number, row in rows if row.label), default=0)
    present = {number for number, _ in rows}
    first = min(present, default=1)
    gap = next((number + 1 for number in sorted(present) if number + 1 < last and number + 1 not in present), None)
    if whole and (lost := 1 if 1 < first <= last else gap):
        raise InputError(
            f"the row with the order {lost:g} is missing. Leaving proteins out biases the estimate, so put each row "
            "back, with ? if it cannot be settled"
        )
    return [row for _, row in sorted(rows)]


def read_sheet(path: Path, *, name: str | None = None, whole: bool = False) -> list[SheetRow]:
    """The rows in the order in which they were drawn, even if the file has been sorted since."""
    with naming(name or path.name):
        source = Source(path)
        header = id_header(source.head)
        if header is None:
            raise InputError("a sample needs a header, with a column of ids and one of classes, such as 'id,class'")
        ids = id_column(header)
        order, before = header.find("order"), header.find(AS_DOWNLOADED)
        labels = _label_column(header, [ids, order, before])
        rows: list[tuple[float, SheetRow]] = []
        for line, cells in header.body(all_lines(source), pad=True):
            if len(rows) == MAX_ROWS:
                raise InputError(f"a sample can have at most {MAX_ROWS:,} rows")
            if not cells[ids]:
                raise InputError("the row has no id", line=line)
            if order is not None and not NUMBER.fullmatch(cells[order]):
                raise InputError(f"{shown(cells[order])} is not a row's number in the column 'order'", line=line)
            texts = cells[ids], cells[labels], "" if before is None else cells[before]
            # An apostrophe keeps a spreadsheet from running a cell as a formula.
            row = SheetRow(*(text.removeprefix("'") for text in texts))
            rows.append((line if order is None else float(cells[order]), row))
        if not rows:
            raise InputError("the sample lists no proteins")
        return in_order(rows, whole=whole and order is not None)


def holding_truth(columns: Sequence[tuple[str, Column]]) -> list[Column]:
    """Of a table's columns, each after its heading, those that may hold its true labels."""
    if any(plain(name) == "class" for name, _ in columns):
        return [one for name, one in columns if plain(name) == "class" or TRUE_HEADING.fullmatch(plain(name))]
    likely = [one for name, one in columns if axis_named(name) == "observed" or _heads_labels(plain(name))]
    return likely or [one for _, one in columns]


def _heads_labels(heading: str) -> bool:
    return bool(LABEL_HEADING.fullmatch(heading)) and not re.search("predict|call", heading)


def _label_column(header: Header, taken: Sequence[int | None]) -> int:
    found = holding_truth([(name, at) for at, name in enumerate(header.names) if name and at not in taken])
    if len(found) != 1:
        raise InputError("head one column 'class', for the checked classes, and no other as true", line=header.line)
    return found[0]
