"""The proteins that sets of calls have in common. pyarrow is imported only when there are ids to join."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from config.commands.files import Named
from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.callset import CallSet

FACTS = ("format", "name", "predictor", "version", "mode", "experimental", "file")


def paired_labels(a: CallSet, b: CallSet) -> Counter[tuple[str | None, str | None]]:
    """How many shared proteins have each pair of labels. None is no call."""
    import pyarrow.compute as pc

    ours, theirs = a.table(), b.table()
    places = pc.index_in(ours["key"], value_set=theirs["key"].combine_chunks(), skip_nulls=True)
    shared = ours["label"].filter(pc.is_valid(places)), theirs["label"].take(places.drop_null())
    return Counter(zip(*(labels.to_pylist() for labels in shared), strict=True))


def on_shared_proteins(sets: Sequence[Named]) -> list[Named]:
    """Each set, cut down to the proteins that all of them list and every reference among them locates."""
    import pyarrow.compute as pc

    keys = None
    for one in sets:
        if not one.calls.has_ids:
            raise InputError("--shared needs ids, and a table of counts has none", file=one.calls.file)
        table = one.calls.table()
        listed = (table.filter(pc.is_valid(table["label"])) if one.calls.experimental else table)["key"].drop_null()
        keys = (listed if keys is None else listed.filter(pc.is_in(listed, value_set=keys))).combine_chunks()
        if not len(keys):
            raise InputError("none of its ids is in all the files before it, so none is shared", file=one.calls.file)

    def cut(calls: CallSet) -> CallSet:
        table = calls.table()
        table = table.filter(pc.is_in(table["key"], value_set=keys))
        note = Note("shared-only", f"Only the {len(table):,} shared proteins count, of {calls.proteins:,} in the file.")
        return CallSet.from_table(table, notes=[*calls.notes, note], **{fact: getattr(calls, fact) for fact in FACTS})

    return [replace(one, calls=cut(one.calls)) for one in sets]
