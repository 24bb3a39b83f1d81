"""A table of totals, headed `class,count`."""

import re
from collections.abc import Mapping, Sequence

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, spelling
from predictors.formats.ids import id_rank
from predictors.formats.labels import is_known
from predictors.formats.layout import Table
from predictors.formats.reader import LIKELY, RunFacts
from predictors.formats.source import Source
from predictors.formats.tables.headings import (
    COUNT_HEADING,
    LABEL_HEADING,
    OTHER_HEADING,
    SHARE_HEADING,
    SURE_COUNT_HEADING,
)
from predictors.formats.tables.numbers import NUMBER, Numbers, are_numbers
from predictors.formats.tables.table import Header, Row, all_lines, find_header, names_total, plain, shown
from predictors.formats.tables.titles import check_title_of_counts

CLASS_HEADINGS = (
    *("class", "classes", "classname", "label", "labels", "location", "localization", "localisation"),
    *("compartment", "prediction", "predicted", "predictedclass", "category", "var1"),  # R's table() gives Var1
)
MAX_ROWS = 10_000
_PAIR = re.compile(rf'"?(?P<name>[^\t;"]+?)"?(?: *(?P<mark>[\t,;:=])\s*| +)"?(?P<count>{NUMBER.pattern})"?')
_SHARE_OR_MEAN = re.compile(r"%|^0[.,]\d*[1-9]|[.,]\d?[1-9]$")
_SUM_OF_SOME = re.compile(r"(?i)(?<![a-z])(?:sub-?)?(?:total[es]?|sum)(?![a-z])")
_WHOLE = re.compile(r"(?i)\b(?:alle?(?! other)|whole|entire|overall|combined|proteome|genome|summe|somme)\b|gesamt")


def parse_counts(text: str) -> dict[str, int]:
    """Counts pasted with or without their header. Proteins with no call are under `NO_CALL`."""
    source = Source(text.encode(errors="replace"))
    if header := _header(source.head):
        return _read(source, header, RunFacts())
    rows: list[Row] = []
    for number, line in enumerate(all_lines(source), 1):
        is_header = not rows and _fits(list(map(plain, line.split()))) and not SHARE_HEADING.search(line)
        if line.strip(" \t\n,;") and not is_header:
            pair = _PAIR.fullmatch(line.strip(" \t\n,;")) if len(line) < 300 else None
            # In 'Type 1 200' nothing says where the name ends.
            if not pair or (not pair["mark"] and " " in pair["count"]):
                raise InputError(f"{shown(line)} is not a class and its count, as in 'Nucleus,120'", line=number)
            rows.append(Row(number, [pair["name"], pair["count"]]))
    return _counts(rows, ";" if ";" in text else ",", surely_counts=False)


def _fits(names: Sequence[str]) -> bool:
    has_classes = any(name in CLASS_HEADINGS or LABEL_HEADING.fullmatch(name) for name in names)
    return has_classes and any(map(COUNT_HEADING.fullmatch, names))


def _header(head: str) -> Header | None:
    header = find_header(head, _fits)
    return None if header is None or _lists_proteins(header) else header


def _lists_proteins(header: Header) -> bool:
    """Headings such as 'Genes' stand over ids as well as counts, so the cells decide."""
    label, early = _class_column(header), header.first_cells
    repeats = len(early[label]) - len(set(early[label]))
    for column, (heading, cells) in enumerate(zip(header.headings, early, strict=True)):
        if column == label or not cells:
            continue
        if not are_numbers(cells):
            holds_ids = bool(id_rank(heading) or (repeats and not column and len(set(cells)) == len(cells)))
        elif COUNT_HEADING.fullmatch(heading):
            holds_ids = bool(id_rank(heading)) and column < label and repeats >= len(cells) / 2
        else:
            numbers_rows = not repeats and list(cells) == [str(row + 1) for row in range(len(cells))]
            holds_ids = bool(id_rank(heading)) and not numbers_rows
        if holds_ids:
            return True
    return False


def _class_column(header: Header) -> int:
    return header.require(*CLASS_HEADINGS, *filter(LABEL_HEADING.fullmatch, header.headings))


def _count_column(header: Header) -> int:
    """A vague heading such as 'Total' or 'Number' will do only if no other column could hold the counts."""
    headings = {at: plain(name) for at, name in enumerate(header.names) if name and not SHARE_HEADING.search(name)}
    headings.pop(_class_column(header), None)
    named = [at for at, heading in headings.items() if COUNT_HEADING.fullmatch(heading)]
    if not named:
        raise InputError("the table has shares but no column 'count'; give counts, not shares", line=header.line)
    rivals = [at for at in named if SURE_COUNT_HEADING.fullmatch(headings[at])] or [
        at
        for at, heading in headings.items()
        if (at in named or not (id_rank(heading) or OTHER_HEADING.fullmatch(heading)))
        and are_numbers(header.first_cells[at])
        and not any(map(_SHARE_OR_MEAN.search, header.first_cells[at]))
    ]
    if len(rivals) > 1:
        names = " and ".join(shown(header.names[at]) for at in rivals[:2])
        raise InputError(f"both {names} could hold the counts; head only the right one 'count'", line=header.line)
    return rivals[0] if rivals and rivals[0] in named else named[0]


def _read(source: Source, header: Header, run: RunFacts) -> dict[str, int]:
    label, count = _class_column(header), _count_column(header)
    check_title_of_counts(header, label, count)
    rows = []
    for row in header.body(all_lines(source)):
        rows.append(Row(row.line, [row.cells[label], row.cells[count]]))
        if len(rows) > MAX_ROWS:
            raise InputError(f"a table of counts has one row per class, and at most {MAX_ROWS:,}", line=row.line)
    return _counts(rows, header.delimiter, surely_counts=bool(SURE_COUNT_HEADING.fullmatch(header.headings[count])))


def _counts(rows: Sequence[Row], delimiter: str, *, surely_counts: bool) -> dict[str, int]:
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
    if abs(sum(counts.values()) - 100) <= 1 and not surely_counts:
        raise InputError(
            "the numbers add up to about 100, so they may be percentages; give numbers of proteins, under the header "
            "'class,count'"
        )
    for name in () if totals else counts:
        if _may_be_total(name, counts):
            raise InputError(
                f"{shown(name)} may be a sum of other rows; name it 'total' or remove it or, if it is a class, "
                "add a row 'total' that includes it",
                line=lines[spelling(name)],
            )
    return counts


def _may_be_total(name: str, counts: Mapping[str, int]) -> bool:
    """A total under a name of the author's own would pass for a class that holds half of all proteins."""
    if _SUM_OF_SOME.search(name):
        return True
    names, count = list(counts), counts[name]
    others = [counts[other] for other in names if other != name and counts[other]]
    if name == NO_CALL or len(others) < 2:
        return False
    if _WHOLE.search(name):
        return count >= sum(others)
    # A short list that starts with its largest class, as in 50, 30 and 20, may add up by chance.
    is_placed = name == names[-1] or (name == names[0] and count > 100)
    return count == sum(others) and is_placed and not is_known(name, names)


reader = Table("Counts", _header, _read, "class,count", LIKELY)
