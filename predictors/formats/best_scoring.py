"""The main label of a protein that was given several: the one with the best score."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa

from predictors.formats.arrays import arrow, numbers
from predictors.formats.reader import Call, Calls
from predictors.formats.tables.columns import Cells
from predictors.formats.tables.table import shown


def best_scoring(
    cells: Cells, called: int, labels: Callable[[str], tuple[str, ...]], scores: Mapping[str, int]
) -> Calls:
    """`scores` gives each label's column. Only the scores that decide something are read; a tie goes to the first."""
    codes, distinct = cells.decode(cells.columns[called], labels)
    most = max(1, *map(len, distinct))
    # For each label and each different cell, the label's place in the cell, where it has rivals.
    places = {label: np.full(len(distinct), -1) for label in scores}
    for code, some in enumerate(distinct):
        for place, label in enumerate(some if len(some) > 1 else ()):
            places[label][code] = place
    rows = np.flatnonzero(np.array([len(some) > 1 for some in distinct])[codes])
    contested = codes[rows]
    rivals = np.full((len(rows), most), -np.inf)
    for label, column in scores.items():
        place = places[label][contested]
        if len(wanted := np.flatnonzero(place >= 0)):
            rivals[wanted, place[wanted]] = _scores(cells, column, rows[wanted])
    codes = codes * most
    codes[rows] += rivals.argmax(axis=1)
    is_used = np.bincount(codes) > 0
    calls = [_call(distinct[code // most], code % most) for code in np.flatnonzero(is_used).tolist()]
    return Calls((np.cumsum(is_used) - 1)[codes], calls)


@lru_cache(maxsize=4096)
def _call(labels: tuple[str, ...], main: int) -> Call:
    return Call.of(*labels[main:], *labels[:main])


def _scores(cells: Cells, column: int, rows: np.ndarray) -> np.ndarray:
    texts = cells.columns[column].take(arrow(rows))
    try:
        scores = numbers(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        scores = np.array(list(map(_score, texts.to_pylist())))
    # A spreadsheet that takes the decimal point for a thousands separator leaves scores far above 1.
    if len(wrong := np.flatnonzero(~((scores >= 0) & (scores <= 1.001)))):
        raise cells.error(rows[wrong[0]], f"the score {shown(texts[wrong[0]].as_py())} is not a number from 0 to 1")
    return scores


def _score(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
