"""Record batches kept aside: in memory while they are few, then in a temporary file."""

import weakref
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile

import pyarrow as pa

IN_MEMORY_BYTES = 1 << 24


class Spool:
    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115 (it lives as long as the spool)
        self._places: list[tuple[int, int, pa.Schema]] = []
        weakref.finalize(self, self._file.close)

    def add(self, batch: pa.RecordBatch) -> None:
        self._places.append((self._file.seek(0, 2), self._file.write(batch.serialize()), batch.schema))

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        for start, size, schema in self._places:
            self._file.seek(start)
            yield pa.ipc.read_record_batch(pa.py_buffer(self._file.read(size)), schema)
