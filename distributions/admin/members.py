"""Picking an ensemble's members with their diversity in view, and building it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Exists, OuterRef
from django.http import HttpRequest
from django.utils.text import slugify

from distributions.admin.reports.viewing import Titles
from distributions.admin.studies import Findings, StudyAdmin, StudyForm, independence, tally_table
from distributions.analysis.ensembles.answers import MemberCandidate, Survey
from distributions.charts import COUNT, PERCENT, SPREAD, TEXT, Figure, Table
from distributions.charts.ensembles import ERRORS, correlation_heatmap, error_lines
from distributions.charts.tables import RATE
from distributions.models import Ensemble, MemberChoice, Series, Status
from distributions.services.studies.ensembles import request_ensemble, request_member_choice
from predictors.admin.base import bound, form_page, url_of
from predictors.admin.fields import Choices
from predictors.models import Predictor, Version
from predictors.services.snapshot import load_registry

METHODS = {
    "stack": "Stacked regression: learns whom to trust on each class",
    "tree": "Decision tree: can be read as rules",
    "vote": "Weighted vote: the more accurate a member, the more its vote counts",
}


def _candidates() -> Choices:
    used = Version.objects.filter(Exists(Series.objects.filter(version=OuterRef("pk"))))
    titles = Titles(load_registry())
    return [(one.pk, titles(one.ref)) for one in used.filter(predictor__kind=Predictor.Kind.COMPUTATIONAL)]


class CandidatesForm(StudyForm):
    members = forms.TypedMultipleChoiceField(
        label="Candidates (optional)",
        choices=_candidates,
        coerce=lambda pk: Version.objects.get(pk=pk),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick none to compare the newest version of every predictor on the proteome.",
    )
    field_order = ["reference", "proteome", "scheme", "members", "exclude"]


class NamedForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="It is listed under this name, beside the other predictors.")

    def clean_name(self) -> str:
        self.cleaned_data["slug"] = slugify(self.cleaned_data["name"])[:100]
        if not self.cleaned_data["slug"]:
            raise forms.ValidationError("Include a Latin letter or a digit, from which its short name is made.")
        return self.cleaned_data["name"]


class MembersForm(NamedForm):
    """An ensemble's name and members. Its values are arguments of `request_ensemble`."""

    members = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, error_messages={"required": "Tick two or more."}
    )
    field_order = ["members", "name"]

    def __init__(self, *args: Any, candidates: Sequence[tuple[str, str]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["members"].choices = candidates  # type: ignore[attr-defined]

    def clean_members(self) -> list[Version]:
        return list(map(load_registry().find_version, self.cleaned_data["members"]))


class BuildForm(MembersForm):
    method = forms.ChoiceField(choices=list(METHODS.items()), widget=forms.RadioSelect, initial="stack")
    independent = independence("all the members")
    field_order = ["members", "method", "name", "independent"]


class ComparingAdmin(StudyAdmin):
    """Building an ensemble starts by comparing the candidates."""

    start_form = CandidatesForm
    start_title = "Build an ensemble"
    start_button = "Compare the candidates"
    start_intro = (
        "An ensemble combines several predictors into one that makes fewer mistakes. First choose the reference to "
        "learn from. You will then see how the proteome's predictors do on it, and pick the members."
    )
    start_template = "studies/start_ensemble.html"
    start = staticmethod(request_member_choice)


@admin.register(MemberChoice)
class MemberChoiceAdmin(ComparingAdmin):
    intro = "Each compares the predictors on one proteome as candidates for an ensemble."
    list_display = ["proteome", "source", "scheme", "state", "started"]
    template = "studies/members.html"

    def crumbs(self) -> list[tuple[str, str]]:
        return [("Ensembles", url_of(Ensemble))]

    def title(self, study: MemberChoice) -> str:
        return f"Pick the members on {study.proteome}"

    def show(self, request: HttpRequest, study: MemberChoice) -> Any:
        if study.status != Status.DONE or "download" in request.GET:
            return super().show(request, study)
        report, titles = study.findings, Titles(load_registry())
        suggested = report.suggested
        candidates = [
            (one.name, titles(one.name) + " (suggested)" * (one.name in suggested)) for one in _ranked(report)
        ]
        form = bound(BuildForm, request, candidates=candidates, initial={"members": suggested})
        same = {name: getattr(study, name) for name in ("reference", "proteome", "excluded")}
        return form_page(
            request,
            self.title(study),
            partial(request_ensemble, **same, scheme=study.scheme.slug),
            form,
            button="Build the ensemble",
            crumbs=self.crumbs(),
            template=self.template,
            **self.context(request, study),
        )

    def findings(self, request: HttpRequest, study: MemberChoice) -> Findings:
        report, categories, titles = study.findings, dict(Predictor.Category.choices), Titles(load_registry())
        candidates = Table(
            "candidates",
            "Candidates",
            {
                "Predictor": TEXT,
                "Category": TEXT,
                "Accuracy": RATE,
                "Coverage": RATE,
                "Reliability index": SPREAD,
                "Beats chance": TEXT,
            },
            [
                [
                    *(titles(one.name), categories.get(one.category, "not stated"), one.accuracy),
                    *(one.coverage, one.reliability, "yes" if one.beats_chance else "no"),
                ]
                for one in _ranked(report)
            ],
            "Accuracy is over the proteins that have a call, and coverage is their share. The reliability index is "
            "accuracy beyond chance times coverage. Good members beat chance and come from different categories.",
        )
        correlation = Figure(
            "correlation",
            "Do they make the same mistakes?",
            correlation_heatmap([titles(one.name) for one in report.members], report.correlation),
            "On the proteins that both call. A pale pair errs on different proteins, and so has more to gain together.",
        )
        errors = Figure(
            "errors",
            "Do more members help?",
            error_lines(report.subsets),
            "Members are added in the order of the table below. Independent members would follow the binomial formula "
            "(grey). It counts a tie as wrong, hence the zigzag.",
        )
        before: list[list[str]] = [[], *(subset.members for subset in report.subsets)]
        subsets = Table(
            "subsets",
            "Adding members, the most useful first",
            {"Members": COUNT, "Added": TEXT, **dict.fromkeys(ERRORS.values(), PERCENT)},
            [
                [
                    len(subset.members),
                    ", ".join(map(titles, subset.members[len(earlier) :])),
                    *(getattr(subset, name) for name in ERRORS),
                ]
                for earlier, subset in zip(before, report.subsets, strict=False)
            ],
            "Only members that beat chance are added. A member is wrong where none of its votes is for an observed "
            "class, so also where it has no call.",
        )
        headline = (
            f"Suggested: {', '.join(map(titles, report.suggested))}. These are the fewest whose vote does about as "
            "well as any. A tree or a regression can also profit from weaker members."
            if report.suggested
            else "No ensemble is suggested: no vote of these predictors beats always calling the commonest class."
        )
        return {
            "headline": headline,
            "charts": [candidates, correlation, errors, subsets, tally_table(study)],
        }


def _ranked(report: Survey) -> list[MemberCandidate]:
    return sorted(report.members, key=lambda one: -one.reliability.value if one.reliability else 1)
