"""DeepLocPro's CSV: a row number, `ACC`, `Localization` and a score for each of six locations."""

from predictors.formats.layout import Columns, Tool, one_of
from predictors.formats.tables.table import plain

LABELS = (
    "Cell wall & surface",
    "Extracellular",
    "Cytoplasmic",
    "Cytoplasmic Membrane",
    "Outer Membrane",
    "Periplasmic",
)
_SCORES = {plain(label): label for label in LABELS}

TABLE = Columns(
    id="acc",
    label="localization",
    call=one_of({label: label for label in LABELS}),
    telling="cellwallsurface",
    others="|".join(["x", *_SCORES]),
    scores=_SCORES,
)

reader = Tool("DeepLocPro", words=("surface",), layouts=[], others=[TABLE])
