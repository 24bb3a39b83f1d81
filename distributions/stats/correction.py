"""One method's counts on one proteome, corrected by every estimator."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from distributions.stats.caveats import call_notes, matrix_notes
from distributions.stats.estimate import Estimate, all_classes
from distributions.stats.estimators import EVERY_CLASS, MATRIX, estimators, fit, runs_with
from distributions.stats.places import Combinations, Places
from distributions.stats.problem import Problem, pose
from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.matrix import MAX_CLASSES, MAX_COUNT, NO_CALL, Matrix
from predictors.domain.notes import Note


@dataclass(frozen=True)
class Correction:
    """One set's estimates. `places` is None unless some of its proteins have several classes.

    `unseen` names the classes whose share is 0 only because neither the method nor its benchmark shows them.
    `first_release` is set on one that 0.1.0 stored.
    """

    classes: tuple[str, ...]
    counts: dict[str, int]
    uncalled: int
    matrix: Matrix | None
    estimates: dict[str, Estimate]
    default: str
    notes: tuple[Note, ...]
    unseen: tuple[str, ...] = ()
    places: Places | None = None
    first_release: bool = False

    @property
    def proteins(self) -> int:
        return sum(self.counts.values()) + self.uncalled

    @property
    def reported(self) -> Estimate:
        return self.estimates[self.default]

    def to_json(self) -> dict[str, Any]:
        return {
            "proteins": self.proteins,
            "uncalled": self.uncalled,
            "default": self.default,
            "estimates": {name: estimate.to_json() for name, estimate in self.estimates.items()},
            "several": self.places.several if self.places else 0,
            "anywhere": self.places and self.places.anywhere(self.reported),
            "notes": [note.to_json() for note in self.notes],
        }

    def in_several_places(self, called: Combinations) -> "Correction":
        """The correction with what the shares 'anywhere' need, from the counts of proteins by all their classes."""
        if not Places(called).several:
            return self
        return replace(self, places=Places.of(called, self.matrix, self.reported))

    def regroup(self, groups: Mapping[str, str], classes: Sequence[str]) -> "Correction":
        """The correction in a coarser scheme. `matrix` stays the one that the correction used."""
        seen = {groups.get(name, name) for name in self.classes if name not in self.unseen}
        return replace(
            self,
            classes=tuple(classes),
            counts=dict(sums((groups.get(label, label), count) for label, count in self.counts.items())),
            estimates={name: estimate.regroup(groups, classes) for name, estimate in self.estimates.items()},
            unseen=tuple(name for name in classes if name not in seen),
            places=self.places and self.places.regroup(groups),
        )


def estimator_versions() -> dict[str, str]:
    return {name: estimator.version for name, estimator in estimators().items()}


def correct(
    counts: Mapping[str, int],
    matrix: Matrix | None,
    *,
    uncalled: int = 0,
    classes: Sequence[str] = (),
    shared: Mapping[str, Sequence[str]] = MappingProxyType({}),
    ruled_out: Collection[str] = (),
    overlaps_training: bool = False,
    other_organisms: bool = False,
    only: Collection[str] | None = None,
) -> Correction:
    """Every estimate of the class shares behind `counts`, whose labels are spelled as the matrix's rows.

    `classes` come first in the result; any other class of the matrix or the counts follows, so no protein is lost.
    `shared` gives the labels that stand for several classes, and `ruled_out` the classes that the organism lacks.
    `only` names the estimators to run with the matrix, if not all.
    """
    _check_counts({**counts, NO_CALL: uncalled})
    uncalled = int(uncalled + counts.get(NO_CALL, 0))
    counts = {label: int(count) for label, count in counts.items() if label != NO_CALL}
    if not any(counts.values()):
        raise InputError("no protein has a call, so there is nothing to count")
    labels = all_classes([matrix.predicted if matrix else (), list(counts)])
    members = {label: tuple(dict.fromkeys(shared.get(label) or [label])) for label in labels if label != NO_CALL}
    classes = all_classes([classes, matrix.observed if matrix else (), *members.values()])
    if len(classes) > MAX_CLASSES:
        raise InputError(f"there are {len(classes):,} classes, and the limit is {MAX_CLASSES}")
    meanings = {label: tuple(name for name in names if name not in ruled_out) for label, names in members.items()}

    counted = _as_counted(counts, {label: meanings[label] or members[label] for label in counts}, classes)
    # Whatever needs no matrix sees the calls alone, so that it gives the same with a matrix as without.
    estimates = {name: fit(one, counted, classes) for name, one in estimators().items() if runs_with(one, ())}
    if matrix is None:
        notes = list(call_notes(counts, uncalled, meanings, None))
        return Correction(classes, counts, uncalled, None, estimates, "raw", tuple(notes))

    foreign = _foreign_labels(matrix, members)
    possible = [name for name in classes if name not in ruled_out and name not in foreign]
    posed = {**meanings, **dict.fromkeys([*foreign, NO_CALL], ())}
    problem, rows, columns = pose({**counts, NO_CALL: uncalled}, matrix, posed, possible)
    problem = replace(problem, overlaps_training=overlaps_training, other_organisms=other_organisms)
    available = [MATRIX] if problem.unbenchmarked.any() else [MATRIX, EVERY_CLASS]
    for name, estimator in estimators().items():
        if name not in estimates and runs_with(estimator, available) and (only is None or name in only):
            estimates[name] = fit(estimator, problem, columns).regroup({}, classes)
    if "robust" in estimates:
        estimates["robust"] = estimates["robust"].in_steps()
    unseen = tuple(name for name in possible if name not in columns)
    measured = {label for label, row in zip(rows, problem.matrix, strict=True) if row.any()}
    notes = [*call_notes(counts, uncalled, meanings, measured), *matrix_notes(problem, columns, unseen, foreign)]
    return Correction(classes, counts, uncalled, matrix, estimates, "robust", tuple(notes), unseen)


def _foreign_labels(matrix: Matrix, members: Mapping[str, Sequence[str]]) -> list[str]:
    """A matrix with no name on both axes links labels of one kind to classes of another: its labels are no classes."""
    labels = [label for label in matrix.predicted if label != NO_CALL]
    return [] if any(name in matrix.observed for label in labels for name in members[label]) else labels


def _check_counts(counts: Mapping[str, int]) -> None:
    for label, count in counts.items():
        if not 0 <= count <= MAX_COUNT or count != int(count):
            raise InputError(f"the count for '{label}' is {count}, not a whole number from 0 to {MAX_COUNT:,}")


def _as_counted(counts: Mapping[str, int], meanings: Mapping[str, Sequence[str]], classes: Sequence[str]) -> Problem:
    """The calls alone, with ruled-out classes still in place."""
    meaning = np.array([[(name in meanings[label]) / len(meanings[label]) for name in classes] for label in counts])
    return Problem(np.array(list(counts.values()), dtype=float), np.zeros_like(meaning), meaning)
