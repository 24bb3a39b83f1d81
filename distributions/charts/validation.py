"""Figure 1 of Marot-Lassauzaie, Bernhofer and Rost (2018)."""

from collections.abc import Mapping, Sequence

from distributions.analysis.caveats import by_sentence
from distributions.analysis.validation import CIRCULAR, OTHER_PROTEINS, UNKNOWN_OVERLAP, ValidationRow
from distributions.analysis.wording import estimate_title
from distributions.charts import Figure
from distributions.charts.intervals import Dot, interval_dots
from distributions.stats.estimators import estimators


def estimates_in(rows: Sequence[ValidationRow]) -> list[str]:
    """The rows' estimates in their usual order, which stored JSON does not keep."""
    present = [name for row in rows for name in row.intervals]
    return [name for name in dict.fromkeys([*estimators(), *present]) if name in present]


def validation_figure(
    rows: Sequence[ValidationRow], titles: Mapping[str, str], title: str, metric: str, outdated: Sequence[str]
) -> Figure:
    """For each method and estimate, its distance to the observed shares. `outdated` says what has changed since."""
    codes = {note.code for note in (CIRCULAR, OTHER_PROTEINS, UNKNOWN_OVERLAP)}
    notes = [(titles[row.name], [note.message for note in row.notes if note.code in codes]) for row in rows]
    dots = [
        Dot(titles[row.name], spread, estimate_title(name), CIRCULAR in row.notes)
        for row in rows
        for name, spread in row.intervals.items()
    ]
    groups = [estimate_title(name) for name in sorted(estimates_in(rows), key=lambda name: name != "robust")]
    axis = f"{metric.capitalize()} distance to the observed shares (smaller is better)"
    spec = interval_dots(dots, axis, groups=groups, legend=True, form=".3f")
    caption = "Raw is what the tool reports, and robust is the default correction."
    if any(row.gain for row in rows):
        caption += " The 95% intervals cover chance in which proteins the reference has."
    return Figure("validation", title, spec, caption, caveats=[*outdated, *by_sentence(notes)])
