"""Proteins in several places: the share of a proteome that is in each class at all, or 'anywhere'."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from distributions.stats.estimate import Estimate, interval
from distributions.stats.sampling import mirrored_normal, normalised
from predictors.domain.matrix import ALL_OF, ONE_OF, Matrix

# Places are as often combined as in the benchmark, times this power of how much commoner they are here.
FOLLOWING = 1 / 3
# The log-scale spread of how many places an experiment finds for a protein, overall and for each class.
SPREAD = 0.35

# Some classes, and how many proteins are in all of them. A name that has `ONE_OF` stands for one of its parts.
Combinations = Sequence[tuple[tuple[str, ...], float]]


@dataclass(frozen=True)
class Places:
    """`called` counts the called proteins by all their classes. `expected` has the share that is truly in each
    combination of several, if the matrix's benchmark counted such proteins.

    Classes that are grouped together stay listed once each, since a protein is still shared evenly among them.
    """

    called: Combinations
    expected: Combinations = ()

    @classmethod
    def of(cls, called: Combinations, matrix: Matrix | None, shares: Estimate) -> "Places":
        """`shares` are the corrected ones, in which a protein in `k` places is `1/k` of each."""
        if not (matrix and matrix.several):
            return cls(called)
        combinations = tuple(tuple(names.split(ALL_OF)) for names in matrix.several)
        split = normalised(_members(combinations, shares.classes))
        totals = matrix.class_sizes
        usual = np.array([max(totals.get(name, 0), 1) for name in shares.classes]) / matrix.total
        commoner = np.prod((shares.fraction / usual) ** split, axis=1)
        expected = np.array(list(matrix.several.values())) / matrix.total * commoner**FOLLOWING
        # No class can give more to such proteins than the largest share that it might have.
        room = interval(shares.fraction, shares.samples)[1] / np.maximum(expected @ split, 1e-12)
        expected *= np.where(split > 0, room.clip(max=1), 1).min(axis=1)
        return cls(called, list(zip(combinations, expected.tolist(), strict=True)))

    @property
    def several(self) -> int:
        return int(sum(count for names, count in self.called if len(set(names)) > 1))

    def regroup(self, groups: Mapping[str, str]) -> "Places":
        def grouped(combinations: Combinations) -> Combinations:
            return [
                (tuple(ONE_OF.join(groups.get(part, part) for part in name.split(ONE_OF)) for name in names), count)
                for names, count in combinations
            ]

        return Places(grouped(self.called), grouped(self.expected))

    def anywhere(self, shares: Estimate) -> dict[str, Any]:
        """The shares anywhere as JSON, as called and corrected."""
        names, counts = zip(*self.called, strict=True)
        raw = normalised(np.array(counts, dtype=float)) @ _members(names, shares.classes).clip(max=1)
        corrected = self.corrected(shares).to_json() if self.expected else None
        return {"raw": Estimate(shares.classes, raw, raw[None]).to_json(), "corrected": corrected}

    def corrected(self, shares: Estimate) -> Estimate:
        """Each class's share, and on top of it the parts of its proteins that the shares count elsewhere."""
        names, expected = zip(*self.expected, strict=True)
        members = _members(names, shares.classes)
        rest = np.array(expected) @ (members.clip(max=1) - normalised(members))
        # Each class takes its noise by its rank, so that neither names nor their order reach the numbers.
        noise = mirrored_normal(np.random.default_rng(0), len(shares.draws), 1 + len(rest))
        factor = np.exp(SPREAD * (noise[:, :1] + noise[:, 1 + (-rest).argsort().argsort()]) - SPREAD**2)
        following = (shares.samples / np.maximum(shares.fraction, 1e-12)) ** FOLLOWING
        return Estimate(shares.classes, shares.fraction + rest, shares.samples + rest * following * factor)


@lru_cache(maxsize=8)
def _members(combinations: tuple[tuple[str, ...], ...], classes: tuple[str, ...]) -> np.ndarray:
    """Combinations by classes: how often each class is named. Every proteome of a matrix asks for that matrix's."""
    place = {name: number for number, name in enumerate(classes)}
    table = np.zeros((len(combinations), len(classes)))
    for row, names in enumerate(combinations):
        for name in names:
            parts = [name] if name in place else name.split(ONE_OF)
            for part in filter(place.__contains__, parts):
                table[row, place[part]] += 1 / len(parts)
    return table
