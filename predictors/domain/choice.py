"""Which matrix corrects a set of calls, and why."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate
from typing import Any

from predictors.domain.grouping import sums
from predictors.domain.labels import LabelMap
from predictors.domain.matrix import Matrix
from predictors.domain.notes import Note
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme

# What a matrix says of where it is from and where it applies, beside its organisms.
FACTS = ("benchmark", "source", "origin", "mode", "independent", "measured", "on_request", "note")


def facts_of(matrix: object) -> dict[str, Any]:
    """The `FACTS` of a candidate, a row or a catalogue's entry, which all call them the same."""
    return {name: getattr(matrix, name) for name in FACTS}


@dataclass(frozen=True)
class Candidate:
    """An approved matrix with what is known of it. `key` is its id in the service and its name in the catalogue.

    No `organisms` means any. `independent` (of the tool's training set) is None where nobody has checked.
    `place` is its turn among the matrices, which a correction takes over from the one that it corrects.
    Only a matrix from a catalogue has a `name`. One that is `on_request` is used only where it is named or pinned.
    """

    key: int | str
    version: str
    scheme: Scheme
    matrix: Matrix
    benchmark: str
    source: str
    origin: str
    organisms: tuple[Organism, ...] = ()
    mode: str = ""
    independent: bool | None = None
    measured: date | None = None
    note: str = ""
    on_request: bool = False
    place: int = 0
    name: str = ""

    def nearness(self, organism: Organism | None) -> tuple[int, bool]:
        """Ranks in common with the organism, and whether the benchmark is of its kind rather than a sister group."""
        if organism is None or not self.organisms:
            return 0, True
        return max((organism.shared_depth(own), organism.overlaps(own)) for own in self.organisms)

    def suits_mode(self, mode: str) -> bool:
        return not mode or self.mode in ("", mode)

    def from_other_organisms(self, organism: Organism | None) -> bool:
        return not self.nearness(organism)[1]

    def made_for(self, organism: Organism) -> bool:
        """Whether the benchmark's organisms take in the whole of this one."""
        return not self.organisms or organism.within([own.slug for own in self.organisms])


