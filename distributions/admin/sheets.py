"""A sheet's own page, on which people fill it in."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect

from distributions.analysis.sheets import UNSETTLED
from distributions.analysis.wording import plural
from distributions.models import Proteome, Sheet, SheetLabel
from distributions.services.labels import sheets
from distributions.services.labels.estimating import Holdings, latest, written
from predictors.accounts.access import may_move_numbers
from predictors.admin.base import (
    Crumbs,
    actor,
    address,
    badge,
    cause_of,
    form_page,
    render_page,
    row_page,
    url_of,
)
from predictors.admin.fields import OptionalReasonForm
from predictors.admin.model_admins import ReadOnlyAdmin, column
from predictors.api.base import path_of
from predictors.domain.errors import InputError
from predictors.domain.labels import listed
from predictors.domain.matrix import ALL_OF
from predictors.formats.ids import UNIPROT, accession
from predictors.formats.sheets import SheetRow, read_sheet
from predictors.models import Role

ROWS_PER_PAGE = 25
SAVES_SHOWN = 20
FOLLOWS = "Done. The best estimate follows in a moment."


class Line(NamedTuple):
    """A row on the page. Its menus show `first` and `second`, and `stored` is what the sheet holds."""

    row: int
    id: str
    accession: str
    stored: SheetLabel | None
    first: str
    second: str
    editable: bool
    passed_over: bool


@admin.register(Sheet)
class SheetAdmin(ReadOnlyAdmin):
    intro = "Proteins drawn at random, for people to check. A curator starts a sheet from its proteome's page."
    list_title = "Sheets to check"
    list_display = ["name", "scheme", "filled_in", "state", "created"]
    list_select_related = ["proteome", "scheme"]
    search_fields = ["proteome__name"]
    ordering = ["-id"]
    rows = Sheet.objects.prefetch_related("labels")
    name = column("Sheet", lambda sheet: f"Sheet {sheet.pk} of {sheet.proteome}", "id")
    filled_in = column("Filled in", lambda sheet: f"{len(latest(sheet.labels.all())):,} of {len(sheet.ids):,}")
    state = column("Status", lambda sheet: badge("withdrawn" if sheet.withdrawn else "active"))

    def show(self, request: HttpRequest, sheet: Sheet) -> HttpResponseBase:
        pk, refusal = sheet.pk, None
        if "download" in request.GET:
            return sheets.sheet_file(sheet)
        if request.method == "POST":
            try:
                _tell(request, sheets.fill_in(sheet, list(_posted(request.POST, sheet)), actor=actor(request)))
                return redirect(f"{url_of(Sheet, pk)}?page={request.POST.get('next') or request.POST.get('page', '')}")
            except InputError as error:
                refusal = error
        labels = sheets.labels_of(sheet)
        progress, pages = sheets.progress(labels), Paginator(range(len(labels)), ROWS_PER_PAGE)
        going_on = (len(labels) - progress.left) // ROWS_PER_PAGE + 1
        shown = pages.get_page(request.POST.get("page") or request.GET.get("page") or going_on)
        saves = sheets.saves_of(sheet)
        context = {
            "sheet": sheet,
            "has_calls": Holdings(sheet.proteome).has_calls_for(sheet),
            "progress": progress,
            "classes": (classes := sheets.classes_for(sheet)),
            "choices": [*classes, UNSETTLED],
            "lines": list(_lines(request, sheet, list(shown), len(labels) - progress.left)),
            "shown": shown,
            "pages": pages.get_elided_page_range(shown.number),
            "saves": saves[:SAVES_SHOWN]
            + [one for one in saves[SAVES_SHOWN:] if one.author == actor(request).username],
            "refusal": refusal and cause_of(refusal),
        }
        status = refusal.http_status if refusal else 200
        return render_page(
            request, "labels/sheet.html", f"Sheet {pk}", context, crumbs=crumbs_of(sheet.proteome), status=status
        )


def crumbs_of(proteome: Proteome) -> Crumbs:
    return [("Proteomes", url_of(Proteome)), (proteome.name, address("narrowing", proteome.pk))]


def _posted(post: QueryDict, sheet: Sheet) -> Iterator[SheetRow]:
    for row, id in enumerate(sheet.ids):
        if f"first-{row}" in post:
            first, second = post.get(f"first-{row}", ""), post.get(f"second-{row}", "")
            label = first if first == UNSETTLED else ALL_OF.join(filter(None, [first, second]))
            yield SheetRow(id, label, post.get(f"before-{row}", ""))


def _lines(request: HttpRequest, sheet: Sheet, rows: Sequence[int], reached: int) -> Iterator[Line]:
    """The page's rows. After a refusal they keep what was chosen, unless it is someone else's row by now."""
    current, user = written(sheet), actor(request)
    edited = {
        row.id: row.label
        for row in _posted(request.POST, sheet)
        if set(row.label.split(ALL_OF)) != set(row.before.split(ALL_OF))
    }
    for row in rows:
        id, stored = sheet.ids[row], current.get(row)
        editable = not sheet.withdrawn and (sheets.may_change(stored, user) if stored else may_move_numbers(user, []))
        label = edited[id] if editable and id in edited else stored.label if stored else ""
        first, _, second = label.partition(ALL_OF)
        known_as = accession(id) if re.fullmatch(UNIPROT, accession(id)) else ""
        yield Line(row, id, known_as, stored, first, second, editable, row < reached and not stored)


def _tell(request: HttpRequest, saved: sheets.Saved) -> None:
    if saved.changed:
        messages.success(request, f"Changed {plural(saved.changed, 'row')}. The best estimate follows in a moment.")
    else:
        messages.info(request, "No row was changed.")
    if saved.kept:
        messages.warning(request, f"Left as they are, since they were changed meanwhile: {listed(saved.kept)}.")


def _form_about(request: HttpRequest, sheet: Sheet, title: str, service: Any, form: Any, **text: Any) -> HttpResponse:
    def told(**given: Any) -> None:
        if saved := service(**given):
            _tell(request, saved)

    crumbs = [*crumbs_of(sheet.proteome), (f"Sheet {sheet.pk}", url_of(Sheet, sheet.pk))]
    return form_page(request, title, told, form, crumbs=crumbs, **text)


class SheetFileForm(forms.Form):
    file = forms.FileField(help_text="CSV or a workbook, with the columns 'id' and 'class'.")


@row_page(Sheet, "upload", "upload_sheet", Role.CONTRIBUTOR)
def upload(request: HttpRequest, sheet: Sheet) -> HttpResponseBase:

    def act(file: Any, actor: Any) -> sheets.Saved:
        return sheets.fill_in(sheet, read_sheet(path_of(file), name=file.name), actor=actor)

    intro = "Only the rows that you have changed are stored, so other people's work since your download stays."
    return _form_about(request, sheet, "Upload the sheet", act, SheetFileForm, button="Upload", intro=intro)


@row_page(Sheet, "undo/<int:event>", "undo_sheet", Role.CONTRIBUTOR)
def undo(request: HttpRequest, sheet: Sheet, event: int) -> HttpResponseBase:
    intro = "The rows of this save will hold what they did before it. Any that were changed again stay as they are."
    act = partial(sheets.undo, sheet, event)
    return _form_about(request, sheet, "Undo a save", act, forms.Form, button="Undo", intro=intro)


@row_page(Sheet, "withdraw", "withdraw_sheet", Role.CURATOR)
def withdraw(request: HttpRequest, sheet: Sheet) -> HttpResponseBase:
    intro = "Its labels will no longer count in the best estimate. They are kept, and the sheet can be restored."
    act, text = partial(sheets.set_withdrawn, sheet, True), {"button": "Withdraw", "intro": intro, "done": FOLLOWS}
    return _form_about(request, sheet, "Withdraw the sheet", act, OptionalReasonForm, **text)


@row_page(Sheet, "restore", "restore_sheet", Role.CURATOR)
def restore(request: HttpRequest, sheet: Sheet) -> HttpResponseBase:
    intro = "Its labels will count in the best estimate again."
    act, text = partial(sheets.set_withdrawn, sheet, False), {"button": "Restore", "intro": intro, "done": FOLLOWS}
    return _form_about(request, sheet, "Restore the sheet", act, OptionalReasonForm, **text)
