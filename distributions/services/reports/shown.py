"""A result as it appears in a report of many."""

from typing import Any, Self

from msgspec import Struct

from distributions.analysis.answers import Result
from distributions.analysis.caveats import caveats_of


class Shown(Struct, kw_only=True):
    """A result in a report of many.

    `method` is the estimate asked for, or raw where there is no matrix. `uncorrected` classes stay as counted.
    """

    proteins: int
    partial: bool
    method: str
    uncorrected: list[str]
    caveats: list[str]

    @classmethod
    def of(cls, numbers: Result, estimate: str, /, **more: Any) -> Self:
        method = numbers.estimate_used(estimate)
        uncorrected = [] if method == "raw" else numbers.uncorrected
        more |= {"proteins": numbers.proteins, "partial": numbers.partial, "caveats": caveats_of(numbers)}
        return cls(method=method, uncorrected=uncorrected, **more)
