"""Counts and a matrix that the registry does not hold, corrected as `protcensus correct` would."""

from collections.abc import Mapping

from distributions.analysis.census import plan_census
from distributions.stats.correction import Correction
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.domain.own_matrix import method_for
from predictors.services.snapshot import load_registry


def calculate(counts: Mapping[str, int], matrix: Matrix) -> Correction:
    if negative := [label for label, count in counts.items() if count < 0]:
        raise InputError(f"the count for '{negative[0]}' is negative")
    labels = [label for label, count in counts.items() if count]
    method = method_for(matrix, labels, None, load_registry().schemes.values(), None)
    given = Candidate("", method.ref, method.schemes[0], matrix, benchmark="", source="", origin="")
    return plan_census(counts, uncalled=0, method=method, scheme=given.scheme, pinned=given).run()
