"""The one distribution to report for a set of proteins, from all their predictors' calls and any true labels."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from distributions.analysis.answers import ChosenSample, Comparison, Distribution, Forecast, LabelsUsed, Share
from distributions.analysis.corrected import Corrected
from distributions.analysis.joins import IdMap
from distributions.analysis.labelled import Labelled, join_labels
from distributions.analysis.remainder import Remainder, remainder_of
from distributions.analysis.truth import Truth
from distributions.stats.checked import Bounded, Checks, Shared, checked_shares
from distributions.stats.choosing import choose, expected_checks
from distributions.stats.estimate import Estimate, interval
from distributions.stats.patterns import Patterns, patterns_of
from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.arrays import arrow, numbers

FORECAST_CHECKS = (50, 100, 200, 400)
# A sample speaks for all proteins if it was drawn from this much of them.
NEARLY_ALL = 0.99
NOT_DRAWN = Note(
    "sample-of-part",
    "Some proteins could not be drawn for a sheet, having been added later or known at the time. They are estimated "
    "apart from its sample, which widens the intervals.",
)


@dataclass(frozen=True)
class Evidence:
    """All that is known of some proteins' classes. `patterns`, `checks` and `rest` are of those that are not known.

    Where a sample could not reach them all, each of `parts` has proteins that had the same chance, and is fitted alone.
    """

    labelled: Labelled
    rest: Remainder
    patterns: Patterns
    checks: Checks
    parts: Sequence["Evidence"] = ()

    @property
    def notes(self) -> list[Note]:
        notes = [*self.labelled.notes, *self.rest.notes, *[NOT_DRAWN] * bool(self.parts)]
        if unsettled := self.used.unsettled:
            share = f"{unsettled:,} of the {unsettled + self.used.checked:,} sampled proteins"
            why = "marked ?, or left blank above a filled row"
            notes.append(Note("unsettled", f"{share} could not be settled ({why}), which widens the intervals."))
        return notes

    @property
    def used(self) -> LabelsUsed:
        return LabelsUsed(
            proteins=len(self.labelled.table),
            known=int(self.labelled.is_known.sum()),
            known_from=self.labelled.known_from,
            checked=round(self.checks.found.sum()),
            unsettled=int(self.checks.unsettled.sum()),
        )

    def into(self, comparison: Comparison) -> Comparison:
        """The comparison with the best estimate that the labels give. Each method's own result stays as it is."""
        used = self.used
        if not (used.known or used.checked or used.unsettled):
            unused = Note("no-labels", "No protein has a true label yet, so the best estimate is from the calls alone.")
            return replace(comparison, notes=[*self.notes, unused, *comparison.notes])
        return replace(
            comparison,
            classes=list(dict.fromkeys([*comparison.classes, *self.labelled.classes])),
            best=self.best(),
            best_from=[one.name for one in self.labelled.members],
            labels=used,
            notes=[*self.notes, *comparison.notes],
        )

    def sample(self, n: int, seed: int | None) -> ChosenSample:
        """The `n` proteins that are most worth checking next, with the forecast. With 0, only that."""
        ids = self.choose(n, seed) if n else []
        return ChosenSample(ids=ids, forecast=self._forecast({*FORECAST_CHECKS, n} - {0}), notes=self.notes)

    def best(self, groups: Mapping[str, str] | None = None) -> Distribution:
        """The best estimate. With `groups`, which give each class its coarser one, the shares are added up."""
        groups = groups or {name: name for name in self.labelled.classes}
        names = list(dict.fromkeys(groups.values()))

        def adding(classes: Sequence[str]) -> np.ndarray:
            return np.array([[groups[name] == group for group in names] for name in classes], dtype=float)

        parts, labelled = self.parts or [self], self.labelled
        sizes = [len(part.patterns.of_protein) for part in parts]
        # The parts share their matrices' errors, so the ends of their intervals add up.
        each = [part._unknown(groups, names, adding(part.rest.classes)) for part in parts]
        rest = Bounded(*np.average(each, axis=0, weights=sizes)) if self.parts else each[0]
        certain = labelled.shares_in(self.rest.classes, labelled.is_known).sum(axis=0) @ adding(self.rest.classes)
        whole = np.column_stack(rest.beside(certain, sum(sizes))).clip(0, 1)
        return {name: Share(*figures) for name, figures in zip(names, whole.tolist(), strict=True)}

    def choose(self, n: int, seed: int | None, taken: Set[str] = frozenset()) -> list[str]:
        """The ids of `n` proteins to check, none of them labelled or `taken`. The order of the calls plays no part."""
        proteins = self.labelled.table.proteins.filter(arrow(~self.labelled.is_known))
        free = self._free
        if taken:
            free = free & np.array([id not in taken for id in proteins["id"].to_pylist()], dtype=bool)
        if n not in range(1, free.sum() + 1):
            raise InputError(f"{free.sum():,} proteins are left to check, so a sample cannot have {n:,}")
        if seed is not None and seed < 0:
            raise InputError("a seed is a whole number from 0 up")
        order = numbers(pc.sort_indices(proteins["key"].combine_chunks())).astype(int)
        chosen = choose(self.patterns, order[free[order]], n, np.random.default_rng(seed))
        return proteins["id"].take(arrow(chosen)).to_pylist()

    def _forecast(self, checks: Set[int]) -> list[Forecast]:
        """The intervals now, and after each number of further checks that there are proteins for."""
        now, classes, free = self.best(), self.rest.classes, self._free.sum()
        forecasts = [Forecast(0, {name: now[name].high - now[name].low for name in classes})]
        for n in sorted(n for n in checks if n <= free):
            each = [part._doubtful_after(n / free) for part in self.parts or [self]]
            widths = {name: sum(one.get(name, 0) for one in each) / len(self.labelled.table) for name in classes}
            forecasts.append(Forecast(n, widths))
        return forecasts

    def _doubtful_after(self, part: float) -> dict[str, float]:
        """The width of each class's interval, in proteins, once this part of the free ones is checked."""
        free, checks = np.flatnonzero(self._free), self.checks
        if n := round(part * len(free)):
            checks = expected_checks(self.patterns, checks, free, n, self._shared.bounds().fraction)
        _, low, high = checked_shares(self.patterns, checks, self._start).bounds()
        return dict(zip(self.rest.classes, (len(self.patterns.of_protein) * (high - low)).tolist(), strict=True))

    @cached_property
    def _start(self) -> Bounded | None:
        return _bounded(self.rest.corrected) if self.rest.corrected else None

    @cached_property
    def _shared(self) -> Shared:
        return checked_shares(self.patterns, self.checks, self._start)

    @property
    def _free(self) -> np.ndarray:
        return ~self.labelled.is_sampled[~self.labelled.is_known]

    def _unknown(self, groups: Mapping[str, str], names: Sequence[str], adding: np.ndarray) -> Bounded:
        """The shares among the proteins that are not known."""
        if (corrected := self.rest.corrected) and not (self.checks.found.any() or self.checks.unsettled.any()):
            return _bounded(corrected.regroup(groups, names))
        return self._shared.bounds(adding)


