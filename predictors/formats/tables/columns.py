"""Large tables, a block at a time, as Arrow columns.

`table` says how rows are split. numpy or Arrow do it instead only where a block is so regular that they agree.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictors.domain.errors import InputError
from predictors.formats.arrays import arrow, strings, text_bytes
from predictors.formats.reader import Chunk, CodedCalls, Record
from predictors.formats.source import BLOCK_BYTES, CACHED_BYTES, Block, Source
from predictors.formats.tables.cells import Cells
from predictors.formats.tables.table import (
    TOTALS,
    Header,
    OpenQuoteError,
    Row,
    lines_of,
    refuse_formula_error,
    second_header,
)
from predictors.formats.tables.titles import check_title

Value = TypeVar("Value")
BLOCK_ROWS = 200_000  # about the most, since a block of short rows takes far more memory than its text
LONG_CELL = 12  # bytes, on average


@dataclass
class ProteinRows:
    """A table with a row for each protein. Its columns are given by their places."""

    header: Header
    ids: int
    columns: Sequence[int]  # those that `calls` needs whole
    calls: Callable[[Cells], Sequence[CodedCalls]]  # runs on other threads, a few blocks ahead
    aliases: Sequence[int] = ()
    scores: Mapping[str, int] = field(default_factory=dict)  # by class
    unread: int | None = None  # two rows of one id may differ in it, as in a row number, and still be one record
    only: tuple[int, Callable[[str], bool]] | None = None  # a column and its test, where not all rows are proteins

    def chunks(self, source: Source) -> Iterator[Chunk]:
        check_title(self.header, self.ids)
        size = BLOCK_ROWS * len(source.head) // source.head.count("\n")
        blocks = (_from_line(block, self.header.line + 1) for block in source.blocks(size))
        unfinished: Block | None = None
        for block, regular in _ahead(self._regular_chunk, blocks):
            if unfinished:
                block = Block(unfinished.data + block.data, unfinished.line, unfinished.lines + block.lines)
                unfinished = None
            elif chunk := regular.result():
                yield chunk
                continue
            try:
                rows = self._rows(block)
            except OpenQuoteError as error:  # a cell with line breaks runs on into the next block
                unfinished = _from_line(block, error.line or block.line)
                rows = self._rows(block._replace(data=block.data.removesuffix(unfinished.data)))
            if rows:
                columns = {at: strings([row.cells[at] for row in rows]) for at in self._wanted(*self.scores.values())}
                yield self._chunk(Cells(columns, rows.copy, self._is_first(block)))
        if unfinished:
            self._rows(unfinished)

    def _wanted(self, *more: int) -> list[int]:
        return sorted({0, self.ids, *self.columns, *self.aliases, *(self.only[:1] if self.only else ()), *more})

    def _is_first(self, block: Block) -> bool:
        return block.line == self.header.line + 1

    def _chunk(self, every_row: Cells) -> Chunk:
        cells = every_row.where(*self.only) if self.only else every_row

        def scores() -> pa.Table:
            rows = np.arange(len(cells))
            return pa.table({name: arrow(cells.numbers(rows, np.array(at))) for name, at in self.scores.items()})

        def records() -> list[Record]:
            return [
                Record(line, "\t".join(cell for at, cell in enumerate(row) if at != self.unread).casefold())
                for line, row in cells.rows()
            ]

        aliases = cells.joined(self.aliases, " ") if self.aliases else None
        return Chunk(
            cells.columns[self.ids], self.calls(cells), records, aliases, scores=scores if self.scores else None
        )

    def _rows(self, block: Block) -> list[Row]:
        rows = []
        for row in self.header.body(lines_of(block.data.decode()), block.line):
            id = row.cells[self.ids]
            if not id:
                raise InputError("the row has no id", line=row.line)
            refuse_formula_error(id, row.line)
            if id.lower() == "id":
                raise second_header(row.line)
            if "\n" in id:
                raise InputError("the id has a line break in it; is a quotation mark left open?", line=row.line)
            # A row of totals has only numbers beside its name.
            if not (id.casefold().replace(" ", "").rstrip(":") in TOTALS and _only_numbers(row, id)):
                rows.append(row)
        return rows

    def _regular_chunk(self, block: Block) -> Chunk | None:
        """None if a row is empty, ragged, a comment or a total, or spans lines."""
        cells = block.lines and (self._split_quoted if b'"' in block.data else self._split_unquoted)(block)
        if not cells:
            return None
        cells.columns[self.ids] = ids = pc.utf8_trim_whitespace(cells.columns[self.ids])
        return None if self._has_odd_rows(ids, cells.columns[0]) else self._chunk(cells)

    def _split_unquoted(self, block: Block) -> Cells | None:
        """Finds where the cells end and copies only those that are wanted, in a fraction of a parser's time."""
        data, width = np.frombuffer(block.data, np.uint8), len(self.header.names)
        bounds = _after_each(data, ord(self.header.delimiter), block.lines * width)
        if len(bounds) != block.lines * width + 1 or (data.take(bounds[width::width] - 1) != ord("\n")).any():
            return None
        with_ends = pa.Array.from_buffers(
            pa.binary(), len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(block.data)]
        )

        def at(rows: np.ndarray, columns: np.ndarray | int) -> pa.Array:
            return pc.binary_slice(with_ends.take(arrow(rows * width + columns)), 0, -1).view(pa.string())

        columns = {column: at(np.arange(block.lines), column) for column in self._wanted()}
        return Cells(columns, partial(self._rows, block), self._is_first(block), at)

    def _split_quoted(self, block: Block) -> Cells | None:
        from pyarrow import csv

        if b' "' in block.data or block.data[block.data.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2:
            return None
        names = [str(column) for column in range(len(self.header.names))]
        wanted = self._wanted(*self.scores.values())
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
        return Cells(columns, partial(self._rows, block), self._is_first(block))

    def _has_odd_rows(self, ids: pa.Array, first: pa.Array) -> bool:
        heading = self.header.headings[self.ids]
        spaced = r"[\W_]*".join(heading)
        odd = rf"(?i)^(?:#.*|```.*|[\W_]*(?:{spaced}|id|(?:grand *)?totals?|sum|\x{{3c3}})?[\W_]*)$"
        if (heading[-1:].isdigit() or not _are_codes(ids)) and pc.match_substring_regex(ids, odd).true_count:
            return True
        return self.ids > 0 and bool(pc.match_substring_regex(first, r"^\s*(?:#|```)").true_count)


def _ahead(work: Callable[[Block], Value], blocks: Iterable[Block]) -> Iterator[tuple[Block, Future[Value]]]:
    """Starts the work on the next blocks on other cores, while the caller has this one."""
    # glibc keeps freed memory up to twice the largest piece yet freed. Below that, each block's pages fault in anew.
    np.empty(3 * BLOCK_BYTES, np.uint8)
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
