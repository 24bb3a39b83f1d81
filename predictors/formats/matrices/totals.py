"""The margins of a matrix that comes as arrays, as from `pd.crosstab`."""

from dataclasses import replace

from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.formats.tables.table import names_total


def without_totals(matrix: Matrix) -> Matrix:
    """Drops a last row and column of totals. Under a name of the user's own, they are known by being on both sides."""
    predicted, observed, counts = matrix.predicted, matrix.observed, matrix.counts
    below = len(predicted) > 2 and tuple(map(sum, zip(*counts[:-1], strict=True))) == counts[-1]
    right = len(observed) > 2 and all(sum(row[:-1]) == row[-1] for row in counts)
    both = below and right and predicted[-1] == observed[-1]
    if both or (below and names_total(predicted[-1])):
        predicted, counts = predicted[:-1], counts[:-1]
    if both or (right and names_total(observed[-1])):
        observed, counts = observed[:-1], tuple(row[:-1] for row in counts)
    for name in filter(names_total, (*predicted, *observed)):
        raise InputError(f"the matrix's '{name}' is no class, and no last row or column of totals; remove it")
    return replace(matrix, predicted=predicted, observed=observed, counts=counts)
