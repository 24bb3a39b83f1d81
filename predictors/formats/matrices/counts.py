"""The counts in a matrix's cells, which may be rates with the classes' sizes."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from predictors.domain.errors import InputError
from predictors.formats.matrices.grid import DASHES
from predictors.formats.tables.numbers import Numbers
from predictors.formats.tables.table import shown


class Cell(NamedTuple):
    text: str
    line: int


class Strip(NamedTuple):
    """A row or a column: one class's cells, and its total or its size if the table gives one."""

    name: str
    cells: list[Cell]
    size: Cell | None
    is_total: bool = True  # rather than named as a size


def counts_in(
    rows: list[Strip], columns: list[Strip], whole: Strip, delimiter: str, says_percent: bool
) -> list[list[int]]:
    """The counts, row by row. `whole` has all the cells, and any grand total."""
    sized = [(strip, strip.size) for strip in (*rows, *columns, whole) if strip.size]
    cells = [*whole.cells, *(size for _, size in sized)]
    numbers = Numbers((cell.text for cell in cells), delimiter)
    values = {cell: Decimal(0) if cell.text in ("", *DASHES) else numbers.number(*cell) for cell in cells}

    def added(strip: Strip) -> Decimal:
        return sum((values[cell] for cell in strip.cells), Decimal())

    def are_hundreds(strips: Sequence[Strip]) -> bool:
        return all(abs(added(strip) - 100) <= len(strip.cells) // 2 for strip in strips)

    odd = next((cell for cell in whole.cells if values[cell] % 1 or "%" in cell.text), None)
    wrong = next(((strip, size) for strip, size in sized if values[size] != added(strip)), None)
    if not (odd or wrong or any(map(are_hundreds, (rows, columns, *[[whole]] * says_percent)))):
        return [[int(values[cell]) for cell in row.cells] for row in rows]
    by_row, by_column = (_from_rates(strips, values, numbers) for strips in (rows, columns))
    by_column = by_column and [list(row) for row in zip(*by_column, strict=True)]
    if by_row and by_column and by_row != by_column:
        raise InputError("both the rows and the columns could be rates; keep only the sizes that they were divided by")
    if counts := by_row or by_column:
        return counts
    if wrong and not odd:
        strip, size = wrong
        cause = f"the total of {shown(strip.name)} is {values[size]:,}, but its counts add up to {added(strip):,}"
        raise InputError(cause, line=size.line)
    raise InputError(
        f"{f'{shown(odd.text)} is not a count' if odd else 'the numbers add up to 100, as percentages do'}. Rates need "
        "class sizes: add a column 'n' if each row adds up to 1 or 100, or a row 'n' if each column does, with the "
        "number of benchmark proteins in each class",
        line=(odd or whole.cells[0]).line,
    )


def _from_rates(strips: list[Strip], values: dict[Cell, Decimal], numbers: Numbers) -> list[list[int]] | None:
    """Counts, if every strip has a size and adds up to 1, or every one to 100, within its rounding."""
    sizes = [strip.size for strip in strips if strip.size and "%" not in strip.size.text]
    if len(sizes) < len(strips):
        return None
    rates = [[values[cell] for cell in strip.cells] for strip in strips]
    last_place = Decimal(10) ** min(int(rate.as_tuple().exponent) for strip in rates for rate in strip)
    for whole in (1, 100) if last_place < 1 else (100,):
        slack = min(max(last_place * len(rates[0]) / 2, Decimal(whole) / 10_000), Decimal(whole) / 20)
        pairs = list(zip(rates, sizes, strict=True))
        if all(
            abs(sum(strip, Decimal()) - whole) <= slack or not (any(strip) or values[size]) for strip, size in pairs
        ):
            # Totals of 1 or 100 only repeat that these are rates, and among whole numbers even one may be a count's.
            are_sums = [abs(values[size] - whole) <= slack for size in sizes]
            if not (strips[0].is_total and (all(are_sums) if last_place < 1 else any(are_sums))):
                return [_apportioned(strip, numbers.count(*size)) for strip, size in pairs]
    return None


def _apportioned(rates: list[Decimal], size: int) -> list[int]:
    """Whole numbers that add up to the size: the largest remainders are rounded up."""
    exact = [rate * size / (sum(rates) or 1) for rate in rates]
    counts = list(map(int, exact))
    for at in sorted(range(len(rates)), key=lambda at: counts[at] - exact[at])[: size - sum(counts)]:
        counts[at] += 1
    return counts
