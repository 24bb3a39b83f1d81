"""Predictors' calls with true labels joined on by id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distributions.analysis.corrected import Corrected
from distributions.analysis.joins import IdMap, examples, match, require_overlap
from distributions.analysis.proteins import ProteinTable, line_up
from distributions.analysis.questions import AnyCorrected
from distributions.analysis.sheets import mangling
from distributions.analysis.truth import TrueLabels, Truth
from distributions.stats.estimate import all_classes
from distributions.stats.sampling import normalised
from predictors.domain.errors import InputError
from predictors.domain.labels import listed
from predictors.domain.notes import Note
from predictors.formats.arrays import arrow

IDS_NAMED = 5


@dataclass(frozen=True)
class Labelled:
    """Proteins with their calls and true labels.

    `marks` is true where a protein of the table is in one of `classes`. A sampled one with no mark is unsettled.
    """

    members: Sequence[Corrected]
    table: ProteinTable
    classes: tuple[str, ...]
    marks: np.ndarray
    is_known: np.ndarray
    is_sampled: np.ndarray
    truth: Truth
    notes: list[Note]
    is_whole: bool = True

    def part(self, chosen: np.ndarray) -> "Labelled":
        """The chosen proteins, and the known ones."""
        kept = chosen | self.is_known
        own = {"marks": self.marks[kept], "is_known": self.is_known[kept], "is_sampled": self.is_sampled[kept]}
        return replace(self, table=self.table.take(kept), is_whole=False, **own)

    def drawn_alike(self) -> list[np.ndarray]:
        """Marks each group of unknown proteins that the same sheets could draw."""
        groups = [~self.is_known]
        for drawable in self.truth.drawn_from:
            inside = match(self.table.proteins, drawable, self.table.id_map).found
            groups = [part for group in groups for part in (group & inside, group & ~inside) if part.any()]
        return groups

    def shares_in(self, classes: Sequence[str], proteins: np.ndarray) -> np.ndarray:
        """A row for each of these proteins. One that is in `k` classes counts as `1/k` in each."""
        return normalised(self.marks[proteins][:, [self.classes.index(name) for name in classes]].astype(float))


def witnesses(members: Sequence[AnyCorrected]) -> list[AnyCorrected]:
    """The results whose calls go with true labels: one of each predictor, whether or not it has a matrix."""
    wholes = [one for one in members if not one.result.partial]
    # An ensemble says nothing that its members do not.
    kinds = ("computational", "ensemble", "experimental")
    kind = min((one.result.kind for one in wholes), key=kinds.index, default=None)
    chosen: list[Corrected] = []
    for one in sorted(wholes, key=lambda one: (not one.correction.matrix, -one.recency)):
        if one.result.kind == kind and not any(map(one.same_predictor, chosen)):
            chosen.append(one)
    return [one for one in wholes if one in chosen]


def join_labels(tables: Mapping[Corrected, pa.Table], truth: Truth, id_map: IdMap) -> Labelled:
    """`tables` hold the calls of each result."""
    sources = [*truth.known, *filter(None, [truth.sample])]
    table = _lined_up({one.name: calls for one, calls in tables.items()}, sources, id_map)
    notes = list(table.notes)
    members = [one for one in tables if one.name in table.tables]
    classes = all_classes([one.correction.classes for one in members] + [one for each in sources for one in each.found])
    marks, is_sampled = np.zeros((len(table), len(classes)), dtype=bool), np.zeros(len(table), dtype=bool)
    for source in truth.known:
        joined = match(source.table, table.proteins, id_map)
        require_overlap(joined, source.table, table.proteins, (source.name, "the table of calls"))
        own = source.marks(classes)
        marks[joined.places[joined.found]] |= own[joined.found]
        if lost := _ids(source.table, ~joined.found & own.any(axis=1)):
            what = f"{len(lost):,} labelled ids of {source.name} name no protein of the predictions, and are left out"
            notes.append(Note("known-unmatched", f"{what}: {listed(lost, IDS_NAMED)}."))
    is_known = marks.sum(axis=1) > 0
    if sample := truth.sample:
        places = _places(sample, table)
        if lost := _ids(sample.table, places < 0):
            if truth.strict:
                cause = f"no protein has the id {listed(lost)}; the calls have ids such as {examples(table.proteins)}"
                raise InputError(cause + mangling(lost), file=sample.name)
            what = f"{len(lost):,} sampled proteins are no longer among the predictions, and are left out"
            notes.append(Note("sample-unmatched", f"{what}: {listed(lost, IDS_NAMED)}."))
        own, places = sample.marks(classes)[places >= 0], places[places >= 0]
        is_sampled[places] = True
        disputed = is_known[places] & own.any(axis=1) & ~(own & marks[places]).any(axis=1)
        if ids := table.proteins["id"].take(arrow(places[disputed])).to_pylist():
            message = f"The sample contradicts the known labels, which count, on {listed(ids, IDS_NAMED)}."
            notes.append(Note("labels-disagree", message))
        marks[places[~is_known[places]]] = own[~is_known[places]]
    return Labelled(members, table, classes, marks, is_known, is_sampled, truth, notes)


def _lined_up(tables: Mapping[str, pa.Table], sources: Sequence[TrueLabels], id_map: IdMap) -> ProteinTable:
    """Joins the predictors' calls.

    If they name their proteins differently, the one that names them as the labels do stands alone.
    """
    try:
        return line_up(tables, id_map)
    except InputError as error:

        def labelled(name: str) -> tuple[int, int]:
            return sum(match(one.table, tables[name], id_map).found.sum() for one in sources), len(tables[name])

        name = max(tables, key=labelled)
        table = line_up({name: tables[name]}, id_map)
        alone = Note("one-predictor", f"The best estimate uses only {name}, because {error}.")
        return replace(table, notes=[alone, *table.notes])


def _places(sample: TrueLabels, table: ProteinTable) -> np.ndarray:
    """Each sampled protein's place in the table, or -1. A whole id counts first, since accessions can collide."""
    exact = pc.index_in(sample.table["id"], value_set=table.proteins["id"].combine_chunks())
    keys = pc.coalesce(table.proteins["key"].take(exact), sample.table["key"])
    keyed = sample.table.set_column(sample.table.column_names.index("key"), "key", keys)
    # A sample is drawn from these proteins, so their row numbers name them in any order.
    places = match(keyed, table.proteins.replace_schema_metadata(), table.id_map).places
    _, firsts, times = np.unique(places, return_index=True, return_counts=True)
    if twice := [row for row in firsts[times > 1] if places[row] >= 0]:
        ids = _ids(sample.table, places == places[twice[0]])
        raise InputError(f"{listed(ids)} are one protein; list it once", file=sample.name)
    return places


def _ids(table: pa.Table, chosen: np.ndarray) -> list[str]:
    return table["id"].filter(arrow(chosen)).to_pylist()
