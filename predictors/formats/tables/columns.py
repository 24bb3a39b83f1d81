"""Large tables, a block at a time, as Arrow columns.

`table` says how rows are split. numpy or Arrow do it instead only where a block is so regular that they agree.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictors.domain.errors import InputError
from predictors.formats.arrays import arrow, strings
from predictors.formats.source import CACHED_BYTES, Block, Source
from predictors.formats.tables.cells import Cells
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


def read_cells(
    source: Source, header: Header, id_column: int, columns: Iterable[int], scores: Iterable[int] = ()
) -> Iterator[Cells]:
    """The table's rows, with `columns` whole and the cells of `scores` within reach."""
    check_title(source.head, header, id_column)
    table = _Table(header, id_column, sorted({0, id_column, *columns}), list(scores))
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
    """Splits the next blocks on other cores while the caller works on this one."""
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
    scores: list[int]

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
        columns = {column: strings([row.cells[column] for row in rows]) for column in self.columns + self.scores}
        return Cells.of(columns[self.id_column], columns, lambda: rows)

    def split_regular(self, block: Block) -> Cells | None:
        """Splits regular rows into columns. None if a row is empty, ragged, a comment or a total, or spans lines."""
        cells = block.lines and (self._split_quoted if b'"' in block.data else self._split_unquoted)(block)
        if not cells:
            return None
        cells.ids = pc.utf8_trim_whitespace(cells.ids)
        return None if self._has_odd_rows(cells.ids, cells.columns[0]) else cells

    def _split_unquoted(self, block: Block) -> Cells | None:
        """Finds where the cells end and copies only those that are wanted, in a fraction of a parser's time."""
        data, width = np.frombuffer(block.data, np.uint8), len(self.header.names)
        bounds = _after_each(data, ord(self.header.delimiter))
        if len(bounds) != block.lines * width + 1 or (data[bounds[width::width] - 1] != ord("\n")).any():
            return None
        with_ends = pa.Array.from_buffers(
            pa.binary(), len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(block.data)]
        )

        def at(rows: np.ndarray, columns: np.ndarray | int) -> pa.Array:
            return pc.binary_slice(with_ends.take(arrow(rows * width + columns)), 0, -1).view(pa.string())

        columns = {column: at(np.arange(block.lines), column) for column in self.columns}
        return Cells(columns[self.id_column], columns, partial(self.rows, block), at)

    def _split_quoted(self, block: Block) -> Cells | None:
        from pyarrow import csv

        if b' "' in block.data or block.data[block.data.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2:
            return None
        names = [str(column) for column in range(len(self.header.names))]
        wanted = sorted({*self.columns, *self.scores})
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
        if len(table) != block.lines:
            return None
        columns = dict(zip(wanted, table.combine_chunks().to_batches()[0].columns, strict=True))
        return Cells.of(columns[self.id_column], columns, partial(self.rows, block))

    def _has_odd_rows(self, ids: pa.Array, first: pa.Array) -> bool:
        heading = r"[\W_]*".join(plain(self.header.names[self.id_column]))
        odd = rf"(?i)^(?:#.*|```.*|[\W_]*(?:{heading}|id|(?:grand *)?totals?|sum|\x{{3c3}})?[\W_]*)$"
        return bool(pc.match_substring_regex(ids, odd).true_count) or (
            self.id_column > 0 and bool(pc.match_substring_regex(first, r"^\s*(?:#|```)").true_count)
        )


def _after_each(data: np.ndarray, delimiter: int) -> np.ndarray:
    """0, and the place after each delimiter and line feed. Pieces that fit the processor's cache are twice as quick."""
    found = [np.zeros(1, np.int32)]
    for start in range(0, len(data), CACHED_BYTES):
        piece = data[start : start + CACHED_BYTES]
        found.append(np.flatnonzero((piece == delimiter) | (piece == ord("\n"))).astype(np.int32) + (start + 1))
    return np.concatenate(found)


def _only_numbers(row: Row, id: str) -> bool:
    return all(cell == id or not any(map(str.isalpha, cell)) for cell in row.cells)
