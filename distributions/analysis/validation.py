"""Figure 1 of the 2018 paper: how far each method's raw and corrected shares are from the observed ones."""

import re
from collections.abc import Mapping, Sequence, Set

import msgspec
import numpy as np

from distributions.analysis.answers import Distribution
from distributions.analysis.census import Plan
from distributions.analysis.reference import Sample, Tally
from distributions.analysis.wording import series
from distributions.stats.correction import Correction
from distributions.stats.distances import distance, metric_named
from distributions.stats.estimate import DRAWS, Estimate, interval
from distributions.stats.estimators import estimators
from distributions.stats.sampling import normalised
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


def shared_proteins(usable: Sequence[Set[str]]) -> Set[str]:
    """The proteins on which methods are ranked, from those that each could be scored on."""
    largest, *others = sorted(usable, key=len, reverse=True)
    shared = largest
    for own in others:
        if len(shared & own) >= ENOUGH * len(largest):
            shared = shared & own
    return shared


def measure(correction: Correction, sample: Sample, called: np.ndarray, metric: str) -> dict[str, object]:
    """The numbers of a `ValidationRow`. `correction` is of the sample's calls, and `called` has each one's classes."""
    truth, calls = _weights(sample, called)
    shares = truth.mean(axis=0)
    observed = Estimate(sample.classes, shares, shares[None])
    # Other proteins would move the calls and the truth together. Each correction is taken to move with the calls.
    spread = np.cov((calls - truth).T, ddof=0) / len(truth)
    chance = np.random.default_rng(0).multivariate_normal(np.zeros_like(shares), spread, DRAWS, method="eigh")
    points = {name: one.regroup({}, sample.classes).fraction for name, one in correction.estimates.items()}
    moved = {name: Estimate(sample.classes, point, (point + chance).clip(0)) for name, point in points.items()}
    distances = {name: distance(estimate, observed, metric) for name, estimate in moved.items()}
    gain = None
    if correction.default != "raw":
        value = np.array(distances["raw"]["value"] - distances[correction.default]["value"])
        raw, default = (metric_named(metric)(moved[name].draws, shares) for name in ("raw", correction.default))
        gain = Spread(*map(float, (value, *interval(value, raw - default))))
    return {
        "proteins": len(truth),
        "uncalled": correction.uncalled,
        "distance": dict.fromkeys(estimators()) | {name: figure["value"] for name, figure in distances.items()},
        "intervals": distances,
        "gain": gain,
        "observed": observed.to_json(),
        "estimates": correction.to_json()["estimates"],
        "tally": sample.tally,
    }


def same_database(plan: Plan, reference: str) -> bool:
    """Whether a matrix's benchmark is of this organism, and names first the database that the reference's name does."""
    assert plan.candidate
    ours, theirs = DATABASES.search(reference), DATABASES.search(plan.candidate.benchmark)
    return bool(ours and theirs and ours.lastgroup == theirs.lastgroup) and not plan.other_organisms


def repeats_matrix(plan: Plan, sample: Sample, called: np.ndarray) -> bool:
    """Whether the calls on a reference are more like the matrix than those on other proteins could be.

    Each observed class gets a chi-squared test, read from its lower tail, so that relabelling a few hides nothing.
    """
    from scipy.special import chdtr, chdtrc

    assert plan.matrix
    groups, places = plan.scheme.groups.get(plan.fine.slug, {}), {name: n for n, name in enumerate(sample.classes)}
    benchmark = np.zeros((len(places), len(places)))
    for names, count in plan.matrix.cells().items():
        if None not in (cell := tuple(places.get(groups.get(name, name)) for name in names)):
            benchmark[cell] += count
    single = called.sum(axis=1) == 1
    reference = called[single].T @ _weights(sample, called)[0][single]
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
    rivals = series(other for other, spread in others if spread.low <= best.high)
    return text + (f", but not clearly closer than {rivals}." if rivals else ".")


def _weights(sample: Sample, called: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Proteins by classes, as observed and as called. A protein with no call is taken to be like the rest."""
    calls = normalised(called.astype(float))
    calls[~called.any(axis=1)] = normalised(calls.sum(axis=0))
    return normalised(sample.places.astype(float)), calls
