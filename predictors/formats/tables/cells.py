"""Some consecutive rows of a large table, as Arrow columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictors.domain.errors import InputError
from predictors.formats.arrays import arrow, numbers, strings
from predictors.formats.reader import Call, CodedCalls
from predictors.formats.tables.numbers import lenient_number
from predictors.formats.tables.table import Row

Value = TypeVar("Value")


@dataclass
class Cells:
    """Rows, with the columns that were asked for. Only the ids are trimmed."""

    columns: dict[int, pa.Array]
    rows: Callable[[], Sequence[Row]]
    is_first: bool  # of the table's blocks
    # Gives the cells at some rows and columns, where `columns` lacks the scores: few of them decide anything.
    at: Callable[[np.ndarray, np.ndarray], pa.Array] | None = None

    def __len__(self) -> int:
        return len(self.columns[0])

    def error(self, row: int, cause: str) -> InputError:
        return InputError(cause, line=self.rows()[row].line)

    def calls(self, columns: Sequence[int], call: Callable[[str], Call], having: str = "") -> CodedCalls:
        """Each row's call, from its cells in these columns, joined by tabs. If not `having` a text, they are empty."""
        cells = self.joined(columns, "\t")
        if having:
            has_it = pc.match_substring_regex(cells, re.escape(having))
            cells = pc.if_else(has_it, cells, pa.nulls(len(cells), pa.string()))
        return CodedCalls(*self.decode(cells, call))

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
        return Cells(columns, lambda: list(compress(self.rows(), kept.to_pylist())), self.is_first)

    def numbers(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The numbers at these rows and columns, which broadcast together. A cell that holds none gives NaN."""
        rows, columns = np.broadcast_arrays(rows, columns)
        texts = (self.at or self._in_columns)(rows.ravel(), columns.ravel())
        try:
            return numbers(texts.cast(pa.float64())).reshape(rows.shape)
        except pa.ArrowInvalid:
            return np.array(list(map(lenient_number, texts.to_pylist()))).reshape(rows.shape)

    def joined(self, columns: Sequence[int], separator: str) -> pa.Array:
        cells = [self.columns[column] for column in columns]
        return pc.binary_join_element_wise(*cells, strings([separator])[0]) if len(cells) > 1 else cells[0]

    def _in_columns(self, rows: np.ndarray, columns: np.ndarray) -> pa.Array:
        places = sorted(self.columns)
        joined = pa.concat_arrays([self.columns[place] for place in places])
        return joined.take(arrow(np.searchsorted(places, columns) * len(self) + rows))
