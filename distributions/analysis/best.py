"""The one distribution to report for a set of proteins."""

from collections.abc import Sequence

from distributions.analysis.corrected import Corrected
from distributions.stats.estimate import Estimate


def best_estimate(members: Sequence[Corrected], pooled: Estimate | None) -> Estimate:
    """The pooled estimate of `members`, or where there is only one, its default."""
    return pooled or members[0].correction.estimates[members[0].correction.default]
