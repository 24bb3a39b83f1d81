"""Calls from pandas, numpy and plain Python. Only Python callers import this, since pandas is slow to."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_list_like

from distributions.analysis.files import Named
from distributions.analysis.inputs import READ, WRITTEN, are_paths, is_path
from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.labels import listed
from predictors.domain.matrix import MAX_CLASSES, MAX_COUNT, spelling
from predictors.domain.notes import Note
from predictors.formats import storage
from predictors.formats.callset import CallSet
from predictors.formats.id_files import id_groups
from predictors.formats.ids import id_rank
from predictors.formats.keys import Keys
from predictors.formats.labels import (
    ALIASES,
    BESIDE,
    PLACEHOLDERS,
    added_up,
    all_labels_heading,
    spelled_once,
    with_all_labels,
)
from predictors.formats.reader import Call
from predictors.formats.reading import from_totals, with_topology
from predictors.formats.repeats import repeats_note
from predictors.formats.tables.table import plain
from predictors.formats.tools import deeploc

FACTS = ("format", "name", "predictor", "version", "mode", "experimental", "cuts_ids_at", "numbered")


def sets_in(calls: Any, columns: Sequence[str] | None = None) -> list[Named]:
    """The sets in a DataFrame, a Series, an array of labels or a mapping of counts."""
    if isinstance(calls, Mapping):
        are_counts = all(isinstance(value, Real) and not isinstance(value, bool) for value in calls.values())
        is_table = calls and all(map(is_list_like, calls.values()))
        if any(is_path(value) and are_paths([value] * 2) for value in islice(calls.values(), 1)):
            raise InputError("give files as a list; a mapping holds counts, or labels by id")
        try:
            calls = pd.DataFrame(calls) if is_table else pd.Series(calls, name="count" if are_counts else None)
        except ValueError:
            raise InputError("these are not the columns of one table; give several sets of calls as a list") from None
        if are_counts and 2 * calls.nunique() < len(calls) > calls.max():  # many names with the same few small numbers
            raise InputError("these could be counts or labels; pass a Series, and name it 'count' if it holds counts")
    if not isinstance(calls, pd.Series | pd.DataFrame):
        if not is_list_like(calls) or getattr(calls, "ndim", 1) != 1:
            raise InputError("calls are a path, a Series or DataFrame of labels, a flat array of labels, or counts")
        calls = pd.Series(calls if hasattr(calls, "dtype") else list(calls))
    if not len(calls):
        raise InputError("there are no calls")
    calls = _as_value_counts(calls) if isinstance(calls, pd.DataFrame) else calls
    if isinstance(calls, pd.Series) and calls.name == "proportion":  # as `value_counts` names them
        raise InputError("these are shares; give counts of proteins, in whole numbers, without `normalize`")
    if isinstance(calls, pd.Series) and calls.name == "count":
        return [Named("counts", _from_counts(calls))]
    frame = calls if isinstance(calls, pd.DataFrame) else calls.to_frame("calls" if calls.name is None else calls.name)
    return _from_frame(frame, columns)


def _as_value_counts(frame: pd.DataFrame) -> pd.Series | pd.DataFrame:
    """The Series of `value_counts`, if this is its `to_frame` or `reset_index`. A count for each protein is not."""
    match list(frame):
        case ["count" | "proportion" as figure]:
            return frame[figure]
        case [label, "count" | "proportion" as figure] if label != figure and _is_numbered(frame):
            return frame.set_index(label)[figure] if frame[label].astype(str).is_unique else frame
    return frame


def row_for_row(calls: Any, truth: Any) -> tuple[Any, Any]:
    """Calls and true labels, indexed alike if either is a bare array, which has only its order to go by."""
    pair = [pd.Series(one) if _lists_labels(one) else one for one in (calls, truth)]
    if not all(hasattr(one, "ndim") for one in pair) or all(hasattr(one, "iloc") for one in (calls, truth)):
        return calls, truth
    if len(calls) != len(truth):
        raise InputError(f"there are {len(calls):,} calls and {len(truth):,} true labels; give both an index of ids")
    first, second = (one.reset_index(drop=True) if hasattr(one, "reset_index") else one for one in pair)
    return first, second


def beside_array(calls: Any, labels: Any) -> Any:
    """Labels for these calls. Beside a bare array, the numbers in an unnamed index need not be positions in it."""
    if (_lists_labels(calls) or isinstance(calls, np.ndarray | ExtensionArray)) and isinstance(labels, pd.Series):
        return row_for_row(calls, labels)[1] if _is_numbered(labels) else labels
    return labels


def _lists_labels(given: Any) -> bool:
    """Whether this is a plain list of labels, and not one of paths or of tables."""
    return isinstance(given, list | tuple) and not any(map(is_list_like, given[:1])) and not are_paths(given)


def _is_numbered(rows: pd.Series | pd.DataFrame) -> bool:
    return rows.index.name is None and rows.index.dtype.kind in "iu"


def id_rows(id_map: Any) -> list[tuple[str, ...]]:
    """The rows of an id map that is a DataFrame, a Series or a mapping."""
    if not isinstance(id_map, pd.DataFrame | pd.Series | Mapping):
        raise InputError("an id map is a path, a DataFrame with one protein's ids in each row, a Series or a dict")
    frame = pd.Series(id_map).rename_axis("from").to_frame() if isinstance(id_map, Mapping) else pd.DataFrame(id_map)
    frame = frame.reset_index(drop=frame.shape[1] > 1 and _is_numbered(frame), allow_duplicates=True)
    columns = [(name, cells) for name, cells in frame.items() if cells.dtype.kind != "f" or not (cells % 1).any()]

    def written(cell: Any) -> str:
        return ";".join(map(text_of, cell)) if is_list_like(cell) else text_of(cell)

    return id_groups([(str(name), list(map(written, cells))) for name, cells in columns])


def frame_of(sets: Sequence[Named]) -> pd.DataFrame:
    """Sets of one file or one run, as `read` gives them."""
    frames, facts = [], {}
    for one in sets:
        table, column = one.calls.table(), one.calls.name if len(sets) > 1 else "label"
        columns = {column: table["label"]}
        if one.calls.combination_counts != one.calls.label_counts or one.calls.placeholders:
            columns[all_labels_heading(column)] = _main_first(table, "")
        if scores := one.calls.scores:
            prefix = f"{column}: " * (len(sets) > 1)
            columns |= {prefix + name: scores[name] for name in scores.column_names}
        columns |= {slug: _main_first(table, f"{slug}.") for slug in one.calls.further}
        if table["aliases"].null_count < len(table):
            columns[ALIASES] = table["aliases"]
        frames.append(pa.table({"id": table["id"], **columns}).to_pandas().set_index("id"))
        facts[column] = {fact: getattr(one.calls, fact) for fact in FACTS}
        facts[column]["notes"] = [note.to_json() for note in one.calls.notes]  # pandas saves `attrs` as JSON
        facts[column]["further"] = list(one.calls.further)
    frame = pd.concat(frames, axis=1)
    frame.attrs |= {READ: facts, WRITTEN: list(frame.columns)}
    return frame


def _main_first(table: pa.Table, prefix: str) -> pa.Array:
    """All of each protein's labels, joined by bars, or the word for its no call, from the columns with the prefix."""
    codes, calls = storage.calls_in(table.combine_chunks().to_batches()[0], prefix)
    cells = ["|".join(dict.fromkeys([main, *(every or main).split("|")])) if main else every for main, every in calls]
    return pa.array(cells, pa.string()).take(codes)


