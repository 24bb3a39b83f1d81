"""Measuring a confusion matrix."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from distributions.admin.moves import at_stake, whether_used
from distributions.admin.studies import (
    Findings,
    StudyAdmin,
    StudyForm,
    independence,
    matrix_facts,
    set_link,
    set_menu,
    tally_table,
)
from distributions.charts.matrices import heatmap, performance_tables
from distributions.models import Benchmark
from distributions.services.studies.benchmarks import request_benchmark
from predictors.admin.base import allowed, link, url_of
from predictors.admin.model_admins import column
from predictors.models import ConfusionMatrix, Role
from predictors.services.snapshot import load_registry


class BenchmarkForm(StudyForm):
    predictions = set_menu("Predictions", experimental=False)
    proteome = None
    name = forms.CharField(
        max_length=200, help_text="Such as Swiss-Prot 2024. Matrices of the same name are ranked against each other."
    )
    independent = independence("the tool")
    field_order = ["predictions", "reference", "name", "scheme", "exclude", "independent"]


@admin.register(Benchmark)
class BenchmarkAdmin(StudyAdmin):
    intro = "A benchmark sets a tool's calls beside observed classes, and so measures its confusion matrix."
    list_display = ["name", "tool", "source", "proteome", "used", "state", "started"]
    search_fields = ["name", "predictions__version__ref", "proteome__name"]
    start_form = BenchmarkForm
    start_title = "Run a benchmark"
    start_button = "Run the benchmark"
    start_intro = (
        "This measures a tool's confusion matrix on the proteins whose class is known. You then see what it would "
        "move, and it corrects nothing until a curator approves it."
    )
    start = staticmethod(partial(request_benchmark, as_draft=True))
    tool = column("Tool", lambda study: str(study.predictions.version), "predictions__version__ref")
    used = column("Proteins used", lambda study: f"{study.tally.used:,}" if study.tally else "")

    def shown_rows(self) -> Any:
        return super().shown_rows().select_related("predictions__version")

    def title(self, study: Benchmark) -> str:
        return f"{study.predictions.version} on {study.name}"

    def facts(self, study: Benchmark) -> dict[str, object]:
        return {**matrix_facts(study), "Predictions": set_link(study.predictions)}

    def findings(self, request: HttpRequest, study: Benchmark) -> Findings:
        registry = load_registry()
        row, matrix = registry.matrices[study.matrix_id or 0], registry.in_classes(study.matrix_id or 0)
        overall, by_class = performance_tables(matrix)
        found: Findings = {"charts": [overall, tally_table(study), heatmap(matrix), by_class]}
        if row.status in (row.Status.DRAFT, row.Status.APPROVED):
            found["notes"] = whether_used(row)["verdicts"]
        if row.status == row.Status.DRAFT:
            step = "Review and approve its matrix" if allowed(request, Role.CURATOR) else "See its matrix"
            found["headline"], stake = link(url_of(ConfusionMatrix, row.pk), step), at_stake(request, row)
            # The matrix's own page has the rest of a longer list.
            if stake["moved"] and not stake["sets"].has_other_pages():
                found["charts"].insert(0, stake["moves"])
        return found
