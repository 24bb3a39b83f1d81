"""Rows and columns of a matrix that are no classes, but were worked out from them: totals, recall and the like."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix
from predictors.formats.tables.table import plain, shown

_FIGURE = re.compile(
    r".*(?:precision|recall|sensitivity|specificity|accuracy|coverage|predictivevalue|fmeasure|f1?score|kappa).*"
    r"|f1|mcc|ppv|npv|remarks|notes?|[tf][pn]r|qpred|qobs|(?:macro|micro|weighted)?(?:mean|average|avg)"
    r"|(?:percent)?(?:correct|wrong|misclassified)|(?:class)?errors?(?:rate)?"
)
# Not 'Sp', which is also a signal peptide.
_ABBREVIATION = re.compile(r"(?:overall)?(?:acc|cov|prec|sens|spec|sn|q\d+)(?:percent)?")

Cells = Mapping[tuple[str, str], int]


def names_figure(name: str, across: Collection[str]) -> bool:
    """`across` are the names on the other axis. An abbreviation that is there too may be a class."""
    name = plain(name)
    return bool(_FIGURE.fullmatch(name) or (_ABBREVIATION.fullmatch(name) and name not in map(plain, across)))


def refuse_hidden_figures(matrix: Matrix, counted: Collection[str]) -> None:
    """Under a name of the author's own, only the numbers give a figure away. The table's totals include `counted`."""
    cells = matrix.cells()
    axes = (
        (cells, matrix.predicted, matrix.observed),
        ({(column, row): count for (row, column), count in cells.items()}, matrix.observed, matrix.predicted),
    )
    for name in dict.fromkeys(matrix.predicted + matrix.observed):
        if name == NO_CALL or name in counted:
            continue
        # A name on both axes is a class unless both its row and its column are suspect.
        causes = [_cause(name, cells, names, across) for cells, names, across in axes if name in names]
        if all(causes):
            raise InputError(f"{causes[0]}; or, if it is a class, add totals that include it")


def _cause(name: str, cells: Cells, names: Sequence[str], across: Sequence[str]) -> str | None:
    others, across_others = ([other for other in axis if other != name] for axis in (names, across))
    shared = [other for other in others if other in across]
    if "%" in name and name not in across:
        return f"{shown(name)} holds percentages, not counts; remove it"
    if len(others) < 2 or len(across_others) < 2:
        return None
    # Other figures may stand beside this one, so the classes on both axes are also tried alone.
    for rows, columns in ((others, across_others), (shared, shared)):
        own = [cells[name, column] for column in columns]
        if len(rows) < 2 or not any(own):
            continue
        sums = [sum(cells[row, column] for row in rows) for column in columns]
        # The corner of two totals holds the grand total, or a dash.
        if own == sums and cells.get((name, name), 0) in (0, sum(own)):
            return f"the counts of {shown(name)} are the sums of the others; name it 'total', or remove it"
        if name not in across and rows == shared == columns and all(map(int.__ge__, own, sums)):
            return f"{shown(name)} has more proteins than all the others, as class sizes would; remove it"
        if max(own) <= 20:  # small counts would too often equal some figure by chance
            continue
        hits = [cells[column, column] if column in rows else 0 for column in columns]
        if own in (hits, [total - hit for total, hit in zip(sums, hits, strict=True)]):
            return f"the counts of {shown(name)} repeat those of the right or the wrong predictions; remove it"
        if any(_agree(own, rates) for rates in _rates(cells, rows, columns)):
            return f"the numbers of {shown(name)} are percentages that follow from the other counts; remove it"
    return None


def _rates(cells: Cells, rows: Sequence[str], columns: Sequence[str]) -> Iterator[Sequence[float]]:
    """Each usual measure of a predictor, with a value for each column."""
    # Where the axes name the classes differently, the diagonal pairs them.
    partners = dict(zip(columns, rows, strict=False)) if set(rows).isdisjoint(columns) else {row: row for row in rows}
    total = sum(cells[row, column] for row in rows for column in columns) or 1
    measures, correct = [], 0
    for column in columns:
        partner = partners.get(column)
        hits = cells[partner, column] if partner else 0
        down = sum(cells[row, column] for row in rows)
        along = sum(cells[partner, other] for other in columns) if partner else 0
        rest = total - down - along + hits
        correct += hits
        fractions = (
            (hits, down),  # recall and precision, in either order
            (hits, along),
            (rest, total - down),  # specificity and negative predictive value
            (rest, total - along),
            (down - hits, down),  # the rates of errors
            (along - hits, along),
            (2 * hits, down + along),  # F1
            (hits + rest, total),  # accuracy
            (down, total),  # the class's share
            (hits * total - down * along, math.sqrt(down * along * (total - down) * (total - along))),  # MCC
        )
        measures.append([part / (whole or 1) for part, whole in fractions])
    yield from zip(*measures, strict=True)
    # The overall accuracy is written once, with dashes in the other cells.
    yield [correct / total] + [0] * (len(columns) - 1)
    yield [0] * (len(columns) - 1) + [correct / total]


def _agree(percentages: Sequence[int], rates: Sequence[float]) -> bool:
    return all(abs(percentage - 100 * rate) < 1 for percentage, rate in zip(percentages, rates, strict=True))
