"""Which way round a matrix is. It is never assumed: the wrong way gives plausible, wrong shares."""

import re
from collections.abc import Iterator
from typing import Literal

from predictors.domain.errors import InputError
from predictors.formats.matrices.grid import Grid

Axis = Literal["predicted", "observed"]

# A heading is read as a letter for each word: P and O for the axes, R and C for the sides, x for any other word.
_AXES = {
    "P": "pred|predicted|predictions?",
    "O": "obs|observed|observations?|true|truth|actual|real|reference|experimental|annotated|known",
}
_WORDS = _AXES | {
    "R": "rows?|\u2193",
    "C": "cols?|columns?|\u2192",
    "": "are|is|in|on|as|by|the|and|vs|versus|while|shown?|shows|given|(?:class|label|location|value|condition)e?s?",
}
# In a title, these further words could mean anything, as in 'predictions across species'.
_CORNER_WORDS = _WORDS | {"R": f"{_WORDS['R']}|down|left|side", "C": f"{_WORDS['C']}|across|top|above|right"}
# Every side must be in the statement, and each must be tied to one axis: not 'predicted and observed in rows...'.
_STATEMENT = re.compile(r"[^RC]*?(?:(?<![PO])((?:[PO][RC],?)+|[RC][PO],?)|([RC][PO],?[RC][PO],?))(?:\.[^RC]*)?")
_PREFIX = re.compile(rf"(?i)(?:({_AXES['P']})|{_AXES['O']})[ _:.]+(?:as )?(?=\S)")


def row_axis(grid: Grid, given: Axis | None) -> Axis:
    """What the rows are. Takes words such as 'Predicted' off the front of the classes' names."""
    evidence = set(_evidence(grid))
    if len(evidence) > 1:
        raise InputError("the headings disagree on whether the rows are predicted or observed", line=grid.header.line)
    stated: Axis | None = ("predicted" if evidence.pop() else "observed") if evidence else given
    if stated is None:
        raise InputError(
            "the matrix does not say which way round it is; write predicted\\observed in the corner cell if its rows "
            "are the predictions, or observed\\predicted if its columns are",
            line=grid.header.line,
            asks="rows",
        )
    if given and given != stated:
        raise InputError(f"the matrix says that its rows are {stated}, but they were given as {given}")
    return stated


def axis_named(name: str) -> Axis | None:
    """The axis that a name such as 'y_true' or 'Predicted class' stands for, if any."""
    found = set(_letters(name, _WORDS)).intersection(_AXES)
    return None if len(found) != 1 else "predicted" if "P" in found else "observed"


def _evidence(grid: Grid) -> Iterator[bool]:
    """For each heading that says so, whether the rows are the predictions."""
    text = grid.header.cells[0]
    corner = _letters(text, _CORNER_WORDS)
    yield from _stated(corner)
    # The backslash is a picture of the corner, so it may have other words. Beside a slash, they may give a direction.
    order = corner.replace("x", "") if "\\" in text else corner if re.search("[/|_]", text) else ""
    if order.replace(".", "") in ("PO", "OP") and not re.search(r"[\u2190-\u2bff<>]", text):
        yield order[0] == "P"
    spanning = _axes(grid.above[-1].cells[1:] if grid.above else [])
    yield from (axis == "O" for axis in spanning)
    yield from (axis == "P" for axis in _axes(grid.margin + [text] * bool(spanning)))
    for _, cells in grid.above:
        # Commas split a sentence into cells, but 'Rows' and 'observed' may also have a cell each.
        yield from _stated(_letters((", " if " " in "".join(cells) else " ").join(filter(None, cells)), _WORDS))
    rows = [(row.cells, 0) for row in grid.body]
    for places in (rows, [(grid.header.cells, at) for at in range(1, len(grid.header.cells))]):
        prefixed = [(cells, at, found) for cells, at in places if (found := _PREFIX.match(cells[at]))]
        for cells, at, found in prefixed if len(prefixed) >= max(2, len(places) - 1) else ():
            cells[at] = cells[at][found.end() :]
            yield bool(found[1]) == (places is rows)


def _letters(text: str, words: dict[str, str]) -> str:
    tokens = re.findall(r"[^\W_]+|[\u2192\u2193,]|[.;](?! ?\()", text[:500].lower().replace(";", ","))
    kinds = (next((kind for kind, pattern in words.items() if re.fullmatch(pattern, one)), "x") for one in tokens)
    return "".join(token if token in ",." else kind for token, kind in zip(tokens, kinds, strict=True))


def _axes(cells: list[str]) -> list[str]:
    """Of the cells that only name an axis, which each names."""
    return [letters for cell in cells if (letters := _letters(cell, _WORDS).rstrip(".")) in _AXES]


def _stated(letters: str) -> Iterator[bool]:
    """What 'rows: predicted' or 'Observed (rows) / Predicted (columns)' says. 'Predicted -> Observed' says nothing."""
    if found := _STATEMENT.fullmatch(letters):
        pairs = re.findall(r"\w\w", found[1] or found[2])
        yield from (("P" in pair) == ("R" in pair) for pair in pairs)
