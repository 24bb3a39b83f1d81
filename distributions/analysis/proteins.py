"""The protein table: each method's labels and any true labels, joined by id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distributions.analysis.joins import IdMap, Match, barely_match, has_aliases, in_step, match, require_overlap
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
    id_map: IdMap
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


def line_up(tables: Mapping[str, pa.Table], id_map: IdMap) -> ProteinTable:
    """Joins methods' calls, in the order of the largest. A row whose id could be several proteins is left out."""
    # The first ids settle a tie, so that the order in which files were given decides nothing.
    first, *others = sorted(tables, key=lambda name: (-len(tables[name]), tables[name]["id"][:1000].to_pylist()))
    keyed = {name: _keyed(tables[name]) for name in (first, *others)}
    found = dict(zip(keyed, identify(list(keyed.values()), id_map), strict=True))
    proteins, places = keyed[first].select(IDS), {first: np.arange(len(keyed[first]))}
    place_of = np.full(sum(map(len, keyed.values())), UNLISTED)
    place_of[found[first].places] = places[first]
    for name in others:
        table, own = keyed[name], found[name]
        joined = Match(place_of[own.places], own.ambiguous)
        require_overlap(joined, table, proteins, (name, first))
        new = ~joined.found & ~joined.ambiguous & _rest_differ(joined, table, proteins, id_map)
        place_of[own.places[new]] = len(proteins) + np.arange(new.sum())
        places[name] = place_of[own.places]
        proteins = pa.concat_tables([proteins, table.select(IDS).filter(arrow(new))])
    notes = []
    for name, table in tables.items():
        if not (placed := np.count_nonzero(places[name] >= 0)):
            raise InputError(f"every id in the calls of {name} is repeated, so none can be joined")
        if lost := len(table) - placed:
            message = f"{lost:,} proteins of {name} are left out: their ids do not say which protein they are."
            notes.append(Note("unjoined", message))
    return ProteinTable(proteins, keyed, {name: _rows(places[name], len(proteins)) for name in tables}, id_map, notes)


def identify(tables: Sequence[pa.Table], id_map: IdMap) -> list[Match]:
    """Numbers the proteins, and gives each row's number as its place. A row with no key is a protein of its own.

    Two rows are of one protein if they `match`, or both match a third. A row is ambiguous beside the earlier tables.
    """
    if all(in_step(tables[0], table) for table in tables[1:]):
        return [Match(np.arange(len(table)), np.zeros(len(table), dtype=bool)) for table in tables]
    keys = pa.concat_tables(table.select(["key"]) for table in tables)["key"].combine_chunks().dictionary_encode()
    ends, named = np.cumsum(list(map(len, tables)))[:-1], numbers(pc.is_valid(keys))
    codes = len(keys.dictionary) - 1 + np.cumsum(~named)
    codes[named] = numbers(keys.indices.drop_null())
    found = [Match(own, np.zeros(len(own), dtype=bool)) for own in np.split(codes, ends)]
    if not (id_map or any(map(has_aliases, tables))):
        return found
    from scipy.sparse import coo_array, csgraph

    links = []
    for (theirs, earlier), (ours, later) in combinations(zip(tables, found, strict=True), 2):
        joined = match(ours, theirs, id_map)
        # Where only a third table links the two, any row that it lacks may be one of theirs.
        later.ambiguous[joined.ambiguous | barely_match(joined, theirs)] = True
        links.append([later.places[joined.found], earlier.places[joined.places[joined.found]]])
    pairs = np.hstack(links)
    _, linked = csgraph.connected_components(coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (len(codes),) * 2))
    # Links that would make one protein of two rows of a table are not followed.
    crowded = np.any([np.bincount(linked[own.places], minlength=len(codes)) > 1 for own in found], axis=0)[linked]
    _, firsts = np.unique(linked, return_index=True)
    protein = np.where(crowded, np.arange(len(codes)), firsts[linked])
    return [Match(protein[own.places], own.ambiguous | crowded[own.places]) for own in found]


def _keyed(table: pa.Table) -> pa.Table:
    return table.filter(pc.is_valid(table["key"])) if table["key"].null_count else table


def _rest_differ(joined: Match, ours: pa.Table, theirs: pa.Table, id_map: IdMap) -> bool:
    """Whether the rows that did not join are different proteins, and not the same ones under other names."""
    if ours["key"].filter(arrow(joined.found)).equals(theirs["key"].take(arrow(joined.places[joined.found]))):
        return True
    rest = ours["key"].filter(arrow(~joined.found)).to_pylist()
    rest += theirs["key"].filter(arrow(~among(np.arange(len(theirs)), np.sort(joined.places)))).to_pylist()
    return all(key in id_map for key in rest)


def _rows(places: np.ndarray, proteins: int) -> np.ndarray:
    """Each protein's row, given each row's protein."""
    rows = np.full(proteins, UNLISTED)
    rows[places[places >= 0]] = np.flatnonzero(places >= 0)
    return rows
