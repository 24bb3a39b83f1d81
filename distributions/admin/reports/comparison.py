"""A proteome's methods side by side."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from django import forms
from django.http import HttpRequest, HttpResponseBase
from msgspec import structs

from distributions.admin.reports.viewing import TRAINING, Query, View, narrowing_link, proteome_view, result_link
from distributions.analysis.answers import Distance, MatrixUsed, StoredResult
from distributions.analysis.methods_text import comparison_methods
from distributions.analysis.summary import summarise, summarise_comparison
from distributions.analysis.validation import CIRCULAR, closest
from distributions.analysis.wording import marked, titles_of
from distributions.api.proteomes import ComparisonQuery
from distributions.charts import COUNT, PERCENT, TEXT, Link, Table
from distributions.charts.comparisons import distance_charts, share_charts
from distributions.charts.results import result_charts
from distributions.charts.validation import validation_figure
from distributions.models import Proteome
from distributions.services.reports.timeline import last_change
from distributions.services.results.comparisons import compare_proteome
from distributions.services.results.selection import Question, choose_answers, questions_of, shortlist, standing
from distributions.services.studies.validations import latest_validation, why_outdated
from predictors.admin.base import address, url_of
from predictors.admin.fields import menu_names
from predictors.models import ConfusionMatrix
from predictors.services.snapshot import Snapshot


def comparison_page(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:
    view = proteome_view(request, proteome, "distributions_proteome_change")
    view.choose_method()
    view.choose_metric()
    view.choose_date()
    with view.explaining():
        query, registry = view.asked(ComparisonQuery), view.registry
        if not _settle_versions(view, proteome, query, registry):
            return view.answer("reports/comparison.html")
        view["compared"] = compared = compare_proteome(proteome, **query)
        results, method, view["waiting"] = compared.results, query["method"], compared.waiting
        view["partial"] = [view.titles(result.name) for result in results if result.partial]
        view.stem += f"-{compared.scheme}" + "-shared" * query["shared"]

        def two_versions(pair: Distance) -> str:
            kept = {name: query.get(name) for name in ("scheme", "method", "as_of")}
            return address("two_versions", proteome.pk, a=pair.a, b=pair.b, **kept)

        if results:
            where = f" of {proteome.name}" + f", on {results[0].proteins:,} shared proteins" * query["shared"]
            view["remedies"] = [narrowing_link(proteome, compared.scheme)] * ("as_of" not in query)
            rested_on = _rested_on(results, registry)
            if (only := compared.only_result) and method == "robust":
                view.lead_with(summarise(only), *result_charts(only, proteome.name), rested_on)
            else:
                view.lead_with(summarise_comparison(compared), *share_charts(compared, method, where), rested_on)
            view["distances"] = distance_charts(compared, method, two_versions)
            view.offer_methods(comparison_methods(compared, method, proteome.name), results)
        view["last_change"] = None if "as_of" in query else last_change(proteome)
        _validation(view, proteome, query.get("as_of"), registry)
    return view.answer("reports/comparison.html")


def _settle_versions(view: View, proteome: Proteome, query: Query, registry: Snapshot) -> bool:
    """Offers the schemes and versions that there are, and puts the chosen ones in `query`. False if there are none."""
    results = standing(proteome, query.get("as_of"))
    questions = questions_of(results, registry)
    if not questions:
        return False
    kept = {name: view.request.GET.get(name) for name in ("method", "metric", "as_of")}
    names = menu_names(registry.schemes.values())
    view["questions"] = [
        (
            structs.replace(one, name=names[one.scheme], derived=one.derived or _adds_nothing(one, questions, view)),
            url_of(Proteome, proteome.pk, scheme=one.scheme, **kept),
        )
        for one in questions
    ]
    scheme, answers = choose_answers(results, registry, query.get("scheme", ""), query.get("versions", ()))
    slug = view["scheme"] = scheme.slug if scheme else questions[0].scheme
    offered = [version for one in questions if one.scheme == slug for version in one.versions]
    shown = [registry.versions[answer.result.version_id].ref for answer in shortlist(answers)]
    view["left_out"] = len(answers) - len(shown)
    # With no prediction, the experimental sets are all there is to show.
    query.update(scheme=slug, versions=shown or [one.name for one in offered[:1]])
    view["selection"] = selection = forms.Form(initial=query)
    selection.fields["scheme"] = forms.CharField(widget=forms.HiddenInput)
    if len(offered) < 2:
        del view.form.fields["metric"]
        return True
    selection.fields["versions"] = forms.MultipleChoiceField(
        choices=[
            (one.name, view.titles.marked(one.name))
            for one in sorted(offered, key=lambda one: one.kind == "experimental")
        ],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    view.form.fields["shared"] = forms.BooleanField(
        label="Shared proteins only", required=False, initial=query["shared"]
    )
    return True


def _adds_nothing(question: Question, questions: Sequence[Question], view: View) -> bool:
    """Whether it is no tool's main question, and the same tools answer a finer one, as with plastids in human."""
    registry, own = view.registry, view.registry.scheme_ids[question.scheme]
    finer = (one for one in questions if one is not question and one.versions == question.versions)
    return any(registry.schemes[own].covers(registry.scheme(one.scheme)) for one in finer) and all(
        view.titles.versions[version.name].predictor.scheme_id != own for version in question.versions
    )


def _rested_on(results: Sequence[StoredResult], registry: Snapshot) -> Table:
    def benchmark(used: MatrixUsed | None) -> list[object]:
        if not used:
            return ["No matrix", None, None]
        name = Link(used.benchmark, url_of(ConfusionMatrix, used.id))
        return [name, registry.accuracy(int(used.id)), TRAINING[used.independent]]

    titles = titles_of(results)
    coverage = PERCENT if any(one.coverage for one in results) else replace(PERCENT, on_page=False)
    return Table(
        "methods",
        "What each method rests on",
        {"Result": TEXT, "Proteins": COUNT, "No call": COUNT, "Of the proteome": coverage}
        | {"Benchmark of its matrix": TEXT, "Accuracy there": PERCENT, "Training overlap": TEXT},
        [
            [
                result_link(one.id, marked(titles[one.name], one, "raw")),
                *(one.proteins, one.uncalled, one.coverage),
                *benchmark(one.matrix_used),
            ]
            for one in results
        ],
        caption="Accuracies can be compared only on the same benchmark, and are too high where it overlaps training.",
    )


def _validation(view: View, proteome: Proteome, as_of: datetime | None, registry: Snapshot) -> None:
    view["validation"] = study = latest_validation(proteome, as_of)
    if study and study.reference:
        reference = view.titles(study.reference.version.ref)
        title = f"Validation against {reference}: {registry.schemes[study.scheme_id].name}"
        rows, outdated = study.findings.rows, why_outdated(study, as_of)
        titles = {row.name: view.titles.marked(row.name) for row in rows}
        if registry.schemes[study.scheme_id].slug == view["scheme"]:
            withheld = "out of date" if outdated else "circular" * any(CIRCULAR in row.notes for row in rows)
            text = "" if outdated else closest(rows, titles)
            view["closest"] = {"reference": reference, "text": text, "withheld": withheld}
        view["validation_figure"] = validation_figure(rows, titles, title, study.metric, outdated)
