"""Confusion matrices from pandas and numpy. Only Python callers import this."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from distributions.analysis.frames import text_of, whole_numbers
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, Matrix
from predictors.formats.matrices.orientation import axis_named
from predictors.formats.matrices.totals import without_totals

OPPOSITE: dict[str | None, str] = {"predicted": "observed", "observed": "predicted"}


def matrix_in(given: Any, rows: str | None, called: Collection[str]) -> Matrix:
    """A DataFrame of counts, a bare array whose classes are 0, 1, ..., or whatever has a `Matrix` as `matrix`.

    `called` has the spellings of the labels that it is to correct.
    """
    if isinstance(matrix := given if isinstance(given, pd.DataFrame) else getattr(given, "matrix", given), Matrix):
        return matrix
    if getattr(given, "ndim", 0) != 2:
        raise InputError("a matrix is a path, a catalogue name, what `benchmark` returns, or a DataFrame of counts")
    frame = pd.DataFrame(given)
    if frame.size and list(map(str, frame.iloc[:, 0])) == list(map(str, frame.columns[1:])):
        raise InputError(f"the matrix's column '{frame.columns[0]}' holds the names of its rows; make that its index")
    down, across = (axis_named(str(axis.name)) for axis in frame.axes)
    said = {down, rows, OPPOSITE.get(across)}.intersection(OPPOSITE)
    if len(said) != 1:
        raise InputError(
            "say once what the matrix's rows are: name its index 'predicted' or 'observed', or pass that as `rows`"
        )
    frame = frame if said == {"predicted"} else frame.T
    predicted, observed = ([text_of(name) or NO_CALL for name in axis] for axis in frame.axes)
    matrix = without_totals(Matrix.of(predicted, observed, whole_numbers(frame.to_numpy(), "the matrix").tolist()))
    if frame.to_numpy().dtype.kind == "f" and _are_rates(np.array(matrix.counts)):
        raise InputError("the matrix seems to hold rates; give counts, without `normalize`, as integers")
    if all(isinstance(axis, pd.RangeIndex) and axis.name is None for axis in frame.axes):
        _require_numbered_alike(matrix, called)
    return matrix


def _require_numbered_alike(matrix: Matrix, called: Collection[str]) -> None:
    """scikit-learn gives a row to each label that it met, so with labels from 1 up, row 0 is that of label 1."""
    last = max((place for place, name in enumerate(matrix.predicted) if name in called), default=0)
    if skipped := [name for name in matrix.predicted[:last] if name not in called and any(matrix.rows[name])]:
        raise InputError(
            f"the matrix has no class names, and no call is {skipped[0]}, so its classes may not be 0, 1, 2 and so on; "
            "give `pd.crosstab`, or what `benchmark` returns"
        )


def _are_rates(counts: np.ndarray) -> bool:
    """Whether each row, each column or the whole adds up to 100, but for rounding."""
    return any((abs(counts.sum(axis=axis) - 100) <= len(counts) / 2).all() for axis in (0, 1, None))
