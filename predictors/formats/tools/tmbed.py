"""TMbed: three lines a protein (formats 0, 1 and 4), or a row a residue (formats 2 and 3)."""

from predictors.formats.layout import END, GAP, SCORE, Layout, Tool
from predictors.formats.reader import Call
from predictors.formats.tools.topology import check_lengths, topology

_HEADER = r">(?P<id>\S(?:.*\S)?)[ \t]*\n"


def _from_labels(sequence: str, labels: str) -> Call:
    check_lengths(sequence, labels)
    return topology("S" in labels, "H" in labels or "h" in labels, "B" in labels or "b" in labels)


def _from_rows(rows: str) -> Call:
    labels = "".join(rows.split()[1::7])
    return _from_labels(labels, labels)


THREE_LINES = Layout(
    mark=r"^>.*\n[A-Z*]+[ \t]*\n[HBS]*+[.hbio][.HhBbSio]*\s",
    record=rf"{_HEADER}(?P<sequence>[A-Za-z*].*)\n(?P<labels>[.HhBbSio].*)\n",
    call=_from_labels,
    clue=r"^>|^[A-Za-z.]{20,}$",
    starts=">",
)
TABLE = Layout(
    mark=r"^>.*\nAA\s+PRD\s+P\(B\)",
    record=rf"{_HEADER}AA\s+PRD.*\n(?P<rows>(?:[A-Z*]{GAP}[.HhBbSio]{(GAP + SCORE) * 5}{END})++)",
    call=_from_rows,
    clue=r"^>",
    starts=">",
)

reader = Tool("TMbed", words=(">",), layouts=[THREE_LINES, TABLE])
