"""Which protein is which. The tables are those of `CallSet.table`, of which `key` and `aliases` count here."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.formats.callset import NUMBERED
from predictors.formats.ids import may_count_rows

if TYPE_CHECKING:
    import pyarrow as pa

# By each id, the rows of the map that have it. A row holds the ids of one protein.
IdMap = Mapping[str, Sequence[tuple[str, ...]]]
# Two sets that share less than this of the smaller one are taken to name their proteins differently.
BARELY = 0.1
SHOWN = 3
# Rows that have less than this of the numbers up to their largest were drawn, and not numbered anew.
DRAWN = 0.6
# The gap after a random 100 rows is over this many times their widest other gap once in 177,000 draws.
LAST_GAP = 3
NUMBERED_APART = (
    "number their rows differently, so a number may not be the same protein in both. Give the proteins' ids or, if "
    "these numbers are ids, name the column or index 'id' in both"
)


def index_id_map(rows: Iterable[tuple[str, ...]]) -> IdMap:
    return by_key((name, row) for row in rows for name in row)


@dataclass(frozen=True)
class Match:
    """For each of our rows: its place among theirs or -1, and whether that is because its ids fit more than one way."""

    places: np.ndarray
    ambiguous: np.ndarray

    @property
    def found(self) -> np.ndarray:
        return self.places >= 0


class Names:
    """The names that each row of a table goes by. A row with no key has none."""

    def __init__(self, table: "pa.Table", id_map: IdMap) -> None:
        self.keys: list[str | None] = table["key"].to_pylist()
        self.places = {key: place for place, key in enumerate(self.keys) if key}
        self._aliases, self._id_map = table["aliases"], id_map

    def mapped(self) -> Iterator[tuple[int, str]]:
        """What the id map calls each key."""
        return ((place, name) for key, place in self.places.items() for name in self._synonyms(key))

    def aliases(self) -> Iterator[tuple[int, str]]:
        """Each alias, and what the id map calls it."""
        for place, aliases in enumerate(self._aliases.to_pylist()):
            for alias in aliases.split("|") if aliases and self.keys[place] else ():
                yield from ((place, name) for name in (alias, *self._synonyms(alias)))

    def _synonyms(self, name: str) -> Iterable[str]:
        return (other for row in self._id_map.get(name, ()) for other in row)


def in_step(ours: "pa.Table", theirs: "pa.Table") -> bool:
    """Whether both list the same proteins in the same order, as the columns of one table do, and so need no join."""
    return len(ours) > 0 and not ours["key"].null_count and ours["key"].equals(theirs["key"])


def has_aliases(table: "pa.Table") -> bool:
    return table["aliases"].null_count < len(table)


def match(ours: "pa.Table", theirs: "pa.Table", id_map: IdMap) -> Match:
    """One to one: by key, then through the id map, then by one side's alias for the other's key.

    Two aliases never join each other, since unrelated proteins share gene synonyms.
    """
    import pyarrow.compute as pc

    from predictors.formats.arrays import numbers

    places, ambiguous = np.full(len(ours), -1), np.zeros(len(ours), dtype=bool)
    if in_step(ours, theirs):
        return Match(np.arange(len(ours)), ambiguous)
    if numbered_apart(ours, theirs):
        return Match(places, ambiguous)
    same = pc.index_in(ours["key"].combine_chunks(), value_set=theirs["key"].combine_chunks(), skip_nulls=True)
    if alike := len(same) - same.null_count:
        places[numbers(pc.is_valid(same))] = numbers(same.drop_null())
    if alike < min(len(ours), len(theirs)) and (id_map or has_aliases(ours) or has_aliases(theirs)):
        first, second = Names(ours, id_map), Names(theirs, id_map)
        for names in (Names.mapped, Names.aliases):
            _join_unambiguous(_links(first, second, names), places, ambiguous)
    return Match(places, ambiguous & (places < 0))


def _links(ours: Names, theirs: Names, names: Callable[[Names], Iterator[tuple[int, str]]]) -> set[tuple[int, int]]:
    forth = {(place, theirs.places[name]) for place, name in names(ours) if name in theirs.places}
    return forth | {(ours.places[name], place) for place, name in names(theirs) if name in ours.places}


def _join_unambiguous(links: set[tuple[int, int]], places: np.ndarray, ambiguous: np.ndarray) -> None:
    """Rows that are already joined still count as rivals: their alias is not free for another row to take."""
    before, taken = places.tolist(), set(places.tolist())
    ours, theirs = Counter(row for row, _ in links), Counter(row for _, row in links)
    for row, place in links:
        if before[row] < 0:
            if ours[row] == theirs[place] == 1 and place not in taken:
                places[row] = place
            else:
                ambiguous[row] = True


def listed(table: "pa.Table", ids: Set[str], id_map: IdMap) -> np.ndarray:
    """The rows that any of `ids` may name. It errs towards too many, because it serves to keep proteins out."""
    names = Names(table, id_map)
    named = np.array([key in ids for key in names.keys], dtype=bool)
    named[[place for each in (names.mapped(), names.aliases()) for place, name in each if name in ids]] = True
    return named


def barely_match(joined: Match, theirs: "pa.Table") -> bool:
    return bool(joined.found.sum() < max(BARELY * min(len(joined.places), len(theirs)), 1))


def require_overlap(joined: Match, ours: "pa.Table", theirs: "pa.Table", names: tuple[str, str]) -> None:
    """Refuses a join that rests on a few ids, or on row numbers, which may well have matched by accident."""
    require_same_numbering(ours, theirs, names)
    if barely_match(joined, theirs):
        doubtful = f", and {joined.ambiguous.sum():,} more match ambiguously" if joined.ambiguous.any() else ""
        raise InputError(
            f"the ids barely match: {joined.found.sum():,} are shared{doubtful}. {names[0]} has {len(ours):,}, such "
            f"as {examples(ours)}; {names[1]} has {len(theirs):,}, such as {examples(theirs)}. If these are the same "
            "proteins under other names, join them with an id map"
        )


def numbered_apart(ours: "pa.Table", theirs: "pa.Table", *, any_order: bool = False) -> bool:
    """Whether a table's ids are row numbers that may mean other proteins in the other table.

    They may, as in `pd.Series(y_pred)` beside `y_test`, unless one table is a selection of the other's rows. That
    reaches about as far, and keeps their order unless it is a random draw, as a sample is known to be: `any_order`.
    """
    import pyarrow.compute as pc

    from predictors.formats.arrays import numbers

    if NUMBERED not in (ours.schema.metadata, theirs.schema.metadata):
        return False
    tables = sorted((ours, theirs), key=len)
    try:
        fewer, more = ids = [numbers(pc.cast(table["id"].combine_chunks(), "int64")) for table in tables]
    except ValueError:
        return False
    if not any(one.schema.metadata == NUMBERED and may_count_rows(own) for one, own in zip(tables, ids, strict=True)):
        return False
    shared = more[np.isin(more, fewer)]
    is_drawn = any_order or len(shared) == len(fewer) < DRAWN * fewer.max(initial=0)
    return not (is_drawn or np.array_equal(shared, fewer)) or _stops_short(fewer, more)


def _stops_short(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether our numbers end sooner than their gaps explain, as they do when fewer rows are numbered anew."""
    gaps = np.diff(np.flatnonzero(np.isin(np.union1d(ours, theirs), ours)), prepend=-1) - 1
    return may_count_rows(ours) and np.count_nonzero(theirs > ours.max()) > LAST_GAP * gaps.max()


def require_same_numbering(
    ours: "pa.Table", theirs: "pa.Table", names: tuple[str, str], *, any_order: bool = False
) -> None:
    if numbered_apart(ours, theirs, any_order=any_order):
        raise InputError(f"{names[0]} and {names[1]} {NUMBERED_APART}")


def examples(table: "pa.Table") -> str:
    return ", ".join(f"'{name[:40]}'" for name in table["id"].slice(0, SHOWN).to_pylist())
