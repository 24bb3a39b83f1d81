"""Which way round a matrix is. It is never assumed: the wrong way gives plausible, wrong shares."""

import re
from collections.abc import Iterable
from typing import Literal

from predictors.domain.errors import InputError
from predictors.formats.matrix_grid import Grid

Axis = Literal["predicted", "observed"]

_PREDICTED = r"pred(?:icted|ictions?)?"
_OBSERVED = r"obs(?:erved|ervations?)?|true|truth|actual|real|reference|experimental|annotated|known"
_AXIS = rf"(?<![a-z])(?:({_PREDICTED})|{_OBSERVED})(?![a-z])"
_HEADING = re.compile(rf"{_AXIS}(?:[ _](?:class|label|location|locali[sz]ation|value|condition)e?s?)?\W*", re.I)
_PREFIX = re.compile(rf"{_AXIS}[ _:.]+(?:as )?(?=\S)", re.I)
_STATED = re.compile(rf"\b(row|column)s?\W+(?:(?:are|is|show|give|the)\s+)*{_AXIS}", re.I)
_MARKED = re.compile(rf"{_AXIS}(?: class| label)?\W*?(?:(rows?\b|\u2193)|col(?:umn)?s?\b|\u2192)", re.I)


def row_axis(grid: Grid, given: Axis | None) -> Axis:
    """What the rows are. Takes words such as 'Predicted' off the front of the classes' names."""
    corner = grid.header.cells[0]
    # Each piece of evidence is whether the rows are the predictions.
    evidence = set(_from_words(corner))
    if not evidence and len(axes := re.findall(_AXIS, corner, re.I)) == 2 and bool(axes[0]) != bool(axes[1]):
        evidence.add(bool(axes[0]))
    evidence.update(bool(found[1]) for found in map(_HEADING.fullmatch, grid.margin) if found)
    if grid.above:
        spanning = [found for found in map(_HEADING.fullmatch, grid.above[-1].cells[1:]) if found]
        evidence.update(not found[1] for found in spanning)
        if spanning and (found := _HEADING.fullmatch(corner)):
            evidence.add(bool(found[1]))
    for row in grid.above:
        evidence.update((side.lower() == "row") == bool(axis) for side, axis in _STATED.findall(" ".join(row.cells)))
    evidence.update(_from_prefixes(grid))
    if len(evidence) > 1:
        raise InputError("the headings disagree on whether the rows are predicted or observed", line=grid.header.line)
    if not evidence:
        if given:
            return given
        raise InputError(
            "the matrix does not say which way round it is; write predicted\\observed in the corner cell if its rows "
            "are the predictions, or observed\\predicted if its columns are",
            line=grid.header.line,
        )
    stated: Axis = "predicted" if evidence.pop() else "observed"
    if given and given != stated:
        raise InputError(f"the matrix says that its rows are {stated}, but they were given as {given}")
    return stated


def _from_words(corner: str) -> Iterable[bool]:
    """'rows: predicted', or 'Observed (rows) / Predicted (columns)'."""
    if re.match(r"(?i)\W*(?:row|column)", corner):
        return ((side.lower() == "row") == bool(axis) for side, axis in _STATED.findall(corner))
    return (bool(axis) == bool(is_row) for axis, is_row in _MARKED.findall(corner))


def _from_prefixes(grid: Grid) -> Iterable[bool]:
    for is_row, places in (
        (True, [(row.cells, 0) for row in grid.body]),
        (False, [(grid.header.cells, at) for at in range(1, len(grid.header.cells))]),
    ):
        prefixed = [(cells, at, found) for cells, at in places if (found := _PREFIX.match(cells[at]))]
        if len(prefixed) >= max(2, len(places) - 1):
            for cells, at, found in prefixed:
                cells[at] = cells[at][found.end() :]
                yield bool(found[1]) == is_row
