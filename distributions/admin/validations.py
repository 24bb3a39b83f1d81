"""Checking raw and corrected shares against an experimental reference."""

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from distributions.admin.reports.viewing import Titles
from distributions.admin.studies import Findings, StudyAdmin, StudyForm
from distributions.analysis.reference import explained
from distributions.analysis.validation import CIRCULAR, ValidationRow, verdict
from distributions.analysis.wording import estimate_title
from distributions.charts import COUNT, PERCENT, SHARE, SPREAD, TEXT, Link, Table
from distributions.charts.validation import estimates_in, validation_figure
from distributions.models import Proteome, Validation
from distributions.services.studies.validations import request_validation, why_outdated
from distributions.stats.distances import METRICS
from predictors.admin.base import link, url_of
from predictors.models import ConfusionMatrix
from predictors.services.snapshot import load_registry


class ValidationForm(StudyForm):
    metric = forms.ChoiceField(label="Distance", choices=[(name, name) for name in METRICS])
    field_order = ["reference", "proteome", "scheme", "metric", "exclude"]


@admin.register(Validation)
class ValidationAdmin(StudyAdmin):
    intro = "A validation shows how close each method's raw and corrected shares come to those that were observed."
    list_display = ["proteome", "source", "scheme", "metric", "state", "started"]
    search_fields = ["proteome__name", "reference__version__ref"]
    start_form = ValidationForm
    start_title = "Run a validation"
    start_button = "Run the validation"
    start_intro = (
        "This checks whether correcting helps: for each method on the proteome, how far its raw and its corrected "
        "shares are from the observed ones. Choose a reference other than the one that the matrices were measured on."
    )
    start = staticmethod(request_validation)

    def title(self, study: Validation) -> str:
        return f"Validation on {study.proteome}"

    def facts(self, study: Validation) -> dict[str, object]:
        return {"Proteome": link(url_of(Proteome, study.proteome_id), study.proteome), "Distance": study.metric}

    def findings(self, request: HttpRequest, study: Validation) -> Findings:
        rows, named = study.findings.rows, Titles(load_registry())
        titles, estimates = {row.name: named.marked(row.name) for row in rows}, estimates_in(rows)
        heads, outdated = list(map(estimate_title, estimates)), why_outdated(study)
        figure = validation_figure(rows, titles, "Distance to the observed shares", study.metric, outdated)
        distances = Table(
            "distances",
            "Distances",
            {"Method": TEXT, "Matrix": TEXT, "Proteins": COUNT, **dict.fromkeys(heads, SPREAD), "Correcting": TEXT},
            [
                [titles[row.name], _matrix(row), row.proteins, *map(row.intervals.get, estimates), _outcome(row)]
                for row in rows
            ],
            "Correcting counts as closer only if it takes a tenth or more off the raw distance, and more than chance.",
            caveats=figure.caveats,
        )
        shares = Table(
            "shares",
            "Shares by class",
            {"Method": TEXT, "Class": TEXT, "Observed": PERCENT, **dict.fromkeys(heads, SHARE)},
            [
                [titles[row.name], name, row.observed[name].fraction]
                + [row.estimates.get(estimate, {}).get(name) for estimate in estimates]
                for row in rows
                for name in study.findings.classes
            ],
            folded=True,
            caveats=figure.caveats,
        )
        left_out = Table(
            "left-out",
            "The reference's proteins",
            {"Method": TEXT, "Used": COUNT, "Left out": TEXT},
            [[titles[row.name], row.proteins, explained(row.tally.left_out)] for row in rows],
        )
        skipped = [f"{named(one.name)} is left out: {one.problem}." for one in study.findings.skipped]
        return {
            "charts": [figure, distances, left_out, shares],
            "notes": [*(() if study.flags else outdated), *skipped],
            "headline": verdict(rows, titles),
        }


def _matrix(row: ValidationRow) -> Link | str:
    return Link(f"Matrix {row.matrix}", url_of(ConfusionMatrix, row.matrix)) if row.matrix else "none"


def _outcome(row: ValidationRow) -> str:
    return "circular" if CIRCULAR in row.notes else row.outcome
