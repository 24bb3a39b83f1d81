"""An ensemble: how it decides, what it gains, and where it is applied."""

from functools import partial
from typing import Any

import msgspec
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join

from distributions.admin.members import ComparingAdmin, MembersForm
from distributions.admin.reports.viewing import Titles
from distributions.admin.rules import steps_table
from distributions.admin.studies import Findings, matrix_facts, tally_table
from distributions.analysis.ensembles.voting import AT_CHANCE
from distributions.analysis.wording import percent
from distributions.charts import COUNT, DECIMAL, PERCENT, TEXT, Chart, Figure, Link, Table
from distributions.charts.ensembles import gain_dots, weight_heatmap
from distributions.models import Ensemble, PredictionSet, Proteome
from distributions.services.studies.ensembles import (
    applications_of,
    bar_to_retirement,
    may_retire,
    request_ensemble,
    require_may_retire,
    retire_ensemble,
)
from distributions.stats.ensembles.tree import rules
from predictors.admin.base import actor, badge, bound, crumbs_to, form_page, link, page, row_page, url_of
from predictors.admin.fields import ReasonForm
from predictors.models import Predictor, Role, Version
from predictors.services.snapshot import load_registry


@admin.register(Ensemble)
class EnsembleAdmin(ComparingAdmin):
    intro = "An ensemble combines predictors into one. It is applied to every proteome that has its members' calls."
    list_display = ["name", "method", "source", "gain", "state", "started"]
    list_filter = ["method", "job__status"]
    search_fields = ["name", "slug"]

    def title(self, study: Ensemble) -> str:
        return study.name

    def facts(self, study: Ensemble) -> dict[str, object]:
        titles = Titles(load_registry())
        links = ([link(url_of(Version, one.pk), titles(one.ref))] for one in study.member_versions)
        return {
            "Retired": study.retirement and f"{study.retirement.at:%Y-%m-%d}: {study.retirement.reason}",
            "Method": study.get_method_display(),
            "Rule": study.rule and format_html("<code>{}</code>", study.rule),
            "Members": format_html_join(", ", "{}", links),
            "Listed as": study.version and link(url_of(Predictor, study.version.predictor_id), study.version),
            **matrix_facts(study),
        }

    def findings(self, request: HttpRequest, study: Ensemble) -> Findings:
        titles = Titles(load_registry())
        charts: list[Chart] = [steps_table(study)] if study.rule else [_applied(study), *_workings(study, titles)]
        found = Findings(charts=charts, may_retire=not study.retirement_id and may_retire(study, actor(request)))
        if not (report := study.scores):
            return found
        caption = "Each protein was called by a model trained without it. No call counts as wrong."
        figure = Figure("gain", "The ensemble and its members", gain_dots(str(study.version), report, titles), caption)
        gain, low, high = (percent(part, "+") for part in msgspec.structs.astuple(report.gain))
        headline = (
            f"It calls {percent(report.right.value)}% of the reference's proteins right: {gain} points "
            f"(95% interval {low} to {high}) against its best member, {titles(report.best_member)}."
        )
        if report.right.low <= report.guessing.value:
            headline += f" But always calling the commonest class scores {percent(report.guessing.value)}%."
        elif report.gain.low <= 0:
            headline += " So it is not shown to be better."
        return found | {"headline": headline, "charts": [figure, *charts, tally_table(study)]}

    @admin.display(description="Status")
    def state(self, study: Any) -> str:
        return badge("retired") if study.retirement_id else super().state(study)

    @admin.display(description="Gain over the best member")
    def gain(self, study: Ensemble) -> str:
        if any(note.code == AT_CHANCE.code for note in study.notes):
            return "no better than chance"
        return f"{percent(study.scores.gain.value, '+')} points" if study.scores else ""


