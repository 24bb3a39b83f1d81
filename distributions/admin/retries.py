"""A failed file's second try. Many failures are only questions, such as which predictor made a plain table."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from distributions.admin.upload_form import OPTIONS, RunForm
from distributions.models import Batch, Upload
from distributions.services.attention import dismiss_failure
from distributions.services.uploads.resending import failed_run, label_columns, resend, retry_upload, surely_one_run
from distributions.services.uploads.routing import Routing
from distributions.services.uploads.sets import HOW_TO_INSIST
from predictors.admin.base import actor, bound, form_page, page, url_of
from predictors.admin.fields import menu
from predictors.domain.errors import InputError
from predictors.models import Role, User
from predictors.services.snapshot import Registry


class Question(NamedTuple):
    """`field` is the one that answers it. Without one, the file itself is at fault."""

    cause: str
    button: str = "Try again"
    field: str = ""


# How an error tells a script what to send, and what a person is asked instead.
HINTS = {
    "; give `columns`": ("Say which is which", "columns"),
    "; keep only one": ("Name the sheet", "sheet"),
    "; give its version": ("Say what made it", "version"),
    f". {HOW_TO_INSIST}": ("Add or replace", "existing"),
}


def question_for(upload: Upload) -> Question:
    return question_in(upload.error, upload.filename)


def question_in(error: str, filename: str) -> Question:
    cause = re.sub(rf"^{re.escape(filename)}(: |, (?=line))", "", error)
    cause = cause if "@" in cause.partition(" ")[0] else cause[:1].upper() + cause[1:]
    for hint, answer in HINTS.items():
        if hint in cause:
            return Question(cause.rpartition(hint)[0] + ".", *answer)
    return Question(cause if not cause or cause.endswith((".", "?")) else f"{cause}.")


def likely_version(name: str, registry: Registry) -> str:
    """The version that a heading such as 'LocTree2' names, if it can be only one."""

    def plain(text: str) -> str:
        return re.sub(r"[^a-z0-9.]", "", text.lower())

    found = [
        version.ref
        for version in registry.versions.values()
        for tool in (version.predictor.slug, version.predictor.name)
        if plain(name) in (plain(tool), plain(tool + version.version))
    ]
    return found[0] if plain(name) and len(set(found)) == 1 else ""


class RetryForm(RunForm):
    def __init__(self, *args: Any, upload: Upload, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.upload, self.question, batch = upload, question_for(upload), upload.batch
        self.initial = {
            "proteome": upload.proteome,
            "version": upload.version,
            "mode": upload.mode,
            "format": batch.format,
            "existing": batch.existing,
            **batch.options,
        }
        with suppress(InputError):
            self.initial["organism"] = self.registry.organisms[self.registry.find_organism(upload.organism)].slug
        new = [(upload.proteome, upload.proteome_name)] * (upload.proteome not in {"", *dict(self.proteomes)})
        self.fields["proteome"] = menu("Proteome", new + self.proteomes)
        headings = label_columns(upload)
        self.columns = self._ask_for_columns(headings if len(headings) > 1 else list(batch.columns))
        if self.question.field == "version":
            self.fields["version"] = menu("Which predictor made this file?", self.versions)
            self.initial["version"] = likely_version(PurePosixPath(upload.filename).stem, self.registry)
        if self.question.field == "existing":
            self.fields["existing"] = forms.ChoiceField(
                label="What should become of these calls?",
                choices=Batch.Existing.choices,
                widget=forms.RadioSelect,
                help_text="Add them if the file is a further part of the same run. Replace if it is a new run.",
            )
        self.others = {str(one.pk): one for one in failed_run(upload) if one != upload}
        if self.others:
            self._ask_for_chunks()

    def _ask_for_columns(self, headings: Sequence[str]) -> dict[str, str]:
        """Returns each field's heading."""
        columns = {f"column_{number}": heading for number, heading in enumerate(headings)}
        given = self.upload.batch.columns
        for name, heading in columns.items():
            self.fields[name] = menu(f"Column “{heading}”", self.versions, "Leave it out", required=False)
            self.initial[name] = given.get(heading, "") if given else likely_version(heading, self.registry)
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
        if surely_one_run(self.upload):
            self.initial["together"] = list(self.others)

    def asked_first(self) -> list[str]:
        names = [self.question.field or "version", "together"]
        return [name for name in names + ["proteome"] * (not self.upload.proteome) if name in self.fields]

    def send(self, user: User) -> Batch:
        values = self.cleaned_data
        columns = {heading: values[name] for name, heading in self.columns.items() if values[name]}
        if self.columns and not columns:
            raise InputError("choose a predictor for at least one column")
        # One that does not exist yet is made under the name that it was given.
        name = values["proteome"] if values["proteome"] in dict(self.proteomes) else self.upload.proteome_name
        chosen = [self.upload, *(self.others[pk] for pk in values.get("together", ()))]
        return resend(
            sorted(chosen, key=lambda one: one.pk),
            actor=user,
            routing=Routing(name, values.get("version", ""), values["organism"], values["mode"]),
            existing=values["existing"],
            format=values["format"],
            columns=columns,
            # A plugin's options have no field, and stay as they were.
            options={name: value for name, value in self.upload.batch.options.items() if name not in OPTIONS}
            | self.options(),
        )


@page("distributions/upload/<int:pk>/retry/", "retry_upload", Role.CONTRIBUTOR)
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.exclude(file=None), pk=pk, step=Upload.Step.FAILED)
    if upload.retried_in_id:
        return redirect(url_of(Batch, upload.retried_in_id))
    if upload.batch.uploads.filter(step__in=Upload.PENDING).exists():
        raise InputError(
            "other files of this upload are still being read, and may be parts of the same run; wait for them"
        )
    # An archive's members each go their own way, as its batch said.
    form = bound(forms.Form, request) if upload.is_archive else bound(RetryForm, request, upload=upload)
    first = [] if upload.is_archive else form.asked_first()

    def act(**_: Any) -> str:
        batch = retry_upload(upload, actor=actor(request)) if upload.is_archive else form.send(actor(request))
        return url_of(Batch, batch.pk)

    columns = [] if upload.is_archive else list(form.columns)
    further = [field for field in form if field.name not in first + columns]
    context = {
        "upload": upload,
        "question": question_for(upload),
        "columns": [form[name] for name in columns],
        "first": [form[name] for name in first],
        "further": further,
        "unfolded": any(field.errors for field in further),
    }
    return form_page(
        request,
        upload.filename,
        form,
        act,
        button="Read the file",
        crumbs=[("Upload", url_of(Batch, upload.batch_id))],
        template="admin/retry.html",
        context=context,
    )


@page("distributions/upload/<int:pk>/dismiss/", "dismiss_upload", Role.CONTRIBUTOR)
@require_POST
def dismiss(request: HttpRequest, pk: int) -> HttpResponse:
    dismiss_failure(get_object_or_404(Upload, pk=pk), actor=actor(request))
    return redirect("admin:index")
