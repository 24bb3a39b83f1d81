"""Protein ids: the accession inside one, and the column of a table that holds them."""

import re
from collections.abc import Collection

from predictors.formats.tables.numbers import are_numbers
from predictors.formats.tables.table import Header, plain, possible_headers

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


def may_count_rows(numbers: Collection[int]) -> bool:
    """Whether these may be what is left of rows that were numbered from 0 or 1. Entrez ids lie further apart."""
    return max(numbers, default=0) < 10 * len(numbers)
