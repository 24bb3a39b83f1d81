"""What benchmarks, validations and ensembles share: a form that starts the job, and a page that follows it."""

from collections.abc import Callable
from typing import Any, TypedDict

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import capfirst

from distributions.admin.charts import page_or_download
from distributions.admin.menus import proteome_choices, row_menu, scheme_choices
from distributions.admin.reports.viewing import Titles
from distributions.analysis.reference import REASONS
from distributions.charts import COUNT, PERCENT, TEXT, Chart, Table
from distributions.models import PredictionSet, Proteome, Status
from distributions.models.jobs import UNFINISHED
from distributions.models.studies import Measurement, Study
from distributions.services.studies.common import Kind
from distributions.services.studies.id_lists import exclusions, proteins_csv
from predictors.accounts.access import require
from predictors.admin.base import actor, badge, form_page, link, refusals_on, url_of, utc
from predictors.admin.fields import Menu, menu
from predictors.admin.model_admins import ReadOnlyAdmin, column
from predictors.api.base import path_of
from predictors.models import ConfusionMatrix, Role
from predictors.services.snapshot import load_registry

INDEPENDENCE = {None: "Not known", True: "Yes: none was used in training", False: "No: some were used in training"}


class Findings(TypedDict, total=False):
    """What the page of a finished study shows below its facts."""

    headline: str
    notes: list[str]
    charts: list[Chart]
    may_retire: bool


def set_menu(label: str, *, experimental: bool, **options: Any) -> forms.TypedChoiceField:
    """The current sets that list proteins."""

    def choices() -> list[tuple[object, str]]:
        sets, titles = PredictionSet.objects.current().filter(has_ids=True), Titles(load_registry())
        rows = (sets.filter if experimental else sets.exclude)(version__predictor__kind=Kind.EXPERIMENTAL)
        facts = rows.order_by("proteome__name", "version__ref").values_list(
            "pk", "proteome__name", "version__ref", "proteins"
        )
        found: list[Any] = [(pk, f"{name}: {titles(ref)} ({proteins:,} proteins)") for pk, name, ref, proteins in facts]
        return found if len(found) == 1 else [("", "Choose…" if found else "None is uploaded yet"), *found]

    return forms.TypedChoiceField(
        label=label, choices=choices, coerce=lambda pk: PredictionSet.objects.get(pk=pk), widget=Menu, **options
    )


def independence(tools: str) -> forms.NullBooleanField:
    return forms.NullBooleanField(
        label=f"Are the proteins new to {tools}?",
        required=False,
        widget=Menu(choices=[("" if answer is None else str(answer), words) for answer, words in INDEPENDENCE.items()]),
        help_text="A tool does better on proteins that it was trained on. Say yes only if you know.",
    )


class StudyForm(forms.Form):
    """The form that starts a study. Its values are the arguments of the service that starts the study."""

    reference = set_menu(
        "Reference",
        experimental=True,
        help_text="Observed classes: an upload of an experimental source, such as UniProt.",
    )
    proteome: forms.Field | None = row_menu(
        Proteome, "slug", "Proteome with the predictions", proteome_choices, "That of the reference", required=False
    )
    scheme = menu("Classes", scheme_choices, "The finest that both sides share", required=False)
    exclude = forms.FileField(
        label="Proteins to leave out (optional)",
        required=False,
        help_text="Such as a training set: a list of ids, a table or a FASTA file.",
    )

    def clean(self) -> None:
        if (file := self.cleaned_data.pop("exclude", None)) and not self.errors:
            with refusals_on(self):
                self.cleaned_data["excluded"] = exclusions(file=path_of(file), name=file.name)


class StudyAdmin(ReadOnlyAdmin):
    add_role = Role.CONTRIBUTOR
    list_filter = ["job__status"]
    start: Callable[..., Study]  # the service that takes the form's values
    start_form: type[StudyForm]
    start_title: str
    start_button: str
    start_intro: str
    start_template = "admin/form_page.html"
    template = "studies/study.html"
    source = column("Reference", lambda study: str(study.reference.version) if study.reference else "")
    started = column("Started", lambda study: utc(study.job.created), "job__created")

    def title(self, study: Any) -> str:
        raise NotImplementedError

    def facts(self, study: Any) -> dict[str, object]:
        """The facts at the top of its page, beside those that every study has."""
        return {}

    def findings(self, request: HttpRequest, study: Any) -> Findings:
        raise NotImplementedError

    def get_queryset(self, request: HttpRequest) -> Any:
        return self.shown_rows()

    def shown_rows(self) -> Any:
        return self.model.objects.detailed()

    def crumbs(self) -> list[tuple[str, str]]:
        return [(capfirst(str(self.opts.verbose_name_plural)), url_of(self.model))]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        require(actor(request), Role.CONTRIBUTOR, self.start_title.lower())
        return form_page(
            request,
            self.start_title,
            self.start,
            self.start_form,
            button=self.start_button,
            intro=self.start_intro,
            crumbs=self.crumbs(),
            template=self.start_template,
        )

    def show(self, request: HttpRequest, study: Any) -> Any:
        """Its page, from one reading of the study, since its job may end at any moment."""
        if isinstance(study, Measurement) and request.GET.get("download") == "proteins.csv":
            return proteins_csv(study)
        context = self.context(request, study)
        stem = f"{self.opts.model_name}-{study.pk}"
        return page_or_download(request, self.template, self.title(study), context, self.crumbs(), stem)

    def context(self, request: HttpRequest, study: Any) -> dict[str, Any]:
        facts = {
            "Status": self.state(study),
            **self.facts(study),
            "Reference": study.reference and set_link(study.reference),
            "Classes": study.scheme,
            "Started": f"{utc(study.job.created)} by {study.job.event.actor or 'protcensus'}",
        }
        return {
            "study": study,
            "facts": {name: value for name, value in facts.items() if value},
            "working": study.status in UNFINISHED,
            "again": url_of(self.model) + "add/",
            "notes": [note.message for note in study.notes],
            **(self.findings(request, study) if study.status == Status.DONE else {}),
        }

    @admin.display(description="Status")
    def state(self, study: Study) -> str:
        doubt = format_html(' <span class="pc-badge warn" title="{}">in doubt</span>', " ".join(study.flags))
        return format_html("{}{}", badge(study.status), doubt if study.flags else "")


def set_link(row: PredictionSet) -> str:
    return link(url_of(PredictionSet, row.pk), f"{Titles(load_registry())(row.version.ref)} on {row.proteome}")


def matrix_facts(study: Measurement) -> dict[str, object]:
    if not study.matrix:
        return {}
    waits = " It corrects nothing until a curator approves it." * (study.matrix.status == ConfusionMatrix.Status.DRAFT)
    matrix = link(url_of(ConfusionMatrix, study.matrix.pk), f"Matrix {study.matrix.pk}")
    return {
        "Matrix": format_html("{} {}{}", matrix, badge(study.matrix.status), waits),
        "Proteins new to the tools": INDEPENDENCE[study.independent],
    }


def tally_table(study: Study) -> Table:
    tally = study.tally
    assert tally
    left_out = {f"Left out: {words}": tally.left_out.get(reason) for reason, words in REASONS.items()}
    rows = [[what, count, count / tally.reference] for what, count in {"Used": tally.used, **left_out}.items() if count]
    caption = (
        f"The reference has {tally.reference:,} proteins, of which {tally.matched:,} are among the "
        f"{tally.predictions:,} predicted. Each is counted once, under the first reason that applies."
    )
    return Table(
        "tally", "The reference's proteins", {"Fate": TEXT, "Proteins": COUNT, "Share": PERCENT}, rows, caption
    )
