"""The keys on which sets of calls are joined."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from predictors.formats.arrays import Hashes, among, arrow, hashes, text_bytes
from predictors.formats.ids import ACCESSION
from predictors.formats.spool import Spool


def accessions(ids: pa.Array) -> pa.Array:
    """The `ids.accession` of each id."""
    _, text = text_bytes(ids)
    if not any(mark in text for mark in (b"|", b" ", b"\t", b">", b"sp_", b"tr_")):
        return ids
    return pc.replace_substring_regex(ids, ACCESSION, r"\1\2\3\4", max_replacements=1)


class Keys:
    """Each protein's accession where no other has it, else its whole id, and null where another has that too."""

    def __init__(self, ids: Iterable[pa.Array]) -> None:
        self._accessions = Spool()
        seen = Hashes()
        for some in ids:
            found = accessions(some)
            seen.add(hashes(found))
            self._accessions.add(pa.RecordBatch.from_arrays([some, found], ["id", "accession"]))
        self._shared = seen.repeated()
        seen = Hashes()
        if len(self._shared):
            for batch in self._accessions:
                seen.add(hashes(batch["id"]))
        self._unjoinable = seen.repeated()

    def __iter__(self) -> Iterator[pa.Array]:
        """The keys, in the same pieces as the ids."""
        for batch in self._accessions:
            ids, keys = batch.columns
            if len(self._shared):
                keys = pc.if_else(arrow(among(hashes(keys), self._shared)), ids, keys)
                keys = pc.if_else(arrow(among(hashes(ids), self._unjoinable)), pa.nulls(len(ids), pa.string()), keys)
            yield keys
