"""A table with a column of ids and a column of labels for each method."""

import re
from collections.abc import Collection, Iterator, Sequence

from predictors.domain.errors import InputError
from predictors.domain.matrix import MAX_CLASSES, spelling
from predictors.domain.notes import Note
from predictors.formats.ids import id_column, id_header, id_rank
from predictors.formats.labels import MAX_LABEL_LENGTH, PLACEHOLDERS, cell_call
from predictors.formats.numbers import NUMBER
from predictors.formats.reader import POSSIBLE, Chunk, Run
from predictors.formats.source import Source
from predictors.formats.tables import Header, find_header, plain, sample, shown

LABEL_HEADING = re.compile(
    r"(?:main|predicted|subcellular)*(?:locations?|locali[sz]ations?|labels?|class|calls?|predictions?|compartment)"
)
OTHER_HEADING = re.compile(
    r".*(?:description|score|probability|confidence|length|comments?|remarks?|notes?|evidence|reliability|position)"
    r"|(?:aa|aminoacid|protein)?(?:seq|sequence)|desc|product|annotation|function|organism|species|taxon|taxonomy"
    r"|split|set|fold|partition|source|date|reviewed|index|row|rank|votes|unnamed\d+"
)


class CallsTable:
    name = "Table"

    def score(self, head: str) -> int:
        return POSSIBLE if _header(head) else 0

    def read(self, source: Source, run: Run) -> Iterator[Chunk]:
        from predictors.formats.columns import read_cells

        header = _header(source.head)
        if header is None:
            raise InputError("the table has no header with a column of ids; start it with a line such as 'id,location'")
        ids = _id_column(header)
        if run.columns is None:
            columns = _label_columns(source.head, header, ids, run)
            run.methods = [header.names[column] for column in columns]
        else:
            columns = _named_columns(header, ids, run.columns)
            run.methods = list(run.columns)
        for cells in read_cells(source, header, ids, columns):
            calls = [cells.calls(cells.columns[column], cell_call) for column in columns]
            yield cells.chunk(calls, unread=None if header.names[0] else 0)  # pandas and R number the rows


def _header(head: str) -> Header | None:
    return id_header(head) or find_header(head, lambda names: any(map(LABEL_HEADING.fullmatch, names[1:])))


def _id_column(header: Header) -> int:
    """Where no heading says which it is, the first, unless that is an unnamed margin or row number."""
    column = id_column(header)
    if not id_rank(plain(header.names[column])):
        return next(
            at for at, name in enumerate(header.names[1:]) if header.names[at] or LABEL_HEADING.match(plain(name))
        )
    return column


def _named_columns(header: Header, ids: int, wanted: Collection[str]) -> list[int]:
    others = {column: name for column, name in enumerate(header.names) if name and column != ids}
    if not wanted:
        raise InputError(f"no column was chosen; the table has {', '.join(others.values())}")
    columns = []
    for name in wanted:
        found = [column for column, heading in others.items() if spelling(heading) == spelling(name)]
        if len(found) != 1:
            cause = f"has {len(found) or 'no'} columns named {shown(name)}" if found else f"has no column {shown(name)}"
            raise InputError(f"the table {cause}; it has {', '.join(others.values())}", line=header.line)
        columns += found
    return columns


def _label_columns(head: str, header: Header, ids: int, run: Run) -> list[int]:
    rows = [row.cells for row in sample(head, header.delimiter) if row.line > header.line]
    columns, ignored = [], []
    for column, name in enumerate(header.names):
        cells = [row[column] for row in rows if column < len(row) and row[column] and row[column] != name]
        if column != ids and name and _holds_labels(plain(name), cells):
            columns.append(column)
        elif column != ids and (name or cells):
            ignored.append(shown(name) if name else f"column {column + 1}")
    if not columns:
        found = f": {', '.join(ignored)} did not look like labels; choose the columns by name" if ignored else ""
        raise InputError(f"the table has no column of labels{found}", line=header.line)
    _named_columns(header, ids, [header.names[column] for column in columns])  # refuses two of one name
    if ignored:
        run.notes.append(Note("ignored-columns", f"Not read as labels: {', '.join(ignored)}."))
    return columns


def _holds_labels(heading: str, cells: Sequence[str]) -> bool:
    if LABEL_HEADING.fullmatch(heading):
        return True
    if id_rank(heading) or OTHER_HEADING.fullmatch(heading):
        return False
    labels = {label for cell in set(cells) for label in cell.split("|") if spelling(label) not in PLACEHOLDERS}
    if labels and sum(bool(NUMBER.fullmatch(label)) for label in labels) > len(labels) / 2:
        return labels <= {"0", "1"}
    is_free_text = len(labels) > MAX_CLASSES or (len(cells) >= 30 and len(labels) > 0.8 * len(cells))
    return not is_free_text and not any(len(label) > MAX_LABEL_LENGTH or _is_sequence(label) for label in labels)


def _is_sequence(text: str) -> bool:
    return len(text) >= 25 and text.isalpha() and text.isupper()


reader = CallsTable()
