"""Some consecutive rows of a large table, as Arrow columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictors.domain.errors import InputError
from predictors.formats.arrays import arrow, numbers, strings
from predictors.formats.reader import Call, Calls, Chunk, Record
from predictors.formats.tables.numbers import lenient_number
from predictors.formats.tables.table import Row

Value = TypeVar("Value")


@dataclass
class Cells:
    """Rows, with the columns that were asked for. Only the ids are trimmed."""

    ids: pa.Array
    columns: Mapping[int, pa.Array]
    rows: Callable[[], Sequence[Row]]
    is_first: bool  # of the table's blocks
    # Gives the cells at some rows and columns. Scores are fetched so, as few of them decide anything.
    at: Callable[[np.ndarray, np.ndarray], pa.Array]

    @classmethod
    def of(
        cls, ids: pa.Array, columns: Mapping[int, pa.Array], rows: Callable[[], Sequence[Row]], is_first: bool
    ) -> "Cells":
        """Cells from whole columns."""

        def at(rows: np.ndarray, wanted: np.ndarray) -> pa.Array:
            places = sorted(columns)
            joined = pa.concat_arrays([columns[place] for place in places])
            return joined.take(arrow(np.searchsorted(places, wanted) * len(ids) + rows))

        return cls(ids, columns, rows, is_first, at)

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

    def where(self, column: int, is_kept: Callable[[str], bool]) -> "Cells":
        """The rows whose cell in a column passes a test."""
        codes, verdicts = self.decode(self.columns[column], is_kept)
        kept = arrow(np.array(verdicts)[codes])
        columns = {at: cells.filter(kept) for at, cells in self.columns.items()}
        return Cells.of(
            self.ids.filter(kept), columns, lambda: list(compress(self.rows(), kept.to_pylist())), self.is_first
        )

    def having(self, column: int, text: str) -> pa.Array:
        """A column, without the cells that lack the text."""
        cells = self.columns[column]
        return pc.if_else(pc.match_substring_regex(cells, re.escape(text)), cells, pa.nulls(len(cells), pa.string()))

    def numbers(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The numbers at these rows and columns, which broadcast together. A cell that holds none gives NaN."""
        rows, columns = np.broadcast_arrays(rows, columns)
        texts = self.at(rows.ravel(), columns.ravel())
        try:
            return numbers(texts.cast(pa.float64())).reshape(rows.shape)
        except pa.ArrowInvalid:
            return np.array(list(map(lenient_number, texts.to_pylist()))).reshape(rows.shape)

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
            rows = np.arange(len(self.ids))
            return pa.table({name: arrow(self.numbers(rows, np.array(at))) for name, at in (scores or {}).items()})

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
