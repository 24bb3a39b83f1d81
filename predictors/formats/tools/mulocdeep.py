"""MULocDeep: its sub-cellular and its sub-organellar predictions."""

import re
from functools import lru_cache

from predictors.domain.errors import InputError
from predictors.formats.layout import END, GAP, Layout, Tool
from predictors.formats.reader import Call
from predictors.formats.tables import shown


def _call(scores: str, called: str) -> Call:
    if called.count("|") < 2:
        return _only(called)
    return Call.of(*sorted(called.split("|")[:-1], key=lambda label: -_score(label, scores)))


@lru_cache(maxsize=256)
def _only(called: str) -> Call:
    return Call.of(*filter(None, called.split("|")))


def _score(label: str, scores: str) -> float:
    found = re.search(rf"(?:^|\t|\d +){re.escape(label)}: ?(\d+(?:\.\d+)?(?:e-?\d{{1,2}})?)\s", scores)
    if not found:
        raise InputError(f"{shown(label)} is predicted but has no score")
    return float(found[1])


ROWS = Layout(
    mark=r"^>.*:\s+[A-Z][^:\n]*:\d.*\sprediction:",
    record=rf">(?P<id>[^\s:][^\t\n]*?):{GAP}(?P<scores>[A-Z][^:\n]*+:\d.*\s)prediction:(?P<called>.*\||){END}",
    call=_call,
    clue=r"^>|prediction:",
    implies=lambda head: {"mode": "suborganellar" if "Nucleus, nucleolus:" in head else None},
)

reader = Tool("MULocDeep", words=("prediction:",), layouts=[ROWS])
