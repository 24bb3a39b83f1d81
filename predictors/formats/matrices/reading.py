"""Confusion matrices as papers print them: either way round, with totals, or as rates with class sizes."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix, spelling
from predictors.formats.matrices.binary import binary_matrix
from predictors.formats.matrices.figures import names_figure, refuse_hidden_figures
from predictors.formats.matrices.grid import DASHES, Grid, cells_of, find_grid
from predictors.formats.matrices.orientation import Axis, row_axis
from predictors.formats.source import Source, naming
from predictors.formats.tables.numbers import Numbers
from predictors.formats.tables.table import names_total, plain, shown

MAX_BYTES = 500_000
SIZES = {"n", "size", "classsize", "support", "count", "proteins", "number", "numberofproteins"}
# What caret prints under its matrix, up to any second one.
_CARET_STATISTICS = re.compile(r"\n *(?:Overall Statistics|Accuracy :).*?(?=\n *Reference\s|\Z)", re.DOTALL)
_SHARE_AFTER_COUNT = re.compile(r"(?<=\d) ?\(\d+(?:[.,]\d+)? ?%\)")
_SIZE_IN_NAME = re.compile(r"(.*?)\s*[(\[]\s*[nN]\s*=\s*([\d,. ]+)[)\]]")


class _Cell(NamedTuple):
    text: str
    line: int


class _Strip(NamedTuple):
    """A row or a column: one class's cells, and its total or size if the table gives one."""

    name: str
    cells: list[_Cell]
    size: _Cell | None
    is_total: bool = True  # rather than named as a size


def read_matrix(path: Path, *, name: str | None = None, rows: Axis | None = None) -> Matrix:
    """`rows` says what the rows are, for a matrix that does not."""
    with naming(name or path.name):
        return _read(Source(path), rows)


def parse_matrix(text: str, *, rows: Axis | None = None) -> Matrix:
    """A matrix pasted from a paper or a spreadsheet."""
    return _read(Source(text.encode(errors="replace")), rows)


def _read(source: Source, given: Axis | None) -> Matrix:
    text = ""
    for block in source.blocks():
        text += block.data.decode()
        if len(text) > MAX_BYTES:
            raise InputError(f"this is too large for a confusion matrix (over {MAX_BYTES:,} bytes)")
    if not text.strip():
        raise InputError("the matrix is empty")
    text = _SHARE_AFTER_COUNT.sub("", text)
    if "Confusion Matrix and Statistics" in text:
        text = _CARET_STATISTICS.sub("\n", text)
    delimiter, lines = cells_of(text)
    if binary := binary_matrix(text, delimiter, lines):
        return binary
    grid = find_grid(delimiter, lines)
    axis = row_axis(grid, given)
    rows, columns, grand_total = _strips(grid)
    counts = _counts(grid, rows, columns, grand_total, _mentions_percent(grid, text))
    # Headings are often set in another case than the rows' names.
    row_names = [row.name for row in rows]
    as_in_rows = {spelling(name): name for name in row_names}
    column_names = [as_in_rows.get(spelling(column.name), column.name) for column in columns]
    if axis == "predicted":
        matrix = _matrix(row_names, column_names, counts)
    else:
        matrix = _matrix(column_names, row_names, zip(*counts, strict=True))
    # The sizes of the columns add up only if every row is a class, and the other way round.
    counted = [
        name
        for names, across in ((row_names, columns), (column_names, rows))
        if all(strip.size for strip in across)
        for name in names
    ]
    refuse_hidden_figures(matrix, counted)
    return matrix


def _matrix(predicted: Sequence[str], observed: Sequence[str], counts: Iterable[Iterable[int]]) -> Matrix:
    """R and pandas tabulate missing values under a name, which is a class only if both axes have it."""
    missing = {name for name in {*predicted} ^ {*observed} if plain(name) in ("na", "nan")}
    for name in missing.intersection(observed):
        raise InputError(f"the proteins observed as {shown(name)} have no known class; remove them from the matrix")
    return Matrix.of([NO_CALL if name in missing else name for name in predicted], observed, counts)


def _mentions_percent(grid: Grid, text: str) -> bool:
    """In a heading other than a figure's or, in words, anywhere."""
    headings = (cell for row in (*grid.above, grid.header) for cell in row.cells if not names_figure(cell, ()))
    return "%" in " ".join(headings) or bool(re.search(r"(?i)per ?cent", text))


