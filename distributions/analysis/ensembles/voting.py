"""The members' votes on the proteins of a table, and the table of an ensemble's calls."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distributions.analysis.proteins import IDS, UNLISTED, ProteinTable
from distributions.analysis.reference import call_name, called_classes
from distributions.stats.ensembles.training import Model
from distributions.stats.ensembles.votes import distinct_rows
from predictors.domain.labels import LabelMap
from predictors.domain.matrix import Matrix
from predictors.domain.notes import Note
from predictors.domain.performance import performance
from predictors.formats.arrays import arrow, optional_strings
from predictors.formats.source import naming

# Bounds the memory that scoring takes.
BLOCK = 50_000
AT_CHANCE = Note(
    "at-chance",
    "Out of fold it does no better than chance, so its calls say nothing about a protein. It needs better members, or "
    "a larger reference with more of the rarer classes.",
)


def classes_called(table: ProteinTable, member: str, labels: LabelMap) -> np.ndarray:
    """Proteins by classes, true where any of a member's labels stands for the class. One that it lacks has none."""
    calls = table.tables[member]
    # A further question, such as DeepLoc's membrane types, has columns of its own.
    further = (f"{slug}.labels" for slug in (labels.scheme.slug, *labels.scheme.groups))
    with naming(member):
        own = called_classes(calls[next((name for name in further if name in calls.column_names), "labels")], labels)
    return np.vstack([own, np.zeros_like(own[:1])])[table.rows[member]]


def calls_table(table: ProteinTable, columns: Mapping[str, pa.Array]) -> pa.Table:
    """The proteins with these columns, of which `label` holds the calls."""
    return pa.Table.from_arrays([*table.proteins.columns, *columns.values()], [*IDS, *columns])


@dataclass
class Voting:
    """The members' votes for `classes`, of which the organism lacks those `ruled_out`.

    A member with no entry in `labels` is not made for the organism, and abstains throughout.
    """

    table: ProteinTable
    members: Sequence[str]
    labels: Mapping[str, LabelMap]
    classes: Sequence[str]
    ruled_out: Collection[str]

    @cached_property
    def votes(self) -> np.ndarray:
        called = {member: classes_called(self.table, member, own) for member, own in self.labels.items()}
        silent = np.zeros((len(self.table), len(self.classes)), dtype=bool)
        return np.stack([called.get(member, silent) for member in self.members], axis=1)

    def notes(self) -> list[Note]:
        notes = [
            Note("member-abstains", f"{member} is not made for this organism, and abstains on every protein.")
            for member in self.members
            if member not in self.labels
        ]
        notes += self.table.notes
        for member, rows in self.table.rows.items():
            if missing := np.count_nonzero(rows == UNLISTED):
                listed = f"{member} lists {len(rows) - missing:,} of the {len(rows):,} proteins"
                notes.append(Note("member-incomplete", f"{listed}, and abstains on {missing:,}."))
        return notes

    def training_notes(self, model: Model, matrix: Matrix) -> list[Note]:
        """The notes of a model that was trained on these votes, and has this out-of-fold matrix."""
        reliability = performance(matrix).reliability
        notes = [AT_CHANCE] * (not reliability or reliability.low <= 0) + self.notes()
        voted = {name for place, name in enumerate(self.classes) if self.votes[..., place].any()}
        if model.method != "vote" and (unlearned := " or ".join(sorted(voted - {*model.learned, *self.ruled_out}))):
            message = f"The reference has no {unlearned} proteins to learn from; a majority of members calls those."
            notes.append(Note("unlearned-class", message))
        return notes

    def calls(self, model: Model) -> pa.Table:
        """An ensemble's calls, each with its confidence and the members' votes."""
        blocks = np.split(self.votes, range(BLOCK, len(self.votes), BLOCK))
        each = (model.calls(block, self.classes, self.ruled_out) for block in blocks)
        called, confidence = map(np.concatenate, zip(*each, strict=True))
        sure = pc.if_else(arrow(called.sum(axis=1) > 0), arrow(confidence), pa.nulls(len(called), pa.float64()))
        own = {member: self._names(self.votes[:, place]) for place, member in enumerate(self.members)}
        return calls_table(self.table, {"label": self._names(called), "confidence": sure, **own})

    def _names(self, called: np.ndarray) -> pa.Array:
        firsts, codes = distinct_rows(called)
        distinct = [call_name(row, self.classes) if row.any() else None for row in called[firsts]]
        return optional_strings(distinct).take(arrow(codes))
