"""Adding a matrix. It is saved only as it was previewed, because one that is the wrong way round looks plausible."""

import csv
import hashlib
import io
import sys
from dataclasses import replace
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from distributions.admin.charts import page_or_download
from distributions.admin.menus import ROWS, matrix_choices, row_menu, scheme_choices
from distributions.admin.moves import at_stake, moves_csv, whether_used
from distributions.charts.matrices import counts_table, difference_table, heatmap, performance_tables
from distributions.services.results.review import UNSAVED
from predictors.accounts.access import require
from predictors.admin.base import actor, allowed, cause_of, refusals_on, url_of
from predictors.admin.fields import menu, organism_choices, version_choices
from predictors.api.base import path_of
from predictors.domain.choice import FACTS, Candidate, facts_of
from predictors.domain.errors import InputError
from predictors.domain.labels import UnmappedLabels
from predictors.formats.matrices.reading import matrix_text, parse_matrix
from predictors.formats.source import Source, naming
from predictors.models import ConfusionMatrix, Organism, Role, Scheme, User
from predictors.services.matrices import fit_matrix, keeping_several, submit_matrix
from predictors.services.snapshot import load_registry

Status = ConfusionMatrix.Status
EXAMPLE = (
    "predicted\\observed  membrane  other\nmembrane            4950      1500\nother               50        13500"
)


def _fact(name: str, **wording: Any) -> Any:
    """The field for one of a matrix's `FACTS`, whose type and limits are the model's."""
    return ConfusionMatrix._meta.get_field(name).formfield(**wording)  # type: ignore[union-attr]


