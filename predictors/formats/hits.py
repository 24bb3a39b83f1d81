"""Files that list only the proteins with a hit. The others that were run are negatives."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.id_files import read_ids
from predictors.formats.reader import Chunk, RunFacts

# The proteins that were run: their FASTA file or a list of their ids, or only their number.
Proteins = Path | int
UNLISTED_NOTE = "only-hits"
THE_LIST = "the list of the proteins that were run"
NEARLY_ALL = 0.95


def proteins_given(given: object) -> Proteins | None:
    """What a user typed or passed: a number, or else a path."""
    if given is None:
        return None
    text = str(given)
    return int(text.replace(",", "")) if re.fullmatch(r"[0-9]{1,15}|[0-9]{1,3}(?:,[0-9]{3})+", text) else Path(text)


def refuse_only_hits(listed: int, proteins: Proteins | None) -> None:
    """Refuses a plain table that lacks many of the proteins that were run. It does not say what those are called."""
    run = len(set(read_ids(proteins, name=THE_LIST))) if isinstance(proteins, Path) else proteins or 0
    if listed < NEARLY_ALL * run:
        raise InputError(
            f"the table has {listed:,} of the {run:,} proteins that were run, and only a tool's own output says what "
            "the others are. Add them to the table, with their label or an empty one, or else drop --proteins"
        )


def with_unlisted(chunks: Iterable[Chunk], run: RunFacts, proteins: Proteins | None) -> Iterator[Chunk]:
    """A reader's chunks and, if it lists only hits and the ids of the rest are known, a chunk of those."""
    listed = []
    for chunk in chunks:
        if run.unlisted and proteins is None:
            raise InputError(
                "the file lists only the proteins with a hit, so it gives no share by itself; say which were run "
                "with --proteins, as a FASTA file or a number",
                asks="proteins",
            )
        if run.unlisted and isinstance(proteins, Path):
            listed.append(chunk.ids)
        yield chunk
    if run.unlisted:
        run.notes.append(
            Note(UNLISTED_NOTE, "The file lists only hits. The other proteins that were run are negatives.")
        )
    if run.unlisted and isinstance(proteins, Path):
        from predictors.formats.negatives import negatives

        yield negatives(listed, read_ids(proteins, name=THE_LIST), run)
