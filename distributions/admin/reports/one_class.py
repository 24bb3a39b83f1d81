"""One class of a proteome across all the tools that can speak to it."""

from django.http import HttpRequest, HttpResponseBase

from distributions.admin.reports.comparison import POOLED
from distributions.admin.reports.viewing import proteome_view, result_link
from distributions.api.reports.queries import OneClassQuery
from distributions.charts import COUNT, PERCENT, SHARE, TEXT, Figure, Table
from distributions.charts.shares import bar, share_bars
from distributions.services.reports.one_class import one_class, widest_schemes
from distributions.services.results.selection import questions
from predictors.admin.base import page
from predictors.api.base import AsOf


@page("distributions/proteome/<int:pk>/class/", "one_class")
def one_class_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    proteome, view = proteome_view(request, pk, "one_class")
    with view.explaining():
        widest = widest_schemes(questions(proteome, **view.asked(AsOf)))
        if not widest:
            return view.answer()
        view.choose("name", "Class", ((name, name) for name in widest))
        view.choose_method()
        query = view.asked(OneClassQuery, name=next(iter(widest)))
        found, method = one_class(proteome, **query), query["method"]
        name, bars, rows = found["name"], [], []
        for row in found["results"]:
            uncorrected = row["method"] != method
            label = view.titles.marked(row["name"], partial=row["partial"], uncorrected=uncorrected)
            raw = None if row["method"] == "raw" else row["raw"]
            bars.append(bar(label, name, row["share"], raw, pale=row["partial"] or uncorrected))
            rows.append([result_link(row, label), row["proteins"], row["raw"], row["method"], row["share"]])
        caption = "Pale bars are partial or not corrected." if any(one["pale"] for one in bars) else ""
        if found["pooled"]:
            bars.append(bar(POOLED, name, found["pooled"]))
            rows.append([POOLED, None, None, "robust", found["pooled"]])
            caption += f" Pooled is the mean of {', '.join(map(view.titles, found['pooled_from']))}."
        if blind := ", ".join(map(view.titles, found["blind"])):
            view["remarks"] = [f"No share from {blind}: the organism lacks this class, or the method cannot see it."]
        view.update(left_out=found["left_out"], waiting=found["waiting"])
        classes = view.registry.schemes[view.registry.find_scheme(found["scheme"])].names
        if bars:
            columns = {"Result": TEXT, "Proteins": COUNT, "Raw": PERCENT, "Estimate": TEXT, "Share": SHARE}
            view.show(
                Figure(
                    "class",
                    f"{name}, by every method",
                    share_bars(bars, classes, f"Share of proteins: {name}"),
                    caption,
                ),
                Table("class", f"{name}, with 95% intervals", columns, rows),
            )
    view.choose_date()
    return view.answer()
