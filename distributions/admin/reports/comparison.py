"""A proteome's methods side by side."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase

from distributions.admin.reports.viewing import TRAINING, Titles, View, address, proteome_view, result_link
from distributions.analysis.validation import closest
from distributions.api.proteomes import ComparisonQuery
from distributions.charts import COUNT, PERCENT, POINTS, SHARE, SPREAD, TEXT, Figure, Link, Table
from distributions.charts.heatmaps import heatmap
from distributions.charts.shares import SHARE_A_SCALE, bar, share_panels
from distributions.charts.validation import validation_figure
from distributions.models import Proteome
from distributions.services.reports.timeline import last_change
from distributions.services.results.comparisons import comparison
from distributions.services.results.selection import choose_answers, questions_of, shortlist, standing
from distributions.services.results.stored import estimate_used, is_measured
from distributions.services.studies.validations import latest_validation, rows_of, why_outdated
from predictors.admin.base import url_of
from predictors.models import ConfusionMatrix
from predictors.services.accuracy_history import matrix_accuracy
from predictors.services.snapshot import Registry

Compared = dict[str, Any]
POOLED = "Pooled (robust)"


def comparison_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    proteome, view = proteome_view(request, pk, "distributions_proteome_change")
    view.choose_method()
    view.choose_metric()
    view.choose_date()
    with view.explaining():
        query, registry, titles = view.asked(ComparisonQuery), view.registry, view.titles
        if not _settle_versions(view, proteome, query, registry):
            return view.answer("reports/comparison.html")
        compared = comparison(proteome, **query)
        rows, view["waiting"] = compared["results"], compared["waiting"]
        view.update(
            compared=compared,
            notes=_notes(rows, titles),
            partial=[titles(row["name"]) for row in rows if row["partial"]],
        )
        if rows:
            view.show(*_shares(compared, query["method"], query["shared"], titles), _methods(rows, registry, titles))
        if compared["distances"]:
            view["distances"] = _distances(compared, proteome, query, titles)
        view["last_change"] = None if "as_of" in query else last_change(proteome)
        _validation(view, proteome, query.get("as_of"), registry)
    return view.answer("reports/comparison.html")


def _settle_versions(view: View, proteome: Proteome, query: dict[str, Any], registry: Registry) -> bool:
    """Offers the schemes and versions that there are, and puts the chosen ones in `query`. False if there are none."""
    results = standing(proteome, query.get("as_of"))
    questions = questions_of(results, registry)
    if not questions:
        return False
    kept = {name: view.request.GET.get(name) for name in ("method", "metric", "as_of")}
    view["questions"] = [
        one
        | {"url": address("distributions_proteome_change", proteome.pk, scheme=one["scheme"], **kept)}
        | {"derived": one["derived"] or _adds_nothing(one, questions, view)}
        for one in questions
    ]
    scheme, answers = choose_answers(results, registry, query.get("scheme", ""), query.get("versions", ()))
    slug = view["scheme"] = scheme.slug if scheme else questions[0]["scheme"]
    offered = [version for one in questions if one["scheme"] == slug for version in one["versions"]]
    shown = [registry.versions[answer.result.version_id].ref for answer in shortlist(answers)]
    view["left_out"] = len(answers) - len(shown)
    # With no prediction, the experimental sets are all there is to show.
    query.update(scheme=slug, versions=shown or [one["name"] for one in offered[:1]])
    view["selection"] = selection = forms.Form(initial=query)
    selection.fields["scheme"] = forms.CharField(widget=forms.HiddenInput)
    selection.fields["versions"] = forms.MultipleChoiceField(
        choices=[
            (one["name"], view.titles.marked(one["name"]))
            for one in sorted(offered, key=lambda one: one["kind"] == "experimental")
        ],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    view.form.fields["shared"] = forms.BooleanField(
        label="Shared proteins only", required=False, initial=query["shared"]
    )
    return True


def _adds_nothing(question: dict[str, Any], questions: Sequence[dict[str, Any]], view: View) -> bool:
    """It is no tool's main question, and the same tools answer a finer one, as with plastids in human."""
    registry, own = view.registry, view.registry.scheme_ids[question["scheme"]]
    finer = (one for one in questions if one is not question and one["versions"] == question["versions"])
    return any(
        registry.schemes[own].covers(registry.schemes[registry.scheme_ids[one["scheme"]]]) for one in finer
    ) and all(view.titles.versions[version["name"]].predictor.scheme_id != own for version in question["versions"])


