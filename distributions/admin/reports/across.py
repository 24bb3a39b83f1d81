"""One method on many proteomes."""

from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from distributions.admin.reports.viewing import View
from distributions.api.reports.queries import AcrossQuery
from distributions.charts import COUNT, SHARE, TEXT, Figure, Link, Table
from distributions.charts.heatmaps import heatmap, with_tree
from distributions.charts.tables import CSV_ONLY, Lazily, percent
from distributions.models import Result
from distributions.services.reports.across import across_proteomes, versions_in_use
from predictors.admin.base import page, url_of
from predictors.api.base import AsOf


@page("across-proteomes/", "across_proteomes")
def across_page(request: HttpRequest) -> HttpResponseBase:
    view = View(request, "Across proteomes")
    with view.explaining():
        used = versions_in_use(**view.asked(AsOf))
        if not used:
            view.choose_date()
            return view.answer()
        # A reference has no corrected shares to draw.
        first = min((one["version"] for one in used), key=view.titles.is_observed)
        view.stem = version = request.GET.get("version") or first
        options = ((one["version"], f"{view.titles(one['version'])} ({one['proteomes']:,})") for one in used)
        view.choose("version", "Version (proteomes)", options, version)
        query = view.asked(AcrossQuery)
        found = across_proteomes(version, **query)
        view.choose_scheme(found["schemes"], found["scheme"])
        view["resets"] = {"version": "scheme"}
        rows = found["proteomes"]
        if left := len(rows) - sum(len(group["proteomes"]) for group in found["groups"]):
            view["remarks"] = [
                f"{left:,} of {len(rows):,} proteomes are only in the table, because their sets are partial or have no "
                "matrix. To see sets with no matrix in the figure, choose the raw estimate."
            ]
        view.show(_figure(found, view.titles(version)) if found["groups"] else None, _table(found))
    view.choose_method()
    view.choose_date()
    return view.answer()


def _figure(found: dict[str, Any], tool: str) -> Figure:
    names = {row["proteome"]: row["name"] for row in found["proteomes"]}
    groups, times = found["groups"], Counter(names.values())
    classes = [name for name in found["classes"] if any(group["mean"][name] for group in groups)]
    labels, cells = [], []
    for group in groups:
        slug, *others = group["proteomes"]
        label = names[slug] + f" ({slug})" * (times[names[slug]] > 1) + f" and {len(others):,} similar" * bool(others)
        labels.append(label)
        for name in classes:
            share = group["mean"][name]
            text = percent(share) if share else ""
            cells.append({"row": label, "column": name, "value": share, "text": text, "detail": f"{percent(share)}%"})
    grid = heatmap(cells, labels, classes, legend="Share of proteins", row_height=28 if len(groups) < 16 else 17)
    caption = "In percent. Rows are clustered by average linkage on Euclidean distance."
    if any(len(group["proteomes"]) > 1 for group in groups):
        caption += (
            " Similar proteomes were first grouped by k-means, and a row is its group's mean. The CSV lists each."
        )
    title = f"{tool} across proteomes ({found['method']})"
    return Figure("across-proteomes", title, with_tree(grid, len(groups), found["branches"]), caption)


def _table(found: dict[str, Any]) -> Table:
    places = {slug: place for place, group in enumerate(found["groups"], 1) for slug in group["proteomes"]}
    ordered = sorted(found["proteomes"], key=lambda row: places.get(row["proteome"], len(places) + 1))

    def linked(row: dict[str, Any]) -> Link:
        marks = " (partial)" * row["partial"] + " (not corrected)" * (row["method"] != found["method"])
        return Link(row["name"] + marks, url_of(Result, row["result"]))

    def cells(row: dict[str, Any]) -> list[Any]:
        facts = [row[key] for key in ("proteome", "organism", "result", "matrix", "method", "partial")]
        return [linked(row), *facts, places.get(row["proteome"]), row["proteins"], *map(row["shares"].get, classes)]

    classes = [name for name in found["classes"] if any(row["shares"].get(name, {}).get("high") for row in ordered)]
    details = dict.fromkeys(["Slug", "Organism", "Result", "Matrix", "Estimate", "Partial", "Row in figure"], CSV_ONLY)
    heads = [("Proteome", TEXT), *details.items(), ("Proteins", COUNT), *((name, SHARE) for name in classes)]
    caption = "A corrected share of exactly 0 means that the organism lacks the class, or the method cannot see it."
    return Table("across-proteomes", "Every proteome", heads, Lazily(cells, ordered), caption, shown=50)
