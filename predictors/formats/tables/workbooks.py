"""Spreadsheet workbooks, as the tab-separated text of the sheet that holds the table."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from predictors.domain.errors import InputError
from predictors.formats.limits import Limits

ZIP = b"PK\x03\x04"
XLS = b"\xd0\xcf\x11\xe0"
# A workbook is read whole into memory, unlike text. A full sheet of a million rows takes about this much.
MAX_UNPACKED_BYTES = 500 * 10**6
MAX_CELLS = 50 * 10**6
ALWAYS_READ_CELLS = 10**6
SPARSEST = 50  # a larger sheet must have one in this many cells filled
_PLACE = re.compile(rb' r="([A-Z]{1,4})(\d{1,12})"')
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError)


def starts_with(file: BinaryIO, *marks: bytes) -> bool:
    """Leaves the file at its start."""
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return start.startswith(marks)


def is_workbook(file: BinaryIO) -> bool:
    if starts_with(file, ZIP):
        return not _parts(file).keys().isdisjoint({"xl/workbook.xml", "META-INF/manifest.xml"})
    return starts_with(file, XLS)


def sheet_as_text(file: BinaryIO, wanted: str | None, limits: Limits) -> str:
    """A line for each row, so that line numbers are the sheet's row numbers."""
    size = sum(_parts(file).values())
    limits.check_size(size)
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"a workbook may unpack to {MAX_UNPACKED_BYTES:,} bytes at most; save the sheet as CSV")
    text = io.StringIO()
    rows = _choose(_sheets(file), wanted)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _parts(file: BinaryIO) -> dict[str, int]:
    try:
        with zipfile.ZipFile(file) as archive:
            return {part.filename: part.file_size for part in archive.infolist()}
    except DAMAGE:
        return {}


def _check_extent(xml: bytes) -> None:
    """Refuses a sheet that is nearly all empty: calamine makes room for every cell up to the farthest filled one."""
    filled = height = width = 0
    farthest = (0, 0)
    for row, column, cells in _ods_cells(xml) if b"<table:table" in xml else _xlsx_cells(xml):
        filled, height, width = filled + cells, max(height, row), max(width, column)
        if row * column > farthest[0] * farthest[1]:
            farthest = row, column
    if filled > MAX_CELLS:
        raise InputError(f"a sheet has over {MAX_CELLS:,} cells; save it as CSV")
    if height * width > min(max(SPARSEST * filled, ALWAYS_READ_CELLS), MAX_CELLS):
        raise InputError(f"the cell {_cell_name(*farthest)} is far from the table; delete it and any others like it")


def _xlsx_cells(xml: bytes) -> Iterator[tuple[int, int, int]]:
    """For each row that is not empty: its number, that of its last filled column, and how many cells are filled."""
    for row in re.split(rb"<(?:\w+:)?row\b", xml):
        if (end := row.rfind(b"c>")) > 0 and (place := _PLACE.match(row, row.rfind(b' r="', 0, end))):
            column = sum(26**at * (letter - 64) for at, letter in enumerate(place[1][::-1]))
            yield int(place[2]), column, row.count(b"c>")


def _ods_cells(xml: bytes) -> Iterator[tuple[int, int, int]]:
    """The same for each filled cell of an OpenDocument, which gives no places but counts of repeats."""
    row = rows = column = 0
    for kind, attributes in re.findall(rb"<table:(?:covered-)?table(-row|-cell|)((?:[ /][^>]*)?)>", xml):
        repeats = int(found[1]) if (found := re.search(rb'-repeated="(\d{1,12})', attributes)) else 1
        if kind == b"-cell":
            column += repeats
            if b"value-type" in attributes:
                yield row, column, rows * repeats
        else:
            row, rows, column = row + repeats if kind else 0, repeats, 0


def _cell_name(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{row}"


def _sheets(file: BinaryIO) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        for part in _parts(file):
            if part.startswith("xl/worksheets/") or part == "content.xml":
                _check_extent(zipfile.ZipFile(file).read(part))
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        return {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, *DAMAGE) as error:
        raise InputError(f"the workbook is damaged or protected by a password ({error})") from error


def _choose(sheets: dict[str, list[list[Any]]], wanted: str | None) -> list[list[Any]]:
    if wanted is not None:
        if wanted not in sheets:
            raise InputError(f"the workbook has no sheet '{wanted}'; its sheets are {', '.join(sheets)}")
        return sheets[wanted]
    # A cover sheet of notes has one cell in a row.
    for width in (2, 1):
        found = [name for name, rows in sheets.items() if any(len(row) - row.count("") >= width for row in rows)]
        if len(found) > 1:
            raise InputError(
                f"the workbook has several sheets with data ({', '.join(found)}); keep only one", asks="sheet"
            )
        if found:
            return sheets[found[0]]
    return []


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # A formula's error has its text, such as #REF!, as its `value`.
    return " ".join(str(getattr(value, "value", value)).splitlines())
