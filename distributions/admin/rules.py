"""A rule across tools: writing one, and what each of its steps removes."""

from collections.abc import Sequence

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from distributions.admin.members import NamedForm
from distributions.analysis.ensembles.rules import label_maps
from distributions.charts import COUNT, TEXT, Link, Table
from distributions.charts.tables import Lazily
from distributions.models import Application, Ensemble, PredictionSet, Proteome
from distributions.services.studies.ensembles import applications_of
from distributions.services.studies.rules import meeting_csv, request_rule
from predictors.admin.base import address, form_page, page, row_page, url_of
from predictors.models import Predictor, Role
from predictors.services.snapshot import load_registry

EXAMPLE = "Extracellular if signalp = Signal peptide and not tmhmm = membrane"


class RuleForm(NamedForm):
    rule = forms.CharField(
        widget=forms.Textarea({"rows": 3, "placeholder": EXAMPLE, "spellcheck": "false"}),
        help_text="Conditions such as 'tool = class', under and, or, not and brackets. Start with "
        "'Extracellular if', or another class, so that a reference such as UniProt can check the rule.",
    )


@page("distributions/ensemble/rule/", "write_rule", Role.CONTRIBUTOR)
def write_rule(request: HttpRequest) -> HttpResponse:
    intro = (
        "A rule makes one predictor of tools that answer different questions, such as a secretome. It is applied to "
        "every proteome that has their calls. Its share is raw until a benchmark or a checked sample corrects it."
    )
    return form_page(
        request,
        "Write a rule",
        request_rule,
        RuleForm,
        button="Apply the rule",
        intro=intro,
        crumbs=[("Ensembles", url_of(Ensemble))],
        template="studies/rule.html",
        tools=_vocabulary(),
    )


@row_page(Ensemble, "list/<slug:proteome>", "rule_list")
def rule_list(request: HttpRequest, ensemble: Ensemble, proteome: str) -> HttpResponseBase:
    return meeting_csv(ensemble, proteome)


def steps_table(ensemble: Ensemble) -> Table:
    """A row for each proteome, and a column for each step."""
    assert ensemble.rule
    steps, applied = [str(step) for step in ensemble.rule.steps], list(applications_of(ensemble))

    def cells(one: Application) -> Sequence[object]:
        proteome = Link(one.proteome.name, url_of(Proteome, one.proteome_id))
        if not one.prediction_set:
            return [proteome, *[None] * (len(steps) + 3), one.problem, None]
        removed = [step["removed"] for step in one.steps]
        counts = [one.prediction_set.proteins, sum(removed[: -len(steps)]), *removed[-len(steps) :]]
        result = Link("Share", address("set_result", one.prediction_set_id))
        listing = Link("List (CSV)", address("rule_list", ensemble.pk, one.proteome.slug))
        return [proteome, *counts, one.steps[-1]["left"], result, listing]

    heads = ["Proteins", "No call from a tool", *(f"Fail: {step}" for step in steps), "Meet the rule"]
    columns = [("Proteome", TEXT), *((head, COUNT) for head in heads), ("Result", TEXT), ("Who", TEXT)]
    caption = (
        "Each step removes proteins from those that the earlier ones left. A proteome joins this list by itself, once "
        "all the tools' calls are uploaded for it."
    )
    return Table("steps", "What each step removes", columns, Lazily(cells, applied), caption, shown=50)


def _vocabulary() -> dict[str, list[str]]:
    """The tools that the lab has calls of, each with the classes that a rule can ask it for."""
    registry, used = load_registry(), PredictionSet.objects.current().order_by().values_list("version", flat=True)
    tools = [
        registry.tools[pk]
        for pk in used.distinct()
        if pk in registry.versions and registry.versions[pk].predictor.kind == Predictor.Kind.COMPUTATIONAL
    ]
    return {
        tool.ref: list(dict.fromkeys(name for labels in label_maps(tool, None) for name in labels.scheme.names))
        for tool in sorted(tools, key=lambda tool: tool.ref)
    }
