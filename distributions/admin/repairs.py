"""Withdrawing, restoring, moving and mending files. Each page shows first what every proteome will hold."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from distributions.admin.menus import proteome_choices
from distributions.admin.sets import SETS, title_of
from distributions.models import Batch, Part, PredictionSet, Proteome, Upload
from distributions.services.uploads import failures, repairs
from distributions.services.uploads.repairs import Repair
from distributions.services.uploads.resending import mend_upload
from predictors.admin.base import actor, bound, form_page, page, refusals_on, render_page, url_of
from predictors.admin.fields import ReasonForm, menu, version_choices
from predictors.admin.submissions import Rows, check_unchanged, opened_at
from predictors.api.base import path_of
from predictors.domain.errors import InputError
from predictors.models import Role
from predictors.services.snapshot import load_registry

Subject = Upload | PredictionSet


class DestinationForm(forms.Form):
    use_required_attribute = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = {
            "proteome": menu("Proteome", proteome_choices(), "The same", required=False),
            "version": menu("Made by", version_choices(load_registry()), "The same", required=False),
            "existing": forms.ChoiceField(
                label="If it has calls from this predictor already",
                choices=Batch.Existing.choices,
                widget=forms.RadioSelect,
                required=False,
            ),
        }
        self.fields["proteome"].help_text = "Not listed? Add it under Proteomes."

    def move(self, request: HttpRequest, subject: Subject) -> Repair:
        values = self.cleaned_data
        proteome = Proteome.objects.filter(slug=values["proteome"]).first()
        version = load_registry().find_version(values["version"]) if values["version"] else None
        try:
            return repairs.move(
                subject, actor(request), proteome=proteome, version=version, existing=values["existing"]
            )
        except InputError as error:
            if error.asks:
                cause = error.cause.removesuffix(failures.HINTS[error.asks])
                raise forms.ValidationError({error.asks: f"{cause}. Choose one."}) from error
            raise


def _file(pk: int) -> Upload:
    return get_object_or_404(Upload.objects.select_related("batch"), pk=pk)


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
                raise InputError("nothing was done, because this has changed since you looked. This is how it is now")
            repair.apply(form.cleaned_data["reason"])
            messages.success(request, f"{repair.summary}. The results follow in a moment.")
            return redirect(_crumb(subject)[1])
    context = {"form": form, "destination": destination, "repair": repair, "back": _crumb(subject)[1]}
    return render_page(request, "admin/repair.html", title, context, crumbs=[_crumb(subject)])


@page("distributions/upload/<int:pk>/withdraw/", "withdraw_upload", Role.CONTRIBUTOR)
def withdraw_file(request: HttpRequest, pk: int) -> HttpResponse:
    return _confirm(request, "Withdraw", upload := _file(pk), repairs.withdrawal(upload, actor(request)))


@page("distributions/upload/<int:pk>/restore/", "restore_upload", Role.CONTRIBUTOR)
def restore(request: HttpRequest, pk: int) -> HttpResponse:
    return _confirm(request, "Restore", upload := _file(pk), repairs.restoration(upload, actor(request)))


@page("distributions/upload/<int:pk>/undo/", "undo_upload", Role.CONTRIBUTOR)
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    return _confirm(request, "Undo", upload := _file(pk), repairs.undoing(upload, actor(request)))


@page("distributions/predictionset/<int:pk>/withdraw/", "withdraw_set", Role.CONTRIBUTOR)
def withdraw_set(request: HttpRequest, pk: int) -> HttpResponse:
    row = get_object_or_404(SETS, pk=pk)
    return _confirm(request, "Withdraw", row, repairs.withdrawal(row, actor(request), whole=True))


@page("distributions/upload/<int:pk>/move/", "move_upload", Role.CONTRIBUTOR)
def move_file(request: HttpRequest, pk: int) -> HttpResponse:
    return _move(request, _file(pk))


@page("distributions/predictionset/<int:pk>/move/", "move_set", Role.CONTRIBUTOR)
def move_set(request: HttpRequest, pk: int) -> HttpResponse:
    return _move(request, get_object_or_404(SETS, pk=pk))


def _move(request: HttpRequest, subject: Subject) -> HttpResponse:
    """The destination is in the address, so the page can be looked at before anything is sent."""
    repairs.withdrawal(subject, actor(request), whole=True, planned=False)
    destination, repair = DestinationForm(request.GET or None), None
    if destination.is_valid():
        with refusals_on(destination):
            repair = destination.move(request, subject)
    return _confirm(request, "Move", subject, repair, destination)


def check_file_unchanged(request: HttpRequest, upload: Upload) -> str:
    """Refuses a form if the file, its mends or the calls that it would join have changed. Returns the form's `opened`.

    This is not left to `form_page`, which would hold the write lock while a file is stored.
    """
    versions = [upload.version, *upload.batch.columns.values(), *(one["version"] for one in upload.detected)]
    about: Rows = [
        Upload.objects.filter(Q(pk=upload.pk) | Q(mends=upload)),
        Part.objects.filter(upload=upload),
        PredictionSet.objects.current().filter(proteome__slug=upload.proteome, version__ref__in=versions),
    ]
    check_unchanged(request, about)
    return opened_at(request, about)


class MendForm(forms.Form):
    file = forms.FileField(label="The mended file", help_text="It is read with the same settings.")


@page("distributions/upload/<int:pk>/mend/", "mend_upload", Role.CONTRIBUTOR)
def mend(request: HttpRequest, pk: int) -> HttpResponse:
    upload = _file(pk)
    opened = check_file_unchanged(request, upload)
    if upload.retried_in_id:
        return redirect(url_of(Batch, upload.retried_in_id))
    context: dict[str, Any] = {"upload": upload, "opened": opened}
    if upload.step == Upload.Step.FAILED:
        context["cause"] = failures.cause_for_people(upload)
        context["chunks"] = [one for one in failures.failed_run(upload) if one.asks == Upload.Asks.CHUNK]
    else:
        context["places"] = repairs.withdrawal(upload, actor(request), planned=False).places.values()

    def act(file: Any) -> str:
        return url_of(Batch, mend_upload(upload, file.name, path_of(file), actor=actor(request)).pk)

    form, crumbs = bound(MendForm, request), [_crumb(upload)]
    return form_page(
        request, "Mend", form, act, button="Upload", crumbs=crumbs, template="admin/mend.html", context=context
    )
