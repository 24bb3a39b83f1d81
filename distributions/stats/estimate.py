"""Class shares, with the draws that give their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from predictors.domain.errors import InputError

DRAWS = 600
TAIL = 0.025
STEPS = 255


class Bounded(NamedTuple):
    """Each class's share, and its 95% interval."""

    fraction: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def beside(self, certain: np.ndarray, proteins: float) -> "Bounded":
        """As shares of a whole: these `proteins`, and others of which `certain` are in each class."""
        return Bounded(*((certain + proteins * part) / max(certain.sum() + proteins, 1) for part in self))


@dataclass(frozen=True, eq=False)
class Estimate:
    """Each row of `draws` is one plausible distribution. A plain count has a single row."""

    classes: tuple[str, ...]
    fraction: np.ndarray
    draws: np.ndarray

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Estimate)
            and self.classes == other.classes
            and np.array_equal(self.fraction, other.fraction)
            and np.array_equal(self.draws, other.draws)
        )

    @property
    def samples(self) -> np.ndarray:
        """The draws in double precision, in which a plain count is exact."""
        return self.fraction[None] if len(self.draws) == 1 else self.draws.astype(float)

    def bounds(self, adding: np.ndarray | None = None) -> Bounded:
        """The share and interval of each class, or of each group of classes that a column of `adding` marks."""
        fraction, draws = (one if adding is None else one @ adding for one in (self.fraction, self.samples))
        return Bounded(fraction, *interval(fraction, draws))

    def to_json(self) -> dict[str, dict[str, float]]:
        figures = np.column_stack(self.bounds()).clip(0, 1).tolist()
        return {
            name: {"fraction": fraction, "low": low, "high": high}
            for name, (fraction, low, high) in zip(self.classes, figures, strict=True)
        }

    def in_steps(self) -> "Estimate":
        """The estimate with each class's draws rounded to even steps over their range, so that a draw fits in a byte.

        That moves the end of an interval a tenth as much as another seed would.
        """
        return Estimate(self.classes, self.fraction, from_steps(*to_steps(self.draws)))

    def regroup(self, groups: Mapping[str, str], classes: Sequence[str]) -> "Estimate":
        """The estimate in coarser classes.

        `groups` maps each class to one of `classes`. A class that it leaves out keeps its name.
        """
        places = {name: place for place, name in enumerate(classes)}
        adding = np.zeros((len(self.classes), len(classes)))
        for row, name in enumerate(self.classes):
            group = groups.get(name, name)
            if group in places:
                adding[row, places[group]] = 1
            elif self.fraction[row] > 0:
                raise InputError(f"the class '{name}' belongs to none of {', '.join(classes)}")
        return Estimate(tuple(classes), self.fraction @ adding, (self.samples @ adding).astype(np.float32))


def to_steps(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's least and most, and each draw's step between them."""
    ends = np.stack([draws.min(axis=0), draws.max(axis=0)])
    least, most = ends.astype(float)
    return ends, np.rint(STEPS * (draws - least) / np.where(most > least, most - least, 1)).astype(np.uint8)


def from_steps(ends: np.ndarray, steps: np.ndarray) -> np.ndarray:
    least, most = ends.astype(float)
    return (least + steps / STEPS * (most - least)).astype(np.float32)


def interval(value: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The central 95% of the draws, stretched to hold the value."""
    ordered = np.sort(draws, axis=0)
    tail = int(TAIL * len(ordered))
    return np.minimum(ordered[max(tail - 1, 0)], value), np.maximum(ordered[-max(tail, 1)], value)


def all_classes(lists: Sequence[Sequence[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for names in lists for name in names))