def _workings(ensemble: Ensemble, titles: Titles) -> list[Figure | Table]:
    assert ensemble.model
    members, fitted = [titles(version.ref) for version in ensemble.member_versions], ensemble.model.fitted
    if ensemble.method == Ensemble.Method.VOTE:
        rows = sorted(zip(members, fitted["accuracies"], fitted["weights"], strict=True), key=lambda row: -row[2])
        caption = "A class scores the weights of the members that vote for it. A tie goes to the best-ranked member."
        return [Table("weights", "Weights", {"Member": TEXT, "Accuracy": PERCENT, "Weight": COUNT}, rows, caption)]
    if ensemble.method == Ensemble.Method.TREE:
        columns = {"If": TEXT, "Then": TEXT, "Training proteins": COUNT, "Right": PERCENT}
        lines = [
            ["; ".join(rule.conditions) or "always", rule.call, rule.proteins, rule.confidence]
            for rule in rules(fitted, members)
        ]
        caption = "The most used first. A protein meets all the conditions of exactly one rule."
        return [Table("rules", "The tree as rules", columns, lines, caption)]
    caption = (
        "What a member's vote adds to the log odds of the class that it votes for: the higher, the more it is "
        "trusted. An empty cell is a class that the member never called."
    )
    every = [
        [member, voted, *row]
        for member, weights in zip(members, fitted["weights"], strict=True)
        for voted, row in zip(fitted["votes"], weights, strict=True)
        if any(row)
    ]
    heads = [("Member", TEXT), ("Votes for", TEXT), *((name, DECIMAL) for name in fitted["classes"])]
    return [
        Figure("weights", "Weights", weight_heatmap(members, fitted), caption),
        Table(
            "weights",
            "What each vote adds to each class",
            heads,
            [["(intercept)", "", *fitted["intercepts"]], *every],
            shown=10,
        ),
    ]


def _applied(ensemble: Ensemble) -> Table:
    rows = [
        [
            Link(one.proteome.name, url_of(Proteome, one.proteome_id)),
            one.prediction_set and one.prediction_set.proteins,
            one.problem or Link("Shares, and each protein's call", url_of(PredictionSet, one.prediction_set_id)),
        ]
        for one in applications_of(ensemble)
    ]
    caption = "A proteome joins this list by itself, once all the members' calls are uploaded for it."
    return Table(
        "applied", "Applied to", {"Proteome": TEXT, "Proteins": COUNT, "Outcome": TEXT}, rows, caption, shown=20
    )


@row_page(Ensemble, "retire", "retire_ensemble", Role.CONTRIBUTOR)
def retire(request: HttpRequest, ensemble: Ensemble) -> HttpResponse:
    require_may_retire(ensemble, actor(request))
    intro = "Its calls are withdrawn from every proteome, and it makes no more. Past results stay. This is final."
    return form_page(
        request,
        "Retire the ensemble",
        partial(retire_ensemble, ensemble),
        ReasonForm,
        button="Retire",
        intro=intro,
        crumbs=crumbs_to(ensemble),
        bar=bar_to_retirement(ensemble),
        about=ensemble,
    )


@page("distributions/ensemble/vote/", "vote_from_matrices", Role.CONTRIBUTOR)
def vote_from_matrices(request: HttpRequest) -> HttpResponse:
    registry = load_registry()
    measured = sorted(
        (", ".join(dict.fromkeys(one.scheme.name for one in tool.matrices)), tool.ref)
        for pk, tool in registry.tools.items()
        if tool.matrices and registry.versions[pk].predictor.kind == Predictor.Kind.COMPUTATIONAL
    )
    titles = Titles(registry)
    form = bound(MembersForm, request, candidates=[(ref, f"{titles(ref)} ({schemes})") for schemes, ref in measured])
    vote = partial(request_ensemble, method=Ensemble.Method.VOTE)
    intro = (
        "The members are ranked by the accuracy in their approved matrices, and must answer the same question. The "
        "vote has no matrix of its own, so its shares stay uncorrected until you benchmark it."
    )
    crumbs = [("Ensembles", url_of(Ensemble))]
    return form_page(
        request, "Build a vote without a reference", vote, form, button="Build the vote", intro=intro, crumbs=crumbs
    )