def _label(row: dict[str, Any], method: str, titles: Titles) -> str:
    uncorrected = estimate_used(row, method) != method
    return titles.marked(row["name"], partial=row["partial"], uncorrected=uncorrected)


def present_classes(compared: Compared) -> list[str]:
    """Without those that every method here puts at 0, such as one that the organism lacks."""
    shown = [row["estimates"][row["default"]] for row in compared["results"]]
    return [name for name in compared["classes"] if any(name in shares and shares[name]["high"] for shares in shown)]


def _shares(compared: Compared, method: str, shared: bool, titles: Titles) -> tuple[Figure, Table]:
    classes, columns, bars = present_classes(compared), {}, []
    for row in compared["results"]:
        used, label = estimate_used(row, method), _label(row, method, titles)
        columns[label] = {name: row["estimates"][used][name] for name in classes if is_measured(row, name)}
        for name, share in columns[label].items():
            raw = None if used == "raw" else row["estimates"]["raw"][name]["fraction"]
            bars.append(bar(label, name, share, raw, pale=row["partial"] or used != method))
    caption = "Each panel has its own scale. " * (len(classes) > SHARE_A_SCALE)
    caption += "An empty row is a class that the method cannot see." * (len(bars) < len(classes) * len(columns))
    if compared["pooled"] and method == "robust":
        columns[POOLED] = compared["pooled"]
        bars += [bar(POOLED, name, compared["pooled"][name]) for name in classes]
        members = ", ".join(map(titles, compared["pooled_from"]))
        caption += f" Pooled is the mean of {members}; its interval spans their disagreement."
    corrected = any(estimate_used(row, method) != "raw" for row in compared["results"])
    what = f"Corrected shares ({method})" if corrected else "Raw shares"
    where = f" of the {compared['results'][0]['proteins']:,} shared proteins" if shared else ""
    return (
        Figure(
            "shares", f"{what}{where}, by method", share_panels(bars, compared["classes"], f"{what}{where}"), caption
        ),
        Table(
            "shares",
            f"{what}{where}" + ", with 95% intervals" * corrected,
            [("Class", TEXT), *((label, SHARE) for label in columns)],
            [[name, *(shares.get(name) for shares in columns.values())] for name in classes],
        ),
    )


def _methods(rows: Sequence[dict[str, Any]], registry: Registry, titles: Titles) -> Table:
    def benchmark(used: dict[str, Any] | None) -> list[Any]:
        if not used:
            return ["No matrix", None, None]
        name = Link(used["benchmark"], url_of(ConfusionMatrix, used["id"]))
        return [name, matrix_accuracy(used["id"], registry), TRAINING[used["independent"]]]

    coverage = PERCENT if any(row["coverage"] for row in rows) else replace(PERCENT, on_page=False)
    return Table(
        "methods",
        "What each method rests on",
        {"Result": TEXT, "Proteins": COUNT, "No call": COUNT, "Of the proteome": coverage}
        | {"Benchmark of its matrix": TEXT, "Accuracy there": PERCENT, "Training overlap": TEXT},
        [
            [
                result_link(row, _label(row, "raw", titles)),
                row["proteins"],
                row["uncalled"],
                row["coverage"],
                *benchmark(row["matrix_used"]),
            ]
            for row in rows
        ],
        caption="Accuracies can be compared only on the same benchmark, and are too high where it overlaps training.",
    )


