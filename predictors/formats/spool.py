"""Record batches kept aside: in memory while they are few, then in a temporary file."""

import tempfile
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import IO

import pyarrow as pa

IN_MEMORY_BYTES = 1 << 24


class Spool:
    def __init__(self) -> None:
        self._first: list[pa.RecordBatch] = []
        self._bytes = 0
        self._places: list[tuple[int, int, pa.Schema]] = []  # of the later ones, in the file

    @cached_property
    def _file(self) -> IO[bytes]:
        file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the spool)
        weakref.finalize(self, file.close)
        return file

    def add(self, batch: pa.RecordBatch) -> None:
        self._bytes += batch.get_total_buffer_size()
        if self._bytes <= IN_MEMORY_BYTES:
            self._first.append(batch)
        else:
            self._places.append((self._file.seek(0, 2), self._file.write(batch.serialize()), batch.schema))

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        yield from self._first
        for start, size, schema in self._places:
            self._file.seek(start)
            yield pa.ipc.read_record_batch(pa.py_buffer(self._file.read(size)), schema)
