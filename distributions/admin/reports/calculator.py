"""Paste a matrix and counts, and get the corrected shares. Nothing is stored."""

from django import forms
from django.http import HttpRequest, HttpResponseBase

from distributions.admin.menus import ROWS
from distributions.admin.reports.viewing import View
from distributions.analysis.summary import summarise
from distributions.charts import Figure, matrix_heatmap
from distributions.charts.matrices import matrix_csv
from distributions.charts.results import result_charts
from distributions.charts.tables import csv_text
from distributions.services.example import MATRIX, SOURCE
from distributions.services.results.calculator import correct_counts
from predictors.admin.base import address, cause_of, page, refusals_on
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix, spelling
from predictors.formats.matrices.reading import parse_matrix
from predictors.formats.tables.counts import parse_counts


def _pasted(placeholder: str) -> forms.Textarea:
    return forms.Textarea({"rows": 6, "placeholder": placeholder, "spellcheck": "false", "wrap": "off"})


class CalculatorForm(forms.Form):
    # A tab at the start is the empty corner cell of a spreadsheet, so nothing is stripped.
    matrix = forms.CharField(
        label="Confusion matrix",
        strip=False,
        widget=_pasted("predicted\\observed,membrane,other\nmembrane,…,…\nother,…,…"),
        help_text="Counts of benchmark proteins with the names of their classes, from a spreadsheet or a paper.",
    )
    rows = forms.ChoiceField(label="The matrix's rows are", choices=ROWS.items(), required=False)
    counts = forms.CharField(
        label="Predicted counts",
        strip=False,
        widget=_pasted("membrane,…\nother,…"),
        help_text="How many of your proteins the tool put in each class, one class a line.",
    )

    def clean(self) -> None:
        given = self.cleaned_data

        def matrix(text: str) -> Matrix:
            called = set(map(spelling, given.get("counts", ())))
            return parse_matrix(text, rows=given.get("rows") or None, is_class=lambda name: spelling(name) in called)

        readers = {"counts": parse_counts, "matrix": matrix}
        for name, read in readers.items():
            try:
                if name in given:
                    given[name] = read(given[name])
            except InputError as error:
                self.add_error(name, cause_of(error))


@page("calculator/", "calculator", writes=False)
def calculator_page(request: HttpRequest) -> HttpResponseBase:
    view = View(request, "Calculator", stem="calculator")
    form = CalculatorForm(request.POST or (request.GET if "matrix" in request.GET else None))
    called = csv_text(zip(MATRIX.predicted, map(sum, MATRIX.counts), strict=True))
    view.update(form=form, example=address("calculator", matrix=matrix_csv(MATRIX), counts=called), source=SOURCE)
    if form.is_valid():
        with refusals_on(form):
            matrix = form.cleaned_data["matrix"]
            result = correct_counts(form.cleaned_data["counts"], matrix).result
            result.title = "Your counts"
            caption = "Check that the axes are the right way round: swapping them changes every number."
            heatmap = Figure("matrix", "The matrix as it was read", matrix_heatmap(matrix), caption)
            view.lead_with(summarise(result), *result_charts(result), heatmap)
    return view.answer("reports/calculator.html")