def text_of(value: Any) -> str:
    """A label or an id as text. pandas makes floats of integers as soon as one is missing."""
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating):
        if not float(value).is_integer():
            raise InputError(
                f"{value:.3g} is a score, not a label; give only the columns that hold labels. If this was a frame "
                "from `read`, it has forgotten its tool, as after `join`: give the original, or `version` and `mode`"
            )
        value = int(value)
    if isinstance(value, PathLike):
        raise InputError("a path is not a label; give files as a list")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value).encode(errors="replace").decode()


def whole_numbers(values: np.ndarray, what: str) -> np.ndarray:
    try:
        numbers = values.astype(float)
    except (TypeError, ValueError):
        raise InputError(f"{what} must hold only counts") from None
    if (odd := numbers[~((numbers >= 0) & (numbers <= MAX_COUNT) & (numbers == numbers.round()))]).size:
        raise InputError(f"{what} must hold counts of proteins, whole numbers from 0 to {MAX_COUNT:,}, not {odd[0]:g}")
    return numbers.astype(np.int64)


def _may_be_counts(calls: pd.Series) -> bool:
    """Whether it is a few large numbers that mostly differ, as `groupby().size()` and `np.bincount` give."""
    is_short = len(calls) <= MAX_CLASSES and calls.dtype.kind in "iuf"
    return is_short and 2 * calls.nunique() >= len(calls) and calls.max() > len(calls)


