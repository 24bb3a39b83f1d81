"""One method's corrected calls, as a comparison takes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from distributions.analysis.answers import Result
from distributions.stats.correction import Correction
from predictors.domain.organisms import Organism


@dataclass(frozen=True, kw_only=True, eq=False)
class Corrected:
    """A result with its draws, and what decides whether it may be pooled with another.

    `classes` gives each of the tool's labels its class: a name, several joined by `ONE_OF`, or `NO_CALL`. `predictor`
    is empty if unknown, and of its versions the newest has the highest `recency`. `organism` is the one stated.
    """

    result: Result
    correction: Correction
    classes: Mapping[str, str] = field(default_factory=dict)
    predictor: str = ""
    recency: int = 0
    organism: Organism | None = None

    @property
    def name(self) -> str:
        return self.result.name

    def same_predictor(self, other: "Corrected") -> bool:
        return bool(self.predictor) and self.predictor == other.predictor

    def other_organism(self, other: "Corrected") -> bool:
        return bool(self.organism and other.organism and not self.organism.overlaps(other.organism))
