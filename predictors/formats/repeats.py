"""What to do about an id that occurs more than once."""

from collections.abc import Callable, Iterable

import numpy as np

from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.arrays import among, arrow, hashes
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.reader import Chunk
from predictors.formats.tables.table import shown

_SUSPECT = np.dtype([("hash", "u8"), ("id", "i8"), ("values", "i8"), ("place", "i8"), ("cut", "?")])


def settle(
    read: Callable[[], Iterable[Chunk]], repeated: np.ndarray, cuts_ids_at: int | None
) -> tuple[np.ndarray, list[Note]]:
    """The sorted places of the records that only repeat another, of those whose ids have a `repeated` hash."""
    suspects = _suspects(read(), repeated, cuts_ids_at)
    suspects = suspects[np.lexsort([suspects[field] for field in ("place", "values", "id", "hash")])]
    earlier, later = suspects[:-1], suspects[1:]
    same_id = (earlier["hash"] == later["hash"]) & (earlier["id"] == later["id"])
    same_values = earlier["values"] == later["values"]
    differing = same_id & ~same_values
    if len(conflicts := np.flatnonzero(differing & ~later["cut"])):
        first = conflicts[np.argmin(later["place"][conflicts])]
        raise _conflict(read(), sorted((int(earlier["place"][first]), int(later["place"][first]))))
    dropped = np.sort(later["place"][same_id & same_values])
    notes = [repeats_note(len(dropped))] if len(dropped) else []
    if differing.any():
        sharing = differing.sum() + len(np.unique(later["hash"][differing]))
        message = (
            f"The tool cut its ids to {cuts_ids_at} characters, so {sharing:,} proteins share an id with another. "
            "Each is counted, but cannot be matched with the same protein in another file."
        )
        notes.append(Note("cut-ids", message))
    return dropped, notes


def repeats_note(dropped: int) -> Note:
    message = f"{dropped:,} of the records repeated an earlier one exactly; each protein is counted once."
    return Note("repeated-records", message)


def _suspects(chunks: Iterable[Chunk], repeated: np.ndarray, cuts_ids_at: int | None) -> np.ndarray:
    found, start = [], 0
    for chunk in chunks:
        hashed = hashes(chunk.ids)
        if len(rows := np.flatnonzero(among(hashed, repeated))):
            ids, records = chunk.ids.take(arrow(rows)).to_pylist(), chunk.records()
            _refuse_missing(ids, [records[row].line for row in rows.tolist()])
            some = np.zeros(len(rows), _SUSPECT)
            # Python's hash is a second, unrelated one: two ids that agree in both are the same id.
            some["hash"], some["id"], some["place"] = hashed[rows], list(map(hash, ids)), rows + start
            some["values"] = [hash(records[row].values) for row in rows.tolist()]
            some["cut"] = [len(id) >= cuts_ids_at for id in ids] if cuts_ids_at else False
            found.append(some)
        start += len(hashed)
    return np.concatenate(found)


def _refuse_missing(ids: list[str], lines: list[int | None]) -> None:
    """One NA may be the gene of that name. Several are proteins whose ids were lost, and must not count as one."""
    for id, line in zip(ids, lines, strict=True):
        if line and id.lower() in PLACEHOLDERS:
            raise InputError(f"several rows have {shown(id)} in place of an id; give each protein its own", line=line)


def _conflict(chunks: Iterable[Chunk], places: list[int]) -> InputError:
    found, start = [], 0
    for chunk in chunks:
        for row in (place - start for place in places if start <= place < start + len(chunk.ids)):
            found.append((shown(chunk.ids[row].as_py()), chunk.file, chunk.records()[row].line))
        start += len(chunk.ids)
        if len(found) == len(places):
            break
    (id, first_file, first_line), (_, file, line) = found
    if line is None:
        return InputError(f"{id} has one call in {first_file} and another in {file}: these are not chunks of one run")
    return InputError(f"the id {id} is on line {first_line} and on line {line}, with different values", line=line)