def _from_counts(counts: pd.Series) -> CallSet:
    if counts.index.nlevels > 1:
        raise InputError("the counts are of several columns together; count one column of labels")
    numbers = whole_numbers(counts.to_numpy(), "the counts").tolist()
    return from_totals(sums(zip(map(text_of, counts.index.get_level_values(0)), numbers, strict=True)))


def _from_frame(frame: pd.DataFrame, chosen: Sequence[str] | None) -> list[Named]:
    read, written = frame.attrs.get(READ, {}), frame.attrs.get(WRITTEN, ())
    # All the labels, with the main one first, can stand in for the column of main ones.
    frame = frame.rename(columns={all_labels_heading(name): name for name in read if name not in frame})
    if not frame.columns.is_unique:
        raise InputError(f"two columns are named '{frame.columns[frame.columns.duplicated()][0]}'")
    # A table that was read without `index_col` has its ids in a column.
    headings = [name for name in frame if id_rank(plain(str(name)))]
    if headings and _is_numbered(frame) and frame.shape[1] > 1:
        frame = frame.set_index(max(headings, key=lambda name: id_rank(plain(str(name)))))
    if absent := [str(name) for name in chosen or () if name not in frame]:
        raise InputError(f"there is no column {listed(absent)}; there are {listed(list(map(str, frame)))}")
    beside = {*map(all_labels_heading, frame), *[deeploc.MEMBRANE_SCHEME, ALIASES] * ("label" in frame)}
    own = [name for name in frame if name not in beside]
    # A column that is added to a table of several methods is another. Beside one tool's calls it is an annotation.
    added = [name for name in own if name not in written]
    remembered = [name for name in own if name in read or (len(read) > 1 and name in added)]
    methods = list(chosen or remembered or own)
    if not methods:
        raise InputError("the table has no column of labels")
    if any(_may_be_counts(frame[method]) for method in methods):
        raise InputError("these could be counts or labels; pass counts as a dict by class, and labels as text")

    def cells_of(frame: pd.DataFrame, method: Any) -> pd.Series:
        every = frame.get(all_labels_heading(method)) if method in read or not chosen else None
        if every is None:
            return frame[method]
        return frame[method].astype("string").fillna("") + BESIDE + every.astype("string").fillna("")

    def further_of(method: Any) -> list[str]:
        slugs = read.get(method, {}).get("further", [deeploc.MEMBRANE_SCHEME] * (method == "label"))
        return [slug for slug in slugs if slug in frame]

    rows = len(frame)
    if not frame.index.is_unique:
        answers = [cells_of(frame, method) for method in methods]
        answers += [frame[slug] for method in methods for slug in further_of(method)]
        frame = _without_repeats(frame, answers, read.get(methods[0], {}).get("cuts_ids_at"))
    notes = [repeats_note(rows - len(frame))] if len(frame) < rows else []
    if not chosen and (ignored := [str(name) for name in added if name not in methods]):
        notes.append(Note("ignored-columns", f"Not read as labels: {', '.join(ignored)}."))
    index, aliases = frame.index, frame[ALIASES] if ALIASES in frame and ALIASES in beside else None
    ids = cache(lambda: _id_columns(index, aliases))
    sets = []
    for method in methods:
        name = read[method]["name"] if method in read else str(method)
        facts = {"format": "table", "name": name} | read.get(method, {})
        facts["notes"] = [Note(**note) for note in facts.get("notes", ())] + notes
        facts["numbered"] = facts.get("numbered") or _is_numbered(frame)
        facts.pop("further", None)
        try:
            calls = _from_labels(cells_of(frame, method), ids, facts)
            for slug in further_of(method):
                calls = calls.with_further(slug, _from_labels(frame[slug], ids, facts))
            sets.append(Named(name, calls, name if len(methods) > 1 else ""))
        except InputError as error:
            raise InputError(f"the column '{method}': {error.cause}") from None
    return sets


