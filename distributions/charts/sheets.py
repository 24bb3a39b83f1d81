"""A sheet of proteins to check, and the forecast of what checking them would gain."""

from collections.abc import Sequence
from statistics import fmean

from distributions.analysis.answers import Forecast
from distributions.analysis.wording import percent
from distributions.charts import TEXT, Table
from distributions.charts.tables import FRACTION, Column, csv_text
from predictors.formats.sheets import AS_DOWNLOADED, HEADINGS

WIDTH = Column(percent, unit=FRACTION)


def sheet_text(ids: Sequence[str], labels: Sequence[str] | None = None) -> str:
    """A sheet as CSV, without the calls, which would sway the checker.

    A shared sheet has the `labels` that it holds so far.
    """
    if labels is None:
        return csv_text([HEADINGS, *((id, "", order) for order, id in enumerate(ids, 1))])
    rows = ((id, label, order, label) for order, (id, label) in enumerate(zip(ids, labels, strict=True), 1))
    return csv_text([(*HEADINGS, AS_DOWNLOADED), *rows])


def forecast_table(forecast: Sequence[Forecast]) -> Table:
    rows = [[name, *(one.widths[name] for one in forecast)] for name in forecast[0].widths]
    return Table(
        "forecast",
        "Expected width of each 95% interval, in percentage points",
        [("Class", TEXT), *((one.title, WIDTH) for one in forecast)],
        [*rows, ["Mean of all classes", *(fmean(one.widths.values()) for one in forecast)]],
        "This holds if every protein can be settled. A class that proves more common gets a wider interval.",
    )
