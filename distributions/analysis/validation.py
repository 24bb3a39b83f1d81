"""Figure 1 of the 2018 paper: how far each method's raw and corrected shares are from the observed ones."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

import msgspec
import numpy as np
import pyarrow as pa

from distributions.analysis.answers import Distribution
from distributions.analysis.census import Plan, count_part
from distributions.analysis.reference import Reference, Sample, Tally
from distributions.analysis.wording import series
from distributions.stats.correction import Correction
from distributions.stats.distances import distance, metric_named
from distributions.stats.ensembles.votes import spread
from distributions.stats.estimate import DRAWS, Estimate, interval
from distributions.stats.estimators import estimators
from distributions.stats.sampling import normalised
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap
from predictors.domain.notes import Note
from predictors.domain.performance import Spread

# A correction is closer, or farther, only if it changes the raw distance by at least this part of it.
WORTHWHILE = 0.1
# A method that would leave the others less than this part of their proteins is scored on its own, and not ranked.
ENOUGH = 0.25
# How often a reference of other proteins may be taken for a matrix's benchmark.
FALSE_ALARMS = 1e-4
# The databases that most published benchmarks, and most references, take their labels from.
DATABASES = re.compile(r"(?i)(?P<uniprot>uniprot|swiss[- _]?prot)|(?P<atlas>protein atlas|\bhpa\b)")

UNKNOWN_OVERLAP = Note(
    "unknown-overlap",
    "The proteins behind the matrix are not known, so they could not be left out. If the reference shares some, the "
    "check is circular and the corrected distances are too small.",
)
CIRCULAR = Note(
    "circular",
    "This check is circular: the reference has the same source as the matrix's benchmark, or repeats its counts, so "
    "the matrix was measured on many of these very proteins. Validate against another reference.",
)
OTHER_PROTEINS = Note("other-proteins", "It shares too few proteins with the other methods, so it is not ranked.")


class Skipped(msgspec.Struct):
    """A method that could not be validated."""

    name: str
    problem: str


class ValidationRow(msgspec.Struct, kw_only=True):
    """One method against a reference. `distance` goes by estimate, and without a matrix has only `raw`.

    `gain` is the raw distance less the default estimate's. Its interval and the `intervals` of the distances cover
    chance in which proteins the reference has.
    """

    name: str
    prediction_set: int
    matrix: int | None
    proteins: int
    uncalled: int
    distance: dict[str, float | None]
    intervals: dict[str, Spread]
    gain: Spread | None = None
    observed: Distribution
    estimates: dict[str, Distribution]
    tally: Tally
    notes: list[Note]

    @property
    def is_fair(self) -> bool:
        """Whether it is corrected, and may be ranked among the others."""
        return bool(self.gain) and not {CIRCULAR.code, OTHER_PROTEINS.code} & {note.code for note in self.notes}

    @property
    def outcome(self) -> str:
        """What correcting did: closer, farther, or no clear change."""
        if not self.gain:
            return ""
        clear = self.gain.low * self.gain.high > 0 and abs(self.gain.value) >= WORTHWHILE * self.intervals["raw"].value
        return "no clear change" if not clear else "closer" if self.gain.value > 0 else "farther"


class ValidationReport(msgspec.Struct):
    classes: Sequence[str] = ()
    rows: list[ValidationRow] = []
    skipped: list[Skipped] = []


@dataclass
class ValidatedSet:
    """One set's `calls` beside a reference, with the `plan` of the whole set's result.

    `left_out` are the ids that it has seen, by reason. It lacks `in_matrix` if those are not known.
    """

    name: str
    prediction_set: int
    plan: Plan
    labels: LabelMap
    calls: pa.Table
    reference: Reference
    left_out: Mapping[str, Set[str]]

    def __post_init__(self) -> None:
        self.sample, chosen = self.reference.sample(self.calls, self.name, self.left_out), self.plan.candidate
        self.usable = {key for key, _ in self.sample.keys}
        self.overlap_unknown = bool(chosen) and "in_matrix" not in self.left_out
        # Matrices of one benchmark are of the same proteins, so what shows for one holds for all.
        self.benchmark = chosen and (chosen.benchmark, chosen.organisms)

    def is_circular(self, source: str) -> bool:
        called = self.sample.called(self.calls, self.labels)
        return _same_database(self.plan, source) or _repeats_matrix(self.plan, self.sample, called)

    def scored(self, shared: Set[str], circular: bool, metric: str) -> ValidationRow:
        """Its row: on the `shared` proteins if it has them all, and else on its own."""
        sample, ranked = self.sample, shared <= self.usable
        if ranked and (others := self.usable - shared):
            sample = self.reference.sample(self.calls, self.name, {**self.left_out, "not_shared": others})
        correction, shares = self._corrected(sample), spread(sample.places).mean(axis=0)
        observed = Estimate(sample.classes, shares, shares[None])
        intervals, gain = _distances(
            correction, observed, _chance(sample, sample.called(self.calls, self.labels)), metric
        )
        notes = [CIRCULAR if circular else UNKNOWN_OVERLAP] * self.overlap_unknown + [OTHER_PROTEINS] * (not ranked)
        return ValidationRow(
            name=self.name,
            prediction_set=self.prediction_set,
            matrix=int(self.plan.candidate.key) if self.plan.candidate else None,
            proteins=sample.tally.used,
            uncalled=correction.uncalled,
            distance=dict.fromkeys(estimators()) | {name: one.value for name, one in intervals.items()},
            intervals=intervals,
            gain=gain,
            observed=msgspec.convert(observed.to_json(), Distribution),
            estimates=msgspec.convert(correction.to_json()["estimates"], dict[str, Distribution]),
            tally=sample.tally,
            notes=notes + [note for note in correction.notes if note.code != "partial"],
        )

    def _corrected(self, sample: Sample) -> Correction:
        cells = self.calls[self.plan.column].to_pylist()
        counts, uncalled = count_part((cells[row] for row in sample.rows), self.plan)
        inputs = msgspec.structs.replace(self.plan.inputs, counts=dict(sorted(counts.items())), uncalled=uncalled)
        return replace(self.plan, inputs=inputs).run()


def validate(methods: Sequence[ValidatedSet], skipped: list[Skipped], source: str, metric: str) -> ValidationReport:
    """Scores methods on the same proteins. `source` is the reference's name, which may show that this is circular."""
    rows, shared = [], _shared_proteins([method.usable for method in methods]) if methods else set()
    circular = {method.benchmark for method in methods if method.overlap_unknown and method.is_circular(source)}
    for method in methods:
        try:
            rows.append(method.scored(shared, method.benchmark in circular, metric))
        except InputError as error:
            skipped = [*skipped, Skipped(method.name, str(error))]
    if not rows:
        causes = "; ".join(f"{one.name}: {one.problem}" for one in skipped[:3])
        raise InputError(f"no method could be validated. {causes}")
    return ValidationReport(methods[0].reference.classes, rows, skipped)


