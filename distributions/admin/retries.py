"""A failed file's second try. Many failures are only questions, such as which predictor made a plain table."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from distributions.admin.menus import proteome_choices
from distributions.admin.upload_form import OPTIONS, RunForm
from distributions.models import Batch, PredictionSet, Upload
from distributions.services.uploads import failures
from distributions.services.uploads.resending import label_columns, resend, retry_upload
from distributions.services.uploads.waiting import mendable_by
from predictors.admin.base import actor, bound, form_page, row_page, url_of
from predictors.admin.fields import menu, version_choices
from predictors.admin.submissions import Rows, check_unchanged, opened_at
from predictors.domain.errors import InputError
from predictors.models import Role, User
from predictors.services.snapshot import load_registry

Asks = Upload.Asks
# The fields that answer each question.
ANSWERS: dict[str, list[str]] = {
    Asks.SHEET: ["sheet"],
    Asks.PROTEINS: ["fasta", "proteins"],
    Asks.EXISTING: ["existing"],
    Asks.CURATOR: ["existing"],
    Asks.MENDS: ["existing"],
    Asks.CHUNK: [],
}


def likely_version(name: str) -> str:
    """The version that a heading such as 'LocTree2' names, if it can be only one."""

    def plain(text: str) -> str:
        return re.sub(r"[^a-z0-9.]", "", text.lower())

    found = [
        version.ref
        for version in load_registry().versions.values()
        for tool in (version.predictor.slug, version.predictor.name)
        if plain(name) in (plain(tool), plain(tool + version.version))
    ]
    return found[0] if plain(name) and len(set(found)) == 1 else ""


class RetryForm(RunForm):
    def __init__(self, *args: Any, upload: Upload, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.upload, batch, registry, proteomes = upload, upload.batch, load_registry(), proteome_choices()
        self.initial = {
            "proteome": upload.proteome,
            "version": upload.version,
            "mode": upload.mode,
            "format": batch.format,
            "existing": batch.existing,
            **batch.options,
        }
        with suppress(InputError):
            self.initial["organism"] = registry.organisms[registry.find_organism(upload.organism)].slug
        new = [(upload.proteome, upload.proteome_name)] * (upload.proteome not in {"", *dict(proteomes)})
        self.fields["proteome"] = menu("Proteome", new + proteomes)
        headings = label_columns(upload)
        self.columns = self._ask_for_columns(headings if len(headings) > 1 else list(batch.columns))
        if upload.asks == Asks.VERSION:
            self.fields["version"] = menu("Which predictor made this file?", version_choices)
            self.initial["version"] = likely_version(PurePosixPath(upload.filename).stem)
        self.others = {str(one.pk): one for one in failures.failed_run(upload) if one != upload and one.file_id}
        self.broken = {str(one.pk): one for one in mendable_by(upload)} if upload.asks == Asks.MENDS else {}
        if ANSWERS.get(upload.asks) == ["existing"]:
            mends = [(pk, f"It is the mended {one}") for pk, one in self.broken.items()]
            self.fields["existing"] = forms.ChoiceField(
                label="What should become of these calls?",
                choices=mends + Batch.Existing.choices,
                widget=forms.RadioSelect,
                help_text="Add them if the file is a further part of the same run. Replace if it is a new run.",
            )
        if self.others:
            self._ask_for_chunks()

    def _ask_for_columns(self, headings: Sequence[str]) -> dict[str, str]:
        """Adds a menu of versions for each column, and returns each field's heading."""
        columns = {f"column_{number}": heading for number, heading in enumerate(headings)}
        given = self.upload.batch.columns
        for name, heading in columns.items():
            self.fields[name] = menu(f"Column “{heading}”", version_choices, "Leave it out", required=False)
            self.initial[name] = given.get(heading, "") if given else likely_version(heading)
        if columns:
            del self.fields["version"]
        return columns

    def _ask_for_chunks(self) -> None:
        self.fields["together"] = forms.MultipleChoiceField(
            label="Which of these files are further parts of the same run?",
            choices=[(pk, one.filename) for pk, one in self.others.items()],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="Ticked files are joined to this one. You will be asked about the others separately.",
        )
        if failures.surely_one_run(self.upload):
            # A file that is broken would only hold the others back again.
            worth_it = (self.upload.asks, Asks.CHUNK)
            self.initial["together"] = [pk for pk, one in self.others.items() if one.asks in worth_it]

    def asked_first(self) -> list[str]:
        names = [*ANSWERS.get(self.upload.asks, ["version"]), "together"]
        return [name for name in names + ["proteome"] * (not self.upload.proteome) if name in self.fields]

    def send(self, actor: User, **values: Any) -> Batch:
        columns = {heading: values[name] for name, heading in self.columns.items() if values[name]}
        if self.columns and not columns:
            raise InputError("choose a predictor for at least one column")
        chosen = [self.upload, *(self.others[pk] for pk in values.get("together", ()))]
        mends = self.broken.get(values["existing"])
        return resend(
            sorted(chosen, key=lambda one: one.pk),
            actor=actor,
            **{"proteome": values["proteome"]} if values["proteome"] != self.upload.proteome else {},
            version=values.get("version", ""),
            organism=values["organism"],
            mode=values["mode"],
            existing=mends.batch.existing if mends else values["existing"],
            mends=mends,
            format=values["format"],
            columns=columns,
            proteins=self.proteins_run(),
            # A plugin's options have no field, and stay as they were.
            options={name: value for name, value in self.upload.batch.options.items() if name not in OPTIONS}
            | self.options(),
        )