def _bounded(estimate: Estimate) -> Bounded:
    return Bounded(estimate.fraction, *interval(estimate.fraction, estimate.samples))


def witnesses(members: Sequence[Corrected]) -> list[Corrected]:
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


def gather(members: Sequence[Corrected], tables: Mapping[str, pa.Table], truth: Truth, id_map: IdMap = ()) -> Evidence:
    """Joins calls and true labels into evidence. `tables` hold the calls of each of `members`, by its name."""
    labelled = join_labels(members, tables, truth, id_map)
    groups = labelled.drawn_alike(truth.drawn_from)
    if len(groups) < 2 or max(map(np.count_nonzero, groups)) >= NEARLY_ALL * np.count_nonzero(~labelled.is_known):
        groups = []
    return _evidence(labelled, truth, [_evidence(labelled.part(group), truth) for group in groups])


def _evidence(labelled: Labelled, truth: Truth, parts: Sequence[Evidence] = ()) -> Evidence:
    rest = remainder_of(labelled, truth)
    if len(rest.classes) < 2:
        raise InputError(f"the calls and labels name only '{rest.classes[0]}'; say what else there is with a scheme")
    patterns = patterns_of(rest.classifiers, rest.corrected.fraction if rest.corrected else rest.counted)
    sampled = np.flatnonzero(labelled.is_sampled[~labelled.is_known])
    found = labelled.shares_in(rest.classes, labelled.is_sampled & ~labelled.is_known)
    return Evidence(labelled, rest, patterns, Checks.of(patterns, sampled, found), parts)
