"""What a contrast answers."""

from typing import Literal

import msgspec

from distributions.analysis.answers import Answer, Distribution, MatrixUsed
from distributions.analysis.wording import is_rest
from predictors.domain.notes import Note
from predictors.domain.performance import Spread

Design = Literal["proteomes", "list", "groups"]


class Difference(Spread, frozen=True):
    """A class's share in `a` less that in `b`. `differs` is the verdict.

    `p` tests whether the calls differ by more than chance, and allows for having looked at every class.
    """

    p: float
    differs: bool


class ProteomeCalls(msgspec.Struct):
    """The proteins of one proteome, or of one part of it, with each class's share as `counted` from their calls."""

    name: str
    proteins: int
    uncalled: int
    counted: dict[str, float]


class Side(msgspec.Struct):
    """One side of a contrast. A group's `shares` are the mean of its proteomes', whatever their sizes."""

    name: str
    shares: Distribution
    proteomes: list[ProteomeCalls]


class ToolUsed(msgspec.Struct):
    """A tool with its matrix, the proteomes that it called, and a `description` for a paper's methods."""

    title: str
    version: str | None
    matrix_used: MatrixUsed | None
    proteomes: list[str]
    description: str


class Contrast(Answer, kw_only=True):
    """How the class shares of `a` differ from those of `b`, with 95% intervals. `verdict` says it in a sentence.

    `differences` are `a` less `b`, and `ratios` `a` over `b`; a ratio over 0 is null. Errors cancel only where one of
    the `tools` called both sides. `not_found` has the ids of a list that name no protein of the proteome.
    """

    design: Design
    verdict: str = ""
    corrected: bool
    scheme: str | None
    a: Side
    b: Side
    differences: dict[str, Difference]
    ratios: dict[str, Spread | None]
    tools: list[ToolUsed]
    not_found: list[str] = []
    notes: list[Note]
    software: str

    @property
    def estimate(self) -> str:
        return "corrected" if self.corrected else "raw"

    @property
    def classes(self) -> list[str]:
        """The classes that either side may have."""
        return [name for name in self.differences if self.a.shares[name].high or self.b.shares[name].high]

    @property
    def questions(self) -> list[str]:
        """The classes worth naming. Of two, one is only the rest: 'other', or else the commoner."""
        if len(self.classes) != 2:
            return self.classes
        sizes = {name: self.a.shares[name].fraction + self.b.shares[name].fraction for name in self.classes}
        return [min(sizes, key=lambda name: (is_rest(name), sizes[name]))]
