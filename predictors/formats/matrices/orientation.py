"""Which way round a matrix is. It is never assumed: the wrong way gives plausible, wrong shares."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from predictors.domain.errors import InputError
from predictors.formats.matrices.grid import Grid

Axis = Literal["predicted", "observed"]

_PREDICTED = r"pred(?:icted|ictions?)?"
_OBSERVED = r"obs(?:erved|ervations?)?|true|truth|actual|real|reference|experimental|annotated|known"
_AXIS = rf"(?<![a-z])(?:({_PREDICTED})|{_OBSERVED})(?![a-z])"
_NOUN = r"(?:[ _](?:class|label|location|locali[sz]ation|value|condition)e?s?)?"
_HEADING = re.compile(rf"{_AXIS}{_NOUN}\W*", re.I)
_PREFIX = re.compile(rf"{_AXIS}[ _:.]+(?:as )?(?=\S)", re.I)
# Beside a slash, any further word may give a direction. The backslash is a picture of the corner, so it may have some.
_WORDS = r"[\w ().,:*%=#'\u2019+-]+"
_BACKSLASH = r"[\\\u2572\u29f5\uff3c]+"
_IN_ORDER = re.compile(
    rf"{_AXIS}{_NOUN}\.? *[/|_] *{_AXIS}{_NOUN}[.:*]?(?: *\((?:%|n|counts?)\))?|{_WORDS}{_BACKSLASH}{_WORDS}",
    re.I,
)
_SIDE = r"(?:(?P<row>\brows?\b|\u2193)|\bcol(?:umn)?s?\b|\u2192)"
# In a title, these further words could mean anything, as in 'predictions across species'.
_CORNER_SIDE = (
    r"(?:(?P<row>\b(?:rows?|down|left|side|vertical(?:ly)?)\b|\u2193)"
    r"|\b(?:col(?:umn)?s?|across|top|above|right|horizontal(?:ly)?)\b|\u2192)"
)
_LINK = r"(?:[\s:=()\[\]-]|\b(?:are|is|in|on|as|by|along|shows?|shown|gives?|given|the)\b)*+"
# What follows a side that closes a statement, unlike that in 'observed (row percentages)' or 'observed (rows: ...'.
_CLOSES = rf"(?=\s*(?:$|[)\],;./\\|]|(?:and|vs|versus|while)\b|{_AXIS}))"


def row_axis(grid: Grid, given: Axis | None) -> Axis:
    """What the rows are. Takes words such as 'Predicted' off the front of the classes' names."""
    corner = grid.header.cells[0]
    # Each piece of evidence is whether the rows are the predictions.
    evidence = _from_words(corner, _CORNER_SIDE) or _from_order(corner)
    evidence.update(bool(found[1]) for found in map(_HEADING.fullmatch, grid.margin) if found)
    if grid.above:
        spanning = [found for found in map(_HEADING.fullmatch, grid.above[-1].cells[1:]) if found]
        evidence.update(not found[1] for found in spanning)
        if spanning and (found := _HEADING.fullmatch(corner)):
            evidence.add(bool(found[1]))
    for row in grid.above:
        # Commas split a sentence into cells, but 'Rows' and 'observed' may also have a cell each.
        separator = ", " if any(" " in cell.strip() for cell in row.cells) else " "
        evidence.update(_from_words(separator.join(filter(None, row.cells)), _SIDE))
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


def _from_order(corner: str) -> set[bool]:
    """'predicted\\observed': the rows come first, unless the corner has more to say."""
    axes = [bool(predicted) for predicted in re.findall(_AXIS, corner, re.I)]
    is_plain = _IN_ORDER.fullmatch(corner) and not re.search(_CORNER_SIDE, corner, re.I)
    return {axes[0]} if is_plain and sorted(axes) == [False, True] else set()


def _from_words(text: str, side: str) -> set[bool]:
    """'rows: predicted', or 'Observed (rows) / Predicted (columns)'.

    A side between two axes could belong to either, so a reading counts only if it suits every side.
    """
    # 'Predicted and observed in rows and columns' pairs the words by their order, not with their neighbours.
    if re.search(r"(?i)\b(?:row|column)s?\W+(?:(?:and|x|vs)\W+)?(?:row|column)", text):
        return set()
    readings: defaultdict[int, set[bool]] = defaultdict(set)
    axis, side = rf"(?P<axis>{_AXIS})", rf"(?P<side>{side})"
    for statement in (rf"{axis}(?:\.(?= ?[(\u2193\u2192]))?{_NOUN}{_LINK}{side}{_CLOSES}", rf"{side}{_LINK}{axis}"):
        for found in re.finditer(statement, text, re.I):
            is_predicted = bool(re.fullmatch(_PREDICTED, found["axis"], re.I))
            readings[found.start("side")].add(is_predicted == bool(found["row"]))
    suiting = {True, False}.intersection(*readings.values())
    if not suiting:  # the sides disagree
        return {True, False}
    return suiting if len(suiting) == 1 else set()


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
