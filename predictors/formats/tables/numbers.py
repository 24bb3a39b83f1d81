"""Numbers as people type them. A mark that could be a decimal point or a thousands separator is never guessed."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal

from predictors.domain.errors import InputError
from predictors.domain.matrix import MAX_COUNT
from predictors.formats.tables.table import shown

NUMBER = re.compile(r"[-+\u2212]?(?:\d[\d.,' \u2019\u2009\u202f]{0,40}|[.,]\d{1,40})(?:[eE][-+]?\d{1,2})? ?%?")
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' \u2019])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"[-+]?(?:\d+|\d*([.,])\d+)(?:[eE][-+]?\d{1,2})?")


class Numbers:
    """Reads the numbers of one table, whose other cells show what `1,234` means."""

    def __init__(self, cells: Iterable[str], delimiter: str) -> None:
        texts = list(map(_bare, cells))
        clear = (_DECIMAL.fullmatch(text) for text in texts if not _EITHER.fullmatch(text))
        self._points = {match[1] for match in clear if match and match[1]}
        self._pads_counts = any(re.fullmatch(r"\d{4,}[.,]000", text) for text in texts)
        self._delimiter = delimiter

    def number(self, cell: str, line: int) -> Decimal:
        """A cell's number, without its percent sign, if it has one."""
        text = _bare(cell)
        if either := _EITHER.fullmatch(text):
            if either[1] in self._points or "%" in cell:
                return Decimal(text.replace(",", "."))
            # Semicolons separate cells in the countries where the comma is the decimal mark.
            if not self._points and (either[1] == "." or self._delimiter == ";"):
                raise _unclear_mark(cell, line)
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        if len(text) > 40 or not _DECIMAL.fullmatch(text):
            raise InputError(f"{shown(cell)} is not a number" if cell else "a number is missing", line=line)
        number = Decimal(text.replace(",", "."))
        if number < 0:
            raise InputError(f"{shown(cell)} is negative", line=line)
        if number > MAX_COUNT:
            raise InputError(f"{shown(cell)} is above the limit of {MAX_COUNT:,}", line=line)
        return number

    def count(self, cell: str, line: int) -> int:
        number = self.number(cell, line)
        # The decimals of a rate say nothing of a count, which has no use for three of them.
        if "%" not in cell and _EITHER.fullmatch(_bare(cell)) and number < 1000 and not self._pads_counts:
            raise _unclear_mark(cell, line)
        if "%" in cell or number != int(number):
            raise InputError(f"{shown(cell)} is not a whole number of proteins; give counts, not shares", line=line)
        return int(number)


def are_numbers(cells: Collection[str]) -> bool:
    """Whether most cells are numbers, since a column of numbers may have a gap or a slip."""
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 2


def lenient_number(text: str) -> float:
    """A tool's score, with a decimal point or comma, or NaN."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def _unclear_mark(cell: str, line: int) -> InputError:
    return InputError(
        f"{shown(cell)} could have decimals or thousands; write it without a thousands separator", line=line
    )


def _bare(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-").removesuffix("%").strip()
