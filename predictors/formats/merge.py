"""Several sets of calls together: chunks of one run, and the proteins that two sets share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from predictors.domain.errors import InputError
from predictors.domain.notes import ASSUMED_VERSION
from predictors.formats.callset import CallSet
from predictors.formats.hits import UNLISTED_NOTE
from predictors.formats.labels import added_up
from predictors.formats.limits import Limits
from predictors.formats.reader import Call, Chunk, CodedCalls, Record, RunFacts
from predictors.formats.reading import with_topology_among

if TYPE_CHECKING:
    import pyarrow as pa


def merge(sets: Sequence[CallSet]) -> CallSet:
    """Chunks of one run as one set. A protein that is in several counts once, and must have the same call in each."""
    first = sets[0]
    if len(sets) == 1:
        return first
    sets = with_topology_among(_as_stated(sets))
    facts = {fact: _agreed(sets, fact) for fact in ("format", "predictor", "version", "mode")}
    check_all_list_or_none({one.has_ids: one.file or one.name for one in sets})
    facts |= {fact: getattr(first, fact) for fact in ("name", "experimental", "has_ids")}
    facts |= {"cuts_ids_at": first.cuts_ids_at, "file": f"{first.file} and {len(sets) - 1} more"}
    facts["numbered"] = any(one.numbered for one in sets)
    notes = list(dict.fromkeys(note for one in sets for note in one.notes))
    if not first.has_ids:
        if any(note.code == UNLISTED_NOTE for note in notes):
            raise InputError("files that list only hits cannot share one number of proteins; join them into one file")
        return _of_totals(sets, notes=notes, **facts)

    from predictors.formats.collecting import Collected

    # A further question is answered only if every chunk answers it.
    further = [slug for slug in first.further if all(slug in one.further for one in sets)]
    run, chunks = RunFacts(cuts_ids_at=first.cuts_ids_at, further=further), partial(_chunks, sets, further)
    run.wants_scores = all(one.scores is not None for one in sets)
    collected = Collected(lambda _: chunks(), chunks(), run, Limits(proteins=sum(one.proteins for one in sets)))
    # The count of cut ids is taken again over all the chunks.
    notes = [note for note in notes if note.code != "cut-ids"] + collected.notes
    return collected.calls(0, notes=notes, **facts)


def check_all_list_or_none(files: Mapping[bool, object]) -> None:
    """Refuses totals beside listed proteins, which they may or may not include. `files` are by whether they list."""
    if len(files) > 1:
        raise InputError(
            f"{files[True]} lists proteins and {files[False]} only totals: these are not chunks of one run"
        )


def shared_keys(a: CallSet, b: CallSet) -> int:
    """How many proteins a join of the two sets would match."""
    if not (a.has_ids and b.has_ids):
        return 0

    from predictors.formats.arrays import Hashes, among, hashes

    seen = Hashes()
    for batch in a.batches():
        seen.add(hashes(batch["key"].drop_null()))
    ours, shared = seen.ordered(), 0
    for batch in b.batches():
        theirs = hashes(batch["key"].drop_null())
        theirs.sort()  # searching in order is several times as quick
        shared += int(among(theirs, ours).sum())
    return shared


def _as_stated(sets: Sequence[CallSet]) -> Sequence[CallSet]:
    """The chunks, with any version that was only assumed giving way to one that another chunk states."""
    stated = [one.version for one in sets if one.version and all(note.code != ASSUMED_VERSION for note in one.notes)]
    return [one.as_version(stated[0]) for one in sets] if stated else sets


def _agreed(sets: Sequence[CallSet], fact: str) -> Any:
    """A chunk that lost its banner does not state its version or mode, and takes the others'."""
    stated = {getattr(one, fact): one.file or one.name for one in reversed(sets) if getattr(one, fact)}
    if len(stated) > 1:
        (second, second_file), (first, first_file) = list(stated.items())[-2:]
        raise InputError(
            f"{first_file} has {fact} {first} and {second_file} has {fact} {second}: these are not chunks of one run"
        )
    return next(iter(stated), None)


def _of_totals(sets: Sequence[CallSet], **facts: Any) -> CallSet:
    counts: Counter[Call] = Counter()
    combinations: Counter[str] = Counter()
    for one in sets:
        counts.update({Call.of(label): count for label, count in one.label_counts.items()})
        counts.update({Call(None, word): count for word, count in one.placeholders.items()})
        counts[Call.of()] += one.uncalled - sum(one.placeholders.values())
        combinations.update(one.combination_counts)
    merged = CallSet.counted(added_up(counts), **facts)
    return replace(merged, combination_counts=dict(combinations)) if "|" in "".join(combinations) else merged


def _chunks(sets: Sequence[CallSet], further: Sequence[str]) -> Iterator[Chunk]:
    from predictors.formats.storage import calls_in

    for one in sets:
        start = 0
        for batch in one.batches():
            calls = [calls_in(batch), *(calls_in(batch, f"{slug}.") for slug in further)]
            records = partial(_records, one, batch, calls, start)
            scores = None if one.scores is None else partial(one.scores.slice, start, len(batch))
            yield Chunk(batch["id"], calls, records, batch["aliases"], one.file or one.name, scores)
            start += len(batch)


def _records(calls: CallSet, batch: "pa.RecordBatch", answers: Sequence[CodedCalls], start: int) -> list[Record]:
    """What each protein of a batch is called, in answer to every question."""
    from predictors.formats.storage import meaning

    columns = []
    for codes, distinct in answers:
        meanings = list(map(meaning, distinct))
        columns.append([meanings[code] for code in codes.tolist()])
    records = [Record(None, "\t".join(row)) for row in zip(*columns, strict=True)]
    if calls.cuts_ids_at:
        # Two proteins can share a cut id and a call, so such a record is a repeat only if its whole file is.
        digest = calls.digest()
        for row, id in enumerate(batch["id"].to_pylist()):
            if len(id) >= calls.cuts_ids_at:
                records[row] = Record(None, f"{digest} {start + row}")
    return records
