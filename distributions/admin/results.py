"""Results: their list, and the permanent page of each."""

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from distributions.admin.reports.viewing import TRAINING, View, narrowing_link
from distributions.analysis.summary import summarise
from distributions.charts import Figure, Link, matrix_heatmap
from distributions.charts.results import result_charts
from distributions.models import PredictionSet, Proteome, Result
from distributions.services.reports.archive import result_archive
from distributions.services.reports.record import result_record
from distributions.services.results.stored import Waiting, answer_for
from predictors.admin.base import actor, address, badge, render_page, row_page, url_of
from predictors.admin.model_admins import ReadOnlyAdmin, column, filter_by
from predictors.models import ConfusionMatrix, Role
from predictors.services.retired import marked_title
from predictors.services.snapshot import load_registry

STANDINGS = {
    "current": ("In force", Q(ended=None)),
    "waiting": ("Waiting", Q(ended=None) & ~Q(problem="")),
    "raw": ("Not corrected", Q(ended=None, problem="", matrix=None)),
    "past": ("No longer in force", ~Q(ended=None)),
}


@admin.register(Result)
class ResultAdmin(ReadOnlyAdmin):
    intro = "Each is one method's view of one proteome. A result never changes: a new one takes its place."
    list_display = ["number", "proteome", "version", "scheme", "status", "corrected_with", "computed"]
    list_display_links = ["number", "version"]
    list_filter = [filter_by("status", STANDINGS), "scheme"]
    search_fields = ["proteome__name", "proteome__slug", "version__ref"]
    show_full_result_count = False
    # Joined tables would be sorted whole before the page is cut from them.
    list_select_related = ()
    rows = Result.objects.defer("inputs", "summary", "software").prefetch_related(
        "proteome", "version", "scheme", "matrix"
    )
    number = column("Result", lambda result: f"Result {result.pk}", "id")
    status = column("Status", lambda row: badge("past" if row.ended else "waiting" if row.problem else "current"))
    computed = column("Computed", lambda result: f"{result.created:%Y-%m-%d %H:%M}", "created")

    def corrected_with(self, result: Result) -> str:
        return result.matrix.benchmark if result.matrix else "" if result.problem else "Not corrected"

    def show(self, request: HttpRequest, result: Result) -> HttpResponseBase:
        registry, proteome = load_registry(), result.proteome
        version, scheme = registry.versions[result.version_id], registry.schemes[result.scheme_id]
        comparison = url_of(Proteome, proteome.pk, scheme=scheme.slug)
        crumbs = [("Proteomes", url_of(Proteome)), (proteome.name, comparison)]
        view = View(
            request, f"{marked_title(version)}, result {result.pk}", crumbs=crumbs, stem=f"{proteome.slug}-{version}"
        )
        siblings = result.prediction_set.results.in_force(result.ended and result.created).order_by("position")
        view.update(
            result=result,
            version=version,
            scheme=scheme,
            comparison=comparison,
            permalink=request.build_absolute_uri(url_of(Result, result.pk)),
            tabs=[
                (registry.schemes[other].name, url_of(Result, pk), pk == result.pk)
                for pk, other in siblings.values_list("pk", "scheme")
            ],
        )
        if result.problem:
            view["mapping"] = address("map_labels", version.ref, scheme.slug, next=comparison)
            return view.answer("reports/waiting.html")
        if request.GET.get("download") == "archive":
            return result_archive(result)
        view["record"] = record = result_record(result)
        view.lead_with(summarise(record), *result_charts(record, proteome.name))
        view.offer_methods(record.methods, [record])
        view["remedies"] = [narrowing_link(proteome, scheme.slug)] * (
            record.kind != "experimental" and not record.ended
        )
        if (matrix := record.inputs.matrix_value()) and record.matrix_used:
            view["heatmap"] = Figure(
                "matrix", f"Confusion matrix: {record.matrix_used.benchmark}", matrix_heatmap(matrix)
            )
            view["matrix_url"] = url_of(ConfusionMatrix, result.matrix_id)
            view["training"] = TRAINING[record.matrix_used.independent]
        elif record.kind != "experimental":
            add = Link("Add a confusion matrix", address("predictors_confusionmatrix_add", version=version.ref))
            pin = address("distributions_pin_add", proteome=proteome.slug, version=version.ref)
            allowed = {Role.CONTRIBUTOR: add, Role.CURATOR: Link("Pin one that is already here", pin)}
            view["remedies"] += [link for role, link in allowed.items() if actor(request).has_role(role)]
        return view.answer("reports/result.html")


@row_page(PredictionSet, "result", "set_result")
def set_result(request: HttpRequest, row: PredictionSet) -> HttpResponseBase:
    try:
        return redirect(url_of(Result, answer_for(row).result.pk))
    except Waiting:
        if waiting := row.results.order_by("-created", "position").values_list("pk", flat=True).first():
            return redirect(url_of(Result, waiting))
        return render_page(request, "reports/computing.html", f"{row.version} on {row.proteome}")
