"""A confusion matrix as a figure, as tables of its performance, and as a file."""

from msgspec.structs import astuple

from distributions.charts import COUNT, SPREAD, TEXT, Figure, Table, matrix_heatmap
from distributions.charts.tables import RATE, Column
from predictors.domain.matrix import NO_CALL, ONE_OF, Matrix
from predictors.domain.performance import performance

BY_CLASS = {"Class": TEXT, "Proteins": COUNT, "Precision": RATE, "Recall": RATE, "F1": SPREAD}


def heatmap(matrix: Matrix) -> Figure:
    """A matrix as a figure.

    Its caption reads one cell aloud, which shows at once if the matrix is the wrong way round.
    """
    mistakes = {
        (predicted, observed): count
        for (predicted, observed), count in matrix.cells().items()
        if count and predicted != NO_CALL and observed not in predicted.split(ONE_OF)
    }
    caption = f"{matrix.total:,} benchmark proteins."
    if mistakes:
        (predicted, observed), count = max(mistakes.items(), key=lambda cell: cell[1])
        caption += f" The commonest mistake: {count:,} that are truly “{observed}” were predicted as “{predicted}”."
    return Figure("matrix", "Confusion matrix", matrix_heatmap(matrix), caption)


def performance_tables(matrix: Matrix) -> list[Table]:
    figures = performance(matrix)
    overall = [figures.accuracy, figures.mcc, figures.coverage, figures.reliability]
    by_class = [[name, one.proteins, one.precision, one.recall, one.f1] for name, one in figures.classes.items()]
    meanings = "Precision: how often this call is right. Recall: how much of this class is found."
    return [
        Table(
            "performance",
            "Performance",
            {"Accuracy": RATE, "MCC": SPREAD, "Proteins with a call": RATE, "Reliability": SPREAD},
            [overall],
            "With 95% intervals. MCC and reliability (Cohen's kappa times the share with a call) are 0 for guessing.",
        ),
        Table("classes", "By class", BY_CLASS, by_class, meanings),
    ]


def matrix_csv(matrix: Matrix) -> str:
    return counts_table(matrix).to_bytes("csv").decode()


def counts_table(matrix: Matrix) -> Table:
    columns = [("predicted\\observed", TEXT), *((name, COUNT) for name in matrix.observed)]
    rows = [[name, *counts] for name, counts in matrix.rows.items()]
    return Table("counts", "Counts as they were entered", columns, rows, "Rows are predicted, and columns observed.")


def difference_table(before: Matrix, after: Matrix, earlier: int) -> Table:
    rows = [[*astuple(cell), cell.after - cell.before] for cell in after.changed_from(before)]
    columns = {"Predicted": TEXT, "Observed": TEXT, "Before": COUNT, "Now": COUNT, "Change": Column("{:+,}".format)}
    return Table("difference", f"Counts that differ from matrix {earlier}", columns, rows)
