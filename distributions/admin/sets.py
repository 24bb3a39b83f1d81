"""Prediction sets: what each holds, and withdrawing or moving one that went to the wrong place."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse

from distributions.admin.charts import download
from distributions.admin.menus import proteome_choices
from distributions.charts import COUNT, TEXT, Table
from distributions.models import PredictionSet, Proteome
from distributions.services.downloads import calls_csv
from distributions.services.reports import record
from distributions.services.results.stored import answer_for
from distributions.services.uploads.sets import current_sets, may_withdraw, move_set, withdraw_set
from predictors.admin.base import ReadOnlyAdmin, actor, badge, bound, form_page, link, page, render_page, url_of, utc
from predictors.admin.events import author
from predictors.admin.fields import ReasonForm, menu, version_choices
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
from predictors.models import Predictor, Role
from predictors.services.snapshot import load_registry

SETS = PredictionSet.objects.select_related("proteome", "version__predictor", "event__actor", "withdrawal__actor")


def title_of(row: PredictionSet) -> str:
    return f"{record.title_of(row.version)} on {row.proteome}"


@admin.register(PredictionSet)
class SetAdmin(ReadOnlyAdmin):
    intro = "Each is one predictor's calls on one proteome. Open one to withdraw it, or to move it to the right place."
    list_display = ["calls_of", "proteome", "number_of_proteins", "state", "when", "who", "result"]
    list_filter = ["status", "version__predictor"]
    list_select_related = ["proteome", "version", "event__actor"]
    search_fields = ["proteome__name", "proteome__slug", "version__ref"]

    @admin.display(ordering="version__ref")
    def calls_of(self, row: PredictionSet) -> str:
        return row.version.ref

    @admin.display(description="proteins", ordering="proteins")
    def number_of_proteins(self, row: PredictionSet) -> int:
        return row.proteins

    @admin.display(description="status")
    def state(self, row: PredictionSet) -> str:
        return badge(row.status)

    @admin.display(ordering="id")
    def when(self, row: PredictionSet) -> str:
        return utc(row.created)

    def who(self, row: PredictionSet) -> str:
        return author(row.event)

    def result(self, row: PredictionSet) -> str:
        return link(reverse("admin:set_result", args=[row.pk]), "Result")

    def show(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        row = get_object_or_404(SETS, pk=pk)
        if request.GET.get("download") == "calls.csv":
            return calls_csv(answer_for(row))
        counts = sorted(row.label_counts.items(), key=lambda pair: -pair[1])
        counts += [(f"({NO_CALL})", row.uncalled)] * bool(row.uncalled)
        is_derived = row.version.predictor.kind == Predictor.Kind.ENSEMBLE
        context = {
            "row": row,
            "author": author(row.event),
            "uploads": row.uploads.all(),
            "may_undo": row.status != row.Status.WITHDRAWN and not is_derived and may_withdraw(row, actor(request)),
            "labels": Table("labels", "The tool's own labels", {"Label": TEXT, "Proteins": COUNT}, counts),
        }
        crumbs = [("Prediction sets", url_of(PredictionSet))]
        return download(request, context, f"set-{pk}") or render_page(
            request, "admin/set.html", title_of(row), context, crumbs=crumbs
        )


def _own_set(request: HttpRequest, pk: int) -> PredictionSet:
    row = get_object_or_404(SETS, pk=pk)
    if not may_withdraw(row, actor(request)):
        raise PermissionDenied("Only a curator can withdraw or move someone else's upload.")
    return row


@page("distributions/predictionset/<int:pk>/withdraw/", "withdraw_set", Role.CONTRIBUTOR)
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    row, address = _own_set(request, pk), url_of(PredictionSet, pk)

    def act(reason: str) -> str:
        withdraw_set(row, actor=actor(request), reason=reason)
        return address

    return form_page(
        request,
        "Withdraw",
        bound(ReasonForm, request),
        act,
        button="Withdraw these calls",
        intro="These calls stop counting, and any that they replaced count again. The history keeps their results.",
        done="Withdrawn. The results follow in a moment.",
        crumbs=[(title_of(row), address)],
    )


class MoveForm(ReasonForm):
    replace = forms.BooleanField(label="Replace calls that are already there", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["proteome"] = menu("Proteome", proteome_choices(), help_text="Not listed? Add it under Proteomes.")
        self.fields["version"] = menu("Made by", version_choices(load_registry()))
        self.order_fields(["proteome", "version", "replace"])


@page("distributions/predictionset/<int:pk>/move/", "move_set", Role.CONTRIBUTOR)
def move(request: HttpRequest, pk: int) -> HttpResponse:
    row = _own_set(request, pk)

    def act(proteome: str, version: str, replace: bool, reason: str) -> str:
        target, tool = Proteome.objects.get(slug=proteome), load_registry().find_version(version)
        if not replace and current_sets(proteome).get(tool.pk, row) != row:
            raise InputError(f"{target} already has calls of {tool}. Tick the box to replace them.")
        moved = move_set(row, proteome=target, version=tool, replace=replace, actor=actor(request), reason=reason)
        return url_of(PredictionSet, moved.pk)

    return form_page(
        request,
        "Move",
        bound(MoveForm, request, initial={"proteome": row.proteome.slug, "version": row.version.ref}),
        act,
        button="Move these calls",
        intro="For a file that went to the wrong proteome, or under the wrong predictor or version.",
        done="Moved. The results follow in a moment.",
        crumbs=[(title_of(row), url_of(PredictionSet, pk))],
    )
