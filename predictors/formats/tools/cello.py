"""CELLO 2.5: its web page, saved or copied as text. The calls are starred."""

import re

from predictors.domain.errors import InputError
from predictors.formats.layout import END, Facts, Layout, Tool, named_scores
from predictors.formats.reader import Call

MODES = {"Nuclear": "eukarya", "Periplasmic": "gram-negative", "CellWall": "gram-positive"}
_SCORE = re.compile(r"\d+\.\d+")


def _starred(report: str) -> Call:
    scores = {}
    for before in report.split("*")[:-1]:
        words = before[before.rfind("\n") + 1 :].split()
        if len(words) != 2 or not _SCORE.fullmatch(words[1]):
            raise InputError("a star in this record does not follow a location and its score")
        scores[words[0]] = float(words[1])
    if not scores:
        raise InputError("no location is starred in this record")
    return Call.of(*sorted(scores, key=scores.__getitem__, reverse=True))


def _implied(head: str) -> Facts:
    return {
        "version": "2.5" if re.search(r"(?i)CELLO v(?:ersion|\.)? ?2\.5", head) else None,
        "mode": next(
            (mode for label, mode in MODES.items() if re.search(rf"(?<![A-Za-z]){label}(?:[\s<&])+[\d<&]", head)), None
        ),
    }


REPORT = Layout(
    mark=r"SeqID:(?=(?:.*\n){0,20}?.*CELLO [Pp]rediction:)",
    record=(
        r"[ \t]*SeqID: *(?P<id>\S(?:.*\S)?)[ \t]*\n"
        rf"(?P<report>(?:[ \t]*+(?!SeqID:|\*\*).*\n)*+)[ \t]*\*{{10,}}{END}\n*"
    ),
    call=_starred,
    clue=r"SeqID:|CELLO [Pp]rediction:",
    starts=r"[ \t]*SeqID:",
    other=r"CELLO RESULTS|\[ Home \| Documentation ?\]",
    implies=_implied,
    scores=named_scores(r"^[ \t]*(\w+)[ \t]+(\d+\.\d+)[ \t*]*$"),
)

reader = Tool("CELLO", words=("cello prediction",), layouts=[REPORT])
