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
    _, found, rest = f"\t{scores}".partition(f"\t{label}:")
    if not found:  # the tabs were turned into spaces
        rest = re.split(rf"\d +{re.escape(label)}:|$", scores, maxsplit=1)[1]
    try:
        return float(rest[:40].split(None, 1)[0])
    except (IndexError, ValueError):
        raise InputError(f"{shown(label)} is predicted but has no score") from None


ROWS = Layout(
    mark=r"^>.*:\s+[A-Z][^:\n]*:\d.*\sprediction:",
    record=(
        r">(?P<id>[^\s:][^:\n]*+(?::(?!\t| +Nucleus)[^:\n]*+)*+):"
        rf"{GAP}(?P<scores>[A-Z].*)prediction:(?P<called>.*\|){END}"
    ),
    call=_call,
    clue=r"^>|prediction:",
    implies=lambda head: {"mode": "suborganellar" if "Nucleus, nucleolus:" in head else None},
)

reader = Tool("MULocDeep", words=("prediction:",), layouts=[ROWS])