def _counts(
    grid: Grid, rows: list[_Strip], columns: list[_Strip], grand_total: _Cell | None, in_percent: bool
) -> list[list[int]]:
    cells = [cell for row in rows for cell in row.cells]
    sizes = [strip.size for strip in rows + columns if strip.size]
    numbers = Numbers((cell.text for cell in cells + sizes), grid.delimiter)
    for row in rows:
        for cell, column in zip(row.cells, columns, strict=True):
            # Only a total that includes an empty cell shows it to be 0.
            if not (cell.text or row.size or column.size):
                raise InputError(
                    f"a cell of {shown(row.name)} is empty, under {shown(column.name)}; write 0 if no protein was "
                    "counted there, or remove what is not a class",
                    line=cell.line,
                )

    def value(cell: _Cell) -> Decimal:
        return Decimal(0) if not cell.text or cell.text in DASHES else numbers.number(*cell)

    values = {cell: value(cell) for cell in cells + sizes}
    said_rates = any("%" in cell.text for cell in cells) or any(
        _are_percentages([sum(map(values.__getitem__, part), Decimal()) for part in parts], in_percent, bool(sizes))
        for parts in ([row.cells for row in rows], [column.cells for column in columns], [cells])
    )
    mismatch = _wrong_total(rows + columns, values, grand_total and _Strip("the matrix", cells, grand_total), numbers)
    is_whole = not said_rates and all(values[cell] % 1 == 0 for cell in cells)
    if is_whole and not mismatch:
        return [[int(values[cell]) for cell in row.cells] for row in rows]
    # Whole percentages look like counts, but their sizes disagree with nearly all of them.
    by_row, by_column = (_from_rates(strips, values, numbers, is_whole) for strips in (rows, columns))
    if by_row and by_column and by_row != [list(row) for row in zip(*by_column, strict=True)]:
        raise InputError("both the rows and the columns could be rates; keep only the sizes that they were divided by")
    if by_row or by_column:
        return by_row or [list(row) for row in zip(*by_column or (), strict=True)]
    if is_whole and mismatch:
        raise mismatch
    odd = next((cell for cell in cells if values[cell] % 1 or "%" in cell.text), cells[0])
    raise InputError(
        f"{shown(odd.text)} is not a count. Rates need class sizes: add a column 'n' if each row adds up to 1 or 100%, "
        "or a row 'n' if each column does, with the number of benchmark proteins in each class",
        line=odd.line,
    )


