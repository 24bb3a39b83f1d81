"""Confusion matrices as papers print them. Totals and figures are known by their names, and the rest are classes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix, spelling
from predictors.formats.labels import is_known
from predictors.formats.matrices.binary import binary_matrix
from predictors.formats.matrices.counts import Cell, Strip, counts_in
from predictors.formats.matrices.grid import DASHES, Grid, cells_of, find_grid
from predictors.formats.matrices.orientation import Axis, row_axis
from predictors.formats.source import Source, naming
from predictors.formats.tables.table import names_total, plain, shown

MAX_BYTES = 500_000
SIZES = {"n", "size", "classsize", "support", "count", "proteins", "number", "numberofproteins"}
_FIGURE = re.compile(
    r".*(?:precision|recall|sensitivity|specificity|accuracy|coverage|predictivevalue|fmeasure|f1?score|kappa).*"
    r"|f1|mcc|ppv|npv|remarks|notes?|[tf][pn]r|qpred|qobs|(?:macro|micro|weighted)?(?:mean|average|avg)"
    r"|(?:percent)?(?:correct|wrong|misclassified)|(?:class)?errors?(?:rate)?"
)
_ABBREVIATION = re.compile(r"(?:overall)?(?:acc|cov|prec|sens|spec|sn|q\d+)(?:percent)?")
# The share in '150 (75%)', and what caret prints under its matrix.
_ASIDES = re.compile(
    r"(?s)(?<=\d) ?\(\d+(?:[.,]\d+)? ?%\)|(?<=\n) *(?:Overall Statistics|Accuracy : \d.{0,40}?95% CI).*"
)
_SIZE_IN_NAME = re.compile(r"(.*?) ?[(\[] ?[nN] ?= ?([\d,. ]+)[)\]]")

IsClass = Callable[[str], bool]


def _no_name(name: str) -> bool:
    return False


def read_matrix(
    path: Path, *, name: str | None = None, rows: Axis | None = None, is_class: IsClass = _no_name
) -> Matrix:
    """The matrix in a file.

    `rows` says what the rows are, if the matrix does not. `is_class` vouches for names that are on one axis only.
    """
    with naming(name or path.name):
        return _read(Source(path), rows, is_class)


def parse_matrix(text: str, *, rows: Axis | None = None, is_class: IsClass = _no_name) -> Matrix:
    """A matrix pasted from a paper or a spreadsheet."""
    return _read(Source(text.encode(errors="replace")), rows, is_class)


def matrix_text(source: Source) -> str:
    """All of a file that is small enough to be a matrix."""
    text = ""
    for block in source.blocks():
        if len(text := text + block.data.decode()) > MAX_BYTES:
            raise InputError(f"this is too large for a confusion matrix (over {MAX_BYTES:,} bytes)")
    return text


def _read(source: Source, given: Axis | None, is_class: IsClass) -> Matrix:
    text = matrix_text(source)
    if text.count("Confusion Matrix and Statistics") > 1:
        raise InputError("there are several matrices here; give one")
    text = _ASIDES.sub("", text) + "\n"
    delimiter, lines = cells_of(text)
    if binary := binary_matrix(text, delimiter, lines):
        return binary
    grid = find_grid(delimiter, lines)
    axis = row_axis(grid, given)
    rows, columns, whole = _strips(grid)
    headings = [cell for row in (*grid.above, grid.header) for cell in row.cells if not _is_figure(cell)]
    counts = counts_in(rows, columns, whole, delimiter, "%" in "".join(headings) or "percent" in plain(text))
    _refuse_unknown(rows, columns, counts, is_class)
    _refuse_unknown(columns, rows, list(zip(*counts, strict=True)), is_class)
    # Headings are often set in another case than the rows' names.
    down = {spelling(row.name): row.name for row in rows}
    names = [row.name for row in rows], [down.get(spelling(column.name), column.name) for column in columns]
    predicted, observed = names if axis == "predicted" else names[::-1]
    # R and pandas tabulate missing values under a name, which is a class only if both axes have it.
    missing = set(filter(_is_missing, {*predicted} ^ {*observed}))
    for name in missing.intersection(observed):
        raise InputError(f"the proteins observed as {shown(name)} have no known class; remove them from the matrix")
    predicted = [NO_CALL if name in missing else name for name in predicted]
    matrix = Matrix.of(predicted, observed, counts if axis == "predicted" else zip(*counts, strict=True))
    return replace(matrix, surely_counts=True)


def _strips(grid: Grid) -> tuple[list[Strip], list[Strip], Strip]:
    """The rows and the columns of the classes, and the whole."""
    width = len(grid.header.cells)
    for line, cells in grid.body:
        if len(cells) != width and not _is_figure(cells[0]) and (len(cells) > width or not _is_size(cells[0])):
            raise InputError(f"the row has {len(cells) - 1} counts for {width - 1} columns", line=line)
    table = [[Cell(text, line) for text in (cells + [""] * width)[:width]] for line, cells in (grid.header, *grid.body)]
    turned = [list(column) for column in zip(*table, strict=True)]
    (rows, size_row), (columns, size_column) = _classes(table, "rows"), _classes(turned, "columns")
    across = [_strip(table, at, columns, size_column) for at in rows]
    down = [_strip(turned, at, rows, size_row) for at in columns]
    for row in across:
        for cell, column in zip(row.cells, down, strict=True):
            if not (cell.text or row.size or column.size):  # only a total that includes it shows an empty cell to be 0
                cause = f"a cell of {shown(row.name)} is empty, under {shown(column.name)}"
                raise InputError(
                    f"{cause}; write 0 if no protein was counted there, or remove what is not a class", line=cell.line
                )
    total = table[size_row][size_column] if size_row and size_column else None
    total = total if total and total.text not in ("", *DASHES) else None
    return across, down, Strip("the matrix", [cell for row in across for cell in row.cells], total)


def _classes(table: list[list[Cell]], what: str) -> tuple[list[int], int | None]:
    """The places of the rows that are classes, and of their totals. Figures follow from the counts, and go."""
    across = [cell.text for cell in table[0]]
    names = {at: row[0] for at, row in enumerate(table) if at and any(cell.text for cell in row)}
    names = {at: name for at, name in names.items() if not _is_figure(name.text, across)}
    # On both axes, N is a class: the nucleus, or no.
    sizes = [at for at, name in names.items() if _is_size(name.text) and not (name.text == "N" and "N" in across)]
    if len(sizes) > 1:
        raise InputError(f"two {what} hold totals or sizes; keep one", line=names[sizes[1]].line)
    if len(names) == len(sizes):
        raise InputError(f"none of the {what} is a class", line=table[0][0].line)
    for name in (name for name in names.values() if not name.text):
        raise InputError(f"one of the {what} has no name; name its class, or call it 'total'", line=name.line)
    return [at for at in names if at not in sizes], next(iter(sizes), None)


def _strip(table: list[list[Cell]], at: int, classes: list[int], size: int | None) -> Strip:
    """One row. `classes` and `size` are places in it."""
    row = table[at]
    name, cells = " ".join(row[0].text.split()), [row[place] for place in classes]
    if found := _SIZE_IN_NAME.fullmatch(name):
        return Strip(found[1], cells, Cell(found[2].strip(), row[0].line), is_total=False)
    if size is None or row[size].text in ("", *DASHES):
        return Strip(name, cells, None)
    return Strip(name, cells, row[size], is_total=plain(table[0][size].text) not in SIZES)


def _refuse_unknown(
    strips: list[Strip], across: list[Strip], counts: Sequence[Sequence[int]], is_class: IsClass
) -> None:
    """Refuses a row that may be a total or a figure under a name of the author's own."""
    if all(other.size for other in across):  # those add up only if every row is a class
        return
    names, others = ({spelling(strip.name) for strip in some} for some in (strips, across))
    is_renamed = len(names) == len(others) and names.isdisjoint(others)
    sums, every = list(map(sum, zip(*counts, strict=True))), names | others
    for (name, *_), own in zip(strips, counts, strict=True):
        halves = sum(2 * count == total > 0 for count, total in zip(own, sums, strict=True))
        if len(strips) > 2 and halves >= max(len(own) - 1, 2):  # the corner of two totals may hold a dash
            cause = f"the counts of {shown(name)} are the sums of the others; name it 'total'"
        elif spelling(name) in others or is_renamed or _is_missing(name) or is_class(name) or is_known(name, every):
            continue
        else:
            cause = f"{shown(name)} is on one axis only, and is no known class, total or figure; remove it"
        raise InputError(f"{cause} or, if it is a class, add totals that include it")


def _is_figure(name: str, across: Sequence[str] = ()) -> bool:
    """`across` are the names on the other axis. An abbreviation that is there too is a class."""
    is_short = bool(_ABBREVIATION.fullmatch(plain(name))) or name == "Sp"  # but SP is a signal peptide
    return bool(_FIGURE.fullmatch(plain(name))) or (is_short and plain(name) not in map(plain, across))


def _is_size(name: str) -> bool:
    return plain(name) in SIZES or names_total(name)


def _is_missing(name: str) -> bool:
    return plain(name) in ("na", "nan")
