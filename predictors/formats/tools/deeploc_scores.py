"""What DeepLoc 2's scores say: which of a protein's locations is the main one, and which of two models ran.

Each model calls the locations that score above its own thresholds, which tells them apart.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from predictors.domain.errors import InputError
from predictors.formats.reader import Call, CodedCalls
from predictors.formats.tables.cells import Cells
from predictors.formats.tables.table import shown

# The thresholds of the DeepLoc 2 package, in the order of its columns of scores.
THRESHOLDS = {
    "fast": np.array([
        0.46953125, 0.52753906, 0.64638672, 0.52368164, 0.63730469,
        0.65859375, 0.62783203, 0.56484375, 0.66777344, 0.71679688,
    ]),
    "accurate": np.array([
        0.47612305, 0.50136719, 0.61728516, 0.56464844, 0.62197266,
        0.63945312, 0.60898438, 0.58476562, 0.64941406, 0.73642578,
    ]),
}  # fmt: skip
ROUNDING = 0.005  # a spreadsheet may have kept only two decimals
# How many rows of a block are looked at, at most. A model shows itself in one row of twenty.
FIRST_ROWS, LATER_ROWS = 15_000, 300


class Models:
    """The models that could have made the calls seen so far."""

    def __init__(self, scores: Mapping[str, int]) -> None:
        self._scores = scores
        self._possible = set(THRESHOLDS)
        self._fits_each_row = True

    def see(self, cells: Cells, calls: CodedCalls) -> None:
        """Only ever rules models out, so threads may show their blocks in any order."""
        if not self._fits_each_row:
            return
        rows = np.arange(0, len(cells), len(cells) // (FIRST_ROWS if cells.is_first else LATER_ROWS) + 1)
        scores = cells.numbers(rows[:, None], np.array(list(self._scores.values())))
        codes, places = np.unique(calls.codes[rows], return_inverse=True)
        labels = [(calls.distinct[code].labels or "").split("|") for code in codes.tolist()]
        called = np.array([[name in some for name in self._scores] for some in labels])[places]
        # Where no score is above its threshold, the tool calls one location all the same.
        is_sure = called & (called.sum(axis=1, keepdims=True) > 1)
        against = {
            mode: ((~called & (scores > limits + ROUNDING)) | (is_sure & (scores < limits - ROUNDING))).any(axis=1)
            for mode, limits in THRESHOLDS.items()
        }
        self._possible -= {mode for mode, rows in against.items() if rows.any()}
        if (against["fast"] & against["accurate"]).any():
            self._fits_each_row = False

    def mode(self) -> str | None:
        """The one model that fits, if there is one. Calls that someone has edited fit neither."""
        if self._fits_each_row and not self._possible:
            raise InputError("the file joins runs of mode fast and mode accurate; split it")
        return next(iter(self._possible)) if self._fits_each_row and len(self._possible) == 1 else None


def calls_from_scores(cells: Cells, scores: Mapping[str, int], mode: str) -> CodedCalls:
    """What the model calls: each location above its threshold or, if there is none, the one that comes nearest."""
    rows = np.arange(len(cells))
    values = _checked_scores(cells, rows[:, None], np.array(list(scores.values())))
    margins = values - THRESHOLDS[mode]
    called = margins > 0
    called[rows, margins.argmax(axis=1)] = True
    main = np.where(called, values, -1).argmax(axis=1)
    # The low bits of a kind say which locations are called, and the rest which is the main one.
    kinds, codes = np.unique(main << len(scores) | called @ (1 << np.arange(len(scores))), return_inverse=True)
    names = list(scores)
    each = (
        [names[kind >> len(names)], *(name for bit, name in enumerate(names) if kind >> bit & 1)]
        for kind in kinds.tolist()
    )
    return CodedCalls(codes, [Call.of(*labels) for labels in each])


def best_scoring(
    cells: Cells, called: int, labels: Callable[[str], tuple[str, ...]], scores: Mapping[str, int]
) -> CodedCalls:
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
    rivals.put(scored, _checked_scores(cells, rows[scored // most], columns.take(scored)))
    codes = codes * np.intp(most)
    codes[rows] += rivals.argmax(axis=1)
    is_used = np.bincount(codes) > 0
    calls = [_call(distinct[code // most], code % most) for code in np.flatnonzero(is_used).tolist()]
    return CodedCalls((np.cumsum(is_used) - 1).take(codes), calls)


@lru_cache(maxsize=4096)
def _call(labels: tuple[str, ...], main: int) -> Call:
    return Call.of(*labels[main:], *labels[:main])


def _checked_scores(cells: Cells, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Some scores. A spreadsheet that takes the decimal point for a thousands mark leaves them far above 1."""
    scores = cells.numbers(rows, columns)
    if (is_wrong := ~((scores >= 0) & (scores <= 1.001))).any():
        row, column = (places[is_wrong][0] for places in np.broadcast_arrays(rows, columns))
        raise cells.error(row, f"the score {shown(cells.rows()[row].cells[column])} is not a number from 0 to 1")
    return scores
