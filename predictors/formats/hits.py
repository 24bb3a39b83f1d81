"""Files that list only the proteins with a hit. The others that were run are negatives."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.ids import accession, read_ids
from predictors.formats.reader import Chunk, Run
from predictors.formats.tables.table import shown

# The proteins that were run: their FASTA file or a list of their ids, or only their number.
Proteins = Path | int
UNLISTED_NOTE = "only-hits"


def proteins_given(given: object) -> Proteins | None:
    """What a user typed or passed: a number, or else a path."""
    if given is None:
        return None
    text = str(given)
    return int(text.replace(",", "")) if re.fullmatch(r"[0-9]{1,15}|[0-9]{1,3}(?:,[0-9]{3})+", text) else Path(text)


def with_unlisted(chunks: Iterable[Chunk], run: Run, proteins: Proteins | None) -> Iterator[Chunk]:
    """A reader's chunks and, if it lists only hits and the ids of the rest are known, a chunk of those."""
    listed: list[str] = []
    for chunk in chunks:
        if run.unlisted and proteins is None:
            raise InputError(
                "the file lists only the proteins with a hit, so it gives no share by itself; say which were run "
                "with --proteins, as a FASTA file or a number",
                asks="proteins",
            )
        if run.unlisted and isinstance(proteins, Path):
            listed += chunk.ids.to_pylist()
        yield chunk
    if run.unlisted:
        run.notes.append(
            Note(UNLISTED_NOTE, "The file lists only hits. The other proteins that were run are negatives.")
        )
    if run.unlisted and isinstance(proteins, Path):
        rest = _others(listed, read_ids(proteins, name="the list of the proteins that were run"), run.cuts_ids_at)
        yield Chunk.of(rest, *([call] * len(rest) for call in run.unlisted))


def _others(listed: Sequence[str], headers: Sequence[str], cuts_ids_at: int | None) -> list[str]:
    """The FASTA headers that are not listed. A tool keeps a whole header, its first word or its accession."""

    def first_word(id: str) -> str:
        return id.split(None, 1)[0][:cuts_ids_at]

    forms: Sequence[Callable[[str], str]] = (
        str,
        first_word,
        _with_underscores,
        lambda id: _with_underscores(first_word(id)),
        accession,
    )
    left, unmatched = list(dict.fromkeys(headers)), list(dict.fromkeys(listed))
    for form in forms:
        waiting: defaultdict[str, list[str]] = defaultdict(list)
        for id in unmatched:
            waiting[form(id)].append(id)
        if waiting:
            left = [
                one
                for one, name in zip(left, map(form, left), strict=True)
                if not (waiting.get(name) and waiting[name].pop())
            ]
        unmatched = [id for ids in waiting.values() for id in ids]
    if unmatched:
        raise InputError(
            f"{len(unmatched):,} of the file's proteins, such as {shown(unmatched[0])}, are not among those given as "
            "run; give the FASTA file that the tool read",
            asks="proteins",
        )
    return left


def _with_underscores(id: str) -> str:
    """Web servers write an underscore for a space or a bar."""
    return re.sub(r"\W", "_", id)