def _check_unchanged(request: HttpRequest, upload: Upload) -> str:
    """Refuses a form if the file or the calls that it would join have changed. Returns the form's `opened`.

    This is not left to `form_page`, which would hold the write lock while a FASTA file is stored.
    """
    versions = [upload.version, *upload.batch.columns.values(), *upload.detected_versions]
    about: Rows = [
        Upload.objects.filter(pk=upload.pk),
        PredictionSet.objects.current().filter(proteome__slug=upload.proteome, version__ref__in=versions),
    ]
    check_unchanged(request, about)
    return opened_at(request, about)


@row_page(Upload.objects.filter(step=Upload.Step.FAILED).exclude(file=None), "retry", "retry_upload", Role.CONTRIBUTOR)
def retry(request: HttpRequest, upload: Upload) -> HttpResponse:
    opened = _check_unchanged(request, upload)
    if upload.retried_in_id:
        return redirect(url_of(Batch, upload.retried_in_id))
    if upload.batch.uploads.filter(step__in=Upload.PENDING).exists():
        raise InputError(
            "other files of this upload are still being read, and may be parts of the same run; wait for them"
        )
    # An archive's members each go their own way, as its batch said.
    form = bound(forms.Form, request) if upload.is_archive else bound(RetryForm, request, upload=upload)
    first = [] if upload.is_archive else form.asked_first()

    columns = [] if upload.is_archive else list(form.columns)
    further = [field for field in form if field.name not in first + columns]
    button = "Send it on" if upload.asks == Asks.CURATOR else "Read the file"
    return form_page(
        request,
        upload.filename,
        partial(retry_upload, upload) if upload.is_archive else form.send,
        form,
        button="Preview" if upload.batch.previews_id else button,
        crumbs=[("Upload", url_of(Batch, upload.batch_id))],
        template="admin/retry.html",
        upload=upload,
        opened=opened,
        cause=failures.cause_for_people(upload),
        may_mend=not upload.asks and failures.is_own(upload, actor(request)),
        columns=[form[name] for name in columns],
        first=[form[name] for name in first],
        further=further,
        unfolded=any(field.errors for field in further),
    )


@row_page(Upload, "dismiss", "dismiss_upload", Role.CONTRIBUTOR)
@require_POST
def dismiss(request: HttpRequest, upload: Upload) -> HttpResponse:
    failures.dismiss_failure(upload, actor=actor(request))
    return redirect("admin:index" if "home" in request.POST else url_of(Batch, upload.batch_id))
