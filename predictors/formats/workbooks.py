"""Spreadsheet workbooks, as the tab-separated text of the sheet that holds the table."""

import csv
import io
from typing import Any, BinaryIO

from predictors.domain.errors import InputError
from predictors.formats.limits import Limits

ZIP = b"PK\x03\x04"
XLS = b"\xd0\xcf\x11\xe0"
# A workbook is read whole into memory, unlike text. A full sheet of a million rows takes about this much.
MAX_UNPACKED_BYTES = 500 * 10**6


def is_workbook(file: BinaryIO) -> bool:
    file.seek(0)
    start = file.read(4)
    return start == XLS or (start == ZIP and bool({"xl/workbook.xml", "META-INF/manifest.xml"} & _parts(file).keys()))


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
    import zipfile

    try:
        with zipfile.ZipFile(file) as archive:
            return {part.filename: part.file_size for part in archive.infolist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return {}


def _sheets(file: BinaryIO) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        return {
            sheet.name: book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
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
            raise InputError(f"the workbook has several sheets with data ({', '.join(found)}); keep only one")
        if found:
            return sheets[found[0]]
    return []


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return " ".join(str(value).splitlines())
