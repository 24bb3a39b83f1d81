"""Withdrawing, restoring, moving and mending files. Each page shows first what every proteome will hold."""

from operator import itemgetter
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from distributions.admin.file_rows import FILES_PER_PAGE
from distributions.admin.menus import proteome_choices, row_menu
from distributions.admin.sets import title_of
from distributions.models import Batch, PredictionSet, Proteome, Upload
from distributions.queue.sweeper import living_workers
from distributions.services.uploads import failures, repairs
from distributions.services.uploads.repairs import Repair
from distributions.services.uploads.resending import confirm_mend, mend_upload
from predictors.admin.base import actor, address, bound, form_page, refusals_on, render_page, row_page, url_of
from predictors.admin.fields import ReasonForm, version_choices
from predictors.api.base import path_of
from predictors.domain.errors import InputError
from predictors.models import Role, User, Version

Subject = Upload | PredictionSet
CHANGED = "nothing was done, because this has changed since you looked"


class DestinationForm(forms.Form):
    use_required_attribute = False

    proteome = row_menu(
        Proteome,
        "slug",
        "Proteome",
        proteome_choices,
        "The same",
        required=False,
        help_text="Not listed? Add it under Proteomes.",
    )
    version = row_menu(Version, "ref", "Made by", version_choices, "The same", required=False)
    existing = forms.ChoiceField(
        label="If it has calls from this predictor already",
        choices=Batch.Existing.choices,
        widget=forms.RadioSelect,
        required=False,
    )

    def move(self, request: HttpRequest, subject: Subject) -> Repair:
        try:
            return repairs.move(subject, actor(request), **self.cleaned_data)
        except InputError as error:
            if error.asks:
                cause = error.cause.removesuffix(failures.HINTS[error.asks])
                raise forms.ValidationError({error.asks: f"{cause}. Choose one."}) from error
            raise


def _crumb(subject: Subject) -> tuple[str, str]:
    if isinstance(subject, Upload):
        return subject.filename, url_of(Batch, subject.batch_id)
    return title_of(subject), url_of(PredictionSet, subject.pk)


def _confirm(
    request: HttpRequest, title: str, subject: Subject, repair: Repair | None, destination: forms.Form | None = None
) -> HttpResponse:
    """Shows the repair, and carries it out if it is still the one that was shown."""
    form = ReasonForm(request.POST if request.method == "POST" else None)
    if repair and form.is_valid():
        with refusals_on(form):
            if request.POST.get("opened") not in (None, repair.fingerprint()):
                raise InputError(f"{CHANGED}. This is how it is now")
            repair.apply(form.cleaned_data["reason"])
            messages.success(request, f"{repair.summary}. The results follow in a moment.")
            return redirect(_crumb(subject)[1])
    context: dict[str, Any] = {"form": form, "destination": destination, "back": _crumb(subject)[1]}
    if repair:
        context |= {"holdings": repair.holdings(), "sheets": repair.sheets}
        context |= {"summary": repair.summary, "opened": repair.fingerprint()}
    return render_page(request, "admin/repair.html", title, context, crumbs=[_crumb(subject)])


@row_page(Upload, "withdraw", "withdraw_upload", Role.CONTRIBUTOR)
@row_page(PredictionSet, "withdraw", "withdraw_set", Role.CONTRIBUTOR)
def withdraw(request: HttpRequest, subject: Subject) -> HttpResponse:
    return _confirm(request, "Withdraw", subject, repairs.withdrawal(subject, actor(request), whole=True))


@row_page(Upload, "restore", "restore_upload", Role.CONTRIBUTOR)
def restore(request: HttpRequest, upload: Upload) -> HttpResponse:
    return _confirm(request, "Restore", upload, repairs.restoration(upload, actor(request)))


@row_page(Upload, "undo", "undo_upload", Role.CONTRIBUTOR)
def undo(request: HttpRequest, upload: Upload) -> HttpResponse:
    return _confirm(request, "Undo", upload, repairs.undoing(upload, actor(request)))


@row_page(Upload, "move", "move_upload", Role.CONTRIBUTOR)
@row_page(PredictionSet, "move", "move_set", Role.CONTRIBUTOR)
def move(request: HttpRequest, subject: Subject) -> HttpResponse:
    """The destination is in the address, so the page can be looked at before anything is sent."""
    repairs.withdrawal(subject, actor(request), whole=True, planned=False)
    destination, repair = DestinationForm(request.GET or None), None
    if destination.is_valid():
        with refusals_on(destination):
            repair = destination.move(request, subject)
    return _confirm(request, "Move", subject, repair, destination)


class MendForm(forms.Form):
    file = forms.FileField(
        label="The mended file", help_text="It is read with the same settings. Nothing changes until you confirm."
    )


@row_page(Upload, "mend", "mend_upload", Role.CONTRIBUTOR)
def mend(request: HttpRequest, upload: Upload) -> HttpResponse:
    if upload.retried_in_id:
        return redirect(url_of(Batch, upload.retried_in_id))
    if upload.step != Upload.Step.FAILED:
        repairs.withdrawal(upload, actor(request), planned=False)

    def preview(file: Any, actor: User) -> str:
        return address("confirm_mend", mend_upload(upload, file.name, path_of(file), actor=actor, preview=True).pk)

    return form_page(
        request,
        "Mend",
        preview,
        MendForm,
        button="Preview",
        crumbs=[_crumb(upload)],
        template="admin/mend.html",
        upload=upload,
        cause=failures.cause_for_people(upload),
    )


@row_page(Batch.objects.with_busy().exclude(previews=None), "confirm", "confirm_mend", Role.CONTRIBUTOR)
def mend_preview(request: HttpRequest, batch: Any) -> HttpResponse:
    """Waits for a worker to read the mended file, and then shows it as any other repair is shown."""
    upload, sent = batch.previews, batch.uploads.earliest("pk")
    if later := upload.retried_in_id or sent.retried_in_id:
        return redirect(url_of(Batch, later))
    failed = batch.uploads.filter(step=Upload.Step.FAILED).exclude(asks=Upload.Asks.CHUNK)
    # Only a file that is really sent can wait for a curator. Any other question is answered before the mend.
    stuck = failed.filter(pk=sent.pk).exclude(asks=Upload.Asks.CURATOR).first()
    form = bound(ReasonForm, request)
    if not (batch.busy or stuck) and form.is_valid():
        with refusals_on(form):
            made = confirm_mend(batch, actor=actor(request), reason=form.cleaned_data["reason"])
            if made.previews:
                messages.warning(request, f"{CHANGED.capitalize()}. This is how it is now.")
            return redirect(url_of(Batch, made.pk))
    context = {
        "form": form,
        "back": _crumb(upload)[1],
        "upload": upload,
        "busy": batch.busy,
        "no_worker": not living_workers().exists(),
        "stuck": stuck,
        "failed": [(one, failures.cause_for_people(one)) for one in failed[:FILES_PER_PAGE]],
        "holdings": sorted(batch.holdings, key=itemgetter("proteome")),
        "summary": f"Mended {upload} with {sent}",
    }
    return render_page(request, "admin/mend_preview.html", "Mend", context, crumbs=[_crumb(upload)])