def _distances(
    compared: Compared, proteome: Proteome, query: dict[str, Any], titles: Titles
) -> tuple[Figure, Table, Table]:
    pairs, classes = compared["distances"], present_classes(compared)
    rows = {row["name"]: row for row in compared["results"]}
    names = list(dict.fromkeys(titles(name) for pair in pairs for name in (pair["a"], pair["b"])))
    cells = []
    for pair in pairs:
        agreed, star = pair["agreement"], "*" * (pair["method"] != query["method"])
        detail = f"{pair['value']:.3f} (95%: {pair['low']:.3f} to {pair['high']:.3f}) between {pair['method']} shares"
        detail += f"; the same class for {agreed['fraction']:.0%} of proteins" if agreed else ""
        text = f"{pair['value']:.3f}{star}"
        cells.append(
            {
                "row": titles(pair["b"]),
                "column": titles(pair["a"]),
                "value": pair["value"],
                "text": text,
                "detail": detail,
            }
        )
    caption = "0 is the same distribution. Noise alone makes a distance positive, so read it with its interval below."
    if any(pair["method"] != query["method"] for pair in pairs):
        caption += " * Between raw shares, because one of the two has no matrix."
    grid = heatmap(
        cells, names[1:], names[:-1], legend=f"{query['metric'].capitalize()} distance", form="~f", row_height=34
    )

    def differences(pair: dict[str, Any]) -> list[Any]:
        sides = rows[pair["a"]], rows[pair["b"]]
        return [pair["differences"][name] if all(is_measured(row, name) for row in sides) else None for name in classes]

    def linked(pair: dict[str, Any]) -> Link:
        kept = {"scheme": compared["scheme"], "method": query["method"], "as_of": query.get("as_of")}
        return Link(titles(pair["b"]), address("two_versions", proteome.pk, a=pair["a"], b=pair["b"], **kept))

    return (
        Figure("distances", f"Distances between methods ({query['method']})", grid, caption),
        Table(
            "distances",
            "Distance and agreement",
            {"A": TEXT, "B": TEXT, "Estimate": TEXT, f"Distance ({query['metric']})": SPREAD}
            | {"Same class": PERCENT, "Proteins that both call": COUNT},
            [
                [
                    titles(pair["a"]),
                    linked(pair),
                    pair["method"],
                    pair,
                    *map((pair["agreement"] or {}).get, ("fraction", "proteins")),
                ]
                for pair in sorted(pairs, key=lambda pair: pair["value"])
            ],
            caption="Closest first. Follow B for the proteins on which the two differ.",
            shown=28,
        ),
        Table(
            "differences",
            "Differences per class, A less B, in percentage points",
            [("A", TEXT), ("B", TEXT), *((name, POINTS) for name in classes)],
            [[titles(pair["a"]), titles(pair["b"]), *differences(pair)] for pair in pairs],
            caption="A difference whose 95% interval includes 0 may be noise.",
            shown=28,
            folded=True,
        ),
    )


def _notes(rows: Sequence[dict[str, Any]], titles: Titles) -> list[tuple[str, list[str]]]:
    """Each message once, with the methods that it is about."""
    about: dict[str, list[str]] = {}
    for row in rows:
        for note in row["notes"]:
            about.setdefault(note["message"], []).append(titles(row["name"]))
    return list(about.items())


def _validation(view: View, proteome: Proteome, as_of: datetime | None, registry: Registry) -> None:
    view["validation"] = study = latest_validation(proteome, as_of)
    if study and study.reference:
        reference = view.titles(study.reference.version.ref)
        title = f"Validation against {reference}: {registry.schemes[study.scheme_id].name}"
        rows, outdated = rows_of(study), why_outdated(study, as_of)
        titles = {row.name: view.titles.marked(row.name) for row in rows}
        if registry.schemes[study.scheme_id].slug == view["scheme"]:
            view["closest"] = {"reference": reference, "text": "" if outdated else closest(rows, titles)}
        view["validation_figure"] = validation_figure(rows, titles, title, study.metric, outdated)
