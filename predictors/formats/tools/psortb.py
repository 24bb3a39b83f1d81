"""PSORTb 3: terse, long and normal."""

import re
from dataclasses import replace
from functools import lru_cache

from predictors.formats.layout import (
    END,
    GAP,
    LABEL_GAP,
    SCORE,
    Columns,
    Facts,
    Layout,
    Tool,
    id_without,
    line_with,
    one_of,
)

MODES = {"-": "gram-negative", "+": "gram-positive", "_a": "archaea"}
LABELS = ("Cytoplasmic", "CytoplasmicMembrane", "Periplasmic", "OuterMembrane", "Cellwall", "Extracellular", "Unknown")
_call = one_of({label: label for label in LABELS})
_REMARK = r" \((?:This protein may|Predicted localization does not)[^)\n]*\)"
_ID = id_without(rf"(?:{'|'.join(LABELS)})(?: ++\d++[.,]\d|{_REMARK})")
_LONG_HEADER = r'^["# \t]*SeqID\W.*Final_Localization'


def _implied(head: str) -> Facts:
    """The names of the modules end in a sign for the kind of organism. ModHMM came with version 3."""
    module = re.search(r"(?i)CytoSVM(-|\+|_a)", head)
    return {"version": "3.0" if "modhmm" in head.lower() else None, "mode": module and MODES[module[1].lower()]}


@lru_cache(maxsize=1)
def _headings(head: str) -> list[str]:
    return re.findall(r"[^\s,;\"#]+", line_with(_LONG_HEADER, head))


def _long_scores(head: str, record: str) -> list[tuple[str, str]]:
    cells = zip((name.removesuffix("_Score") for name in _headings(head)), record.split("\t"), strict=False)
    return [(name, cell) for name, cell in cells if name in LABELS]


def _long_record(head: str) -> str:
    headings = _headings(head)
    final = next(at for at, heading in enumerate(headings) if "Final_Localization" in heading)
    cell = r"\t[^\t\n]*+"
    return (
        rf"{_ID} *+{cell * (final - 1)}\t(?P<label>[A-Za-z]++)(?:|{_REMARK}){cell * (len(headings) - final - 1)}{END}"
    )


TERSE = Layout(
    mark=r'(?i:^["# \t]*SeqID\W+Localization\W+Score\W*$)',
    # The first choice after the label is only the usual form of the second, and quicker.
    record=rf"{_ID}{LABEL_GAP}(?P<label>[A-Za-z]++)(?:\t\d[.\d]*+\n|(?:{GAP}{SCORE}|{_REMARK}(?:{GAP}{SCORE})?){END})",
    call=_call,
    clue=r"[a-z]\s+\d+\.\d\d\b|SeqID:|Final Prediction",
    other=r"(?i:SeqID\s+Localization\s+Score)",
    implies=_implied,
    is_table=True,
)
LONG = replace(
    TERSE,
    mark=_LONG_HEADER,
    record=_long_record,
    scores=_long_scores,
    other=r"SeqID\t.*",
    banners={r"SeqID\t.*": lambda found: _implied(found[0])},
)
NORMAL = Layout(
    mark=r"^(?:.*>)?SeqID: .*\s+Analysis Report:\s+\w+SVM(?:-|\+|_a)",
    record=(
        r"SeqID: *(?P<id>\S(?:.*\S)?)[ \t]*\n(?:[ \t]++(?!Final Pred).*\n)*+[ \t]++Final Prediction:[ \t]*\n"
        # Every call but Unknown has a score after it, so a label that is cut short does not match.
        rf"{GAP}(?P<label>Unknown|[A-Za-z]++(?=.*\d)).*\n(?:[ \t].*\n|\n)*+(?:-{{10,}}{END}\n*)?"
    ),
    call=_call,
    scores=lambda head, record: re.findall(r"(\w+) +([\d.]+)", record.partition("Scores:")[2].partition("Final")[0]),
    clue=r"SeqID:|Final Prediction",
    starts="SeqID:",
    implies=_implied,
)

_SCORE_HEADINGS = {f"{label.lower()}score": label for label in LABELS}

reader = Tool(
    "PSORTb",
    words=("seqid",),
    layouts=[TERSE, LONG, NORMAL],
    others=[
        Columns(id="seqid", label="localization", call=_call, telling="score", others=""),
        Columns(
            id="seqid",
            label="finallocalization",
            call=_call,
            telling="finalscore",
            others=r".*(?:localization|details|score|version)",
            implies=lambda header: _implied(" ".join(header.names)),
            scores=_SCORE_HEADINGS,
        ),
    ],
)
