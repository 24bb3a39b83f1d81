"""MultiLoc2 and SherLoc2, which print every class with its probability, the likeliest first."""

import re
from collections.abc import Callable

from predictors.domain.modes import mode_named
from predictors.formats.layout import END, SCORE, Facts, Layout, Tool, id_without, named_scores
from predictors.formats.reader import Call

_LABELS = (
    "cytoplasmic|nuclear|mitochondrial|extracellular|plasma membrane|peroxisomal|Golgi apparatus|ER|lysosomal"
    "|vacuolar|chloroplast|secretory pathway"
)
_SCORED = rf"(?:{_LABELS}): \d"
# With -output=advanced, a table of the parts' scores follows the calls.
_DETAILS = rf"Detailed results of all .*|sequence_id\s+svm_.*|[^\t]+?(?:\s++{SCORE}){{8}}\s.*"


def _record(head: str) -> str:
    """Every row has as many classes as the first."""
    first = re.search(rf"{_SCORED}.*", head)
    others = r"[^:\n]*+:" * max(first[0].count(":") - 1 if first else 0, 3)
    return rf"{id_without(_SCORED)}(?: *\t| +(?={_SCORED}))(?P<label>[A-Za-z ]++):{others} {SCORE}{END}"


def _tool(name: str, origin: str, facts: Callable[[re.Match[str]], Facts]) -> Tool:
    layout = Layout(
        mark=rf"^{name} Prediction Result",
        record=_record,
        call=Call.of,
        clue=_SCORED,
        other=rf"{name} Prediction Result|predictor = {name}.*|origin = .*|{_DETAILS}",
        scores=named_scores(rf"({_LABELS}): ({SCORE})"),
        banners={origin: facts},
        implies=lambda head: {"version": "2"},
    )
    return Tool(name, words=(name.lower(),), layouts=[layout])


multiloc = _tool(
    "MultiLoc2",
    r"MultiLoc2-(High|Low)Res\s+origin = (\w+)",
    lambda found: {"mode": ("lowres-" if found[1] == "Low" else "") + mode_named(found[2])},
)
sherloc = _tool("SherLoc2", r"origin = (\w+)", lambda found: {"mode": mode_named(found[1])})
