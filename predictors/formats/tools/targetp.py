"""TargetP 1 and 2."""

import re

from predictors.formats.layout import END, GAP, ID, SCORE, Facts, Layout, Tool, one_of
from predictors.formats.tools.dtu_table import prediction_table

LABELS = {
    **{label: label for label in ("OTHER", "SP", "mTP", "cTP", "luTP")},
    "noTP": "OTHER",
    "MT": "mTP",
    "CH": "cTP",
    "TH": "luTP",
}
LETTERS = {"C": "cTP", "M": "mTP", "S": "SP", "_": "OTHER"}
_BANNER = r"targetp v(\d\.\d)|T A R G E T P +(\d\.\d)"
_HEADER = r"Name\s+Len\w*\s+(?:cTP\s+)?mTP\s+SP\s+other\s+Loc"

VERSION_1 = Layout(
    mark=rf"{_BANNER}|{_HEADER}",
    record=rf"{ID}{GAP}\d++{(GAP + SCORE) * 3}{GAP}(?:{SCORE}{GAP}|)(?P<label>[^\s\d]){GAP}\d(?:|{GAP}[-\d]++){END}",
    # A star marks a protein that reached none of the cutoffs that the user set.
    call=one_of({**LETTERS, "*": None, "?": None}),
    clue=r"\s\d+\s+\d\.\d{3}\s+\d\.\d{3}",
    other=rf"-+|Number of \w+ sequences:.*|Cleavage site predictions.*|Using \S+ networks\.?|{_HEADER}.*",
    banners={
        _BANNER: lambda found: {"version": found[1] or found[2]},
        _HEADER: lambda found: {"mode": "plant" if "cTP" in found[0] else "non-plant"},
    },
    implies=lambda head: {"version": "1.1"},
    brackets=(_BANNER, r"^#? ?cutoff\s"),
    cuts_ids_at=20,
    # A run on other organisms than plants has no first score.
    scores=lambda head, record: zip(reversed(LETTERS.values()), re.findall(r"\d[.,]\d+", record)[::-1], strict=False),
)


def _implied(headings: list[str]) -> Facts:
    return {"version": "2.0", "mode": "plant" if len(headings) > 3 else "non-plant"}


VERSION_2, MOVED = prediction_table("TargetP", LABELS, _implied, mark=r"\bSP\W+(?:mTP|MT)\b", telling="mtp|mt")

reader = Tool(
    "TargetP",
    words=("targetp", "mtp", "cs position", "cs.position"),
    layouts=[VERSION_2, VERSION_1],
    others=[MOVED],
)
