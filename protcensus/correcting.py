"""`protcensus.correct`."""

import os
from dataclasses import replace
from html import escape
from textwrap import fill
from typing import Any

import pandas as pd
from msgspec.structs import asdict

from distributions.analysis import answers
from distributions.analysis.comparison import check_method
from distributions.analysis.correcting import correct_and_compare
from distributions.analysis.files import Reading
from distributions.analysis.frames import beside_array
from distributions.analysis.inputs import Options
from distributions.analysis.methods_text import comparison_methods
from distributions.analysis.summary import summarise, summarise_comparison
from distributions.analysis.tidy import distance_rows, share_rows
from distributions.charts import Figure, Table
from distributions.charts.exports import charts_of
from predictors.domain.errors import InputError
from predictors.formats.hits import proteins_given


class Comparison(answers.Comparison):
    """What `correct` found: `best` is the distribution to report, and `results` has each method's estimates."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each method, estimate and class, as in `shares.csv`. The method `all` has `best` and `pooled`."""
        header, *rows = share_rows(self)
        return pd.DataFrame(rows, columns=header)

    def distances_frame(self) -> pd.DataFrame:
        """A row for each pair of methods, as in `distances.csv`."""
        header, *rows = distance_rows(self)
        return pd.DataFrame(rows, columns=header)

    def figure(self, name: str = "shares", *, estimate: str = "robust") -> Figure:
        """A figure that shows in a notebook, and that `save("shares.pdf")` writes as SVG, PDF or PNG.

        `name` may also be "anywhere" for a tool that gives several labels, or "distances" for several methods, whose
        figures show `estimate`.
        """
        check_method(estimate)
        figures = {chart.name: chart for chart in charts_of(self, estimate) if isinstance(chart, Figure)}
        if name not in figures:
            raise InputError(f"there is no figure '{name}' here; choose from {', '.join(figures)}")
        return figures[name]

    def methods_text(self) -> str:
        """Paragraphs for a paper's methods section, with their references."""
        return comparison_methods(self)

    def __repr__(self) -> str:
        return "\n".join(map(fill, self._summary()))

    def _repr_html_(self) -> str:
        answer, *rest = (f"<p>{escape(text)}</p>" for text in self._summary())
        table = next(chart for chart in charts_of(self) if isinstance(chart, Table))
        return "".join([answer, table.html(), *rest])

    def _summary(self) -> list[str]:
        asked = self.answered
        summary = summarise(asked.only_result) if asked.only_result else summarise_comparison(asked)
        return list(filter(None, [summary.answer, summary.trust, *summary.agreement, *summary.notes]))


def correct(
    calls: Any,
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
    proteins: str | os.PathLike[str] | int | None = None,
    merge: bool = False,
    shared: bool = False,
    method: str = "robust",
    metric: str = "euclidean",
) -> Comparison:
    """Correct the class shares of predictors' calls for their errors, and compare the predictors.

    `matrix`, `version`, `organism`, `mode` and `independent` take one value for all methods, or a list with one for
    each, in which None leaves it open.

    Parameters
    ----------
    calls : path, list of paths, Series, DataFrame, array or mapping
        Files; labels indexed by protein id; a column of labels for each method; a bare array of labels; or counts, as
        a mapping or from ``value_counts()``. A missing value is no call. Labels may be integers.
    matrix : path, str, Benchmark or DataFrame, optional
        A confusion matrix: a file, a name from ``protcensus catalogue matrices``, what `benchmark` returns, or counts
        whose index is named ``predicted`` or ``observed``. By default the catalogue chooses one for the tool.
    version : str, optional
        The tool that made the calls, such as ``"loctree@2"``, if they do not say.
    organism : str, optional
        Such as ``"human"`` or ``"gram-negative"``. It picks the matrix and rules out classes.
    mode : str, optional
        How the tool was run, such as ``"accurate"``, if the calls do not say.
    scheme : str, optional
        The question to answer, such as ``"signal-peptide"``. By default, the tool's main one.
    independent : bool, optional
        Whether the proteins of your own matrix are free of the tool's training set.
    rows : {"predicted", "observed"}, optional
        What the rows of a matrix are, if it does not say. Those of scikit-learn's ``confusion_matrix`` are observed.
    known : path or Series, optional
        True classes from a database, by protein id. They count as they are, and only the rest is corrected.
    sample : path or Series, optional
        True classes of proteins that were drawn at random, at a rate that may depend on the calls and on nothing else.
        ``"?"``, or a missing value before the last class, is a protein that could not be settled. See `choose_sample`.
    rule : str, optional
        Such as ``"Extracellular if signalp = Signal peptide and not tmhmm = membrane"``. `matrix`, `known` and
        `sample` are then the rule's, and so is ``best``. ``rule.steps`` and ``rule.ids`` say who meets it.
    id_map : path, DataFrame, Series or dict, optional
        A table whose rows hold the ids of one protein, if tools or true labels name proteins differently.
    proteins : path or int, optional
        The FASTA file that was run, or how many proteins it has, for a file that lists only hits.
    merge : bool
        Take the calls as chunks of one run.
    shared : bool
        Count only the proteins that all methods list.
    method, metric : str
        The estimate that distances compare, and how they are measured.

    Returns
    -------
    Comparison
        With ``to_frame()``, ``figure()``, ``methods_text()`` and ``to_json()``.

    Raises
    ------
    InputError
        With the message that ``protcensus correct`` would print.

    Examples
    --------
    >>> answer = protcensus.correct("deeploc.csv", organism="human")
    >>> 0 < answer.best["Nucleus"].low < answer.best["Nucleus"].high < 1
    True
    """
    known = beside_array(calls, known)
    options = Options(matrix, version, mode, organism, independent, scheme, rows, rule, id_map, known, sample)
    options = replace(options, merge=merge, shared=shared, reading=Reading(proteins=proteins_given(proteins)))
    return Comparison(**asdict(correct_and_compare(calls, options, method, metric)))