def _are_percentages(sums: Sequence[Decimal], in_percent: bool, has_sizes: bool) -> bool:
    """A benchmark may have 100 proteins of each class, but hardly 99, 100 and 101, or where the table says %."""
    if any(abs(total - 100) > max(1, len(sums) // 2) for total in sums):
        return False
    return in_percent or (not has_sizes and len(sums) > 2 and set(sums) != {100})


def _strips(grid: Grid) -> tuple[list[_Strip], list[_Strip], _Cell | None]:
    header = grid.header
    for line, cells in grid.body:
        if len(cells) != len(header.cells) and not names_figure(cells[0], header.cells):
            is_totals = _is_size(cells[0]) and len(cells) < len(header.cells)
            if not is_totals:
                raise InputError(f"the row has {len(cells) - 1} counts for {len(header.cells) - 1} columns", line=line)
    table = [
        [_Cell(text, line) for text in cells + [""] * (len(header.cells) - len(cells))] for line, cells in grid.body
    ]
    row_names = [row[0] for row in table]
    column_names = [_Cell(text, header.line) for text in header.cells]
    used = [at for at in range(1, len(column_names)) if column_names[at].text or any(row[at].text for row in table)]
    n_is_class = _n_is_class(header.cells, [row.cells for row in grid.body])
    rows, size_row = _classes(row_names, range(len(table)), column_names, n_is_class, "rows")
    columns, size_column = _classes(column_names, used, row_names, n_is_class, "columns")
    if not rows or not columns:
        raise InputError("the matrix has totals but no classes", line=header.line)
    down = list(zip(*table, strict=True))
    return (
        [_strip(row_names[row], table[row], columns, size_column, column_names) for row in rows],
        [_strip(column_names[column], down[column], rows, size_row, row_names) for column in columns],
        None if size_row is None or size_column is None else table[size_row][size_column],
    )


def _n_is_class(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """As for the nucleus: N is on both axes, and on each it is somewhere below a count, which a total never is."""
    counts = {
        (row[0], column): int(cell.replace(",", ""))
        for row in body
        for column, cell in zip(header[1:], row[1:], strict=False)
        if re.fullmatch(r"\d{1,12}(?:,\d{3}){0,3}", cell) and not any(map(names_total, (row[0], column)))
    }
    return any(counts.get((row, "N"), count) < count for (row, _), count in counts.items()) and any(
        counts.get(("N", column), count) < count for (_, column), count in counts.items()
    )


def _classes(
    names: Sequence[_Cell], places: Sequence[int], across: Sequence[_Cell], n_is_class: bool, what: str
) -> tuple[list[int], int | None]:
    """The places of the classes and of their totals. Figures such as precision follow from the counts, and go."""
    places = [at for at in places if not names_figure(names[at].text, [name.text for name in across])]
    sizes = [at for at in places if _is_size(names[at].text) and not (n_is_class and names[at].text == "N")]
    # With one other class, N is a class, as in Y and N.
    if len(places) - len(sizes) < 2:
        sizes = [at for at in sizes if plain(names[at].text) != "n"]
    if len(sizes) > 1:
        raise InputError(f"two {what} hold totals or sizes; keep one", line=names[sizes[1]].line)
    for at in places:
        if not names[at].text:
            raise InputError(f"one of the {what} has no name; name its class, or call it 'total'", line=names[at].line)
    return [at for at in places if at not in sizes], next(iter(sizes), None)


def _is_size(name: str) -> bool:
    return plain(name) in SIZES or names_total(name)


def _strip(name: _Cell, cells: Sequence[_Cell], classes: list[int], size: int | None, headings: list[_Cell]) -> _Strip:
    """`classes` and `size` are places among the cells, and among their headings."""
    counts, text = [cells[at] for at in classes], " ".join(name.text.split())
    if found := _SIZE_IN_NAME.fullmatch(text):
        return _Strip(found[1], counts, _Cell(found[2].strip(), name.line), is_total=False)
    if size is None or not cells[size].text:
        return _Strip(text, counts, None)
    return _Strip(text, counts, cells[size], is_total=plain(headings[size].text) not in SIZES)


def _wrong_total(
    strips: list[_Strip], values: dict[_Cell, Decimal], whole: _Strip | None, numbers: Numbers
) -> InputError | None:
    for name, cells, size, _ in [*strips, *([whole] if whole else [])]:
        if size and size.text and size.text not in DASHES:
            total, added = numbers.number(*size), sum(values[cell] for cell in cells)
            if total != added:
                return InputError(
                    f"the total of {shown(name)} is {total:,}, but its counts add up to {added:,}", line=size.line
                )
    return None


def _from_rates(
    strips: list[_Strip], values: dict[_Cell, Decimal], numbers: Numbers, is_whole: bool
) -> list[list[int]] | None:
    """Counts, if every strip has a size and adds up to 1, or every one to 100, within its rounding."""
    sizes = [strip.size for strip in strips if strip.size and "%" not in strip.size.text]
    if len(sizes) < len(strips):
        return None
    rates = [[values[cell] for cell in strip.cells] for strip in strips]
    last_place = Decimal(10) ** min(int(rate.as_tuple().exponent) for strip in rates for rate in strip)
    for whole in (100,) if is_whole else (1, 100):
        slack = min(max(last_place * len(rates[0]) / 2, Decimal(whole) / 10_000), Decimal(whole) / 20)
        if all(
            abs(sum(strip, Decimal()) - whole) <= slack or not (any(strip) or values[size])
            for strip, size in zip(rates, sizes, strict=True)
        ):
            # Totals of 1 or 100 only repeat that these are rates, and among whole numbers even one may be a count's.
            is_sum = [abs(values[size] - whole) <= slack for size in sizes]
            if strips[0].is_total and (any(is_sum) if is_whole else all(is_sum)):
                return None
            return [_apportioned(strip, numbers.count(*size)) for strip, size in zip(rates, sizes, strict=True)]
    return None


def _apportioned(rates: list[Decimal], size: int) -> list[int]:
    """Whole numbers that add up to the size: the largest remainders are rounded up."""
    exact = [rate * size / (sum(rates) or 1) for rate in rates]
    counts = list(map(int, exact))
    for at in sorted(range(len(rates)), key=lambda at: counts[at] - exact[at])[: size - sum(counts)]:
        counts[at] += 1
    return counts
