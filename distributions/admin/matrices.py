"""Confusion matrices: how good each says its predictor is, and their review."""

from functools import partial
from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponseBase

from distributions.admin.charts import page_or_download
from distributions.admin.moves import at_stake, moves_csv, whether_used
from distributions.admin.new_matrix import add_matrix
from distributions.charts import MOMENT, TEXT, Table
from distributions.charts.matrices import counts_table, difference_table, heatmap, performance_tables
from distributions.models import Result
from predictors.admin.base import badge, cause_of, form_page, row_page, url_of
from predictors.admin.events import author
from predictors.admin.fields import OptionalReasonForm, ReasonForm
from predictors.admin.model_admins import ReadOnlyAdmin, column
from predictors.admin.submissions import opened_at
from predictors.domain.errors import InputError
from predictors.models import ConfusionMatrix, Role, StatusChange
from predictors.services.matrices import approve_matrix, bar_to_approval, bar_to_retraction, retract_matrix
from predictors.services.retired import marked_title, retired_refs
from predictors.services.snapshot import load_registry

Status = ConfusionMatrix.Status
PINS_SHOWN = 20


def heading(row: ConfusionMatrix) -> str:
    return f"Matrix {row.pk}: {marked_title(row.version)}"


@admin.register(ConfusionMatrix)
class MatrixAdmin(ReadOnlyAdmin):
    intro = "How often each predictor mistakes one class for another. These counts are what corrects its results."
    add_role = Role.CONTRIBUTOR
    list_display = ["number", "version", "benchmark", "scheme"]
    list_display_links = ["number", "version", "benchmark"]
    list_filter = ["status", "version__predictor", "scheme", "origin"]
    list_select_related = ["version", "scheme"]
    search_fields = ["version__ref", "version__predictor__name", "benchmark", "source"]
    ordering = ["-id"]
    rows = ConfusionMatrix.objects.annotate(
        turned_down=Exists(StatusChange.objects.filter(matrix=OuterRef("pk"), event__action="turned down"))
    )
    number = column("Matrix", lambda row: row.pk, "id")
    proteins = column("Proteins", lambda row: sum(map(sum, row.counts)))

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        registry, retired = load_registry(), retired_refs()

        def organisms(row: ConfusionMatrix) -> str:
            scope = registry.candidates[row.pk].organisms
            return ", ".join(organism.name for organism in scope) or "any"

        @admin.display(description="accuracy")
        def right(row: ConfusionMatrix) -> str:
            share = registry.accuracy(row.pk)
            return "" if share is None else f"{share:.1%}"

        @admin.display(description="status", ordering="status")
        def state(row: Any) -> str:
            if row.version.ref in retired and row.status == Status.APPROVED:
                return badge("retired")
            return badge("turned down" if row.turned_down else row.status)

        return [*self.list_display, organisms, "proteins", right, state]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return add_matrix(request)

    def show(self, request: HttpRequest, row: ConfusionMatrix) -> HttpResponseBase:
        if row.status == Status.DRAFT and (file := moves_csv(request, row)):
            return file
        changes = [
            [event.at, "turned down" if event.action == "turned down" else status, author(event), event.reason]
            for status, event in map(attrgetter("status", "event"), row.status_changes.select_related("event__actor"))
        ]
        bar = bar_to_approval(row) if row.status == Status.DRAFT else ""
        context = {
            "row": row,
            "status": changes[-1][1],
            "bar": bar,
            "opened": opened_at(request, _with_rivals(row)),
            "organisms": load_registry().candidates[row.pk].organisms,
            "successors": row.successors.all(),
            "pins": row.pins.select_related("proteome", "version")[:PINS_SHOWN],
            "in_use": Result.objects.in_force().filter(matrix=row).count(),
            "counts": counts_table(row.value()),
            "history": Table("history", "History", {"When": MOMENT, "Status": TEXT, "Who": TEXT, "Why": TEXT}, changes),
            **_charts(row),
            **(at_stake(request, row) if row.status == Status.DRAFT and not bar else {}),
            **(whether_used(row) if row.status in (Status.DRAFT, Status.APPROVED) and not bar else {}),
        }
        crumbs = [("Confusion matrices", url_of(ConfusionMatrix))]
        return page_or_download(request, "admin/matrix.html", heading(row), context, crumbs, f"matrix-{row.pk}")


def _with_rivals(row: ConfusionMatrix) -> QuerySet[ConfusionMatrix]:
    """The matrices on which the effect of approving or retracting this one depends."""
    rivals = Q(version__in=[row.version_id, row.version.linked_to_id], status=Status.APPROVED)
    return ConfusionMatrix.objects.filter(Q(pk=row.pk) | rivals)


def _charts(row: ConfusionMatrix) -> dict[str, Any]:
    registry = load_registry()
    try:
        matrix, earlier = registry.in_classes(row.pk), row.supersedes_id
        difference = earlier and difference_table(registry.in_classes(earlier), matrix, earlier)
    except InputError as error:
        return {"problem": cause_of(error)}
    return {"heatmap": heatmap(matrix), "performance": performance_tables(matrix), "difference": difference}


@row_page(ConfusionMatrix, "approve", "approve_matrix", Role.CURATOR)
def approve(request: HttpRequest, row: ConfusionMatrix) -> HttpResponseBase:
    """Takes the form on a draft's page, and shows a page of its own only if the approval is refused."""
    return form_page(
        request,
        "Approve",
        partial(approve_matrix, row),
        OptionalReasonForm,
        button="Approve",
        done="Approved. The results follow in a moment.",
        crumbs=[(heading(row), url_of(ConfusionMatrix, row.pk))],
        bar=bar_to_approval(row),
        about=_with_rivals(row),
    )


@row_page(ConfusionMatrix, "retract", "retract_matrix", Role.CURATOR)
def retract(request: HttpRequest, row: ConfusionMatrix) -> HttpResponseBase:
    is_draft = row.status == Status.DRAFT
    verb = "Turn down" if is_draft else "Retract"
    effect = "no result changes" if is_draft else "any that it replaced is used again"
    if row.status == Status.SUPERSEDED:
        effect = "its correction stays in use"

    return moves_csv(request, row) or form_page(
        request,
        verb,
        partial(retract_matrix, row),
        ReasonForm,
        button=f"{verb} this matrix",
        intro=f"This cannot be undone. The matrix stays on record, and {effect}.",
        done="Turned down." if is_draft else "Retracted. The results follow in a moment.",
        crumbs=[(heading(row), url_of(ConfusionMatrix, row.pk))],
        template="admin/retract.html",
        bar=bar_to_retraction(row),
        about=_with_rivals(row),
        **({} if is_draft else at_stake(request, row)),
    )
