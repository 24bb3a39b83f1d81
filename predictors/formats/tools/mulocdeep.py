"""MULocDeep: its sub-cellular and its sub-organellar predictions."""

import math
import re
from functools import lru_cache

from predictors.domain.errors import InputError
from predictors.formats.layout import END, GAP, SCORE, Layout, Tool, named_scores
from predictors.formats.reader import Call
from predictors.formats.tables.table import shown


def _call(scores: str, called: str) -> Call:
    if ">" in scores:
        raise InputError("two records are on one line; were files joined without a line break between them?")
    calls = _choices(called)
    if len(calls) == 1:
        return calls[0][1]
    if "\t" not in scores or "  " in scores:  # the tabs were turned into spaces
        scores = re.sub(r"(?<=\d) +", "\t", scores)
    scores, best, main = "\t" + scores, -math.inf, calls[0][1]
    for heading, call in calls:
        try:
            score = float(scores.partition(heading)[2].partition("\t")[0])
        except ValueError:
            raise InputError(f"{shown(heading[:-1])} is predicted but has no score") from None
        if score > best:
            best, main = score, call
    return main


@lru_cache(maxsize=4096)
def _choices(called: str) -> list[tuple[str, Call]]:
    """For each label, what its score follows, and the call that it would make as the main one."""
    labels = called.split("|")[:-1]
    return [(f"\t{label}:", Call.of(label, *labels) if label else Call.of()) for label in labels]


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
