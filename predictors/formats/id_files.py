"""Files that list protein ids, or map them to each other."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from predictors.domain.errors import InputError
from predictors.formats.ids import accession, id_column, id_header, id_rank, may_count_rows
from predictors.formats.source import Source, naming
from predictors.formats.tables.headings import OTHER_HEADING
from predictors.formats.tables.numbers import are_numbers
from predictors.formats.tables.table import DELIMITERS, all_lines, plain, sample, split_rows

# A heading and the cells under it.
Column = tuple[str, Sequence[str]]


def read_ids(path: Path | bytes, *, name: str | None = None) -> list[str]:
    """The ids in a list of them, in a table's id column (else its first) or in a FASTA file's headers."""
    with naming(name or getattr(path, "name", None)):
        source = Source(path)
        if re.search(r"^>", source.head, re.MULTILINE):
            ids = [id for block in source.blocks() for id in re.findall(r"\n>(.*)", "\n" + block.data.decode())]
        elif "\n" not in source.head.strip() and not id_header(source.head):  # as pasted: P1, P2, P3
            ids = re.split(r"[\s,;\"']+", "".join(all_lines(source)))
            ids = [id for id in ids if not id_rank(plain(id))]
        else:
            (_, cells), *others = _columns(source)
            if len(beside := [cells for heading, cells in others if heading]) == 1:
                _refuse_mask([plain(cell.removesuffix(".0")) for cell in beside[0]])
            ids = list(cells)
        if not (ids := list(filter(None, map(str.strip, ids)))):
            raise InputError("the file lists no ids")
        return ids


def _refuse_mask(beside: Sequence[str]) -> None:
    """Refuses a table whose only other column says yes or no. Its first cell may be a heading."""
    for answers in ({"true", "false"}, {"yes", "no"}, {"1", "0"}):
        if answers <= set(beside) and {*answers, "", "na"}.issuperset(beside[1:]):
            raise InputError("the file says yes of some ids and no of others; give only the ids that count")


def read_id_list(path: Path | bytes, *, name: str | None = None) -> set[str]:
    """The join keys of `read_ids`."""
    named = {id: accession(id) for id in read_ids(path, name=name)}
    uses = Counter(named.values())
    # Where accessions collide, a set of calls is keyed by its whole ids.
    return {*uses, *(id for id, key in named.items() if uses[key] > 1)}


def read_id_map(path: Path, *, name: str | None = None) -> list[tuple[str, ...]]:
    """For each row, the ids that name one protein."""
    with naming(name or path.name):
        return id_groups(_columns(Source(path)))


def id_groups(columns: Sequence[Column]) -> list[tuple[str, ...]]:
    """The ids in each row that has several."""
    kept = [one for one in columns if not _holds_figures(*one)]
    rows = zip(*(cells for _, cells in (kept if len(kept) > 1 else columns)), strict=True)
    named = ([accession(id) for cell in row for id in re.split(r"[;,]", cell) if _is_id(id)] for row in rows)
    if not (groups := [tuple(dict.fromkeys(ids)) for ids in named if len(set(ids)) > 1]):
        raise InputError("an id map needs rows with two or more ids of one protein, each in its own column")
    return groups


def _holds_figures(heading: str, cells: Sequence[str]) -> bool:
    """Whether a column has row numbers, lengths or the like, which could pass for Entrez ids."""
    if id_rank(heading := plain(heading)) or re.search("ids?$|entrez|^from$", heading) or not are_numbers(cells[:100]):
        return False
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    return may_count_rows(numbers) or bool(OTHER_HEADING.fullmatch(heading) or re.search("mass|length|bp$", heading))


def _is_id(text: str) -> bool:
    return plain(text) not in ("", "na", "nan", "none", "null")


def _columns(source: Source) -> list[Column]:
    """The columns of a table that may have no header, that of ids first. The first row stands in for a header."""
    if header := id_header(source.head):
        ids, rows = id_column(header), [row.cells for row in header.body(all_lines(source), pad=True)]
        places = sorted(range(len(header.names)), key=lambda at: at != ids)
        return [(header.names[at], [row[at] for row in rows]) for at in places]
    if re.match(r'".*"\r?\n"[0-9]+" ', source.head):  # R's write.table, which gives its row numbers no heading
        rows = [cells for _, cells in split_rows(all_lines(source), " ")]
        names = rows.pop(0) if len(rows[0]) < len(rows[1]) else rows[0][1:]
        return list(zip(names, list(zip_longest(*rows, fillvalue=""))[1:], strict=False))
    delimiter = max(DELIMITERS, key=lambda mark: sum(len(row.cells) > 1 for row in sample(source.head, mark)))
    rows = [cells for _, cells in split_rows(all_lines(source), delimiter) if not cells[0].startswith("#")]
    start = 0
    if rows and not rows[0][0] and all(row[0].isdigit() for row in rows[1:]):  # numbered by R or pandas
        rows, start = [row[1:] or [""] for row in rows], 1
    elif headings := [place for place, row in enumerate(rows[:10]) if id_rank(plain(row[0])) or row[0] == "From"]:
        rows, start = rows[headings[0] :], 1
    return [(cells[0], cells[start:]) for cells in zip_longest(*rows, fillvalue="")] or [("", [])]
