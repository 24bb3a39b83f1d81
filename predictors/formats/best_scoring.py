"""The main label of a protein that was given several: the one with the best score."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from predictors.formats.reader import Call, Calls
from predictors.formats.tables.cells import Cells
from predictors.formats.tables.table import shown


def best_scoring(
    cells: Cells, called: int, labels: Callable[[str], tuple[str, ...]], scores: Mapping[str, int]
) -> Calls:
    """The calls in a column, each under its best-scoring label: the first, in a tie or where a score is missing.

    `scores` gives each label's column. Only the scores that decide something are read.
    """
    codes, distinct = cells.decode(cells.columns[called], labels)
    most = max(1, *map(len, distinct))
    # For each different cell, the columns of its rivals' scores, and then -1.
    rivalries = (some if len(some) > 1 and all(map(scores.__contains__, some)) else () for some in distinct)
    columns = np.array([[*map(scores.get, some), *[-1] * (most - len(some))] for some in rivalries])
    rows = np.flatnonzero((columns[:, 0] >= 0).take(codes))
    columns = columns.take(codes[rows], axis=0)
    scored = np.flatnonzero(columns >= 0)
    rivals = np.full(columns.shape, -np.inf)
    rivals.put(scored, checked_scores(cells, rows[scored // most], columns.take(scored)))
    codes = codes * np.intp(most)
    codes[rows] += rivals.argmax(axis=1)
    is_used = np.bincount(codes) > 0
    calls = [_call(distinct[code // most], code % most) for code in np.flatnonzero(is_used).tolist()]
    return Calls((np.cumsum(is_used) - 1).take(codes), calls)


@lru_cache(maxsize=4096)
def _call(labels: tuple[str, ...], main: int) -> Call:
    return Call.of(*labels[main:], *labels[:main])


def checked_scores(cells: Cells, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Some scores. A spreadsheet that takes the decimal point for a thousands mark leaves them far above 1."""
    scores = cells.numbers(rows, columns)
    if (is_wrong := ~((scores >= 0) & (scores <= 1.001))).any():
        row, column = (places[is_wrong][0] for places in np.broadcast_arrays(rows, columns))
        raise cells.error(row, f"the score {shown(cells.rows()[row].cells[column])} is not a number from 0 to 1")
    return scores
