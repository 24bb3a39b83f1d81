"""A contrast's units, and draws of the two sides' shares from them. Only counts are needed, so no file is read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from distributions.analysis.answers import Result
from distributions.stats.correction import correct
from distributions.stats.differences import DRAWS, Pair, corrected_pair
from distributions.stats.sampling import normalised
from predictors.domain.digests import json_digest
from predictors.domain.grouping import by_key
from predictors.domain.matrix import NO_CALL, ONE_OF, Matrix


@dataclass(frozen=True, eq=False)
class Unit:
    """The calls on one proteome, or on one part of it, with the `result` that says which tool made them.

    `counts`, `matrix` and `ruled_out` are in the classes that the correction runs on, and `groups` adds those up to
    the contrast's. Units with the same `digest` are the same calls on the same proteins. One that states no mode
    is taken to have the `usual_mode`.
    """

    name: str
    result: Result
    counts: Mapping[str, int]
    uncalled: int
    matrix: Matrix | None = None
    ruled_out: tuple[str, ...] = ()
    groups: Mapping[str, str] = field(default_factory=dict)
    digest: str = ""
    usual_mode: str = ""

    @cached_property
    def called(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def tool(self) -> tuple[object, ...]:
        """The same for units whose calls have the same errors."""
        return self.result.version, self.result.kind, self.result.mode or self.usual_mode, self.matrix, self.ruled_out

    def classes_of(self, label: str) -> list[str]:
        """The contrast's classes that a label stands for, once for each of the correction's."""
        names = label.split(ONE_OF)
        return [self.groups.get(name, name) for name in [one for one in names if one not in self.ruled_out] or names]

    def counted(self, classes: Sequence[str]) -> np.ndarray:
        """The calls at face value, as shares."""
        counts = dict.fromkeys(classes, 0.0)
        for label, count in self.counts.items():
            for name in (names := self.classes_of(label)):
                counts[name] += count / len(names)
        return np.array(list(counts.values())) / self.called


@dataclass(frozen=True)
class Drawn:
    """One side: draws of the mean of its units' shares, and each unit's own shares."""

    draws: np.ndarray
    units: np.ndarray


def by_tool(units: Sequence[Unit]) -> dict[tuple[object, ...], list[Unit]]:
    return by_key((unit.tool, unit) for unit in units)


def generator_for(units: Sequence[Unit]) -> np.random.Generator:
    """Seeded by the counts alone, so that names and order change nothing."""
    contents = sorted(sorted(count for count in unit.counts.values() if count) for unit in units)
    return np.random.default_rng(int(json_digest(contents)[:16], 16))


def draw_sides(
    a: Sequence[Unit], b: Sequence[Unit], classes: Sequence[str], random: np.random.Generator
) -> tuple[Drawn, Drawn]:
    """Each tool's units are corrected together, so that its errors cancel as far as it called both sides."""
    sides = [by_tool(a), by_tool(b)]
    draws, units = np.zeros((2, DRAWS, len(classes))), [[], []]  # type: ignore[var-annotated]
    for tool in {**sides[0], **sides[1]}:
        ours, theirs = (side.get(tool, []) for side in sides)
        for place, drawn in enumerate(_one_tool(ours, theirs, classes, random)):
            draws[place] += drawn.draws * len(drawn.units) / len((a, b)[place])
            units[place] += list(drawn.units)
    return Drawn(draws[0], np.array(units[0])), Drawn(draws[1], np.array(units[1]))


def _one_tool(a: list[Unit], b: list[Unit], classes: Sequence[str], random: np.random.Generator) -> list[Drawn]:
    """Either side may have no unit of this tool."""
    first = (a or b)[0]
    if first.matrix is None:
        counted = [np.reshape([unit.counted(classes) for unit in side], (-1, len(classes))) for side in (a, b)]
        return [Drawn(shares.sum(axis=0) / max(len(shares), 1), shares) for shares in counted]

    labels = _labels(first.matrix, [a or b, b or a])
    calls = [_counts(side, labels) for side in (a, b)]
    means = [normalised(side).mean(axis=0) for side in calls if len(side)]
    # One over the number of proteins that would make a side's mean as sure as it is.
    chance = sum((1 / side.sum(axis=1)).mean() / len(side) for side in calls if len(side))
    counts = dict(zip(labels, (np.mean(means, axis=0) * len(means) ** 2 / chance).round().astype(int), strict=True))
    used = [unit.result.matrix_used for unit in (*a, *b) if unit.result.matrix_used]
    estimate = correct(
        counts,
        first.matrix,
        shared={label: label.split(ONE_OF) for label in (*labels, *first.matrix.predicted)},
        ruled_out=first.ruled_out,
        overlaps_training=any(one.independent is False for one in used),
        other_organisms=any(one.other_organisms for one in used),
        only=["robust"],
    ).reported
    present = estimate.samples.any(axis=0)
    own, shares = np.array(estimate.classes)[present].tolist(), estimate.samples[:, present]
    cells = Counter(first.matrix.cells())
    pair = corrected_pair(
        means[0],
        means[-1],
        chance,
        np.array([[cells[label, name] for name in own] for label in labels], dtype=float),
        normalised(np.array([[name in label.split(ONE_OF) for name in own] for label in labels], dtype=float)),
        shares,
        random,
    )
    if not (a and b):
        alone = random.permutation(np.resize(shares, (DRAWS, len(own))))
        pair = Pair(alone, alone, pair.gain)
    elif a[0].digest and [unit.digest for unit in a] == [unit.digest for unit in b]:
        pair = replace(pair, a=(pair.a + pair.b) / 2, b=(pair.a + pair.b) / 2)
    adding = np.array([[first.groups.get(name, name) == group for group in classes] for name in own], dtype=float)
    return [
        Drawn(draws @ adding, (draws.mean(axis=0) + (normalised(side) - mean) @ pair.gain) @ adding)
        for draws, side, mean in zip((pair.a, pair.b), calls, (means[0], means[-1]), strict=True)
    ]


def _labels(matrix: Matrix, sides: Sequence[Sequence[Unit]]) -> list[str]:
    """Lists of calls often leave the uncalled out, so those count only where both sides show some."""
    called = {label for side in sides for unit in side for label, count in unit.counts.items() if count}
    measured = {label for label, row in matrix.rows.items() if any(row)}
    shown = all(any(unit.uncalled for unit in side) for side in sides)
    return sorted((called | measured) - (set() if shown else {NO_CALL}))


def _counts(units: Sequence[Unit], labels: Sequence[str]) -> np.ndarray:
    rows = [[unit.uncalled if label == NO_CALL else unit.counts.get(label, 0) for label in labels] for unit in units]
    return np.array(rows, dtype=float).reshape(-1, len(labels))
