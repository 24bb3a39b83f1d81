"""`protcensus.benchmark`."""

import os
from importlib.metadata import version as installed_version
from typing import Any

import pandas as pd
from msgspec.structs import asdict, astuple

from distributions.analysis import answers
from distributions.analysis.benchmarking import measure
from distributions.analysis.files import Reading
from distributions.analysis.frames import row_for_row
from distributions.analysis.inputs import Options
from distributions.analysis.wording import percent
from distributions.charts import Figure
from distributions.charts.matrices import heatmap, performance_tables
from predictors.formats.hits import proteins_given


class Benchmark(answers.Benchmark):
    """What `benchmark` measured. Give it to `correct` as `matrix`."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each figure and class, with its 95% interval. The overall figures have no class."""
        overall = asdict(self.performance)
        figures = {None: overall} | {name: asdict(own) for name, own in overall.pop("classes").items()}
        rows = [
            (self.name, figure, name, *astuple(spread))
            for name, own in figures.items()
            for figure, spread in own.items()
            if spread and figure != "proteins"
        ]
        return pd.DataFrame(rows, columns=["method", "figure", "class", "value", "low", "high"])

    def counts(self) -> pd.DataFrame:
        """The confusion matrix."""
        rows = pd.Index(self.matrix.predicted, name="predicted")
        return pd.DataFrame(self.matrix.counts, rows, pd.Index(self.matrix.observed, name="observed"))

    def figure(self) -> Figure:
        """The confusion matrix as a heatmap."""
        return heatmap(self.matrix)

    def methods_text(self) -> str:
        """A paragraph for a paper."""
        sentences = [
            f"The calls of {self.name} were compared with the true labels of {self.proteins:,} proteins in "
            f"{len(self.matrix.observed)} classes, using protcensus {installed_version('protcensus')}. Each protein "
            "counted once, under its main call"
            + ", shared evenly among its true classes" * bool(self.matrix.several)
            + ".",
            *(note.message for note in self.notes),
        ]
        if right := self.performance.accuracy:
            interval = f"95% Wilson interval {percent(right.low)} to {percent(right.high)}"
            sentences.append(f"Of those with a call, {percent(right.value)}% were called right ({interval}).")
        return " ".join(sentences)

    def _repr_html_(self) -> str:
        return "".join(table._repr_html_() for table in performance_tables(self.matrix))


def benchmark(
    calls: Any,
    truth: Any,
    *,
    version: str | list[str | None] | None = None,
    organism: str | None = None,
    mode: str | list[str | None] | None = None,
    scheme: str | None = None,
    proteins: str | os.PathLike[str] | None = None,
    id_map: Any = None,
    rule: str | None = None,
) -> Benchmark:
    """Measure a predictor's confusion matrix and performance on proteins whose true labels are known.

    Parameters
    ----------
    calls, truth : path, Series or array
        One method's calls, and the true labels: scikit-learn's ``y_pred`` and ``y_true``, in that order. Files and
        Series are joined by id. If either is a bare array, the two are paired row for row. A protein is left out if
        it has no true label. One with `k` true labels, joined by ``|``, counts as ``1/k`` in each class.
    version, organism, mode, scheme : str, optional
        As for `correct`. With a known tool or a scheme, both sides' labels are read as that scheme's classes.
    proteins : path, optional
        The FASTA file that was run, for a file of calls that lists only hits.
    id_map : path, DataFrame, Series or dict, optional
        A table in which each row holds the ids of one protein, if the two sides name them differently.
    rule : str, optional
        Measure a rule over the calls of several tools, as for `correct`.

    Returns
    -------
    Benchmark
        With ``matrix`` and ``performance``. `correct` takes it as `matrix`.

    Examples
    --------
    >>> measured = protcensus.benchmark([0, 0, 1, 1, 1], [0, 0, 0, 1, 1])
    >>> measured.performance.accuracy.value
    0.8
    """
    reading = Reading(proteins=proteins_given(proteins))
    options = Options(
        version=version, organism=organism, mode=mode, scheme=scheme, rule=rule, id_map=id_map, reading=reading
    )
    calls, truth = row_for_row(calls, truth)
    return Benchmark(**asdict(measure(calls, truth, options)))
