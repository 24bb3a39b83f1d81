"""A two-class matrix given as TP, FP, TN and FN, or as sensitivity and specificity with the classes' sizes."""

import re
from collections.abc import Sequence

from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.formats.matrices.grid import is_data
from predictors.formats.tables.numbers import Numbers
from predictors.formats.tables.table import Row, plain

_COUNTS = {"TP": "tp|truepositives?", "FP": "fp|falsepositives?", "FN": "fn|falsenegatives?", "TN": "tn|truenegatives?"}
_RATES = {"sensitivity": "sensitivity|recall|tpr", "specificity": "specificity|tnr"}
_SIZES = {"positives": "positives|npositives?", "negatives": "negatives|nnegatives?"}
_OTHERS = {"positive": "positive|(?:positive)?class", "negative": "negative(?:class)?", "total": "totals?|sum|n"}
_FIGURES = re.compile("|".join(f"(?P<{name}>{words})" for name, words in (_COUNTS | _RATES | _SIZES | _OTHERS).items()))
# 'TP = 150, FP = 200': a value runs up to the next name, so that one in an unknown notation is refused whole.
_PAIR = re.compile(r"([A-Za-z][A-Za-z ]{0,30}?) *[=:] *(.{1,60}?)[,;. ]*(?:$|(?<=[,; ])(?=[A-Za-z][A-Za-z ]* *[=:]))")


def binary_matrix(text: str, delimiter: str, rows: Sequence[Row]) -> Matrix | None:
    """The matrix, or None if the text is not in this form."""
    rows = [Row(line, " ".join(cells).split() if delimiter == " " else cells) for line, cells in rows]
    top = next((at for at, row in enumerate(rows) if sum(bool(_figure(cell)) for cell in row.cells) > 1), len(rows))
    across = [(*pair, row.line) for row in rows[top + 1 :] if is_data(row.cells) for pair in _under(rows[top], row)]
    filled = ((line, list(filter(None, cells))) for line, cells in rows)
    down = [(cells[0], value, line) for line, cells in filled for value in cells[1:]]
    lines = ((number, line) for number, line in enumerate(text.split("\n"), 1) if len(line) < 500)
    in_words = [(name, value, number) for number, line in lines for name, value in _PAIR.findall(line)]
    for pairs in (in_words, across, down):
        given = [(figure, value, line) for name, value, line in pairs if (figure := _figure(name))]
        names = {figure for figure, _, _ in given}
        # Rates with no sizes, beside rows of counts, are only the figures of a full matrix.
        are_figures = names.isdisjoint(_SIZES) and sum(is_data(row.cells) for row in rows) > 1
        if len(names & _COUNTS.keys()) > 1 or (names >= _RATES.keys() and not are_figures):
            if any(_figure(name) in _COUNTS and "%" in name for name, _, _ in pairs):
                raise InputError("TP, FP, TN and FN are given in percent; give the numbers of proteins")
            return _matrix(given, delimiter)
    return None


def _figure(name: str) -> str | None:
    return found.lastgroup if (found := _FIGURES.fullmatch(plain(name))) else None


def _under(header: Row, row: Row) -> list[tuple[str, str]]:
    """A row's cells with their headings. Unless it has one under each, none can be placed."""
    fits = len(header.cells) == len(row.cells)
    return [(heading, row.cells[at] if fits else "") for at, heading in enumerate(header.cells)]


def _matrix(given: Sequence[tuple[str, str, int]], delimiter: str) -> Matrix:
    cells: dict[str, tuple[str, int]] = {}
    for figure, cell, line in given:
        if figure in cells:
            raise InputError(f"there is more than one {figure}; give one tool's figures, or the full matrix", line=line)
        cells[figure] = cell, line
    numbers = Numbers((cell for cell, _ in cells.values()), delimiter)
    needed = _COUNTS if cells.keys() & _COUNTS.keys() else _RATES | _SIZES
    if missing := [f"'{figure}'" for figure in needed if figure not in cells]:
        raise InputError(f"{', '.join(needed)} are all needed; add {' and '.join(missing)}")
    if needed is _COUNTS:
        tp, fp, fn, tn = (numbers.count(*cells[figure]) for figure in _COUNTS)
    else:
        positives, negatives = (numbers.count(*cells[figure]) for figure in _SIZES)
        rates = [numbers.number(*cells[figure]) for figure in _RATES]
        whole = 100 if max(rates) > 1 or "%" in cells["sensitivity"][0] else 1
        if max(rates) > whole or (whole == 100 and min(rates) <= 1 and "%" not in cells["specificity"][0]):
            raise InputError("sensitivity and specificity must both be fractions of 1, or both percentages")
        tp, tn = round(rates[0] * positives / whole), round(rates[1] * negatives / whole)
        fn, fp = positives - tp, negatives - tn
    if "total" in cells and (total := numbers.count(*cells["total"])) != (added := tp + fp + fn + tn):
        raise InputError(f"the total is {total:,}, but the counts add up to {added:,}", line=cells["total"][1])
    positive = cells.get("positive", ("positive", 0))[0]
    negative = cells.get("negative", ("other" if "positive" in cells else "negative", 0))[0]
    return Matrix.of((positive, negative), (positive, negative), [[tp, fp], [fn, tn]])
