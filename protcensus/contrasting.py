"""`protcensus.contrast`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from textwrap import fill
from typing import Any

import pandas as pd
from msgspec.structs import asdict

from distributions.analysis.contrasts import answers, wording
from distributions.analysis.contrasts.requests import Given, contrast_given, contrast_manifest, contrast_subset
from distributions.analysis.frames import beside_array, sets_in, text_of
from distributions.analysis.inputs import Options, is_path
from distributions.charts import Figure
from distributions.charts.contrasts import contrast_figure, difference_rows, differences_table
from predictors.domain.errors import InputError
from predictors.formats.callset import CallSet
from predictors.formats.id_files import read_id_list


class Contrast(answers.Contrast):
    """What `contrast` found: the `verdict` in a sentence, and each class's `differences` and `ratios`."""

    def to_frame(self) -> pd.DataFrame:
        """A row for each class: both shares, the difference and the ratio with their intervals, and the verdict."""
        header, *rows = difference_rows(self)
        return pd.DataFrame(rows, columns=header)

    def figure(self) -> Figure:
        """Each class's difference as a dot with its interval. It shows in a notebook, and has ``save(path)``."""
        return contrast_figure(self)

    def methods_text(self) -> str:
        """Text for a paper's methods section."""
        return wording.methods_text(self)

    def __repr__(self) -> str:
        return "\n".join(map(fill, [self.verdict, *(note.message for note in self.notes)]))

    def _repr_html_(self) -> str:
        return differences_table(self, self.verdict)._repr_html_()


def contrast(
    a: Any = None,
    b: Any = None,
    *,
    subset: Any = None,
    groups: Mapping[str, Any] | None = None,
    manifest: Any = None,
    matrix: Any = None,
    version: str | list[str | None] | None = None,
    organism: str | list[str | None] | None = None,
    mode: str | list[str | None] | None = None,
    scheme: str | None = None,
    independent: bool | list[bool | None] | None = None,
    rows: str | None = None,
    rule: str | None = None,
    id_map: Any = None,
) -> Contrast:
    """Find how the class shares of `a` differ from those of `b`, corrected so that shared errors cancel.

    Give two proteomes, one with a `subset`, two `groups`, or a `manifest`.

    Parameters
    ----------
    a, b : path, list of paths, Series, DataFrame, array or mapping
        One method's calls on a proteome, as for `correct`. Several files are chunks of one run.
    subset : path, list of ids or boolean Series, optional
        Proteins of `a` to set against the rest of it.
    groups : dict, optional
        Two names, each with a list of proteomes' calls, or with a dict of them by name. The proteome is the unit.
    manifest : path, optional
        A table with the columns ``file``, ``proteome`` and ``group``.
    matrix, version, organism, mode, scheme, independent, rows : optional
        As for `correct`: one value for all, or a list with one for each proteome.
    rule : str, optional
        Contrast the proteins that meet a rule, such as ``"signalp = Signal peptide and not tmhmm = membrane"``. Each
        proteome then has the calls of several tools, and `matrix` is the rule's own.
    id_map : path, DataFrame, Series or dict, optional
        A table whose rows hold the ids of one protein, where the `subset` or a rule's tools name proteins differently.

    Returns
    -------
    Contrast
        With ``verdict``, ``to_frame()``, ``figure()``, ``methods_text()`` and ``to_json()``.

    Examples
    --------
    >>> a, b = {"membrane": 1500, "other": 3500}, {"membrane": 1000, "other": 4000}
    >>> protcensus.contrast(a, b, matrix="tmhmm2-human").differences["membrane"].differs
    True
    """
    options = Options(matrix, version, mode, organism, independent, scheme, rows, rule, id_map)
    stated = {"a": a, "b": b, "subset": subset, "groups": groups, "manifest": manifest}
    match [name for name, value in stated.items() if value is not None]:
        case ["a", "b"]:
            found = contrast_given([Given(a), Given(b)], options)
        case ["a", "subset"]:
            ids, mask = _ids(subset, a)
            found = contrast_subset(a, ids, options, mask)
        case ["groups"]:
            found = contrast_given(_grouped(groups), options)
        case ["manifest"] if is_path(manifest):
            found = contrast_manifest(Path(manifest).expanduser(), options)
        case _:
            raise InputError("give two proteomes, or one with `subset`, or only `groups`, or only a `manifest` file")
    return Contrast(**asdict(found))


def _ids(subset: Any, calls: Any) -> tuple[set[str], CallSet | None]:
    """The ids of a list and, if it is a mask, all its rows."""
    if is_path(subset):
        return read_id_list(Path(subset).expanduser(), name=str(subset)), None
    if not isinstance(subset, Iterable) or getattr(subset, "ndim", 1) != 1:
        raise InputError("`subset` is a path, a list of ids, or a boolean Series indexed by id")
    has_index = isinstance(subset, pd.Series | Mapping)
    values = pd.Series(subset if has_index else list(subset))
    is_boolean = pd.api.types.infer_dtype(values) == "boolean"
    if not is_boolean and not (len(values) > 2 and values.dropna().isin([0, 1]).all()):
        return set(map(text_of, subset if isinstance(subset, Mapping) else values)), None
    if has_index:
        values = beside_array(calls, values)
    elif hasattr(calls, "iloc") and len(calls) == len(values):
        values.index = calls.index
    else:
        raise InputError("a mask has no ids; give `subset` as a Series that is indexed as the calls are")
    (mask,) = sets_in(values.astype(str).rename("mask"))
    return set(map(text_of, values.index[values.isin([True])])), mask.calls


def _grouped(groups: Any) -> list[Given]:
    given = []
    for group, members in groups.items() if isinstance(groups, Mapping) else [("", None)]:
        if is_path(members) or isinstance(members, pd.Series | pd.DataFrame) or not isinstance(members, Iterable):
            raise InputError("`groups` gives each of two names a list, with the calls of each of its proteomes")
        named = list(members.items() if isinstance(members, Mapping) else (("", calls) for calls in members))
        if not named:
            raise InputError(f"the group '{group}' has no proteome")
        given += [Given(calls, str(group), str(name)) for name, calls in named]
    return given
