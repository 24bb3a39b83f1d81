"""Answers as tidy tables, for DataFrames and CSV files alike. Each is a header, followed by its rows."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from distributions.analysis.answers import Comparison, Distribution
from distributions.analysis.caveats import best_caveats, caveats_among, caveats_of

Row = tuple[str | float | bool | None, ...]
# In the column `method`, beside the estimates `best`, `pooled` and those of plugins that need true labels.
ALL = "all"


def share_rows(comparison: Comparison) -> Iterator[Row]:
    """A row for each method, estimate and class. `default` marks the estimate to report of each method."""
    yield ("method", "estimate", "class", "fraction", "low", "high", "default", "caveats")

    def rows(
        method: str, estimate: str, shares: Distribution | None, default: str, caveats: Sequence[str]
    ) -> list[Row]:
        ending = estimate == default, " ".join(caveats)
        return [
            (method, estimate, name, one.fraction, one.low, one.high, *ending) for name, one in (shares or {}).items()
        ]

    for result in comparison.results:
        estimates: dict[str, Distribution | None] = {**result.estimates}
        if result.anywhere:
            estimates |= {"anywhere raw": result.anywhere.raw, "anywhere corrected": result.anywhere.corrected}
        for estimate, shares in estimates.items():
            yield from rows(result.name, estimate, shares, result.default, caveats_of(result))
    if not comparison.only_result:
        pooled = [result for result in comparison.results if result.name in comparison.pooled_from]
        yield from rows(ALL, "best", comparison.best, "best", best_caveats(comparison))
        yield from rows(ALL, "pooled", comparison.pooled, "best", caveats_among(pooled))
        for estimate, shares in comparison.labels.estimates.items() if comparison.labels else ():
            # A plugin need not mend what is amiss with a matrix, so it keeps every caveat.
            yield from rows(ALL, estimate, shares, "best", best_caveats(replace(comparison, labels=None)))


def distance_rows(comparison: Comparison) -> Iterator[Row]:
    """A row for each pair of methods. `agreement` is the share of `proteins` to which both give the same class."""
    yield ("a", "b", "estimate", "metric", "distance", "low", "high", "agreement", "proteins")
    for pair in comparison.distances:
        agreement = (pair.agreement.fraction, pair.agreement.proteins) if pair.agreement else (None, None)
        yield (pair.a, pair.b, pair.method, pair.metric, pair.value, pair.low, pair.high, *agreement)
