"""Counts and a matrix that the registry does not hold, corrected as `protcensus correct` would."""

from collections.abc import Mapping

from distributions.analysis.files import Named
from distributions.analysis.requests import OWN_MATRIX, CorrectedSet, Request, correct_set
from predictors.domain.matrix import Matrix
from predictors.formats.reading import from_totals
from predictors.services.snapshot import load_registry


def correct_counts(counts: Mapping[str, int], matrix: Matrix) -> CorrectedSet:
    """The registry's schemes serve only to match the labels to the matrix's classes."""
    registry = load_registry().by_name
    return correct_set(Named("counts", from_totals(counts)), Request(matrix=OWN_MATRIX, own=matrix), registry)