def _shared_proteins(usable: Sequence[Set[str]]) -> Set[str]:
    """The proteins on which methods are ranked, from those that each could be scored on."""
    largest, *others = sorted(usable, key=len, reverse=True)
    shared = largest
    for own in others:
        if len(shared & own) >= ENOUGH * len(largest):
            shared = shared & own
    return shared


def _chance(sample: Sample, called: np.ndarray) -> np.ndarray:
    """Draws of how far other proteins would move the calls against the truth. One with no call is like the rest."""
    calls = spread(called)
    calls[~called.any(axis=1)] = normalised(calls.sum(axis=0))
    covariance = np.cov((calls - spread(sample.places)).T, ddof=0) / len(calls)
    return np.random.default_rng(0).multivariate_normal(np.zeros(len(covariance)), covariance, DRAWS, method="eigh")


def _distances(
    correction: Correction, observed: Estimate, chance: np.ndarray, metric: str
) -> tuple[dict[str, Spread], Spread | None]:
    """Each estimate's distance, and the default's gain. A correction is taken to move by `chance`, like the calls."""
    points = {name: one.regroup({}, observed.classes).fraction for name, one in correction.estimates.items()}
    moved = {name: Estimate(observed.classes, point, (point + chance).clip(0)) for name, point in points.items()}
    distances = {name: distance(estimate, observed, metric) for name, estimate in moved.items()}
    if correction.default == "raw":
        return distances, None
    gain = np.array(distances["raw"].value - distances[correction.default].value)
    raw, default = (metric_named(metric)(moved[name].draws, observed.fraction) for name in ("raw", correction.default))
    return distances, Spread(*map(float, (gain, *interval(gain, raw - default))))


