"""One method on many proteomes."""

from collections.abc import Iterable, Mapping, Sequence

from django.http import HttpRequest, HttpResponseBase

from distributions.admin.reports.viewing import View
from distributions.analysis.caveats import by_sentence
from distributions.analysis.wording import is_rest, percent, series, shares_title
from distributions.api.reports.queries import AcrossQuery
from distributions.charts import COUNT, SHARE, TEXT, Figure, Link, Table
from distributions.charts.heatmaps import Cell, heatmap, with_tree
from distributions.charts.intervals import Dot, interval_dots
from distributions.charts.tables import CSV_ONLY, Lazily
from distributions.models import Result
from distributions.services.reports.across import AcrossProteomes, ProteomeShares, across_proteomes, versions_in_use
from predictors.admin.base import address, page, url_of
from predictors.api.base import AsOf
from predictors.domain.grouping import told_apart
from predictors.services.snapshot import load_registry

CAVEATS_SHOWN = 8
DOTS_SHOWN = 50


@page("across-proteomes/", "across_proteomes")
def across_page(request: HttpRequest) -> HttpResponseBase:
    view = View(request, "Across proteomes")
    with view.explaining():
        used = versions_in_use(**view.asked(AsOf))
        if not used:
            view.choose_date()
            return view.answer()
        # A reference has no corrected shares to draw.
        first = min((one.version for one in used), key=view.titles.is_observed)
        view.stem = version = request.GET.get("version") or first
        options = ((one.version, f"{view.titles(one.version)} ({one.proteomes:,})") for one in used)
        view.choose("version", "Version (proteomes)", options, version)
        query = view.asked(AcrossQuery)
        found = across_proteomes(load_registry().find_version(version), **query)
        view.choose_scheme(found.schemes, found.scheme)
        view["resets"] = {"version": "scheme"}
        rows = found.proteomes
        if left := len(rows) - sum(len(group.proteomes) for group in found.groups):
            view["remarks"] = [
                f"{left:,} of {len(rows):,} proteomes are only in the table, because their sets are partial or have no "
                "matrix. To see sets with no matrix in the figure, choose the raw estimate."
            ]
        view.stem += f"-{found.scheme}"
        if found.groups:
            classes = [name for name in found.classes if any(group.mean[name] for group in found.groups)]
            asked = request.GET.get("class", "")
            name = asked if asked in classes else min(classes, key=is_rest)
            view.choose("class", "Class", zip(classes, classes, strict=True), name)
            view["further"] = Link("Do two of them differ? Compare groups", address("contrast_groups"))
            figures = [_heatmap(found, classes, view.titles(version)), _one_class(found, name, view.titles(version))]
            # Of two classes, the heatmap shows little but the rest.
            view.show(*(figures[::-1] if asked or len(classes) <= 2 else figures))
        view.show(_table(found))
    view.choose_method()
    view.choose_date()
    return view.answer()


def _names(found: AcrossProteomes) -> dict[str, str]:
    return told_apart({row.proteome: row.name for row in found.proteomes})


def _caveats(rows: Iterable[ProteomeShares], names: Mapping[str, str]) -> list[str]:
    caveats = by_sentence([(names[row.proteome], row.caveats) for row in rows])
    if len(caveats) > CAVEATS_SHOWN:
        caveats[CAVEATS_SHOWN:] = ["There are more caveats: the table's CSV has each proteome's."]
    return caveats


def _one_class(found: AcrossProteomes, name: str, tool: str) -> Figure:
    """A dot with its interval for each proteome of the heatmap, the largest share first."""
    drawn, names = {slug for group in found.groups for slug in group.proteomes}, _names(found)
    rows = [row for row in found.proteomes if row.proteome in drawn and name in row.shares]
    rows.sort(key=lambda row: -row.shares[name].fraction)
    caption = "Lines are 95% intervals. Much of their error is shared, so two that overlap may still differ."
    caption *= found.method != "raw"
    if len(rows) > DOTS_SHOWN:
        caption += f" These are {DOTS_SHOWN} of {len(rows):,} proteomes, at even steps from the largest to the least."
        rows = [rows[step * (len(rows) - 1) // (DOTS_SHOWN - 1)] for step in range(DOTS_SHOWN)]
    dots = [Dot(names[row.proteome], row.shares[name], name, hollow=name in row.uncorrected) for row in rows]
    caption += " A hollow dot is not corrected." * any(dot.hollow for dot in dots)
    spec = interval_dots(dots, f"Share of proteins: {name}", groups=found.classes)
    title = f"{name} by {tool}: {shares_title(found.method)}"
    return Figure("one-class", title, spec, caption.strip(), caveats=_caveats(rows, names), estimate=found.method)


def _heatmap(found: AcrossProteomes, classes: Sequence[str], tool: str) -> Figure:
    rows, groups, names = {row.proteome: row for row in found.proteomes}, found.groups, _names(found)
    labels, cells = [], []
    for group in groups:
        slug, *others = group.proteomes
        labels.append(label := names[slug] + f" and {len(others):,} similar" * bool(others))
        uncorrected = {name for slug in group.proteomes for name in rows[slug].uncorrected}
        for name in classes:
            share, star = group.mean[name], "*" * (name in uncorrected)
            text, detail = (percent(share) + star) * bool(share), f"{percent(share)}%" + ", not corrected" * bool(star)
            cells.append(Cell(label, name, share, text, detail))
    grid = heatmap(cells, labels, classes, legend="Share of proteins", row_height=28 if len(groups) < 16 else 17)
    caption = "In percent. Rows are clustered by average linkage on Euclidean distance."
    if any(len(group.proteomes) > 1 for group in groups):
        caption += " Similar proteomes were first grouped by k-means, and a row is its group's mean."
    caption += " * Not corrected." * any("*" in cell.text for cell in cells)
    caveats = _caveats((rows[slug] for group in groups for slug in group.proteomes), names)
    title = f"{tool} across proteomes: {shares_title(found.method)}"
    spec = with_tree(grid, len(groups), found.branches)
    return Figure("across-proteomes", title, spec, caption, caveats=caveats, estimate=found.method)


def _table(found: AcrossProteomes) -> Table:
    places = {slug: place for place, group in enumerate(found.groups, 1) for slug in group.proteomes}
    ordered = sorted(found.proteomes, key=lambda row: places.get(row.proteome, len(places) + 1))

    def cells(row: ProteomeShares) -> list[object]:
        marks = " (partial)" * row.partial + " (not corrected)" * (row.method != found.method)
        marks += f" ({series(row.uncorrected)} not corrected)" * bool(row.uncorrected)
        facts = [row.proteome, row.organism, row.result, row.matrix, row.method, row.partial, places.get(row.proteome)]
        link = Link(row.name + marks, url_of(Result, row.result))
        return [link, *facts, row.proteins, *map(row.shares.get, classes), " ".join(row.caveats)]

    classes = [name for name in found.classes if any(name in row.shares and row.shares[name].high for row in ordered)]
    details = dict.fromkeys(["Slug", "Organism", "Result", "Matrix", "Estimate", "Partial", "Row in figure"], CSV_ONLY)
    shares = [(name, SHARE) for name in classes]
    heads = [("Proteome", TEXT), *details.items(), ("Proteins", COUNT), *shares, ("Caveats", CSV_ONLY)]
    caption = "A corrected share of exactly 0 means that the organism lacks the class, or the method cannot see it."
    rows = Lazily(cells, ordered)
    return Table("across-proteomes", "Every proteome", heads, rows, caption, shown=50, estimate=found.method)
