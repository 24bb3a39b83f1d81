"""One class of a proteome across all the tools that can speak to it."""

from django.http import HttpRequest, HttpResponseBase
from django.utils.text import slugify

from distributions.admin.reports.viewing import proteome_view, result_link
from distributions.analysis.caveats import beside_best
from distributions.analysis.wording import label_sources, series, shares_title
from distributions.api.reports.queries import OneClassQuery
from distributions.charts import COUNT, PERCENT, SHARE, TEXT, Figure, Table, of_estimate
from distributions.charts.comparisons import BEST
from distributions.charts.shares import Bar, share_bars
from distributions.models import Proteome
from distributions.services.reports.one_class import one_class, widest_schemes
from distributions.services.results.selection import questions
from predictors.admin.base import row_page
from predictors.api.base import AsOf


@row_page(Proteome, "class", "one_class")
def one_class_page(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:
    view = proteome_view(request, proteome, "one_class")
    with view.explaining():
        widest = widest_schemes(questions(proteome, **view.asked(AsOf)))
        organism = view.registry.organism(proteome.organism_id)
        for name, question in list(widest.items()):
            if name in view.registry.scheme(question.scheme).ruled_out(organism):
                del widest[name]
        if not widest:
            return view.answer()
        view.choose("name", "Class", ((name, name) for name in widest))
        view.choose_method()
        query = view.asked(OneClassQuery, name=next(iter(widest)))
        found, method = one_class(proteome, **query), query["method"]
        name, titles, bars, notes = found.name, view.titles, [], []
        rows: list[list[object]] = []
        if found.best and all(row.share != found.best for row in found.results):
            bars.append(Bar(BEST, name, found.best))
            rows.append([BEST, found.best, "best", None, None])
            sources = [*map(titles, found.best_from), *label_sources(found.labels)]
            notes.append(f"The best estimate is from {series(sources)}.")
        for row in found.results:
            uncorrected = row.method != method or name in row.uncorrected
            label = titles.marked(row.name, partial=row.partial, uncorrected=uncorrected)
            raw = None if row.method == "raw" else row.raw
            bars.append(Bar(label, name, row.share, raw, pale=row.partial or uncorrected))
            rows.append([result_link(row.id, label), row.share, row.method, row.raw, row.proteins])
        notes += ["A pale bar is partial or not corrected."] * any(bar.pale for bar in bars)
        if blind := series(map(titles, found.blind)):
            view["remarks"] = [f"No share from {blind}: the organism lacks this class, or the method cannot see it."]
        view.update(left_out=found.left_out, waiting=found.waiting)
        view.stem += f"-{slugify(name)}"
        if bars:
            classes = view.registry.scheme(found.scheme).names
            spec = share_bars(bars, classes, f"Share of proteins: {name}")
            title = f"{name} in {proteome.name}: {shares_title(method)}"
            own = [(titles(row.name), row.caveats) for row in found.results]
            caveats = beside_best(found.best_caveats if found.labels else [], own)
            columns = {"Result": TEXT, "Share": SHARE, "Estimate": TEXT, "Raw": PERCENT, "Proteins": COUNT}
            table = Table("class", f"{name}, with 95% intervals", columns, rows)
            view.show(*of_estimate(method, caveats, Figure("class", title, spec, " ".join(notes)), table))
    view.choose_date()
    return view.answer()
