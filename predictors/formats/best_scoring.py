"""The main label of a protein that was given several: the one with the best score."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from predictors.formats.reader import Call, Calls
from predictors.formats.tables.columns import Cells
from predictors.formats.tables.table import shown


def best_scoring(
    cells: Cells, called: int, labels: Callable[[str], tuple[str, ...]], scores: Mapping[str, int]
) -> Calls:
    """The calls in a column, each under its best-scoring label: the first, in a tie or where a score is missing.

    `scores` gives each label's column. Only the scores that decide something are read.
    """
    codes, distinct = cells.decode(cells.columns[called], labels)
    most = max(1, *map(len, distinct))
    # For each label and each different cell, the label's place in the cell, where it has rivals.
    places = {label: np.full(len(distinct), -1) for label in scores}
    has_rivals = [len(some) > 1 and scores.keys() >= set(some) for some in distinct]
    for code, some in enumerate(distinct):
        for place, label in enumerate(some if has_rivals[code] else ()):
            places[label][code] = place
    rows = np.flatnonzero(np.array(has_rivals)[codes])
    contested = codes[rows]
    rivals = np.full((len(rows), most), -np.inf)
    for label, column in scores.items():
        place = places[label][contested]
        if len(wanted := np.flatnonzero(place >= 0)):
            rivals[wanted, place[wanted]] = checked_scores(cells, column, rows[wanted])
    codes = codes * most
    codes[rows] += rivals.argmax(axis=1)
    is_used = np.bincount(codes) > 0
    calls = [_call(distinct[code // most], code % most) for code in np.flatnonzero(is_used).tolist()]
    return Calls((np.cumsum(is_used) - 1)[codes], calls)


@lru_cache(maxsize=4096)
def _call(labels: tuple[str, ...], main: int) -> Call:
    return Call.of(*labels[main:], *labels[:main])


def checked_scores(cells: Cells, column: int, rows: np.ndarray) -> np.ndarray:
    """Some rows' scores. A spreadsheet that takes the decimal point for a thousands mark leaves them far above 1."""
    scores = cells.numbers(column, rows)
    if len(wrong := rows[~((scores >= 0) & (scores <= 1.001))]):
        text = cells.columns[column][wrong[0]].as_py()
        raise cells.error(wrong[0], f"the score {shown(text)} is not a number from 0 to 1")
    return scores
