"""Calls beside an experimental reference: the proteins that can be scored, and why the others cannot."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import compress

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from distributions.analysis.joins import SHOWN, IdMap, examples, listed, match, require_overlap
from distributions.stats.ensembles.votes import distinct_rows, rounded, spread
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, UnmappedLabels
from predictors.domain.matrix import ALL_OF, NO_CALL, ONE_OF, Matrix
from predictors.formats.arrays import numbers

# A reference protein that is left out is counted once, under the first of these that applies.
REASONS = {
    "no_label": "no label",
    "several_classes": "several classes",
    "ambiguous_id": "an id that fits more than one protein",
    "not_predicted": "not among the predictions",
    "excluded": "on the list to exclude",
    "trained_on": "used to train the ensemble",
    "in_matrix": "used to build the matrix",
    "not_shared": "left out for another method",
}


def called_classes(column: pa.ChunkedArray, labels: LabelMap) -> np.ndarray:
    """Proteins by the scheme's classes: true where any of a protein's labels stands for the class."""
    encoded = pc.dictionary_encode(column.combine_chunks(), null_encoding="encode")
    cells: list[list[str]] = [cell.split(ALL_OF) if cell else [] for cell in encoded.dictionary.to_pylist()]
    meanings = {label: labels.classes(label) for cell in cells for label in cell}
    if unmapped := [label for label, classes in meanings.items() if classes is None]:
        raise UnmappedLabels(unmapped, labels.scheme)
    meant = [{name for label in cell for name in meanings[label] or ()} for cell in cells]
    distinct = np.array([[name in names for name in labels.scheme.names] for names in meant], dtype=bool)
    return distinct[numbers(encoded.indices)]


def call_name(called: np.ndarray, classes: Sequence[str]) -> str:
    """One protein's row in a matrix: a class, several joined by `ONE_OF`, or `NO_CALL`."""
    return ONE_OF.join(compress(classes, called)) or NO_CALL


def call_names(called: np.ndarray, classes: Sequence[str]) -> list[str]:
    firsts, codes = distinct_rows(called)
    names = [call_name(row, classes) for row in called[firsts]]
    return [names[code] for code in codes.tolist()]


class Tally(msgspec.Struct):
    """What became of a reference's proteins. `matched` are among the predictions, and `left_out` goes by reason."""

    reference: int
    predictions: int
    matched: int
    used: int
    left_out: dict[str, int]


@dataclass(frozen=True)
class Sample:
    """The proteins that are scored, in the order of their ids, so that the order of a file changes nothing.

    `rows` are their places among the predictions, `places` is true for each one's observed `classes`, and `keys` are
    what the reference and the predictions call them.
    """

    classes: tuple[str, ...]
    rows: np.ndarray
    places: np.ndarray
    keys: list[tuple[str, str]]
    tally: Tally

    @property
    def observed(self) -> list[str]:
        return call_names(self.places, self.classes)

    def called(self, predictions: pa.Table, labels: LabelMap) -> np.ndarray:
        """The classes of each protein's main label, under which it counts in results too."""
        return called_classes(predictions["label"], labels)[self.rows]

    def matrix(self, called: np.ndarray) -> Matrix:
        """The confusion matrix of the sample's calls, without classes that are neither called nor observed.

        A protein in `k` classes is `1/k` in each. Classes are rounded first, so that their totals hold.
        """
        if len(seen := set(compress(self.classes, self.places.sum(axis=0)))) < 2:
            raise InputError(f"all {len(self.rows):,} usable proteins are {seen.pop()}, and a matrix needs two classes")
        calls = call_names(called, self.classes)
        kept = np.isin(self.classes, [*seen, *set(calls)])
        classes = list(compress(self.classes, kept))
        rows = [*classes, *sorted(set(calls) - {*classes, NO_CALL}), NO_CALL]
        row_of, cells = {name: place for place, name in enumerate(rows)}, np.zeros((len(rows), len(classes)))
        np.add.at(cells, [row_of[call] for call in calls], spread(self.places[:, kept]))
        totals = rounded(cells.sum(axis=0), len(calls))
        counts = np.column_stack([rounded(column, total) for column, total in zip(cells.T, totals, strict=True)])
        several = Counter(names for names in self.observed if ALL_OF in names)
        return Matrix.of(rows, classes, counts, dict(several.most_common()))

    def listing(self, called: np.ndarray) -> list[list[str]]:
        """For each protein: both its ids, its call and its observed class."""
        rows = zip(self.keys, call_names(called, self.classes), self.observed, strict=True)
        return [[*keys, predicted, observed] for keys, predicted, observed in rows]


class Reference:
    """Observed classes, to score calls against. `excluded` are ids that the user wants left out."""

    def __init__(self, table: pa.Table, labels: LabelMap, id_map: IdMap, excluded: Set[str] = frozenset()):
        self.table, self.id_map, self.excluded = table, id_map, excluded
        self.classes = labels.scheme.names
        self.observed = called_classes(table["labels"], labels)

    def sample(self, predictions: pa.Table, name: str, known: Mapping[str, Set[str]] | None = None) -> Sample:
        """The proteins that can be scored. `known` holds further ids to leave out, under one of the `REASONS`."""
        joined = match(self.table, predictions, self.id_map)
        require_overlap(joined, self.table, predictions, ("The reference", name))
        keys = self.table["key"].to_pylist()
        out = {
            "no_label": ~self.observed.any(axis=1),
            # Only 0.1.0 left these out, and its clients read the count.
            "several_classes": np.zeros(len(keys), dtype=bool),
            "ambiguous_id": joined.ambiguous | np.array([key is None for key in keys]),
            "not_predicted": ~joined.found,
        }
        for reason, ids in {"excluded": self.excluded, **(known or {})}.items():
            if ids:
                ours, theirs = listed(self.table, ids, self.id_map), listed(predictions, ids, self.id_map)
                if reason == "excluded" and not (ours.any() or theirs.any()):
                    raise self._nothing_excluded()
                out[reason] = ours | (joined.found & theirs[joined.places])
        usable, left_out = np.ones(len(keys), dtype=bool), {}
        for reason, proteins in out.items():
            left_out[reason] = int(np.count_nonzero(usable & proteins))
            usable &= ~proteins
        if not usable.any():
            raise InputError(f"none of the reference's proteins is left to score ({explained(left_out)})")
        used = sorted(np.flatnonzero(usable).tolist(), key=keys.__getitem__)
        rows, their_keys = joined.places[used], predictions["key"].to_pylist()
        tally = Tally(
            reference=len(keys),
            predictions=len(predictions),
            matched=int(joined.found.sum()),
            used=len(used),
            left_out=left_out,
        )
        both = [(keys[place], their_keys[row]) for place, row in zip(used, rows.tolist(), strict=True)]
        return Sample(self.classes, rows, self.observed[used], both, tally)

    def _nothing_excluded(self) -> InputError:
        some = ", ".join(f"'{name[:40]}'" for name in sorted(self.excluded)[:SHOWN])
        return InputError(
            f"none of the ids to exclude, such as {some}, is in the predictions or in the reference, which has "
            f"{examples(self.table)}. Give the proteome an id map, or leave the list out if there is no overlap"
        )


def explained(left_out: Mapping[str, int]) -> str:
    return "; ".join(f"{words}: {left_out[reason]:,}" for reason, words in REASONS.items() if left_out.get(reason))