@dataclass(frozen=True)
class Choice:
    """The chosen matrix and why, or notes on why there is none. `passed_over` says, by key, why each other one lost."""

    candidate: Candidate | None
    reason: str
    notes: tuple[Note, ...] = ()
    passed_over: Mapping[int | str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Evidence:
    """What a benchmark knows about one set of calls.

    `observed` is the share of the calls whose class it has proteins of. `size` is the size of a benchmark that would
    say as much if its calls were in the same proportions as the set's.
    """

    observed: float
    size: float


def evidence(
    candidate: Candidate, labels: LabelMap, label_counts: Mapping[str, int], organism: Organism | None = None
) -> Evidence:
    """Weighs a matrix against a set's calls. `labels` is the tool's label map in the matrix's scheme."""
    matrix = candidate.matrix
    observed = {candidate.scheme.find(name) for name, size in matrix.class_sizes.items() if size}
    tested = sums((labels.classes(label), sum(row)) for label, row in matrix.rows.items())
    called = sums((names, count) for label, count in label_counts.items() if count and (names := labels.classes(label)))
    seen = {classes for classes in called if observed.intersection(classes)}
    # A call of a class that the benchmark lacks can only be wrong there, which says nothing unless it is here too.
    absent = set(candidate.scheme.ruled_out(organism))
    telling = seen | {classes for classes in called if absent.issuperset(classes)}
    # Kish's effective sample size.
    variance = sum(
        (count / called.total()) ** 2 / (1 + tested[one] * (one in telling)) for one, count in called.items()
    )
    share = sum(called[classes] for classes in seen) / (sum(label_counts.values()) or 1)
    # Whole percentages, so that a few stray calls do not outweigh independence.
    return Evidence(round(share, 2), 1 / variance if variance else matrix.total)


# A matrix loses to any rival with this many times its evidence, unless it has enough to fix a share within 3 points.
FAR_LARGER, ENOUGH = 5, 1000
# A benchmark that misses this much more of what is predicted loses even to a linked version's.
BLIND_SPOT = 0.05
PINNED = "it is pinned for this proteome"
CRITERIA = (
    "its benchmark has far more proteins with the calls that are made here",
    "its organisms are the nearest",
    "its benchmark observes the most of what is predicted here",
    "it was measured on this very version",
    "its benchmark observes the most of what is predicted here",
    "it is independent of the tool's training set",
    "unlike its rival, it is not known to overlap the tool's training set",
)


def choose_matrix(
    candidates: Sequence[Candidate],
    *,
    version: str,
    mode: str,
    organism: Organism | None,
    possible: Sequence[Organism],
    weigh: Callable[[Candidate], Evidence],
) -> Choice:
    """The matrix that fits best. `possible` are the organisms that the proteome could be, given `organism`."""
    if not candidates:
        return _none(
            "no-matrix", f"{version} has no approved confusion matrix for this question", "Add one, or run a benchmark."
        )
    usable = sorted((one for one in candidates if one.suits_mode(mode)), key=lambda one: one.place)
    if not usable:
        return _none("no-matrix", f"{version} has no matrix for its {mode} mode", "Add one, or run a benchmark.")
    weights = {one.key: weigh(one) for one in usable}
    # A matrix with no date is newer than those that were entered before it.
    latest = accumulate((one.measured or date.min for one in usable), max)
    dates = {one.key: one.measured or so_far for one, so_far in zip(usable, latest, strict=True)}

    def ranked(target: Organism | None) -> list[tuple[Candidate, tuple[object, ...]]]:
        """The matrices of the target's domain of life with their merits, in the order of `CRITERIA`, best first."""
        nearness = {one.key: near for one in usable if (near := one.nearness(target)) != (0, False)}
        # Both tests are needed: calls that no benchmark has would make a small one look as good as a large one.
        related = [one for one in usable if one.key in nearness]
        # What a tool calls differs by its mode, so thinness is judged only against matrices that may be of the same.
        not_thin = [
            one
            for one in related
            if _holds_up(
                weights[one.key].size, [weights[rival.key].size for rival in related if one.suits_mode(rival.mode)]
            )
        ]
        informed = {
            one.key for one in not_thin if _holds_up(one.matrix.total, [each.matrix.total for each in not_thin])
        }
        standing = {key: (key in informed, near) for key, near in nearness.items()}

        def merits(one: Candidate) -> tuple[object, ...]:
            share, independence = weights[one.key].observed, (one.independent is True, one.independent is not False)
            fullest = max(weights[key].observed for key in standing if standing[key] == standing[one.key])
            return *standing[one.key], fullest - share < BLIND_SPOT, one.version == version, share, *independence

        return sorted(
            ((one, merits(one)) for one in reversed(related)),
            key=lambda pair: (pair[1], dates[pair[0].key]),
            reverse=True,
        )

    ranking = ranked(organism)
    if len({next((best.key for best, _ in ranked(target)), None) for target in possible}) > 1:
        # A well-informed matrix for the whole stated group settles it: the species may be none that the tree lists.
        ranking = [
            (one, merits)
            for one, merits in ranking
            if merits[0] and organism and one.organisms and one.made_for(organism)
        ]
        if not ranking:
            known = f"'{organism.slug}' is too wide a group" if organism else "none is stated"
            return _none("organism-needed", f"The right matrix depends on the organism, and {known}", "State it.")
    if not ranking:
        return _none(
            "no-matrix",
            f"The matrices of {version} are all from another domain of life",
            "Add one for this organism, run a benchmark, or name one to use all the same.",
        )
    (best, ours), *others = ranking
    beaten = {
        one.key: next((why for why, a, b in zip(CRITERIA, ours, theirs, strict=True) if a != b), "it is the newest")
        for one, theirs in others
    }
    if not beaten:
        return Choice(best, "it is the only matrix that applies")
    return Choice(best, f"of the {len(ranking)} matrices that apply, {next(iter(beaten.values()))}", (), beaten)


def _holds_up(size: float, rivals: Sequence[float]) -> bool:
    return size >= min(ENOUGH, max(rivals) / FAR_LARGER)


def _none(code: str, cause: str, remedy: str) -> Choice:
    return Choice(None, "", (Note(code, f"{cause}, so these shares are not corrected. {remedy}"),))
