"""Confusion matrices from pandas and numpy. Only Python callers import this."""

from typing import Any

import numpy as np
import pandas as pd

from distributions.analysis.frames import text_of, whole_numbers
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix
from predictors.formats.matrices.orientation import axis_named
from predictors.formats.tables.table import names_total

OPPOSITE: dict[str | None, str] = {"predicted": "observed", "observed": "predicted"}


def matrix_in(given: Any, rows: str | None = None) -> Matrix:
    """A DataFrame of counts, a bare array whose classes are 0, 1, ..., or whatever has a `Matrix` as `matrix`."""
    if isinstance(matrix := given if isinstance(given, pd.DataFrame) else getattr(given, "matrix", given), Matrix):
        return matrix
    if getattr(given, "ndim", 0) != 2:
        raise InputError("a matrix is a path, a catalogue name, what `benchmark` returns, or a DataFrame of counts")
    frame = pd.DataFrame(given)
    down, across = (axis_named(str(axis.name)) for axis in frame.axes)
    said = {down, rows, OPPOSITE.get(across)}.intersection(OPPOSITE)
    if len(said) != 1:
        raise InputError(
            "say once what the matrix's rows are: name its index 'predicted' or 'observed', or pass that as `rows`"
        )
    frame = frame if said == {"predicted"} else frame.T
    predicted, observed = ([text_of(name) or NO_CALL for name in axis] for axis in frame.axes)
    counts = whole_numbers(frame.to_numpy(), "the matrix")
    # The margins of `pd.crosstab`. Under a name of the user's own, they are known by being on both sides.
    below = len(predicted) > 2 and (counts[:-1].sum(axis=0) == counts[-1]).all()
    right = len(observed) > 2 and (counts[:, :-1].sum(axis=1) == counts[:, -1]).all()
    both = below and right and predicted[-1] == observed[-1]
    if both or (below and names_total(predicted[-1])):
        predicted, counts = predicted[:-1], counts[:-1]
    if both or (right and names_total(observed[-1])):
        observed, counts = observed[:-1], counts[:, :-1]
    if frame.to_numpy().dtype.kind == "f" and _are_rates(counts):
        raise InputError("the matrix seems to hold rates; give counts, without `normalize`, as integers")
    return Matrix.of(predicted, observed, counts.tolist())


def _are_rates(counts: np.ndarray) -> bool:
    """Whether each row, each column or the whole adds up to 100, but for rounding."""
    return any((abs(counts.sum(axis=axis) - 100) <= len(counts) / 2).all() for axis in (0, 1, None))
