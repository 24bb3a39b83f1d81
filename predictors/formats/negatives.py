"""The proteins of a FASTA file that a file of hits does not list."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictors.domain.errors import InputError
from predictors.formats.arrays import arrow, numbers, strings
from predictors.formats.keys import accessions
from predictors.formats.reader import Chunk, CodedCalls, Record, RunFacts
from predictors.formats.tables.table import shown


def negatives(listed: Sequence[pa.Array], headers: Sequence[str], run: RunFacts) -> Chunk:
    """The headers that are not listed. A tool keeps a whole header, its first word or its accession."""

    def first_word(ids: pa.Array) -> pa.Array:
        words = pc.ascii_split_whitespace(ids, max_splits=1)
        return pc.utf8_slice_codeunits(words.values.take(words.offsets[:-1]), 0, run.cuts_ids_at)

    forms: Sequence[Callable[[pa.Array], pa.Array]] = (
        lambda ids: ids,
        first_word,
        _with_underscores,
        lambda ids: _with_underscores(first_word(ids)),
        accessions,
    )
    left, unmatched = strings(headers).unique(), pa.concat_arrays(listed).unique()
    for form in forms:
        if len(unmatched):
            left, unmatched = _unpaired(left, form(left), unmatched, form(unmatched))
    if len(unmatched):
        raise InputError(
            f"{len(unmatched):,} of the file's proteins, such as {shown(unmatched[0].as_py())}, are not among those "
            "given as run; give the FASTA file that the tool read",
            asks="proteins",
        )
    calls = [CodedCalls(np.zeros(len(left), np.int32), [call]) for call in run.unlisted]
    return Chunk(left, calls, lambda: [Record(None, "")] * len(left))


def _unpaired(headers: pa.Array, names: pa.Array, ids: pa.Array, wanted: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The headers and the ids that are left once those with the same name have been paired, one to one."""
    rows = np.flatnonzero(numbers(pc.is_in(names, wanted)))
    codes = numbers(pa.concat_arrays([names.take(arrow(rows)), wanted]).dictionary_encode().indices)
    ours, theirs = codes[: len(rows)], codes[len(rows) :]
    is_left = np.ones(len(headers), bool)
    is_left[rows] = _is_surplus(ours, theirs)
    return headers.filter(arrow(is_left)), ids.filter(arrow(_is_surplus(theirs, ours)))


def _is_surplus(codes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which codes have occurred before as often as they do among the others."""
    order = np.argsort(codes, kind="stable")
    counts = np.bincount(codes, minlength=len(codes) + len(others))
    earlier = np.empty_like(order)
    earlier[order] = np.arange(len(codes)) - (np.cumsum(counts) - counts)[codes[order]]
    return earlier >= np.bincount(others, minlength=len(counts))[codes]


def _with_underscores(ids: pa.Array) -> pa.Array:
    """Web servers write an underscore for a space or a bar."""
    return pc.replace_substring_regex(ids, r"[^\pL\pN]", "_")
