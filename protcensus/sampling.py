"""`protcensus.choose_sample`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from distributions.analysis.answers import ChosenSample
from distributions.analysis.correcting import choose_among
from distributions.analysis.frames import beside_array
from distributions.analysis.inputs import Options, are_paths
from predictors.domain.matrix import is_integer


class Sample(list[Any]):
    """The ids of proteins to check, in the order in which to check them.

    `forecast` has the expected width of each class's 95% interval, with a column for each number of checks.
    """

    def __init__(self, ids: Sequence[Any], chosen: ChosenSample) -> None:
        super().__init__(ids)
        self._chosen = chosen
        self.forecast = pd.DataFrame({one.checks: one.widths for one in chosen.forecast})
        self.forecast.index.name, self.forecast.columns.name = "class", "checks"

    def to_frame(self) -> pd.DataFrame:
        """The sheet to fill in. Save it with ``to_csv``, and give it to `correct` as `sample`."""
        return pd.DataFrame({"class": None, "order": range(1, len(self) + 1)}, index=pd.Index(self, name="id"))

    def to_json(self) -> dict[str, Any]:
        """The answer as the command prints it with ``--json``."""
        return self._chosen.to_json()


def choose_sample(
    calls: Any,
    n: int = 100,
    *,
    matrix: Any = None,
    version: str | list[str | None] | None = None,
    organism: str | list[str | None] | None = None,
    mode: str | list[str | None] | None = None,
    scheme: str | None = None,
    independent: bool | list[bool | None] | None = None,
    rows: str | None = None,
    known: Any = None,
    sample: Any = None,
    rule: str | None = None,
    id_map: Any = None,
    merge: bool = False,
    shared: bool = False,
    seed: int = 0,
) -> Sample:
    """Choose the proteins that are most worth checking, and forecast how far that would narrow the intervals.

    The other parameters are those of `correct`. Proteins in `known` or in an earlier `sample` are not chosen.

    Parameters
    ----------
    n : int
        How many proteins. With 0 there is only the forecast.
    seed : int
        The same seed gives the same proteins, in the same order.

    Returns
    -------
    Sample
        A list of ids, with ``forecast`` and ``to_frame()``. Check them from the top: any first part is a sample too.

    Examples
    --------
    >>> chosen = protcensus.choose_sample("deeploc.csv", 50, organism="human")
    >>> bool(chosen.forecast[50].mean() < chosen.forecast[0].mean())
    True
    >>> chosen.to_frame().to_csv("sheet.csv")
    """
    known = beside_array(calls, known)
    options = Options(matrix, version, mode, organism, independent, scheme, rows, rule, id_map, known, sample)
    chosen = choose_among(calls, replace(options, merge=merge, shared=shared), n, seed)
    # Row numbers go back as numbers, so that they index the caller's own table.
    index = calls.index if isinstance(calls, pd.Series | pd.DataFrame) else None
    numbered = index.dtype.kind in "iu" if index is not None else not are_paths(calls)
    are_rows = numbered and all(map(is_integer, chosen.ids))
    return Sample([int(id) for id in chosen.ids] if are_rows else chosen.ids, chosen)
