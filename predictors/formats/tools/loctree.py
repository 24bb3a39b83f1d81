"""LocTree2 and LocTree3."""

import re

from predictors.domain.errors import InputError
from predictors.domain.modes import mode_named
from predictors.formats.layout import END, GAP, SCORE, Columns, Facts, Layout, Tool, line_with
from predictors.formats.reader import Call

# Anyone's table may be headed 'Protein ID, Localization, Score', but LocTree2's header is a comment.
_HEADER = r'(?i:^"?# ?Protein Id\W+Localization\W+Score\W*?$|^["# ]*Protein Id\W+Score\W.*Localization\W+Gene Ontology)'
_ID = r"(?P<id>[^\s#]\S*+)"
_LABEL = r"[A-Za-z]++(?: [A-Za-z]++)*+"
_SKIPPED = r" has (?:\d++ residues => too short|no profile file)"  # a comment names each protein with no prediction
_LABEL_END = r"(?: ?\t|  )"  # only a tab, or several spaces, show where a label ends


def _score_is_last(head: str) -> bool:
    return bool(re.search(r"(?i)Localization\W+Score", line_with(_HEADER, head)))


def _record(head: str) -> str:
    if _score_is_last(head):
        return rf"{_ID}{GAP}(?P<label>{_LABEL}){GAP}{SCORE}{END}"
    # After the label, a second score and label are those of a further record. One last cell is spared that slow search.
    terms = rf"(?:\t(?!.*\t).*\n|{_LABEL_END}(?!.*[ \t]\d++%?{GAP}{_LABEL}{_LABEL_END}).*\n)"
    # The web server adds an expected accuracy.
    called = rf"(?:{GAP}{SCORE}%?)++{GAP}(?P<label>{_LABEL}){terms}"
    return rf"(?:|# (?=\S++{_SKIPPED})){_ID}(?:{called}|{_SKIPPED}[^\t\n]*+{END})"


def _unread_list(found: re.Match[str]) -> Facts:
    raise InputError("the proteins with no prediction are not listed as LocTree3 lists them, so they would be lost")


TABLE = Layout(
    mark=_HEADER,
    record=_record,
    call=lambda label: Call.of(label.lower()) if label else Call.of(),
    clue=r"GO:\d{7}|\t\d+(?:\t|$)",
    other=rf"{_HEADER}.*",
    banners={
        r"Prediction using LocTree ?(\d)": lambda found: {"version": found[1]},
        r"^# ?Domain: *(\w+)": lambda found: {"mode": mode_named(found[1])},
        r"No predictions were possible for:.*\n(?!#? ?Protein Id)#? *\w": _unread_list,
    },
    implies=lambda head: {"version": "2" if _score_is_last(head) else "3"},
    is_table=True,
)

VERSION_3 = Columns(
    call=TABLE.call,
    banners=TABLE.banners,
    id="x?proteinid",
    label="localization",
    telling="geneontologyterms",
    others="score|expectedaccuracy|annotationtype",
    implies=lambda header: {"version": "3"},
)

reader = Tool("LocTree", words=("protein id", "protein.id"), layouts=[TABLE], others=[VERSION_3])
