"""The figures and tables of one result."""

from distributions.analysis.answers import Anywhere, Result
from distributions.analysis.caveats import caveats_of
from distributions.analysis.wording import RATIO, estimate_title, series, shares_title
from distributions.charts import SHARE, TEXT, Chart, Figure, Table
from distributions.charts.shares import Bar, share_bars

MEANINGS = {
    "robust": "robust allows both the class mix and the error rates to differ from the benchmark's.",
    "raw": "raw is the plain count of calls.",
    "ratio": f"ratio, {RATIO}, is right if the proteome has the benchmark's class mix.",
    "inverse": "inverse is right if the benchmark's error rates hold exactly.",
}


def result_charts(result: Result, proteome: str = "") -> list[Chart]:
    """The figure of the shares to report first, then every estimate as a table, then any shares 'anywhere'."""
    raw, default, caveats = result.estimates["raw"], result.default, caveats_of(result)
    corrected, title = default != "raw", (result.title or result.name) + f" on {proteome}" * bool(proteome)
    # A class that the organism lacks is shown only if the tool called it all the same.
    shown = [name for name in raw if result.measures(name) or raw[name].fraction]
    rows = {name: f"{name} (not corrected)" if name in result.uncorrected else name for name in shown}
    bars = [
        Bar(row, name, result.shares[name], raw[name].fraction if corrected else None, pale=row != name)
        for name, row in rows.items()
    ]
    absent = series(name for name in raw if name not in shown)
    notes = [f"Not shown, because the organism lacks it or the method cannot see it: {absent}."] * bool(absent)
    notes += [f"The {result.several:,} proteins with several classes count once."] * bool(result.several)
    axis = "Share of a partial set of proteins" if result.partial else "Share of proteins"
    estimates = [name for name in dict.fromkeys([default, *MEANINGS, *result.estimates]) if name in result.estimates]
    heads = [f"{name} (report this)" if corrected and name == default else estimate_title(name) for name in estimates]
    spec = share_bars(bars, list(raw), axis)
    heading = f"{title}: {shares_title(default)}"
    return [
        Figure("shares", heading, spec, " ".join(notes), caveats=caveats, estimate=default),
        Table(
            "shares",
            "Every estimate, with 95% intervals" if corrected else "Shares of the called proteins",
            [("Class", TEXT), *((head, SHARE) for head in heads)],
            [[name, *(result.estimates[estimate][name] for estimate in estimates)] for name in shown],
            " ".join(MEANINGS[name] for name in estimates if name in MEANINGS),
            caveats=caveats,
        ),
        *(_anywhere(result, result.anywhere, title) if result.anywhere else ()),
    ]


def _anywhere(result: Result, anywhere: Anywhere, title: str) -> list[Chart]:
    raw, corrected, caveats = anywhere.raw, anywhere.corrected, caveats_of(result)
    shares, estimate = (corrected, result.default) if corrected else (raw, "raw")
    shown = [name for name in raw if raw[name].fraction or shares[name].high]
    bars = [Bar(name, name, shares[name], raw[name].fraction if corrected else None) for name in shown]
    caption = (
        f"{result.several:,} of the {result.proteins:,} proteins have several classes. Here each counts in all of "
        "them, so these shares need not add up to 100%."
    )
    title = f"{title}, in each class at all: {shares_title(estimate)}"
    columns = {estimate: shares, "raw": raw}
    spec = share_bars(bars, list(result.shares), "Share of proteins that are anywhere in the class")
    return [
        Figure("anywhere", title, spec, caption, caveats=caveats, estimate=estimate),
        Table(
            "anywhere",
            "In each class at all",
            {"Class": TEXT} | {f"anywhere, {name}": SHARE for name in columns},
            [[name, *(column[name] for column in columns.values())] for name in shown],
            folded=True,
            caveats=caveats,
        ),
    ]
