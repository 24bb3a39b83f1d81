"""One correction as a figure and a table, whether it is stored or only calculated."""

from collections.abc import Mapping, Sequence
from typing import Any

from distributions.charts import SHARE, TEXT, Figure, Table
from distributions.charts.shares import bar, share_bars
from distributions.services.results.stored import is_measured

MEANINGS = {
    "raw": "raw is the plain count of calls.",
    "ratio": "ratio is right if the proteome has the benchmark's class mix.",
    "inverse": "inverse is right if the benchmark's error rates hold exactly.",
    "robust": "robust allows both the mix and the error rates to differ.",
}


def estimate_charts(row: Mapping[str, Any], classes: Sequence[str]) -> list[Figure | Table]:
    estimates, default = row["estimates"], row["default"]
    raw, corrected = estimates["raw"], default != "raw"
    # A class that the organism lacks is shown only if the tool called it all the same.
    shown = [name for name in classes if is_measured(row, name) or raw[name]["fraction"]]
    bars = [bar(name, name, estimates[default][name], raw[name]["fraction"] if corrected else None) for name in shown]
    title = f"Corrected shares ({default}) against raw calls" if corrected else "Raw shares, not corrected"
    caption = ""
    if absent := [name for name in classes if name not in shown]:
        caption = f"Not shown, because the organism lacks it or the method cannot see it: {', '.join(absent)}."
    order = list(MEANINGS)
    methods = sorted(estimates, key=lambda name: (name != default, order.index(name) if name in order else len(order)))
    heads = [f"{name} (report this)" if corrected and name == default else name for name in methods]
    # A downloaded figure has no heading or notes, so its axis says what the bars are.
    axis = f"{f'Corrected share ({default})' if corrected else 'Raw share'} of "
    axis += "a partial set of proteins" if row.get("partial") else "proteins"
    return [
        Figure("shares", title, share_bars(bars, classes, axis), caption),
        Table(
            "shares",
            "Every estimate, with 95% intervals" if corrected else "Shares of the called proteins",
            [("Class", TEXT), *((head, SHARE) for head in heads)],
            [[name, *(estimates[method][name] for method in methods)] for name in shown],
            caption=" ".join(MEANINGS[name] for name in methods if name in MEANINGS),
        ),
    ]
