"""Which matrix corrects a set of calls, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate

from predictors.domain.matrix import Matrix
from predictors.domain.notes import Note
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme


@dataclass(frozen=True)
class Candidate:
    """An approved matrix with what is known of it. `key` is its id in the service and its name in the catalogue.

    No `organisms` means any. `independent` (of the tool's training set) is None where nobody has checked.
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

    def nearness(self, organism: Organism | None) -> tuple[int, bool]:
        """Ranks in common with the organism, and whether the benchmark is of its kind rather than a sister group."""
        if organism is None or not self.organisms:
            return 0, True
        return max((organism.shared_depth(own), organism.overlaps(own)) for own in self.organisms)

    def from_other_organisms(self, organism: Organism | None) -> bool:
        return not self.nearness(organism)[1]

    def made_for(self, organism: Organism) -> bool:
        """Whether the benchmark's organisms take in the whole of this one."""
        return not self.organisms or organism.within([own.slug for own in self.organisms])


@dataclass(frozen=True)
class Choice:
    candidate: Candidate | None
    reason: str
    notes: tuple[Note, ...] = ()


# A benchmark that misses this much more of what is predicted loses even to a linked version's.
BLIND_SPOT = 0.05
CRITERIA = (
    "its organisms are the nearest",
    "its benchmark observes the most of what is predicted here",
    "it was measured on this very version",
    "its benchmark observes the most of what is predicted here",
    "it is independent of the tool's training set",
)


def choose_matrix(
    candidates: Sequence[Candidate],
    *,
    version: str,
    mode: str,
    organism: Organism | None,
    possible: Sequence[Organism],
    observed_share: Callable[[Candidate], float],
) -> Choice:
    """`candidates` come oldest first. `possible` are the organisms that the proteome could be, given `organism`."""
    if not candidates:
        return _none(
            "no-matrix", f"{version} has no approved confusion matrix for this question", "Add one, or run a benchmark."
        )
    usable = [candidate for candidate in candidates if not mode or candidate.mode in ("", mode)]
    if not usable:
        return _none("no-matrix", f"{version} has no matrix for its {mode} mode", "Add one, or run a benchmark.")
    # Whole percentages, so that a few stray calls do not outweigh independence.
    shares = {candidate.key: round(observed_share(candidate), 2) for candidate in usable}
    # A matrix with no date is newer than those that were entered before it.
    latest = accumulate((candidate.measured or date.min for candidate in usable), max)
    dates = {candidate.key: candidate.measured or so_far for candidate, so_far in zip(usable, latest, strict=True)}

    def merits(candidate: Candidate, target: Organism | None) -> tuple[object, ...]:
        independence = {True: 2, None: 1, False: 0}[candidate.independent]
        nearness, share = candidate.nearness(target), shares[candidate.key]
        fullest = max(shares[rival.key] for rival in usable if rival.nearness(target) == nearness)
        return nearness, fullest - share < BLIND_SPOT, candidate.version == version, share, independence

    def ranked(target: Organism | None) -> list[Candidate]:
        related = [candidate for candidate in reversed(usable) if candidate.nearness(target) != (0, False)]
        return sorted(related, key=lambda one: (merits(one, target), dates[one.key]), reverse=True)

    if len({next((best.key for best in ranked(target)), None) for target in possible}) > 1:
        # A matrix for the whole stated group settles it: the species may well be none that the tree lists.
        usable = [one for one in usable if organism and one.organisms and one.made_for(organism)]
        if not usable:
            known = f"'{organism.slug}' is too wide a group" if organism else "none is stated"
            return _none("organism-needed", f"The right matrix depends on the organism, and {known}", "State it.")
    if not (ranking := ranked(organism)):
        return _none(
            "no-matrix",
            f"The matrices of {version} are all from another domain of life",
            "Add one for this organism, run a benchmark, or name one to use all the same.",
        )
    best, *others = ranking
    if not others:
        return Choice(best, "it is the only matrix that applies")
    deciding = zip(CRITERIA, merits(best, organism), merits(others[0], organism), strict=True)
    reason = next((criterion for criterion, ours, theirs in deciding if ours != theirs), "it is the newest")
    return Choice(best, f"of the {len(ranking)} matrices that apply, {reason}")


def _none(code: str, cause: str, remedy: str) -> Choice:
    return Choice(None, "", (Note(code, f"{cause}, so these shares are not corrected. {remedy}"),))
