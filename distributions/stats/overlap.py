"""The proteins that sets of calls have in common. pyarrow is imported only when there are ids to join."""

from collections import Counter
from collections.abc import Mapping, Sequence

from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
from predictors.domain.notes import Note
from predictors.domain.schemes import ONE_OF
from predictors.formats.callset import CallSet

# Two sets are of the same proteins from this overlap up. A set below this share of another is only a part.
MOST = 0.8
FACTS = ("format", "name", "predictor", "version", "mode", "experimental", "file")

Pairs = Counter[tuple[str | None, str | None]]
IdMap = Sequence[tuple[str, ...]]


def paired_labels(a: CallSet, b: CallSet, id_map: IdMap = ()) -> Pairs:
    """How many shared proteins have each pair of labels. None is no call."""
    import pyarrow.compute as pc

    ours, theirs = a.table(), b.table()
    places = pc.index_in(ours["key"], value_set=theirs["key"].combine_chunks(), skip_nulls=True)
    shared = ours["label"].filter(pc.is_valid(places)), theirs["label"].take(places.drop_null())
    return Counter(zip(*(labels.to_pylist() for labels in shared), strict=True))


def agreement(pairs: Pairs, first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, float] | None:
    """Among the proteins that both put in one class. `first` and `second` give each label's class."""
    agreed: Counter[bool] = Counter()
    for (ours, theirs), count in pairs.items():
        classes = first.get(ours or "", NO_CALL), second.get(theirs or "", NO_CALL)
        if not any(name == NO_CALL or ONE_OF in name for name in classes):
            agreed[classes[0] == classes[1]] += count
    return {"proteins": agreed.total(), "fraction": agreed[True] / agreed.total()} if agreed else None


def on_shared_proteins(sets: Sequence[CallSet], id_map: IdMap = ()) -> list[CallSet]:
    """Each set, cut down to the proteins that all of them list and every reference among them locates."""
    import pyarrow.compute as pc

    keys = None
    for calls in sets:
        if not calls.has_ids:
            raise InputError("shared proteins are found by their ids, and a table of counts has none", file=calls.file)
        table = calls.table()
        listed = (table.filter(pc.is_valid(table["label"])) if calls.experimental else table)["key"].drop_null()
        keys = (listed if keys is None else listed.filter(pc.is_in(listed, value_set=keys))).combine_chunks()
        if not len(keys):
            raise InputError("none of its ids is in all the other files, so no protein is shared", file=calls.file)

    def cut(calls: CallSet) -> CallSet:
        table = calls.table()
        table = table.filter(pc.is_in(table["key"], value_set=keys))
        note = Note("shared-only", f"Only the {len(table):,} shared proteins count, of {calls.proteins:,} in the file.")
        return CallSet.from_table(table, notes=[*calls.notes, note], **{fact: getattr(calls, fact) for fact in FACTS})

    return list(map(cut, sets))
