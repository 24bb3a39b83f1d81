"""Large tables, a block at a time, as Arrow columns.

`tables` says what a table means. Arrow splits a block instead only where the block is so regular that both agree.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from predictors.domain.errors import InputError
from predictors.formats.arrays import arrow, numbers, strings
from predictors.formats.reader import Call, Calls, Chunk, Record
from predictors.formats.source import Block, Source
from predictors.formats.tables.numbers import lenient_number
from predictors.formats.tables.table import (
    TOTALS,
    Header,
    OpenQuoteError,
    Row,
    lines_of,
    plain,
    refuse_formula_error,
    split_rows,
)
from predictors.formats.tables.titles import check_title

Value = TypeVar("Value")


@dataclass
class Cells:
    """Some consecutive rows. Only the ids are trimmed."""

    ids: pa.Array
    columns: Mapping[int, pa.Array]
    rows: Callable[[], Sequence[Row]]

    def error(self, row: int, cause: str) -> InputError:
        return InputError(cause, line=self.rows()[row].line)

    def calls(self, cells: pa.Array, call: Callable[[str], Call]) -> Calls:
        return Calls(*self.decode(cells, call))

    def decode(self, cells: pa.Array, read: Callable[[str], Value]) -> tuple[np.ndarray, list[Value]]:
        """Reads each different cell once, and says which of them each row has."""
        encoded = cells.dictionary_encode(null_encoding="encode")
        codes, distinct = numbers(encoded.indices), []
        for code, cell in enumerate(encoded.dictionary.to_pylist()):
            try:
                distinct.append(read((cell or "").strip(" ")))
            except InputError as error:
                raise self.error(int(np.argmax(codes == code)), error.cause) from None
        return codes, distinct

    def where(self, column: int, cell: str) -> "Cells":
        """The rows that have this cell in a column."""
        kept = pc.equal(self.columns[column], strings([cell])[0])
        columns = {at: cells.filter(kept) for at, cells in self.columns.items()}
        return Cells(self.ids.filter(kept), columns, lambda: list(compress(self.rows(), kept.to_pylist())))

    def having(self, column: int, text: str) -> pa.Array:
        """A column, without the cells that lack the text."""
        cells = self.columns[column]
        return pc.if_else(pc.match_substring_regex(cells, re.escape(text)), cells, pa.nulls(len(cells), pa.string()))

    def numbers(self, column: int, rows: np.ndarray | None = None) -> np.ndarray:
        """A column's numbers, in all rows or in some. A cell that holds none gives NaN."""
        texts = self.columns[column] if rows is None else self.columns[column].take(arrow(rows))
        try:
            return numbers(texts.cast(pa.float64()))
        except pa.ArrowInvalid:
            return np.array(list(map(lenient_number, texts.to_pylist())))

    def chunk(
        self,
        calls: Sequence[Calls],
        aliases: Sequence[int] = (),
        unread: int | None = None,
        scores: Mapping[str, int] | None = None,
    ) -> Chunk:
        """These rows with their calls. `scores` gives the column of each class's score.

        Two rows of one id may differ in the column `unread`, as in a row number, and still be one record.
        """

        def table() -> pa.Table:
            return pa.table({name: arrow(self.numbers(column)) for name, column in (scores or {}).items()})

        def records() -> list[Record]:
            return [
                Record(line, "\t".join(cell for at, cell in enumerate(cells) if at != unread).casefold())
                for line, cells in self.rows()
            ]

        return Chunk(
            self.ids, calls, records, self.joined(aliases, " ") if aliases else None, scores=table if scores else None
        )

    def joined(self, columns: Sequence[int], separator: str) -> pa.Array:
        return pc.binary_join_element_wise(*(self.columns[column] for column in columns), strings([separator])[0])


