"""Checking raw and corrected shares against an experimental reference."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from distributions.admin.reports.viewing import Titles
from distributions.admin.studies import StudyAdmin, StudyForm
from distributions.analysis.reference import explained
from distributions.charts import COUNT, PERCENT, SHARE, SPREAD, TEXT, Figure, Link, Table
from distributions.charts.validation import estimates_in, validation_chart
from distributions.models import Proteome, Validation
from distributions.services.studies.validations import request_validation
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

    def facts(self, study: Validation) -> dict[str, Any]:
        return {"Proteome": link(url_of(Proteome, study.proteome_id), study.proteome), "Distance": study.metric}

    def findings(self, request: HttpRequest, study: Validation) -> dict[str, Any]:
        titles = Titles(load_registry())
        rows = titles.in_rows(study.rows)
        estimates = estimates_in(rows)
        figure = Figure(
            "distances",
            "Distance to the observed shares",
            validation_chart(rows),
            "Raw is what the tool reports, and robust is the default correction. Only "
            "proteins that the reference labels count, less those known to be behind the method's matrix.",
        )
        distances = Table(
            "distances",
            "Distances",
            {"Method": TEXT, "Matrix": TEXT, "Proteins": COUNT, **dict.fromkeys(estimates, SPREAD)},
            [[row["name"], _matrix(row), row["proteins"], *map(row["intervals"].get, estimates)] for row in rows],
        )
        shares = Table(
            "shares",
            "Shares by class",
            {"Method": TEXT, "Class": TEXT, "Observed": PERCENT, **dict.fromkeys(estimates, SHARE)},
            [
                [row["name"], name, row["observed"][name]["fraction"]]
                + [row["estimates"].get(estimate, {}).get(name) for estimate in estimates]
                for row in rows
                for name in study.report["classes"]
            ],
            shown=2 * len(study.report["classes"]),
        )
        left_out = Table(
            "left-out",
            "The reference's proteins",
            {"Method": TEXT, "Used": COUNT, "Left out": TEXT},
            [[row["name"], row["proteins"], explained(row["tally"]["left_out"])] for row in rows],
        )
        notes = _caveats(study, titles)
        return {"charts": [figure, distances, left_out, shares], "notes": notes, "headline": _verdict(rows)}


def _matrix(row: dict[str, Any]) -> Link | str:
    return Link(f"Matrix {row['matrix']}", url_of(ConfusionMatrix, row["matrix"])) if row["matrix"] else "none"


def _verdict(rows: list[dict[str, Any]]) -> str:
    corrected = [row["distance"] for row in rows if row["matrix"]]
    closer = sum(distance["robust"] < distance["raw"] for distance in corrected)
    if not corrected:
        return "No method has a matrix yet, so there are only raw shares to check."
    return f"The default correction brings {closer} of {len(corrected)} corrected methods closer to the reference."


def _caveats(study: Validation, titles: Titles) -> list[str]:
    """Those that bear on the validation itself, each once."""
    methods = defaultdict(list)
    for row in study.rows:
        for note in row["notes"]:
            if note["code"] == "unknown-overlap" or not row["matrix"]:
                methods[note["message"]].append(titles(row["name"]))
    skipped = [f"{titles(one['name'])} is left out: {one['problem']}." for one in study.report["skipped"]]
    return [*skipped, *(f"{', '.join(names)}: {message}" for message, names in methods.items())]
