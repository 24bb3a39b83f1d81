"""The proteins that sets of calls have in common. pyarrow is imported only when there are ids to join."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np

from distributions.analysis.answers import Agreement
from distributions.analysis.joins import IdMap, in_step, match, require_same_numbering
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, ONE_OF
from predictors.domain.notes import Note
from predictors.formats.callset import CallSet

Name = TypeVar("Name")
Pairs = Counter[tuple[str | None, str | None]]


def overlaps_among(
    sets: Mapping[Name, CallSet], id_map: IdMap, wanted: Iterable[tuple[Name, Name]] = ()
) -> dict[tuple[Name, Name], Pairs]:
    """For the `wanted` pairs of sets, or for all: how many shared proteins have each two labels. None is no call."""
    from predictors.formats.arrays import numbers

    tables = {name: calls.table() for name, calls in sets.items()}
    labels = {name: one["label"].combine_chunks().dictionary_encode("encode") for name, one in tables.items()}

    def paired(a: Name, b: Name) -> Pairs:
        ours, theirs = numbers(labels[a].indices), numbers(labels[b].indices)
        if not in_step(tables[a], tables[b]):
            joined = match(tables[a], tables[b], id_map)
            ours, theirs = ours[joined.found], theirs[joined.places[joined.found]]
        firsts, seconds = labels[a].dictionary.to_pylist(), labels[b].dictionary.to_pylist()
        pairs, counts = np.unique(ours.astype(np.int64) * len(seconds) + theirs, return_counts=True)
        found = zip(pairs.tolist(), counts.tolist(), strict=True)
        return Counter({(firsts[pair // len(seconds)], seconds[pair % len(seconds)]): n for pair, n in found})

    return {(a, b): paired(a, b) for a, b in wanted or combinations(sets, 2)}


def agreement(pairs: Pairs, first: Mapping[str, str], second: Mapping[str, str]) -> Agreement | None:
    """How often two methods give the same class. `first` and `second` give each label's class."""
    agreed: Counter[bool] = Counter()
    for (ours, theirs), count in pairs.items():
        classes = first.get(ours or "", NO_CALL), second.get(theirs or "", NO_CALL)
        if not any(name == NO_CALL or ONE_OF in name for name in classes):
            agreed[classes[0] == classes[1]] += count
    return Agreement(agreed.total(), agreed[True] / agreed.total()) if agreed else None


def on_shared_proteins(sets: Sequence[CallSet], id_map: IdMap) -> list[CallSet]:
    """Each set, cut down to the proteins that all of them list and every reference among them locates."""
    import pyarrow.compute as pc

    from distributions.analysis.proteins import identify
    from predictors.formats.arrays import arrow, numbers

    for calls in sets:
        if not calls.has_ids:
            raise InputError("shared proteins are found by their ids, and a table of counts has none", file=calls.file)
    tables = [calls.table() for calls in sets]
    for (a, ours), (b, theirs) in combinations(zip(sets, tables, strict=True), 2):
        require_same_numbering(ours, theirs, (a.file or a.name, b.file or b.name))
    proteins = [one.places for one in identify(tables, id_map)]
    shared = proteins[0]
    for calls, table, own in zip(sets, tables, proteins, strict=True):
        counted = own[numbers(pc.is_valid(table["label"].combine_chunks()))] if calls.experimental else own
        if not len(shared := shared[np.isin(shared, counted)]):
            raise InputError("none of its ids is in all the other files, so no protein is shared", file=calls.file)
    only, cut = f"Only the {len(shared):,} shared proteins count", []
    for calls, table, own in zip(sets, tables, proteins, strict=True):
        note = Note("shared-only", f"{only}, of {calls.proteins:,} in the file.")
        cut.append(calls.only(table.filter(arrow(np.isin(own, shared))), note))
    return cut
