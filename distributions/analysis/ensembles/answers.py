"""What the choice of members, and a rule, answer."""

import msgspec

from predictors.domain.notes import Note
from predictors.domain.performance import Spread


class MemberCandidate(msgspec.Struct):
    """How a predictor does on the reference. It `beats_chance` if it beats its own calls dealt at random."""

    name: str
    category: str
    accuracy: Spread | None
    coverage: Spread | None
    reliability: Spread | None
    beats_chance: bool
    label_precision: dict[str, Spread | None]


class MemberSubset(msgspec.Struct):
    """How often some members are wrong: on average, half or more of them, and their weighted vote.

    `binomial_error` is what `majority_error` would be if they erred independently.
    """

    members: list[str]
    member_error: float
    binomial_error: float
    majority_error: float
    vote_error: float


class Survey(msgspec.Struct):
    """The candidates for an ensemble. `correlation` is of each pair's errors, in the order of `members`."""

    members: list[MemberCandidate]
    correlation: list[list[float | None]]
    subsets: list[MemberSubset]
    suggested: list[str]


class Ranking(msgspec.Struct):
    """The matrices that the members of a vote without a reference were `ranked_by`."""

    ranked_by: list[int]
    notes: list[Note]


class RuleStep(msgspec.Struct):
    """One test of a rule, with the proteins that it `removed` from those that the earlier ones `left`."""

    step: str
    removed: int
    left: int


class RuleCount(msgspec.Struct):
    """A rule on the `proteins` that any of its members lists. `ids` are those that meet it."""

    text: str
    proteins: int
    steps: list[RuleStep]
    ids: list[str]
