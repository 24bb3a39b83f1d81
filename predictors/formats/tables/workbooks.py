"""Spreadsheet workbooks, as the tab-separated text of the sheet that holds the table."""

import csv
import io
import lzma
import re
import zipfile
import zlib
from typing import Any, BinaryIO

from predictors.domain.errors import InputError
from predictors.formats.limits import Limits

ZIP = b"PK\x03\x04"
XLS = b"\xd0\xcf\x11\xe0"
# A workbook is read whole into memory, unlike text. A full sheet of a million rows takes about this much.
MAX_UNPACKED_BYTES = 500 * 10**6
MAX_CELLS = 50 * 10**6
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
    _check_extent(file)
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


def _check_extent(file: BinaryIO) -> None:
    """calamine makes room for every cell up to the farthest one, and ends the process if it cannot."""
    for part in (part for part in _parts(file) if part.startswith("xl/worksheets/")):
        try:
            cells = zipfile.ZipFile(file).read(part)
        except DAMAGE as error:
            raise InputError(f"the workbook is damaged ({error})") from error
        columns = set(re.findall(rb'<c r="([A-Z]{1,4})\d+"[^>/]*>', cells))
        rows = re.findall(rb'<row r="(\d{1,12})"[^>/]*>', cells)
        width = max((sum(26**at * (letter - 64) for at, letter in enumerate(one[::-1])) for one in columns), default=0)
        if width * max(map(int, rows), default=0) > MAX_CELLS:
            raise InputError(f"a sheet spans over {MAX_CELLS:,} cells; delete stray cells far from the table")


def _sheets(file: BinaryIO) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        return {
            sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, OSError) as error:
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
    return " ".join(str(value).splitlines())
