"""The members' votes on the proteins of a table, and the table of an ensemble's calls."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distributions.analysis.proteins import IDS, UNLISTED, ProteinTable
from distributions.analysis.reference import call_name, called_classes
from distributions.stats.ensembles.training import Model
from distributions.stats.ensembles.votes import distinct_rows
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, UnmappedLabels
from predictors.domain.notes import Note
from predictors.formats.arrays import arrow, optional_strings

# Bounds the memory that scoring takes.
BLOCK = 50_000


def classes_called(table: ProteinTable, member: str, labels: LabelMap) -> np.ndarray:
    """Proteins by classes, true where any of a member's labels stands for the class. One that it lacks has none."""
    calls = table.tables[member]
    # A further question, such as DeepLoc's membrane types, has columns of its own.
    further = (f"{slug}.labels" for slug in (labels.scheme.slug, *labels.scheme.groups))
    try:
        own = called_classes(calls[next((name for name in further if name in calls.column_names), "labels")], labels)
    except UnmappedLabels as error:
        raise InputError(f"{member}: {error}") from error
    return np.vstack([own, np.zeros_like(own[:1])])[table.rows[member]]


def votes_on(table: ProteinTable, members: Sequence[str], labels: Mapping[str, LabelMap]) -> np.ndarray:
    """Proteins by members by classes. A member with no entry in `labels` abstains throughout."""
    called = {member: classes_called(table, member, own) for member, own in labels.items()}
    silent = np.zeros_like(next(iter(called.values())))
    return np.stack([called.get(member, silent) for member in members], axis=1)


def abstentions(table: ProteinTable) -> Iterator[Note]:
    for member, rows in table.rows.items():
        if missing := np.count_nonzero(rows == UNLISTED):
            listed = f"{member} lists {len(table) - missing:,} of the {len(table):,} proteins"
            yield Note("member-incomplete", f"{listed}, and abstains on {missing:,}.")


def calls_table(table: ProteinTable, columns: Mapping[str, pa.Array]) -> pa.Table:
    """The proteins with these columns, of which `label` holds the calls."""
    return pa.Table.from_arrays([*table.proteins.columns, *columns.values()], [*IDS, *columns])


def voted_calls(
    table: ProteinTable,
    model: Model,
    votes: np.ndarray,
    members: Sequence[str],
    classes: Sequence[str],
    ruled_out: Collection[str],
) -> pa.Table:
    """An ensemble's calls, each with its confidence and the members' votes."""
    blocks = (model.calls(votes[start : start + BLOCK], classes, ruled_out) for start in range(0, len(votes), BLOCK))
    called, confidence = map(np.concatenate, zip(*blocks, strict=True))

    def names(chosen: np.ndarray) -> pa.Array:
        firsts, codes = distinct_rows(chosen)
        distinct = [call_name(row, classes) if row.any() else None for row in chosen[firsts]]
        return optional_strings(distinct).take(arrow(codes))

    sure = pc.if_else(arrow(called.sum(axis=1) > 0), arrow(confidence), pa.nulls(len(called), pa.float64()))
    own = {member: names(votes[:, place]) for place, member in enumerate(members)}
    return calls_table(table, {"label": names(called), "confidence": sure, **own})
