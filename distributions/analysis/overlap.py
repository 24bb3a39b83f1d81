"""The proteins that sets of calls have in common. pyarrow is imported only when there are ids to join."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from distributions.analysis.answers import Agreement
from distributions.analysis.joins import IdMap, best_join, in_step, largest_first, match
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL, ONE_OF
from predictors.domain.notes import Note
from predictors.formats.callset import CallSet

Pairs = Counter[tuple[str | None, str | None]]


def paired_labels(a: CallSet, b: CallSet, id_map: IdMap = ()) -> Pairs:
    """How many shared proteins have each pair of labels. None is no call."""
    return overlaps_among({"a": a, "b": b}, id_map)["a", "b"]


def overlaps_among(sets: Mapping[str, CallSet], id_map: IdMap = ()) -> dict[tuple[str, str], Pairs]:
    """The `paired_labels` of each two sets, by their names. Each set is read, and its labels are coded, only once."""
    from predictors.formats.arrays import numbers

    tables = {name: calls.table() for name, calls in sets.items()}
    labels = {name: one["label"].combine_chunks().dictionary_encode("encode") for name, one in tables.items()}

    def paired(a: str, b: str) -> Pairs:
        ours, theirs = numbers(labels[a].indices), numbers(labels[b].indices)
        if not in_step(tables[a], tables[b]):
            joined = match(tables[a], tables[b], id_map)
            ours, theirs = ours[joined.found], theirs[joined.places[joined.found]]
        firsts, seconds = labels[a].dictionary.to_pylist(), labels[b].dictionary.to_pylist()
        pairs, counts = np.unique(ours.astype(np.int64) * len(seconds) + theirs, return_counts=True)
        found = zip(pairs.tolist(), counts.tolist(), strict=True)
        return Counter({(firsts[pair // len(seconds)], seconds[pair % len(seconds)]): n for pair, n in found})

    return {(a, b): paired(a, b) for a, b in combinations(sets, 2)}


def agreement(pairs: Pairs, first: Mapping[str, str], second: Mapping[str, str]) -> Agreement | None:
    """How often two methods give the same class. `first` and `second` give each label's class."""
    agreed: Counter[bool] = Counter()
    for (ours, theirs), count in pairs.items():
        classes = first.get(ours or "", NO_CALL), second.get(theirs or "", NO_CALL)
        if not any(name == NO_CALL or ONE_OF in name for name in classes):
            agreed[classes[0] == classes[1]] += count
    return Agreement(agreed.total(), agreed[True] / agreed.total()) if agreed else None


def on_shared_proteins(sets: Sequence[CallSet], id_map: IdMap = ()) -> list[CallSet]:
    """Each set, cut down to the proteins that all of them list and every reference among them locates."""
    import pyarrow.compute as pc

    from predictors.formats.arrays import arrow

    if not sets:
        return []
    for calls in sets:
        if not calls.has_ids:
            raise InputError("shared proteins are found by their ids, and a table of counts has none", file=calls.file)
    tables = [calls.table() for calls in sets]
    # One set can link two others that have no id in common: by its aliases, or as an id map's common column.
    hubs = sorted(tables, key=lambda table: (table["aliases"].null_count - len(table), largest_first(table)))
    joins = (np.array([match(hub, one, id_map).places for one in tables]) for hub in (hubs if id_map else hubs[:1]))
    places = best_join(joins, lambda found: (found >= 0).all(axis=0).sum() / max(min(map(len, tables)), 1))
    shared = np.ones(places.shape[1], dtype=bool)
    for calls, table, rows in zip(sets, tables, places, strict=True):
        shared &= rows >= 0
        if calls.experimental:
            shared[shared] = pc.is_valid(table["label"].take(arrow(rows[shared]))).to_pylist()
        if not shared.any():
            raise InputError("none of its ids is in all the other files, so no protein is shared", file=calls.file)

    only = f"Only the {np.count_nonzero(shared):,} shared proteins count"
    return [
        calls.only(
            table.take(arrow(np.sort(rows[shared]))), Note("shared-only", f"{only}, of {calls.proteins:,} in the file.")
        )
        for calls, table, rows in zip(sets, tables, places, strict=True)
    ]
