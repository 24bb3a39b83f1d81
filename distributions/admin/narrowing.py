"""A proteome's true labels: what checks would gain, its sheets and known references, and its best estimates."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from distributions.admin.reports.viewing import View, proteome_view
from distributions.admin.sheets import crumbs_of
from distributions.analysis.answers import Distribution
from distributions.analysis.methods_text import comparison_methods
from distributions.analysis.summary import summarise_comparison
from distributions.analysis.wording import series, share_text
from distributions.api.sets import ResultQuery
from distributions.charts import COUNT, MOMENT, TEXT, Link, Table
from distributions.charts.comparisons import share_charts
from distributions.charts.sheets import WIDTH, forecast_table
from distributions.models import BestEstimate, Proteome
from distributions.services.labels import sheets
from distributions.services.labels.estimating import Holdings
from distributions.services.labels.known import check_known, preview_known, references_of, set_known
from distributions.services.results.best import StoredBest, as_comparison
from distributions.services.results.best_of_results import best_history
from predictors.admin.base import actor, bound, form_page, refusals_on, render_page, row_page, url_of
from predictors.admin.fields import OptionalReasonForm
from predictors.admin.model_admins import ReadOnlyAdmin
from predictors.admin.submissions import opened_at, unchanged
from predictors.domain.errors import InputError
from predictors.models import Role


@row_page(Proteome, "narrowing", "narrowing")
def narrowing(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:
    view = proteome_view(request, proteome, "narrowing")
    with view.explaining():
        query = view.asked(ResultQuery)
        held = Holdings(proteome, query.get("as_of"))
        scheme = held.question(query.get("scheme", ""))
        view.choose_scheme((one.slug for one in held.questions()), scheme.slug)
        view.choose_date()
        view.update(
            scheme=scheme,
            sheets=[(one, sheets.progress(sheets.labels_of(one, held.as_of))) for one in held.sheets],
            references=[(view.titles(one.ref), one.pk in held.known) for one in references_of(held)],
            history=_history(best_history(proteome, scheme.slug, held.as_of), view),
        )
        try:
            chosen = held.evidence(scheme).sample(0, 0)
            view.update(forecast=forecast_table(chosen.forecast), remarks=[note.message for note in chosen.notes])
        except InputError as error:
            view["remarks"] = [f"There is no forecast, because {error}."]
    return view.answer("labels/narrowing.html")


def _history(history: Sequence[StoredBest], view: View) -> Table:

    def row(best: StoredBest) -> list[object]:
        widths = [share.high - share.low for share in best.shares.values() if share.high]
        labels = (best.labels.known, best.labels.checked, best.labels.unsettled) if best.labels else (0, 0, 0)
        then = url_of(Proteome, view["proteome"].pk, scheme=best.scheme, as_of=best.created.isoformat())
        cause = Link(best.cause, url_of(BestEstimate, best.id) if best.id else then)
        return [best.created, cause, series(map(view.titles, best.sources), 3), *labels, fmean(widths) or None]

    columns = {"From": MOMENT, "Cause": TEXT, "Calls of": TEXT, "Known": COUNT, "Checked": COUNT, "Unsettled": COUNT}
    caption = "Follow a cause for the figure and the methods text of that time. Widths are in percentage points."
    rows = list(map(row, reversed(history)))
    return Table("history", "The best estimate's history", columns | {"Mean width": WIDTH}, rows, caption, shown=30)


class StartForm(forms.Form):
    size = forms.IntegerField(label="Proteins", initial=100, min_value=1, max_value=sheets.MAX_SHEET)
    scheme = forms.CharField(widget=forms.HiddenInput, required=False)


@row_page(Proteome, "start-sheet", "start_sheet", Role.CURATOR)
def start_sheet(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:
    return form_page(
        request,
        "Start a sheet",
        partial(sheets.start_sheet, proteome),
        StartForm,
        button="Draw the proteins",
        intro="Any first part of a sheet is a sample too, so a long one commits you to nothing. Any contributor can "
        "fill it in, and each save moves this proteome's best estimate.",
        crumbs=crumbs_of(proteome),
    )


@row_page(Proteome, "known", "choose_known", Role.CURATOR)
def choose_known(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:
    held, form = Holdings(proteome), bound(OptionalReasonForm, request)
    offered = {one.pk: one for one in references_of(held)}
    form.fields["references"] = forms.TypedMultipleChoiceField(
        choices=[(key, version.title) for key, version in offered.items()],
        coerce=int,
        initial=list(held.known),
        widget=forms.CheckboxSelectMultiple,
        required=False,
        label="Count as known",
    )
    form.order_fields(["references"])
    crumbs, context = crumbs_of(proteome), {"opened": opened_at(request, proteome.known_references.all()), "form": form}
    if form.is_valid():
        chosen, reason = form.cleaned_data["references"], form.cleaned_data["reason"]
        with refusals_on(form):
            check_known(proteome, [offered[key] for key in chosen if key not in held.known])
            if "preview" in request.POST:
                context["moves"] = _moves(preview_known(proteome, held.known), preview_known(proteome, chosen))
            else:
                with unchanged(request, proteome.known_references.all()):
                    set_known(proteome, [offered[key] for key in chosen], actor=actor(request), reason=reason)
                messages.success(request, "Saved. The best estimate follows in a moment.")
                return redirect(crumbs[-1][1])
    return render_page(request, "labels/known.html", "Known labels", context | {"back": crumbs[-1][1]}, crumbs=crumbs)


def _moves(now: Distribution, then: Distribution) -> list[list[str]]:
    return [[name, *(share_text(one[name]) if name in one else "" for one in (now, then))] for name in now | then]


@admin.register(BestEstimate)
class BestEstimateAdmin(ReadOnlyAdmin):
    intro = "Each proteome's best estimates, where it has several methods or true labels."
    list_display = ["id", "proteome", "scheme", "created", "ended"]
    list_select_related = ["proteome", "scheme"]
    ordering = ["-id"]

    def show(self, request: HttpRequest, row: BestEstimate) -> HttpResponseBase:
        pk, proteome, compared = row.pk, row.proteome, as_comparison(row)
        view = View(request, f"Best estimate {pk}", crumbs=crumbs_of(proteome), stem=f"{proteome.slug}-best-{pk}")
        view.lead_with(summarise_comparison(compared), *share_charts(compared, where=f" of {proteome.name}"))
        view.offer_methods(comparison_methods(compared, proteome=proteome.name), compared.results)
        view["row"] = row
        return view.answer("labels/best.html")