def _same_database(plan: Plan, reference: str) -> bool:
    """Whether a matrix's benchmark is of this organism, and names first the database that the reference's name does."""
    used = plan.inputs.matrix
    assert used
    ours, theirs = DATABASES.search(reference), DATABASES.search(used.benchmark)
    return bool(ours and theirs and ours.lastgroup == theirs.lastgroup) and not used.other_organisms


def _repeats_matrix(plan: Plan, sample: Sample, called: np.ndarray) -> bool:
    """Whether the calls on a reference are more like the matrix than those on other proteins could be.

    Each observed class gets a chi-squared test, read from its lower tail, so that relabelling a few hides nothing.
    """
    from scipy.special import chdtr, chdtrc

    matrix = plan.inputs.matrix_value()
    assert matrix
    groups, places = plan.inputs.groups, {name: n for n, name in enumerate(sample.classes)}
    benchmark = np.zeros((len(places), len(places)))
    for names, count in matrix.cells().items():
        if None not in (cell := tuple(places.get(groups.get(name, name)) for name in names)):
            benchmark[cell] += count
    single = called.sum(axis=1) == 1
    reference = called[single].T @ spread(sample.places[single])
    tails = []
    for ours, theirs in zip(reference.T, benchmark.T, strict=True):
        both = np.array([ours, theirs])[:, (ours + theirs) >= 10]
        if both.shape[1] > 1 and both.sum(axis=1).min() >= 20:
            expected = np.outer(both.sum(axis=1), both.sum(axis=0)) / both.sum()
            # Counts are whole, so a match to within half a protein is no better than one to half a protein.
            tails.append(chdtr(both.shape[1] - 1, (np.maximum((both - expected) ** 2, 0.25) / expected).sum()))
    return bool(tails) and chdtrc(2 * len(tails), -2 * np.log(np.maximum(tails, 1e-300)).sum()) < FALSE_ALARMS


def verdict(rows: Sequence[ValidationRow], titles: Mapping[str, str]) -> str:
    """Whether correcting helped, in a sentence or two."""
    if circular := [titles[row.name] for row in rows if CIRCULAR in row.notes]:
        warning = f"This is circular for {series(circular)}: the reference holds proteins behind the matrix. "
    else:
        warning = ""
    if not (fair := [row.outcome for row in rows if row.is_fair]):
        return warning + "It shows nothing about whether correcting helps."
    others = {"farther": "takes {} farther", "no clear change": "makes no clear change to {}"}
    counted = [words.format(fair.count(outcome)) for outcome, words in others.items() if outcome in fair]
    closer = f"brings {fair.count('closer')} of {len(fair)} corrected methods closer to the reference"
    unknown = any(UNKNOWN_OVERLAP in row.notes for row in rows if row.is_fair)
    doubt = " That holds only if the matrices were measured on other proteins, which is not known." * unknown
    return f"{warning}The default correction {series([closer, *counted])}.{doubt}"


def closest(rows: Sequence[ValidationRow], titles: Mapping[str, str]) -> str:
    """The corrected method that is nearest the reference, and those that chance could put ahead of it."""
    distances = {titles[row.name]: row.intervals["robust"] for row in rows if row.is_fair}
    if not distances:
        return ""
    (name, best), *others = sorted(distances.items(), key=lambda one: one[1].value)
    text = f"{name}, at {best.value:.3f} once corrected (95% interval {best.low:.3f} to {best.high:.3f})"
    rivals = series(other for other, own in others if own.low <= best.high)
    return text + (f", but not clearly closer than {rivals}." if rivals else ".")
