"""The protein table: each method's labels and any true labels, joined by id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distributions.analysis.joins import IdMap, Match, best_join, largest_first, listed, match, require_overlap
from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.arrays import among, arrow, numbers

IDS = ["id", "key", "aliases"]
UNLISTED = -1


@dataclass(frozen=True)
class ProteinTable:
    """A row for each protein that any method lists. `proteins` has their `id`, `key` and `aliases`.

    `tables` are those of `CallSet.table`, by the name of a method or of a source of true labels, and `rows` gives each
    protein's row in each of them, or `UNLISTED`.
    """

    proteins: pa.Table
    tables: Mapping[str, pa.Table]
    rows: Mapping[str, np.ndarray]
    id_map: IdMap = ()
    notes: Sequence[Note] = ()

    def __len__(self) -> int:
        return len(self.proteins)

    def labels(self, name: str, column: str = "label") -> tuple[np.ndarray, list[str | None]]:
        """Each protein's place among the distinct labels, and those. The last is None: no call, or not listed.

        The column `label` has the main label, and `labels` all of them, joined by `ALL_OF`.
        """
        encoded = self.tables[name][column].combine_chunks().dictionary_encode()
        distinct = [*encoded.dictionary.to_pylist(), None]
        codes = np.full(len(encoded) + 1, len(distinct) - 1)
        codes[:-1][numbers(pc.is_valid(encoded))] = numbers(encoded.indices.drop_null())
        return codes[self.rows[name]], distinct

    def take(self, chosen: np.ndarray) -> "ProteinTable":
        """Some of the proteins, by their places or by a mask."""
        places = np.arange(len(self))[chosen]
        rows = {name: rows[places] for name, rows in self.rows.items()}
        return replace(self, proteins=self.proteins.take(arrow(places)), rows=rows)


def line_up(tables: Mapping[str, pa.Table], id_map: IdMap = ()) -> ProteinTable:
    """Joins methods' calls, in the order of the largest. A row whose id could be several proteins is left out."""
    order = sorted(tables, key=lambda name: largest_first(tables[name]))

    def joined_to(first: str) -> ProteinTable | InputError:
        try:
            return _joined_to(first, [name for name in order if name != first], tables, id_map)
        except InputError as error:
            return error

    def kept(table: ProteinTable | InputError) -> float:
        if isinstance(table, InputError):
            return 0
        return min(np.count_nonzero(rows != UNLISTED) / len(tables[name]) for name, rows in table.rows.items())

    # An id map may link two tables only by way of a third.
    table = best_join(map(joined_to, order if id_map and len(order) > 2 else order[:1]), kept)
    if isinstance(table, InputError):
        raise table
    return table


def _joined_to(first: str, others: Sequence[str], tables: Mapping[str, pa.Table], id_map: IdMap) -> ProteinTable:
    keyed = {
        name: table.filter(pc.is_valid(table["key"])) if table["key"].null_count else table
        for name, table in tables.items()
    }
    proteins = keyed[first].select(IDS)
    places = {first: np.arange(len(proteins))}
    for name in others:
        joined = match(keyed[name], proteins, id_map)
        require_overlap(joined, keyed[name], proteins, (name, first))
        new = ~joined.found & ~joined.ambiguous & _rest_differ(joined, keyed[name], proteins, id_map)
        if id_map and new.any():
            # The map may tie a row to a protein that is there already, under the name that another tool gives it.
            earlier = {key for other in places for key in keyed[other]["key"].to_pylist()}
            new &= ~listed(keyed[name], earlier, id_map)
        places[name] = np.where(new, len(proteins) + np.cumsum(new) - 1, joined.places)
        proteins = pa.concat_tables([proteins, keyed[name].select(IDS).filter(arrow(new))])
    notes = []
    for name, table in tables.items():
        if not (placed := np.count_nonzero(places[name] >= 0)):
            raise InputError(f"every id in the calls of {name} is repeated, so none can be joined")
        if lost := len(table) - placed:
            message = f"{lost:,} proteins of {name} are left out: their ids do not say which protein they are."
            notes.append(Note("unjoined", message))
    return ProteinTable(proteins, keyed, {name: _rows(places[name], len(proteins)) for name in tables}, id_map, notes)


def _rest_differ(joined: Match, ours: pa.Table, theirs: pa.Table, id_map: IdMap) -> bool:
    """Whether the rows that did not join are different proteins, and not the same ones under other names."""
    if joined.by_keys_alone:
        return True
    rest = ours["key"].filter(arrow(~joined.found)).to_pylist()
    rest += theirs["key"].filter(arrow(~among(np.arange(len(theirs)), np.sort(joined.places)))).to_pylist()
    return {name for row in id_map for name in row}.issuperset(rest)


def _rows(places: np.ndarray, proteins: int) -> np.ndarray:
    """Each protein's row, given each row's protein."""
    rows = np.full(proteins, UNLISTED)
    rows[places[places >= 0]] = np.flatnonzero(places >= 0)
    return rows
