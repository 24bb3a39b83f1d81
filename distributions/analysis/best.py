"""The one distribution to report for a set of proteins, from all their predictors' calls and any true labels."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from msgspec.structs import replace

from distributions.analysis.answers import ChosenSample, Comparison, Distribution, Forecast, LabelsUsed, Share
from distributions.analysis.labelled import Labelled
from distributions.analysis.remainder import problem_of
from distributions.stats.choosing import choose, widths_after
from distributions.stats.estimate import Bounded
from distributions.stats.estimators import fit, label_estimators, runs_with
from distributions.stats.label_problem import Fitted, LabelProblem, fit_best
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
    """All that is known of some proteins' classes.

    Where a sample could not reach them all, each of `parts` has proteins that had the same chance, and is fitted alone.
    Otherwise the `whole` is the only part.
    """

    labelled: Labelled
    whole: LabelProblem
    parts: Sequence[LabelProblem]
    notes: list[Note]

    def into(self, comparison: Comparison) -> Comparison:
        """The comparison with the estimates that the labels give. Each method's own result stays as it is."""
        if not (self.whole.is_known | self.whole.is_sampled).any():
            unused = Note("no-labels", "No protein has a true label yet, so the best estimate is from the calls alone.")
            return replace(comparison, notes=[*self.notes, unused, *comparison.notes])
        return replace(
            comparison,
            classes=list(dict.fromkeys([*comparison.classes, *self.labelled.classes])),
            best=self.best(),
            best_from=[one.name for one in self.labelled.members],
            labels=self.labels(),
            notes=[*self.notes, *comparison.notes],
        )

    def best(self, groups: Mapping[str, str] | None = None) -> Distribution:
        """The best estimate. With `groups`, which give each class its coarser one, the shares are added up."""
        return self._distribution(self._best_fits, groups)

    def labels(self, groups: Mapping[str, str] | None = None) -> LabelsUsed:
        """How many labels there are, and what each plugin that needs them estimates. `groups` are as for `best`."""
        return LabelsUsed(
            proteins=len(self.labelled.table),
            known=int(self.whole.is_known.sum()),
            known_from=[one.name for one in self.labelled.truth.known],
            checked=round(self.whole.checks.found.sum()),
            unsettled=int(self.whole.checks.unsettled.sum()),
            estimates={name: self._distribution(fits, groups) for name, fits in self._plugin_fits.items()},
        )

    def sample(self, n: int, seed: int | None) -> ChosenSample:
        """The `n` proteins that are most worth checking next, with the forecast. With 0, only that."""
        ids = self.choose(n, seed) if n else []
        return ChosenSample(ids=ids, forecast=self._forecast({*FORECAST_CHECKS, n} - {0}), notes=self.notes)

    def choose(self, n: int, seed: int | None, taken: Set[str] = frozenset()) -> list[str]:
        """The ids of `n` proteins to check, none of them labelled or `taken`. The order of the calls plays no part."""
        proteins, free = self.labelled.table.proteins.filter(arrow(~self.whole.is_known)), self.whole.is_free
        if taken:
            free = free & np.array([id not in taken for id in proteins["id"].to_pylist()], dtype=bool)
        if n not in range(1, free.sum() + 1):
            raise InputError(f"{free.sum():,} proteins are left to check, so a sample cannot have {n:,}")
        if seed is not None and seed < 0:
            raise InputError("a seed is a whole number from 0 up")
        order = numbers(pc.sort_indices(proteins["key"].combine_chunks())).astype(int)
        chosen = choose(self.whole.patterns, order[free[order]], n, np.random.default_rng(seed))
        return proteins["id"].take(arrow(chosen)).to_pylist()

    def _forecast(self, checks: Set[int]) -> list[Forecast]:
        """The intervals now, and after each number of further checks that there are proteins for."""
        now, classes, free = self.best(), self.whole.classes, self.whole.is_free.sum()
        forecasts = [Forecast(0, {name: now[name].high - now[name].low for name in classes})]
        for n in sorted(n for n in checks if n <= free):
            widths = sum(widths_after(part, n / free) @ _adding(part.classes, classes) for part in self.parts)
            forecasts.append(
                Forecast(n, dict(zip(classes, np.divide(widths, len(self.labelled.table)).tolist(), strict=True)))
            )
        return forecasts

    @cached_property
    def _best_fits(self) -> list[Fitted]:
        return list(map(fit_best, self.parts))

    @cached_property
    def _plugin_fits(self) -> dict[str, list[Fitted]]:
        return {
            name: [fit(one, part, part.classes) for part in self.parts]
            for name, one in label_estimators().items()
            if all(runs_with(one, part.available) for part in self.parts)
        }

    def _distribution(self, fits: Sequence[Fitted], groups: Mapping[str, str] | None) -> Distribution:
        """The shares of all proteins: the known ones as they are, and the others by their part's fit."""
        groups = groups or {name: name for name in self.labelled.classes}
        names, whole = list(dict.fromkeys(groups.values())), self.whole

        def adding(problem: LabelProblem) -> np.ndarray:
            return _adding([groups[name] for name in problem.classes], names)

        each = [found.bounds(adding(part)) for part, found in zip(self.parts, fits, strict=True)]
        sizes = [part.unknown for part in self.parts]
        # The parts share their matrices' errors, so the ends of their intervals add up.
        rest = Bounded(*np.average(each, axis=0, weights=sizes)) if len(each) > 1 else each[0]
        certain = whole.truth[whole.is_known].sum(axis=0) @ adding(whole)
        figures = np.column_stack(rest.beside(certain, whole.unknown)).clip(0, 1)
        return {name: Share(*own) for name, own in zip(names, figures.tolist(), strict=True)}


def _adding(names: Sequence[str], totals: Sequence[str]) -> np.ndarray:
    """The matrix that adds up figures under `names` into those under `totals`."""
    return np.array([[name == total for total in totals] for name in names], dtype=float)


def gather(labelled: Labelled) -> Evidence:
    whole, notes = problem_of(labelled)
    parts, groups = [whole], labelled.drawn_alike()
    if len(groups) > 1 and max(map(np.count_nonzero, groups)) < NEARLY_ALL * whole.unknown:
        parts = [problem_of(labelled.part(group))[0] for group in groups]
        notes.append(NOT_DRAWN)
    if unsettled := int(whole.checks.unsettled.sum()):
        share = f"{unsettled:,} of the {whole.is_sampled.sum():,} sampled proteins"
        why = "marked ?, or left blank above a filled row"
        notes.append(Note("unsettled", f"{share} could not be settled ({why}), which widens the intervals."))
    return Evidence(labelled, whole, parts, [*labelled.notes, *notes])
