"""Between Python, numpy and Arrow. pyarrow's own converters import pandas, which takes longer than most files do."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import TypeVar

import numpy as np
import pyarrow as pa

Value = TypeVar("Value")

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], dtype=np.uint64)  # masks of a word


def strings(values: Sequence[str]) -> pa.Array:
    text = "".join(values)
    sizes = map(len, values) if text.isascii() else (len(value.encode()) for value in values)
    offsets = np.zeros(len(values) + 1, dtype=np.int32)
    np.cumsum(np.fromiter(sizes, np.int32, len(values)), out=offsets[1:])
    return pa.Array.from_buffers(pa.string(), len(values), [None, pa.py_buffer(offsets), pa.py_buffer(text.encode())])


def optional_strings(values: Sequence[str | None]) -> pa.Array:
    _, offsets, data = strings([value or "" for value in values]).buffers()
    valid = arrow(np.array([value is not None for value in values], dtype=bool)).buffers()[1]
    return pa.Array.from_buffers(pa.string(), len(values), [valid, offsets, data])


def arrow(values: np.ndarray) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def numbers(values: pa.Array) -> np.ndarray:
    """An Arrow array without nulls, as a numpy array."""
    if values.type == pa.bool_():
        return np.from_dlpack(values.cast(pa.uint8())).view(bool)
    return np.from_dlpack(values)


def coded(values: Sequence[Value]) -> tuple[np.ndarray, list[Value]]:
    """For each value its place among the different ones, and those."""
    places: defaultdict[Value, int] = defaultdict(count().__next__)
    return np.fromiter(map(places.__getitem__, values), np.int32, len(values)), list(places)


def coded_pairs(first: pa.Array, second: pa.Array) -> tuple[np.ndarray, list[tuple[str | None, str | None]]]:
    """For each row the place of its two values among the different pairs, and those pairs."""
    left, right = (column.dictionary_encode(null_encoding="encode") for column in (first, second))
    lefts, rights = left.dictionary.to_pylist(), right.dictionary.to_pylist()
    pairs = numbers(left.indices).astype(np.int64) * len(rights) + numbers(right.indices)
    if len(lefts) * len(rights) < len(pairs):  # counting is several times as quick as sorting
        seen = np.bincount(pairs) > 0
        distinct, codes = np.flatnonzero(seen), (np.cumsum(seen) - 1)[pairs]
    else:
        distinct, codes = np.unique(pairs, return_inverse=True)
    return codes, [(lefts[pair // len(rights)], rights[pair % len(rights)]) for pair in distinct.tolist()]


def text_bytes(values: pa.Array) -> tuple[np.ndarray, bytes]:
    """Where each string starts, with the end of the last, and the bytes of them all."""
    _, offsets, data = values.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(values) + 1, values.offset * 4)
    return bounds - bounds[0], data[int(bounds[0]) : int(bounds[-1])].to_pybytes() if data else b""


def hashes(values: pa.Array) -> np.ndarray:
    """A 64-bit hash of each string. Digests that are stored rest on it, so it must never change."""
    bounds, data = text_bytes(values)
    word_at = np.ndarray(len(data) + 1, "<u8", data + bytes(8), strides=(1,))
    sizes = np.diff(bounds)
    counts = np.maximum((sizes + 7) >> 3, 1)
    hashed = np.empty(len(values), np.uint64)
    # The strings that have as many words of eight bytes make one table, with a column for each.
    for words_each in np.flatnonzero(np.bincount(counts)).tolist():
        rows, places = np.flatnonzero(counts == words_each), np.arange(words_each)[:, None]
        words = word_at[bounds[rows] + places * 8]
        words[-1] &= _FIRST_BYTES.take(sizes[rows] - (words_each - 1) * 8)
        words += (places + 1).view(np.uint64) * _GOLDEN
        hashed[rows] = mixed(mixed(words) + places.view(np.uint64)).sum(axis=0)
    return hashed


def mixed(words: np.ndarray) -> np.ndarray:
    """The finalizer of SplitMix64: every bit of a word changes half the bits of the result."""
    words = words ^ (words >> np.uint64(30))
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= words >> np.uint64(27)
    words *= np.uint64(0x94D049BB133111EB)
    words ^= words >> np.uint64(31)
    return words


def among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Which values are in a sorted array."""
    if not len(ordered):
        return np.zeros(len(values), dtype=bool)
    return ordered[np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)] == values


class Hashes:
    """A growing list of hashes, at eight bytes each."""

    def __init__(self) -> None:
        self._bytes = bytearray()

    def add(self, values: np.ndarray) -> None:
        self._bytes += values.data

    def ordered(self) -> np.ndarray:
        values = np.frombuffer(self._bytes, np.uint64)
        values.sort()
        return values

    def repeated(self) -> np.ndarray:
        """The hashes that occur more than once, sorted."""
        values = self.ordered()
        return values[1:][values[1:] == values[:-1]]
