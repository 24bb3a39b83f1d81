"""`protcensus.read`."""

import os
from collections.abc import Mapping, Sequence

import pandas as pd

from distributions.analysis.files import Reading
from distributions.analysis.frames import frame_of
from distributions.analysis.inputs import open_calls
from distributions.analysis.sheets import LOST_ORDER, has_order
from predictors.domain.errors import InputError
from predictors.formats.hits import proteins_given

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def read(
    path: Paths,
    *,
    format: str | None = None,
    columns: Sequence[str] | None = None,
    options: Mapping[str, str] | None = None,
    proteins: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Read a predictor's output, or a table of calls, as a DataFrame indexed by protein id.

    Parameters
    ----------
    path : path or list of paths
        A file, an archive or a folder. Several files are read as chunks of one run.
    format : str, optional
        The reader to use, such as ``"signalp"``. By default it is told from the content.
    columns : list of str, optional
        The columns of labels to read from a table.
    options : dict, optional
        The reader's own options, such as ``{"sheet": "Calls"}``.
    proteins : path, optional
        The FASTA file that was run, for a file that lists only hits, such as SignalP's GFF.

    Returns
    -------
    DataFrame
        ``label`` is the tool's main label, or missing for no call. If any protein has several, ``labels`` has them
        all, the main one first. It also keeps a word such as ``NA`` that was read as no call. Then come the tool's
        scores, if it gives one for each class, and DeepLoc 2.1's ``membrane-association``. ``aliases`` has the other
        ids that a database gives, by which proteins also join. A table of several methods has a column for each in
        place of ``label``. The frame remembers which tool made it, so `correct` takes it, or a selection of its rows,
        as it would take the file. The tool's matrix does not hold for rows that you choose by label or score.

    Examples
    --------
    >>> calls = protcensus.read("deeploc.csv")
    >>> scores = calls["Nucleus"]
    """
    reading = Reading(
        format, [columns] if isinstance(columns, str) else columns, options or {}, proteins_given(proteins), scores=True
    )
    with open_calls(path, reading, merge=True) as sets:
        if not sets[0].calls.has_ids:
            raise InputError(
                "this holds only totals and no ids; give it to `correct` as it is", file=sets[0].calls.file
            )
        frame, first = frame_of(sets), sets[0]
        if first.calls.format == "table" and first.path and has_order(first.path, reading.options.get("sheet")):
            frame.attrs[LOST_ORDER] = True
    return frame