def _without_repeats(frame: pd.DataFrame, answers: Sequence[pd.Series], cuts_ids_at: int | None) -> pd.DataFrame:
    """Drops repeats. As in a file, an id that is listed twice with the same calls counts once, unless it was cut."""
    if _is_numbered(frame):
        raise InputError("the index repeats row numbers, as after `concat`; index by protein id, or reset the index")
    repeated = frame.index.duplicated()
    if cuts_ids_at:
        repeated &= np.array([len(str(id)) < cuts_ids_at for id in frame.index])
    if any(text_of(id).lower() in {"", *PLACEHOLDERS} for id in frame.index[repeated].unique()):
        raise InputError("several rows have no id in the index; give each protein its own")
    calls = pd.DataFrame(dict(enumerate(map(_meanings, answers))))
    if (conflicts := frame.index[repeated & ~calls.assign(id=frame.index.to_flat_index()).duplicated()]).size:
        raise InputError(f"the id '{conflicts[0]}' is listed twice, with different calls")
    return frame[~repeated]


def _meanings(cells: pd.Series) -> np.ndarray:
    """A number for each cell, the same for the same call however it is written."""
    codes, calls = _coded(cells)
    # A word for no call is compared too, since `none` may turn out to be a label.
    meanings = [storage.meaning(call) or spelling(call.labels or "") for call in calls]
    return np.unique(meanings, return_inverse=True)[1][codes]


def _coded(cells: pd.Series) -> tuple[np.ndarray, list[Call]]:
    """Each cell's place among the distinct cells, and the calls in those."""
    try:
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    except TypeError:
        raise InputError("a label is a text or an integer; join a protein's several labels with '|'") from None
    return codes, [with_all_labels(text_of(label)) for label in distinct]


def _id_columns(index: pd.Index, aliases: pd.Series | None) -> list[pa.Array]:
    """The ids, their keys and their aliases."""
    is_plain = index.dtype.kind in "iu" or index.inferred_type == "string"
    ids = pa.array(index if is_plain else list(map(text_of, index.to_flat_index()))).cast(pa.string())
    ids = (ids.combine_chunks() if isinstance(ids, pa.ChunkedArray) else ids).fill_null("")
    others = (
        pa.nulls(len(ids), pa.string())
        if aliases is None
        else pa.array([text_of(one) or None for one in aliases], pa.string())
    )
    return [ids, next(iter(Keys([ids]))), others]


def _from_labels(cells: pd.Series, ids: Callable[[], list[pa.Array]], facts: Mapping[str, Any]) -> CallSet:
    """The labels are counted at once. Ids are converted only if something is joined to them."""
    codes, calls = _coded(cells)
    written = sums(zip(calls, np.bincount(codes).tolist(), strict=True))
    calls = list(map(dict(zip(written, spelled_once(written), strict=True)).__getitem__, calls))

    @cache
    def batch() -> pa.RecordBatch:
        label, labels, placeholder = (column.take(codes) for column in storage.columns_of(calls))
        id, key, aliases = ids()
        return pa.RecordBatch.from_arrays(
            [id, key, label, labels, aliases, placeholder], [*storage.SCHEMA.names, "placeholder"]
        )

    def rows() -> Iterator[pa.RecordBatch]:
        yield batch()

    found = with_topology(CallSet.counted(added_up(written), batches=rows, **facts))
    if not found.predictor and deeploc.is_its_column(found.name, found.combination_counts):
        found.notes.append(deeploc.NO_SCORES)
    return found
