"""A table of totals, headed `class,count`."""

import re
from collections.abc import Sequence

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, spelling
from predictors.formats.ids import id_rank
from predictors.formats.numbers import NUMBER, Numbers
from predictors.formats.reader import LIKELY, Run
from predictors.formats.source import Source
from predictors.formats.tables import Row, all_lines, all_rows, find_header, names_total, plain, sample, shown

CLASS_HEADINGS = (
    *("class", "classes", "classname", "label", "labels", "location", "localization", "localisation"),
    *("compartment", "prediction", "predicted", "predictedclass", "category", "var1"),  # R's table() gives Var1
)
COUNT_HEADINGS = (
    *("count", "counts", "n", "proteins", "nproteins", "proteincount", "number", "numberofproteins"),
    *("freq", "frequency", "total"),
)
MAX_ROWS = 10_000
_PAIR = re.compile(rf'"?(?P<name>[^\t;"]+?)"?(?: *(?P<mark>[\t,;:=])\s*| +)"?(?P<count>{NUMBER.pattern})"?')


class CountsTable:
    name = "Counts"

    def score(self, head: str) -> int:
        return LIKELY if find_header(head, _is_header) else 0

    def read(self, source: Source, run: Run) -> dict[str, int]:
        return _read(source)


def parse_counts(text: str) -> dict[str, int]:
    """Counts pasted with or without their header. Proteins with no call are under `NO_CALL`."""
    source = Source(text.encode(errors="replace"))
    if find_header(source.head, _is_header):
        return _read(source)
    rows: list[Row] = []
    for number, line in enumerate(all_lines(source), 1):
        if line.strip(" \t\n,;") and (rows or not _is_header(list(map(plain, line.split())))):
            pair = _PAIR.fullmatch(line.strip(" \t\n,;")) if len(line) < 300 else None
            # In 'Type 1 200' nothing says where the name ends.
            if not pair or (not pair["mark"] and " " in pair["count"]):
                raise InputError(f"{shown(line)} is not a class and its count, as in 'Nucleus,120'", line=number)
            rows.append(Row(number, [pair["name"], pair["count"]]))
    return _counts(rows, ";" if ";" in text else ",")


def _is_header(names: Sequence[str]) -> bool:
    has_ids = any(id_rank(name) for name in names if name not in COUNT_HEADINGS)
    return not has_ids and not set(names).isdisjoint(CLASS_HEADINGS) and not set(names).isdisjoint(COUNT_HEADINGS)


def _read(source: Source) -> dict[str, int]:
    header = find_header(source.head, _is_header)
    if header is None:
        raise InputError("a table of counts starts with the header 'class,count'")
    label, count = header.require(*CLASS_HEADINGS), header.require(*COUNT_HEADINGS)
    for line, cells in sample(source.head, header.delimiter):
        if line == header.line - 1 and len(cells) == len(header.names) and cells[label] and cells[count].isdigit():
            raise InputError("this count is above the header; move it below, or leave an empty row between", line=line)
    rows = []
    for row in header.body(all_rows(source, header.delimiter)):
        rows.append(Row(row.line, [row.cells[label], row.cells[count]]))
        if len(rows) > MAX_ROWS:
            raise InputError(f"a table of counts has one row per class, and at most {MAX_ROWS:,}", line=row.line)
    return _counts(rows, header.delimiter)


def _counts(rows: Sequence[Row], delimiter: str) -> dict[str, int]:
    numbers = Numbers((row.cells[1] for row in rows), delimiter)
    counts: dict[str, int] = {}
    lines: dict[str, int] = {}
    totals = []
    for line, (name, cell) in rows:
        count = numbers.count(cell, line)
        if names_total(name):
            totals.append((line, count))
            continue
        if not name and count and count == sum(counts.values()):
            raise InputError("this row has no class; name it 'total' or 'no call'", line=line)
        name = NO_CALL if spelling(name) in ("", spelling(NO_CALL)) and name != "_" else " ".join(name.split())
        if (earlier := lines.setdefault(spelling(name), line)) != line:
            raise InputError(f"the class {shown(name)} is on line {earlier} and on line {line}", line=line)
        counts[name] = count
    for line, total in totals:
        if total != sum(counts.values()):
            raise InputError(f"the total is {total:,}, but the counts add up to {sum(counts.values()):,}", line=line)
    if not any(counts.values()):
        raise InputError("the table counts no proteins")
    return counts


reader = CountsTable()