def read_cells(source: Source, header: Header, id_column: int, columns: Sequence[int]) -> Iterator[Cells]:
    check_title(source.head, header, id_column)
    table = _Table(header, id_column, sorted({id_column, *columns}))
    blocks = (_from_line(block, header.line + 1) for block in source.blocks())
    unfinished: Block | None = None
    for block, cells in _ahead(table.split_regular, blocks):
        if unfinished:
            block = Block(unfinished.data + block.data, unfinished.line, unfinished.lines + block.lines)
            cells = unfinished = None
        try:
            cells = cells or table.split(block)
        except OpenQuoteError as error:  # a cell with line breaks runs on into the next block
            unfinished = _from_line(block, error.line or block.line)
            cells = table.split(block._replace(data=block.data.removesuffix(unfinished.data)))
        if len(cells.ids):
            yield cells
    if unfinished:
        table.rows(unfinished)


def _ahead(split: Callable[[Block], Value], blocks: Iterator[Block]) -> Iterator[tuple[Block, Value]]:
    """Arrow splits the next blocks on other cores while the caller works on this one."""
    with ThreadPoolExecutor(2) as pool:
        pending: deque[tuple[Block, Future[Value]]] = deque()
        for block in blocks:
            pending.append((block, pool.submit(split, block)))
            if len(pending) > 2:
                block, future = pending.popleft()
                yield block, future.result()
        yield from ((block, future.result()) for block, future in pending)


def _from_line(block: Block, line: int) -> Block:
    skipped = min(max(line - block.line, 0), block.lines)
    return Block(block.data.split(b"\n", skipped)[-1], block.line + skipped, block.lines - skipped)


@dataclass
class _Table:
    header: Header
    id_column: int
    columns: list[int]

    def rows(self, block: Block) -> list[Row]:
        rows = []
        for row in self.header.body(split_rows(lines_of(block.data.decode()), self.header.delimiter, block.line)):
            id = row.cells[self.id_column]
            if not id:
                raise InputError("the row has no id", line=row.line)
            refuse_formula_error(id, row.line)
            if id.lower() == "id":
                raise InputError("a second header starts a table with other columns; split the file", line=row.line)
            if "\n" in id:
                raise InputError("the id has a line break in it; is a quotation mark left open?", line=row.line)
            # A row of totals has only numbers beside its name.
            if not (id.casefold().replace(" ", "").rstrip(":") in TOTALS and _only_numbers(row, id)):
                rows.append(row)
        return rows

    def split(self, block: Block) -> Cells:
        rows = self.rows(block)
        columns = {column: strings([row.cells[column] for row in rows]) for column in self.columns}
        return Cells(columns[self.id_column], columns, lambda: rows)

    def split_regular(self, block: Block) -> Cells | None:
        """None if a row is empty, ragged, a comment or a total, or spans lines."""
        if b'"' in block.data and (
            b' "' in block.data or block.data[block.data.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2
        ):
            return None
        names = [str(column) for column in range(len(self.header.names))]
        wanted = sorted({0, *self.columns})
        try:
            table = csv.read_csv(
                pa.py_buffer(block.data),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block.data) + 1),
                csv.ParseOptions(delimiter=self.header.delimiter),
                csv.ConvertOptions(
                    include_columns=[names[column] for column in wanted],
                    column_types=dict.fromkeys(names, pa.string()),
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if len(table) != block.lines or not block.lines:
            return None
        batch = table.combine_chunks().to_batches()[0]
        columns = dict(zip(wanted, batch.columns, strict=True))
        ids = pc.utf8_trim_whitespace(columns[self.id_column])
        if self._has_odd_rows(ids, columns[0]):
            return None
        return Cells(ids, columns, partial(self.rows, block))

    def _has_odd_rows(self, ids: pa.Array, first: pa.Array) -> bool:
        heading = r"[\W_]*".join(plain(self.header.names[self.id_column]))
        odd = rf"(?i)^(?:#.*|```.*|[\W_]*(?:{heading}|id|(?:grand *)?totals?|sum|\x{{3c3}})?[\W_]*)$"
        return bool(pc.match_substring_regex(ids, odd).true_count) or (
            self.id_column > 0 and bool(pc.match_substring_regex(first, r"^\s*(?:#|```)").true_count)
        )


def _only_numbers(row: Row, id: str) -> bool:
    return all(cell == id or not any(map(str.isalpha, cell)) for cell in row.cells)
