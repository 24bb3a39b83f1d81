"""Answers as tidy tables, for DataFrames and CSV files alike."""

from collections.abc import Iterator

from distributions.analysis.answers import Comparison, Distribution

SHARES = ("method", "estimate", "class", "fraction", "low", "high", "report")
Row = tuple[str | float | bool | None, ...]


def share_rows(comparison: Comparison) -> Iterator[Row]:
    """A row for each method, estimate and class. `report` marks each method's default estimate."""

    def rows(method: str, estimate: str, shares: Distribution | None, report: bool) -> Iterator[Row]:
        return (
            (method, estimate, name, one.fraction, one.low, one.high, report) for name, one in (shares or {}).items()
        )

    for result in comparison.results:
        for estimate, shares in result.estimates.items():
            yield from rows(result.name, estimate, shares, estimate == result.default)
    yield from rows("all", "pooled", comparison.pooled, False)
