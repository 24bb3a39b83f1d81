"""Protein ids: the accession inside one, and files that list them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import zip_longest
from pathlib import Path

from predictors.domain.errors import InputError
from predictors.formats.source import Source, naming
from predictors.formats.tables.headings import OTHER_HEADING
from predictors.formats.tables.numbers import are_numbers
from predictors.formats.tables.table import DELIMITERS, Header, all_lines, plain, possible_headers, sample, split_rows

# A heading and the cells under it.
Column = tuple[str, Sequence[str]]
UNIPROT = r"(?:[OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2})(?:-[0-9]+)?"
# One of the groups is the accession. Python and Arrow (RE2) both run this pattern.
ACCESSION = (
    r"^>?(?:"
    r"(?:gi\|[0-9]+\|)?(?:sp|tr|ref|gb|emb|dbj|lcl)\|([^| \t]+)"
    rf"|(?:sp|tr)_({UNIPROT})_"  # web servers turn the bars into underscores
    rf"|({UNIPROT})\|"
    r"|([^ \t]+)"
    r").*"
)
_KIND = "protein|prot|gene|sequence|seq|uniprot|uniprotkb|entry|query|locus|orf|transcript|ensembl|systematic|agi|fasta"
_ID_HEADING = re.compile(rf"(?:{_KIND})*(?:ids?|identifiers?|accessions?|acc|ac|accessionid|accessionnumber)|entry")
_NAME_HEADING = re.compile(rf"(?!seq(?:uence)?$)(?:{_KIND})+(?:s|names?|tag|symbol|header)?|name")


def accession(id: str) -> str:
    """What an id is joined on: `P12345` of `sp|P12345|NAME desc`, and otherwise its first word."""
    match = re.match(ACCESSION, id.strip())
    return match[match.lastindex or 0] if match else ""


def id_rank(heading: str) -> int:
    """2 for a plain heading that can only mean ids, 1 for one that may, such as 'gene', and otherwise 0."""
    if len(heading) > 40:
        return 0
    return 2 if _ID_HEADING.fullmatch(heading) else 1 if _NAME_HEADING.fullmatch(heading) else 0


def id_header(head: str) -> Header | None:
    """The first line that heads a column of ids, unless it is a title or a line such as `Name,Alice` above one."""
    headers = [one for one in possible_headers(head) if any(map(id_rank, one.headings)) and any(one.headings[1:])]
    if not headers:
        return None
    first, lines = headers[0], head.split("\n", headers[-1].line)
    for later in headers:
        if later.line > first.line and (gain := _rank(later) - _rank(first)) >= 0:
            is_next = not plain("".join(lines[first.line : later.line - 1]))
            if is_next or (gain and set(first.headings).isdisjoint(filter(None, later.headings))):
                first = later
    return first


def _rank(header: Header) -> int:
    """Beside a mere number, as in `ID,4711`, even a sure heading is likely to be part of a title."""
    return 1 if any(map(str.isdigit, header.headings)) else max(map(id_rank, header.headings))


def id_column(header: Header) -> int:
    """R and pandas keep ids as row names, which outrank a column such as 'gene' that isoforms share."""
    ranks = list(map(id_rank, header.headings))
    return 0 if max(ranks) < 2 and has_row_names(header) else ranks.index(max(ranks))


def has_row_names(header: Header) -> bool:
    """Whether the first column has no heading, and holds names rather than row numbers or a margin's few words."""
    if header.names[0]:
        return False
    columns = header.first_cells
    return len(columns[0]) > max(map(len, columns)) / 2 and not are_numbers(columns[0])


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


def may_count_rows(numbers: Collection[int]) -> bool:
    """Whether these may be what is left of rows that were numbered from 0 or 1. Entrez ids lie further apart."""
    return max(numbers, default=0) < 10 * len(numbers)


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
