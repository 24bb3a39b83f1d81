"""A two-class matrix given as TP, FP, TN and FN, or as sensitivity and specificity with the classes' sizes."""

import re
from collections.abc import Sequence

from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.formats.matrices.grid import is_data
from predictors.formats.tables.numbers import NUMBER, Numbers
from predictors.formats.tables.table import TOTALS, Row, plain

_SPELLINGS = {
    "TP": ("tp", "truepositive", "truepositives"),
    "FP": ("fp", "falsepositive", "falsepositives"),
    "TN": ("tn", "truenegative", "truenegatives"),
    "FN": ("fn", "falsenegative", "falsenegatives"),
    "sensitivity": ("sensitivity", "recall", "tpr"),
    "specificity": ("specificity", "tnr"),
    "positives": ("positives", "npositive", "npositives"),
    "negatives": ("negatives", "nnegative", "nnegatives"),
    "positive": ("positive", "class", "positiveclass"),
    "negative": ("negative", "negativeclass"),
    "total": (*TOTALS, "n"),
}
_FIGURES = {spelled: figure for figure, spellings in _SPELLINGS.items() for spelled in spellings}
_COUNTS = ("TP", "FP", "FN", "TN")
_RATES = ("sensitivity", "specificity", "positives", "negatives")
# All that could belong to the number, so that one in an unknown notation is refused rather than cut short.
_VALUE = r"\.?\d(?:\w|(?:[^\w\n=:;()]| x){1,3}(?=\d)| (?:k|thousand|million)\b)*+(?: ?%)?"
_PAIR = re.compile(rf"([A-Za-z][A-Za-z ]{{0,30}}?) *[=:] *({_VALUE}|[A-Za-z][\w+/-]*)")


def binary_matrix(text: str, delimiter: str, rows: Sequence[Row]) -> Matrix | None:
    """None if the text is not in this form."""
    for given in (_across(rows, delimiter), _down(rows), _in_a_sentence(text)):
        names = {figure for figure, _, _ in given}
        # Rates with no sizes, under rows of counts, are only the figures of a full matrix.
        are_figures = names.isdisjoint(_RATES[2:]) and sum(is_data(row.cells) for row in rows) > 1
        if len(names.intersection(_COUNTS)) >= 2 or (names.issuperset(_RATES[:2]) and not are_figures):
            if re.search(r"(?i)\b(?:[TF][PN]|(?:true|false)\W(?:posi|nega)tives?)\W{0,3}(?:%|per ?cent)", text):
                raise InputError("TP, FP, TN and FN are given in percent; give the numbers of proteins")
            return _matrix(given, delimiter)
    return None


def _across(rows: Sequence[Row], delimiter: str) -> list[tuple[str, str, int]]:
    split = [Row(line, " ".join(cells).split() if delimiter == " " else cells) for line, cells in rows]
    for at, header in enumerate(split):
        figures = [_FIGURES.get(plain(cell)) for cell in header.cells]
        known = set(figures) & {*_COUNTS, *_RATES}
        # A full matrix may have columns of sensitivity and specificity beside those of its classes.
        is_binary = known & set(_COUNTS) or None not in figures[1:]
        if len(known) >= 2 and is_binary and not any(map(NUMBER.fullmatch, header.cells)):
            body = [row for row in split[at + 1 :] if any(map(NUMBER.fullmatch, row.cells))]
            for row in body:
                if any(row.cells[len(figures) :]) or (delimiter == " " and len(row.cells) != len(figures)):
                    raise InputError("the row does not have one cell under each heading", line=row.line)
            return [
                (figure, cell, row.line)
                for row in body
                for figure, cell in zip(figures, row.cells, strict=False)
                if figure
            ]
    return []


def _down(rows: Sequence[Row]) -> list[tuple[str, str, int]]:
    named = [
        (_FIGURES[plain(filled[0])], filled[1:], line)
        for line, cells in rows
        if (filled := [cell for cell in cells if cell]) and plain(filled[0]) in _FIGURES and len(filled) > 1
    ]
    if any(len(cells) > 1 for _, cells, _ in named) and not any(figure in _COUNTS for figure, _, _ in named):
        return []
    return [
        (figure, cell, line) for figure, cells, line in named for cell in cells if plain(cell) not in ("count", "n")
    ]


def _in_a_sentence(text: str) -> list[tuple[str, str, int]]:
    return [
        (figure, value, number)
        for number, line in enumerate(text.split("\n"), 1)
        for name, value in _PAIR.findall(line)
        if (figure := _FIGURES.get(plain(name)) or _FIGURES.get(plain(name.split()[-1])))
    ]


def _matrix(given: Sequence[tuple[str, str, int]], delimiter: str) -> Matrix:
    cells: dict[str, tuple[str, int]] = {}
    for figure, cell, line in given:
        if figure in cells:
            raise InputError(
                f"there is more than one {figure}; give one tool's figures for two classes, or the full matrix",
                line=line,
            )
        cells[figure] = cell, line
    numbers = Numbers((cell for cell, _ in cells.values()), delimiter)
    if cells.keys() & _COUNTS:
        if missing := [figure for figure in _COUNTS if figure not in cells]:
            raise InputError(f"TP, FP, TN and FN are all needed; add {' and '.join(missing)}")
        tp, fp, fn, tn = (numbers.count(*cells[figure]) for figure in _COUNTS)
    else:
        if not cells.keys() >= set(_RATES):
            raise InputError(
                "rates do not say how large the benchmark was; add 'positives' and 'negatives', the size of each class"
            )
        positives, negatives = numbers.count(*cells["positives"]), numbers.count(*cells["negatives"])
        rates = [numbers.number(*cells[figure]) for figure in _RATES[:2]]
        whole = 100 if max(rates) > 1 or "%" in cells["sensitivity"][0] else 1
        if max(rates) > whole or (whole == 100 and min(rates) <= 1 and "%" not in cells["specificity"][0]):
            raise InputError("sensitivity and specificity must both be fractions of 1, or both percentages")
        tp, tn = round(rates[0] * positives / whole), round(rates[1] * negatives / whole)
        fn, fp = positives - tp, negatives - tn
    if "total" in cells and (total := numbers.count(*cells["total"])) != tp + fp + fn + tn:
        raise InputError(
            f"the total is {total:,}, but the counts add up to {tp + fp + fn + tn:,}", line=cells["total"][1]
        )
    positive = cells.get("positive", ("positive", 0))[0]
    negative = cells.get("negative", ("other" if "positive" in cells else "negative", 0))[0]
    return Matrix.of((positive, negative), (positive, negative), [[tp, fp], [fn, tn]])
