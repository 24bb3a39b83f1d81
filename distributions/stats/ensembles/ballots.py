"""Lining the members' calls up by protein."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distributions.analysis.joins import IdMap, match, require_overlap
from distributions.analysis.reference import call_name, called_classes, distinct_rows
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, UnmappedLabels
from predictors.domain.notes import Note
from predictors.formats.arrays import arrow, optional_strings

IDS = ["id", "key", "aliases"]


@dataclass(frozen=True)
class Ballots:
    """`proteins` has a row for each protein that any member lists. A member abstains on those that it does not."""

    members: Sequence[str]
    classes: Sequence[str]
    proteins: pa.Table
    votes: np.ndarray
    notes: Sequence[Note]

    def table(self, called: np.ndarray, confidence: np.ndarray) -> pa.Table:
        """An ensemble's calls, each with its confidence and the members' votes."""

        def names(chosen: np.ndarray) -> pa.Array:
            firsts, codes = distinct_rows(chosen)
            distinct = [call_name(row, self.classes) if row.any() else None for row in chosen[firsts]]
            return optional_strings(distinct).take(arrow(codes))

        columns = {
            "label": names(called),
            "confidence": pc.if_else(
                arrow(called.sum(axis=1) > 0), arrow(confidence), pa.nulls(len(called), pa.float64())
            ),
            **{member: names(self.votes[:, place]) for place, member in enumerate(self.members)},
        }
        return pa.Table.from_arrays([*self.proteins.columns, *columns.values()], [*IDS, *columns])


def line_up(
    members: Sequence[str], classes: Sequence[str], calls: Mapping[str, tuple[pa.Table, LabelMap]], id_map: IdMap = ()
) -> Ballots:
    """A member with no entry in `calls` abstains throughout. One that gives a protein several labels votes for each."""
    largest, *others = sorted(calls, key=lambda member: -len(calls[member][0]))
    tables = {member: table.filter(pc.is_valid(table["key"])) for member, (table, _) in calls.items()}
    proteins = tables[largest].select(IDS)
    places = {largest: np.arange(len(proteins))}
    for member in others:
        joined = match(tables[member], proteins, id_map)
        require_overlap(joined, tables[member], proteins, (member, largest))
        # Where the sets name their proteins differently, one that is not found may be there under another name.
        new = ~joined.found & ~joined.ambiguous & joined.by_keys_alone
        places[member] = np.where(new, len(proteins) + np.cumsum(new) - 1, joined.places)
        proteins = pa.concat_tables([proteins, tables[member].select(IDS).filter(arrow(new))])

    votes, notes = np.zeros((len(proteins), len(members), len(classes)), dtype=bool), []
    for member, (table, labels) in calls.items():
        placed = places[member] >= 0
        if not placed.any():
            raise InputError(f"every id in the calls of {member} is repeated, so none can be joined")
        try:
            called = called_classes(tables[member]["labels"], labels)
        except UnmappedLabels as error:
            raise InputError(f"{member}: {error}") from error
        votes[places[member][placed], members.index(member)] = called[placed]
        if lost := len(table) - placed.sum():
            message = f"{lost:,} proteins of {member} are left out: their ids do not say which protein they are."
            notes.append(Note("unjoined", message))
        if missing := len(proteins) - placed.sum():
            message = f"{member} lists {placed.sum():,} of the {len(proteins):,} proteins, and abstains on {missing:,}."
            notes.append(Note("member-incomplete", message))
    return Ballots(members, classes, proteins, votes, notes)


def spread(votes: np.ndarray) -> np.ndarray:
    """A vote for n classes as 1/n of a vote for each."""
    return votes / np.maximum(votes.sum(axis=-1, keepdims=True), 1)


def credit(called: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each protein, of one method or of each member: 1 if right, 1/n if among n classes, else 0."""
    return called[np.arange(len(truth)), ..., truth] / np.maximum(called.sum(axis=-1), 1)
