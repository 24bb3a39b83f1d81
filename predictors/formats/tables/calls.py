"""A table with a column of ids and a column of labels for each method."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from predictors.domain.errors import InputError
from predictors.domain.matrix import MAX_CLASSES, spelling
from predictors.domain.notes import Note
from predictors.formats.ids import has_row_names, id_column, id_header, id_rank
from predictors.formats.labels import (
    ALIASES,
    BESIDE,
    MAX_LABEL_LENGTH,
    PLACEHOLDERS,
    all_labels_heading,
    cell_call,
    with_all_labels,
)
from predictors.formats.layout import Table
from predictors.formats.reader import POSSIBLE, Call, Chunk, CodedCalls, RunFacts
from predictors.formats.source import Source
from predictors.formats.tables.headings import COUNT_HEADING, LABEL_HEADING, OTHER_HEADING
from predictors.formats.tables.numbers import are_numbers
from predictors.formats.tables.table import Header, find_header, names_total, plain, second_header, shown
from predictors.formats.tools import deeploc

if TYPE_CHECKING:
    from predictors.formats.tables.cells import Cells

MAX_LABEL_WORDS = 8
# 0.93 and 1e-05, but not the class 1.0; 'i9-31o', 'SP(1-20)' and 'CS pos: 22-23.', but not the class '1-2 helices'.
_SCORE_OR_POSITIONS = re.compile(r"-?\d*[.,]\d*[1-9]\d*%?|[-\d.,]+[eE]-\d+|.*\d(?:-|\.\.)\d++(?! [A-Za-z]).*")


def _read(source: Source, header: Header, run: RunFacts) -> Iterator[Chunk]:
    from predictors.formats.tables.columns import ProteinRows

    ids, early = _id_column(header), header.first_cells
    beside: dict[int, int] = {}
    further: list[int] = []
    unseen: list[int] = []
    if run.columns is None:
        columns, beside, further = _as_saved(header, _label_columns(header, ids, run))
        _refuse_counts(header, ids, columns[0])
        run.methods, run.further = [header.names[at] for at in columns], [header.names[at] for at in further]
        guessed = set(columns).difference(header.places(LABEL_HEADING))
        unseen = [at for at in guessed if PLACEHOLDERS.issuperset(map(spelling, early[at]))]
    else:
        columns = _named_columns(header, ids, run.columns)
        run.methods = list(run.columns)
    if any(deeploc.is_its_column(header.names[column], early[column]) for column in columns):
        run.notes.append(deeploc.NO_SCORES)
    one_word = _ids_are_words(header, ids)

    def calls(cells: "Cells") -> list[CodedCalls]:
        _refuse_other_rows(cells, ids, columns[0], one_word)
        return [
            CodedCalls(*cells.decode(cells.joined([at, beside[at]], BESIDE), with_all_labels))
            if at in beside
            else cells.calls([at], _call_of_unseen if at in unseen else cell_call)
            for at in columns + further
        ]

    numbers = None if header.names[0] or has_row_names(header) else 0  # pandas and R number the rows
    run.numbered = ids == numbers
    needed = [*columns, *beside.values(), *further]
    return ProteinRows(header, ids, needed, calls, _alias_columns(header), unread=numbers).chunks(source)


def label_columns(source: Source) -> list[str]:
    """The headings of the columns that would be read as methods."""
    if not (header := _header(source.head)):
        return []
    methods, _, _ = _as_saved(header, _label_columns(header, _id_column(header), RunFacts()))
    return [header.names[column] for column in methods]


def _as_saved(header: Header, columns: Sequence[int]) -> tuple[list[int], dict[int, int], list[int]]:
    """Tells apart what `protcensus.read` writes: methods, each one's column of all labels, and further questions."""
    places = {header.names[at]: at for at in columns}
    beside = {at: places[every] for name, at in places.items() if (every := all_labels_heading(name)) in places}
    methods = [at for at in columns if at not in beside.values()]
    if [header.names[at] for at in methods] == ["label", deeploc.MEMBRANE_SCHEME]:
        return methods[:1], beside, methods[1:]
    return methods, beside, []


def _alias_columns(header: Header) -> list[int]:
    return [at for at, name in enumerate(header.names) if name == ALIASES and "label" in header.names]


def _header(head: str) -> Header | None:
    return id_header(head) or find_header(head, lambda names: any(map(LABEL_HEADING.fullmatch, names[1:])))


