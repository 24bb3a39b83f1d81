"""PSORTb 3: terse, long and normal."""

import re
from dataclasses import replace

from predictors.formats.layout import END, GAP, SCORE, Columns, Facts, Layout, Tool, id_without, line_with
from predictors.formats.reader import Call

MODES = {"-": "gram-negative", "+": "gram-positive", "_a": "archaea"}
_ID = id_without(r"(?:Cytoplasmic|Periplasmic|Outer|Extracellular|Cellwall|Unknown)\w*+ ++(?:\d++[.,]\d|\(This )")
_LONG_HEADER = r'^["# \t]*SeqID\W.*Final_Localization'


def _implied(head: str) -> Facts:
    """The names of the modules end in a sign for the kind of organism. ModHMM came with version 3."""
    module = re.search(r"CytoSVM(-|\+|_a)", head)
    return {"version": "3.0" if "ModHMM" in head else None, "mode": module and MODES[module[1]]}


def _long_record(head: str) -> str:
    headings = re.findall(r"[^\s,;\"#]+", line_with(_LONG_HEADER, head))
    final = next(at for at, heading in enumerate(headings) if "Final_Localization" in heading)
    cell = r"\t[^\t\n]*+"
    return rf"{_ID} *+{cell * (final - 1)}\t(?P<label>[A-Za-z]++){cell * (len(headings) - final - 1)}{END}"


TERSE = Layout(
    mark=r'(?i:^["# \t]*SeqID\W+Localization\W+Score\W*$)',
    record=rf"{_ID}{GAP}(?P<label>[A-Za-z]++)(?:| \(This [^)]*\)){GAP}{SCORE}{END}",
    call=Call.of,
    clue=r"[a-z]\s+\d+\.\d\d\b|SeqID:|Final Prediction",
    other=r"(?i:SeqID\s+Localization\s+Score)",
    implies=_implied,
    is_table=True,
)
LONG = replace(
    TERSE,
    mark=_LONG_HEADER,
    record=_long_record,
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
    call=Call.of,
    clue=r"SeqID:|Final Prediction",
    starts="SeqID:",
    implies=_implied,
)

reader = Tool(
    "PSORTb",
    words=("seqid",),
    layouts=[TERSE, LONG, NORMAL],
    columns=[
        Columns(TERSE, id="seqid", label="localization", telling="score", others=""),
        Columns(
            LONG,
            id="seqid",
            label="finallocalization",
            telling="finalscore",
            others=r".*(?:localization|details|score|version)",
            implies=lambda headings: _implied(" ".join(headings)),
        ),
    ],
)
