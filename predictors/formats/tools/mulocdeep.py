"""MULocDeep: its sub-cellular and its sub-organellar predictions."""

import re
from functools import lru_cache

from predictors.domain.errors import InputError
from predictors.formats.layout import END, GAP, SCORE, Layout, Tool, named_scores
from predictors.formats.reader import Call
from predictors.formats.tables.table import shown


def _call(scores: str, called: str) -> Call:
    if ">" in scores:
        raise InputError("two records are on one line; were files joined without a line break between them?")
    labels, calls = _choices(called)
    if len(labels) < 2:
        return calls[0]
    values = [_score(label, scores) for label in labels]
    return calls[values.index(max(values))]


@lru_cache(maxsize=4096)
def _choices(called: str) -> tuple[list[str], list[Call]]:
    """The labels, and the call that each would make as the main one."""
    labels = called.split("|")[:-1]
    return labels, [Call.of(label, *labels) if label else Call.of() for label in labels]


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
    scores=named_scores(rf"[ \t]([A-Z][^:\t]*):({SCORE})"),
    implies=lambda head: {"mode": "suborganellar" if "Nucleus, nucleolus:" in head else None},
)

reader = Tool("MULocDeep", words=("prediction:",), layouts=[ROWS])
