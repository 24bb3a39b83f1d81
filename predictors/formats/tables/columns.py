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
from predictors.formats.arrays import arrow, strings, text_bytes
from predictors.formats.reader import Chunk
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
LONG_CELL = 12  # bytes, on average


def read_chunks(
    source: Source,
    header: Header,
    id_column: int,
    columns: Iterable[int],
    make: Callable[[Cells], Chunk],
    scores: Iterable[int] = (),
) -> Iterator[Chunk]:
    """What `make` makes of each block of rows, with `columns` whole and the cells of `scores` within reach.

    It runs on other threads, a few blocks ahead of the caller.
    """
    check_title(source.head, header, id_column)
    table = _Table(header, id_column, sorted({0, id_column, *columns}), list(scores))

    def regular_chunk(block: Block) -> Chunk | None:
        cells = table.split_regular(block)
        return make(cells) if cells else None

    unfinished: Block | None = None
    for block, regular in _ahead(regular_chunk, (_from_line(block, header.line + 1) for block in source.blocks())):
        if unfinished:
            block = Block(unfinished.data + block.data, unfinished.line, unfinished.lines + block.lines)
            unfinished = None
        elif chunk := regular.result():
            yield chunk
            continue
        try:
            cells = table.split(block)
        except OpenQuoteError as error:  # a cell with line breaks runs on into the next block
            unfinished = _from_line(block, error.line or block.line)
            cells = table.split(block._replace(data=block.data.removesuffix(unfinished.data)))
        if len(cells.ids):
            yield make(cells)
    if unfinished:
        table.rows(unfinished)


def _ahead(work: Callable[[Block], Value], blocks: Iterable[Block]) -> Iterator[tuple[Block, Future[Value]]]:
    """Starts the work on the next blocks on other cores, while the caller has this one."""
    with ThreadPoolExecutor(2) as pool:
        pending: deque[tuple[Block, Future[Value]]] = deque()
        for block in blocks:
            pending.append((block, pool.submit(work, block)))
            if len(pending) > 2:
                yield pending.popleft()
        yield from pending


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
        return Cells.of(columns[self.id_column], columns, lambda: rows, self._is_first(block))

    def split_regular(self, block: Block) -> Cells | None:
        """Splits regular rows into columns. None if a row is empty, ragged, a comment or a total, or spans lines."""
        cells = block.lines and (self._split_quoted if b'"' in block.data else self._split_unquoted)(block)
        if not cells:
            return None
        cells.ids = pc.utf8_trim_whitespace(cells.ids)
        return None if self._has_odd_rows(cells.ids, cells.columns[0]) else cells

    def _is_first(self, block: Block) -> bool:
        return block.line == self.header.line + 1

    def _split_unquoted(self, block: Block) -> Cells | None:
        """Finds where the cells end and copies only those that are wanted, in a fraction of a parser's time."""
        data, width = np.frombuffer(block.data, np.uint8), len(self.header.names)
        bounds = _after_each(data, ord(self.header.delimiter), block.lines * width)
        if len(bounds) != block.lines * width + 1 or (data[bounds[width::width] - 1] != ord("\n")).any():
            return None
        with_ends = pa.Array.from_buffers(
            pa.binary(), len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(block.data)]
        )

        def at(rows: np.ndarray, columns: np.ndarray | int) -> pa.Array:
            return pc.binary_slice(with_ends.take(arrow(rows * width + columns)), 0, -1).view(pa.string())

        columns = {column: at(np.arange(block.lines), column) for column in self.columns}
        return Cells(columns[self.id_column], columns, partial(self.rows, block), self._is_first(block), at)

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
        return Cells.of(columns[self.id_column], columns, partial(self.rows, block), self._is_first(block))

    def _has_odd_rows(self, ids: pa.Array, first: pa.Array) -> bool:
        heading = plain(self.header.names[self.id_column])
        spaced = r"[\W_]*".join(heading)
        odd = rf"(?i)^(?:#.*|```.*|[\W_]*(?:{spaced}|id|(?:grand *)?totals?|sum|\x{{3c3}})?[\W_]*)$"
        if (heading[-1:].isdigit() or not _are_codes(ids)) and pc.match_substring_regex(ids, odd).true_count:
            return True
        return self.id_column > 0 and bool(pc.match_substring_regex(first, r"^\s*(?:#|```)").true_count)


def _are_codes(ids: pa.Array) -> bool:
    """Whether all end in a digit and none is a comment, as with most ids. It spares them a far slower pattern."""
    bounds, text = text_bytes(ids)
    if b"#" in text or b"`" in text or not np.diff(bounds).all():
        return False
    return np.frombuffer(text, np.uint8)[bounds[1:] - 1].tobytes().isdigit()


def _after_each(data: np.ndarray, delimiter: int, expected: int) -> np.ndarray:
    """0, and the place after each delimiter and line feed. Pieces that fit the processor's cache are twice as quick."""
    pieces = (data[start : start + CACHED_BYTES] for start in range(0, len(data), CACHED_BYTES))
    marks = ((piece == delimiter) | (piece == ord("\n")) for piece in pieces)
    if len(data) > LONG_CELL * expected:
        return _after_each_bit(np.concatenate([np.packbits(some, bitorder="little") for some in marks]))
    found = (np.flatnonzero(some) + (number * CACHED_BYTES + 1) for number, some in enumerate(marks))
    return np.concatenate([[0], *found], dtype=np.int32)


def _after_each_bit(bits: np.ndarray) -> np.ndarray:
    """0, and the place after each set bit. Where those are few, numpy finds them sooner in groups of eight."""
    filled = np.flatnonzero(bits != 0)
    groups, starts = bits.take(filled), filled.astype(np.int32) << 3
    firsts = starts + np.bitwise_count(groups ^ (groups - 1))
    further = groups & (groups - 1)  # without the first bit
    crowded = np.flatnonzero(further != 0)
    group, bit = np.divmod(np.flatnonzero(np.unpackbits(further[crowded], bitorder="little").view(bool)), 8)
    bounds = np.concatenate([[0], firsts, starts[crowded[group]] + bit + 1], dtype=np.int32)
    bounds.sort(kind="stable")  # it only has to merge two runs
    return bounds


def _only_numbers(row: Row, id: str) -> bool:
    return all(cell == id or not any(map(str.isalpha, cell)) for cell in row.cells)