class MatrixForm(forms.Form):
    """A new matrix. Its preview needs only the counts and the version; where they come from is asked on saving."""

    use_required_attribute = False

    text = forms.CharField(
        label="Paste it from a paper or a spreadsheet",
        strip=False,
        required=False,
        widget=forms.Textarea({"rows": 7, "wrap": "off", "class": "pc-grid-text", "placeholder": EXAMPLE}),
        help_text="With the names of its classes. Totals may stay in. Percentages need each class's size.",
    )
    file = forms.FileField(label="Or choose a file", required=False)
    rows = forms.ChoiceField(label="Its rows are", choices=ROWS, required=False)
    benchmark = _fact("benchmark", label="Name of the test set", help_text="")
    source = _fact("source", widget=forms.Textarea({"rows": 2}), help_text="A citation, down to the table.")
    origin = menu("The counts are", ConfusionMatrix.Origin.choices, "Not stated", required=False)
    independent = _fact(
        "independent",
        label="Is the test set free of the tool's training proteins?",
        widget=forms.Select(choices=[("", "Not known"), (True, "Yes"), (False, "No")]),
        help_text="",
    )
    mode = _fact("mode")
    measured = _fact("measured", label="Measured on", widget=forms.DateInput({"type": "date"}))
    note = _fact("note", widget=forms.Textarea({"rows": 2}))
    on_request = _fact("on_request", label="Use it only where it is pinned", help_text="")
    reason = forms.CharField(label="Why is it replaced?", required=False, help_text="For the change log.")
    version = menu("Which predictor was tested?", partial(version_choices, ensembles=True))
    supersedes = row_menu(ConfusionMatrix, "pk", "It replaces", matrix_choices, "No other", required=False)
    scheme = row_menu(Scheme, "slug", "Scheme", scheme_choices, "The one that has these classes", required=False)
    organisms = forms.MultipleChoiceField(
        label="Organisms in the test set",
        choices=lambda: [(slug, name.strip()) for slug, name in organism_choices()],
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="It will be used for these and their relatives. With none ticked, it is used for any.",
    )

    def __init__(self, *args: Any, saving: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.registry = load_registry()
        self.fields["benchmark"].required = self.fields["source"].required = saving
        self.fields["reason"].required = saving and bool(self.data.get("supersedes"))

    def clean(self) -> None:
        """Sets `matrix`, as it is written, and `in_classes`, if they can be had."""
        values = self.cleaned_data
        if not values.get("text", "").strip():
            return self.add_error("text", "Paste the matrix, or choose its file.")
        try:
            # Any name will do here, since each must then be found in the scheme.
            self.matrix = parse_matrix(values["text"], rows=values.get("rows") or None, is_class=bool)
            if values.get("version"):
                self._place()
        except UnmappedLabels as error:
            self.add_error("text", f"{cause_of(error)}. Rename it in the box above.")
        except InputError as error:
            if error.asks == "rows":
                self.add_error("rows", "The matrix does not say which way round it is. Look it up in its source.")
            else:
                self.add_error(error.asks if error.asks in self.fields else "text", cause_of(error))

    def _place(self) -> None:
        values, registry = self.cleaned_data, self.registry
        facts = {name: values[name] for name in (*FACTS, "supersedes", "scheme") if name in values}
        self.row = ConfusionMatrix(version=registry.find_version(values["version"]), **facts)
        self.matrix = keeping_several(self.matrix, self.row)
        self.scope = list(Organism.objects.filter(slug__in=values.get("organisms", ())))
        self.in_classes = fit_matrix(self.row, self.matrix, self.scope, registry)

    def preview(self, request: HttpRequest) -> dict[str, Any]:
        if not hasattr(self, "in_classes"):
            return {}
        row, candidate = self.unsaved()
        charts = [heatmap(self.in_classes), performance_tables(self.in_classes)[0]]
        if earlier := row.supersedes_id:
            charts.append(difference_table(self.registry.in_classes(earlier), self.in_classes, earlier))
        context = {"charts": charts, "row": row, **at_stake(request, row, candidate), **whether_used(row, candidate)}
        shown: list[Any] = [row.version_id, row.scheme_id, self.in_classes]
        # Nobody reviews a curator's matrix afterwards, and these decide where it is used.
        if context["sets"] and allowed(request, Role.CURATOR):
            rivals = [one.key for one in self.registry.tools[row.version_id].matrices]
            shown += [earlier, candidate.organisms, row.mode, row.independent, row.measured, row.on_request, rivals]
        return context | {"previewed": hashlib.sha256(repr(shown).encode()).hexdigest()}

    def unsaved(self) -> tuple[ConfusionMatrix, Candidate]:
        """The matrix as a draft, and as the choice of a matrix would see it."""
        candidate = self.registry.candidate(self.row, self.scope)
        return self.row, replace(candidate, key=UNSAVED, place=candidate.place or sys.maxsize)

    def save(self, user: User) -> ConfusionMatrix:
        reason = self.cleaned_data["reason"]
        return submit_matrix(self.row, self.matrix, organisms=self.scope, actor=user, reason=reason)


def add_matrix(request: HttpRequest) -> HttpResponseBase:
    require(actor(request), Role.CONTRIBUTOR, "add a matrix")
    context: dict[str, Any] = {}
    if request.method != "POST":
        form = MatrixForm(initial=_correction_of(request.GET.get("supersedes", "")) | request.GET.dict())
    else:
        fault = _paste_file(request)
        saving = "save" in request.POST and "download" not in request.GET
        form = MatrixForm(request.POST, saving=saving)
        form.full_clean()
        if fault:
            form.add_error("file", fault)
        context = form.preview(request)
        if context and (file := moves_csv(request, *form.unsaved())):
            return file
        if saving and form.is_valid():
            with refusals_on(form):
                if request.POST["save"] != context["previewed"]:
                    raise InputError(
                        "the matrix, or where it would be used, has changed since its preview. Check it, then save"
                    )
                row = form.save(actor(request))
                is_draft = row.status == Status.DRAFT
                messages.success(
                    request, "Saved as a draft, for a curator to review." if is_draft else "Saved and approved."
                )
                return redirect(url_of(ConfusionMatrix, row.pk))
    crumbs = [("Confusion matrices", url_of(ConfusionMatrix))]
    return page_or_download(request, "admin/new_matrix.html", "Add a matrix", context | {"form": form}, crumbs)


def _paste_file(request: HttpRequest) -> str:
    """Puts a chosen file's text in the box, since a browser forgets the file. Returns what is wrong with it."""
    file = request.FILES.get("file")
    if not isinstance(file, TemporaryUploadedFile):
        return ""
    posted = request.POST.copy()
    try:
        with naming(file.name):
            posted["text"] = matrix_text(Source(path_of(file)))
    except InputError as error:
        return str(error)
    request.POST = posted  # type: ignore[assignment]
    return ""


def _correction_of(pk: str) -> dict[str, Any]:
    """The form's first values for a correction: those of the matrix that it replaces."""
    registry = load_registry()
    row = registry.matrices.get(int(pk)) if pk.isdecimal() else None
    if row is None:
        return {}
    table, text, candidate = counts_table(row.value()), io.StringIO(), registry.candidates[row.pk]
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(table.csv_rows())
    return facts_of(row) | {
        "text": text.getvalue(),
        "version": candidate.version,
        "scheme": candidate.scheme.slug,
        "organisms": [organism.slug for organism in candidate.organisms],
    }