def _id_column(header: Header) -> int:
    """The column of ids. Where no heading says which it is, the first, unless that is a margin or a row number."""
    column = id_column(header)
    if id_rank(header.headings[column]) or has_row_names(header):
        return column
    return next(
        at for at, following in enumerate(header.headings[1:]) if header.names[at] or LABEL_HEADING.match(following)
    )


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


def _refuse_counts(header: Header, ids: int, labels: int) -> None:
    """Read as calls, a table of counts under unknown headings would have one protein in each class."""
    early = header.first_cells
    if len(early[labels]) < 2 or len(set(early[labels])) < len(early[labels]):
        return
    for column, (name, heading) in enumerate(zip(header.names, header.headings, strict=True)):
        if column == labels or not name or OTHER_HEADING.fullmatch(heading) or not are_numbers(early[column]):
            continue
        # Counts follow their classes, and what passes for ids is then the counts themselves or the rows' numbers.
        if COUNT_HEADING.fullmatch(heading) or (column > labels and are_numbers(early[ids])):
            raise InputError(
                f"each label occurs once, so {shown(name)} may hold counts. If it does, keep two columns, headed "
                "'class,count'; if each row is one protein, choose the column of labels by name",
                line=header.line,
            )


def _ids_are_words(header: Header, ids: int) -> bool:
    """Where those of the called proteins are single words, a phrase with nothing beside it is no protein."""
    called = [row[ids] for row in header.first_rows if len(row) > ids and len(row) - row.count("") > 1]
    return not all(map(names_total, called)) and all(names_total(id) for id in called if " " in id)


def _refuse_other_rows(cells: "Cells", ids: int, column: int, one_word: bool) -> None:
    """A footer, a chunk's title or a second header under other names would be counted as a protein."""
    import pyarrow.compute as pc

    phrases = one_word and pc.match_substring(cells.columns[ids], " ").true_count
    labels = pc.unique(cells.columns[column]).to_pylist()
    if not phrases and not any(LABEL_HEADING.fullmatch(plain(label or "")) for label in labels):
        return
    for line, row in cells.rows():
        if id_rank(plain(row[ids])) and LABEL_HEADING.fullmatch(plain(row[column])):
            raise second_header(line)
        if one_word and " " in row[ids] and (names_total(row[ids]) or sum(map(bool, row)) == 1):
            raise InputError(f"{shown(row[ids])} is not a protein's id; remove the row, or start it with #", line=line)


def _label_columns(header: Header, ids: int, run: RunFacts) -> list[int]:
    columns, ignored, naming = [], [], [ids, *_alias_columns(header)]
    for column, (name, cells) in enumerate(zip(header.names, header.first_cells, strict=True)):
        if column not in naming and name and _holds_labels(plain(name), cells):
            columns.append(column)
        elif column not in naming and (name or cells):
            ignored.append(shown(name) if name else f"column {column + 1}")
    if not columns:
        found = f": {', '.join(ignored)} did not look like labels; choose the columns by name" if ignored else ""
        raise InputError(f"the table has no column of labels{found}", line=header.line)
    _named_columns(header, ids, [header.names[column] for column in columns])  # refuses two of one name
    if ignored:
        run.notes.append(Note("ignored-columns", f"Not read as labels: {', '.join(ignored)}."))
    return columns


def _holds_labels(heading: str, cells: Sequence[str]) -> bool:
    labels = {label for cell in set(cells) for label in cell.split("|") if spelling(label) not in PLACEHOLDERS}
    if LABEL_HEADING.fullmatch(heading):
        return not (labels and all(map(_SCORE_OR_POSITIONS.fullmatch, labels)))
    if id_rank(heading) or OTHER_HEADING.fullmatch(heading) or any(map(_is_no_label, labels)):
        return False
    if are_numbers(labels):
        return labels <= {"0", "1"}
    return len(labels) <= MAX_CLASSES and (len(cells) < 30 or len(labels) <= 0.8 * len(cells))


def _is_no_label(text: str) -> bool:
    """Whether a cell holds a score, positions, a sequence or free text."""
    is_sequence = len(text) >= 25 and text.isalpha() and text.isupper()
    is_text = len(text) > MAX_LABEL_LENGTH or len(text.split()) > MAX_LABEL_WORDS
    return is_sequence or is_text or bool(_SCORE_OR_POSITIONS.fullmatch(text))


def _call_of_unseen(cell: str) -> Call:
    """For a column that was taken for labels because the top of the file has nothing in it."""
    if _is_no_label(cell) or (cell.isdigit() and cell not in "01"):
        raise InputError(f"{shown(cell)} does not look like a label; choose the columns of labels by name")
    return cell_call(cell)


reader = Table("Table", _header, _read, "id,location", POSSIBLE)
