"""Two versions or two uploads on one proteome, with the proteins whose call changed."""

from collections.abc import Sequence
from itertools import pairwise

from django import forms
from django.http import HttpRequest, HttpResponseBase
from msgspec.structs import astuple

from distributions.admin.reports.viewing import Query, View, proteome_view
from distributions.analysis.answers import Comparison
from distributions.analysis.caveats import caveats_among
from distributions.analysis.comparison import check_method
from distributions.analysis.wording import estimate_title, titles_of
from distributions.api.reports.queries import AcrossQuery, ChangedCallsQuery
from distributions.charts import COUNT, POINTS, SHARE, TEXT, Chart, Figure, Table, of_estimate
from distributions.charts.comparisons import present_classes
from distributions.charts.heatmaps import Cell, heatmap
from distributions.charts.intervals import Dot, interval_dots
from distributions.models import Proteome
from distributions.services.reports.changed_calls import ChangedCalls, Rows, are_ids, changed_calls, two_results
from distributions.services.results.comparisons import compare_proteome, compare_results
from distributions.services.results.selection import Question, questions
from predictors.admin.base import cause_of, row_page
from predictors.api.base import AsOf
from predictors.domain.errors import InputError
from predictors.domain.grouping import sums


@row_page(Proteome, "two-versions", "two_versions")
def two_versions_page(request: HttpRequest, proteome: Proteome) -> HttpResponseBase:
    view = proteome_view(request, proteome, "two_versions")
    with view.explaining():
        method = view.asked(AcrossQuery)["method"]
        check_method(method)
        if by_id := are_ids(*(request.GET.get(side, "") for side in "ab")):
            query = view.asked(ChangedCallsQuery)
            for name in query.keys() & {"a", "b", "scheme"}:
                view.form.fields[name] = forms.CharField(widget=forms.HiddenInput, initial=query[name])
        elif not (query := _chosen_versions(view, proteome)):
            view["remarks"] = ["This needs two versions, of one predictor or of two, that answer the same scheme."]
            return view.answer()
        answers = two_results(proteome, query["a"], query["b"], query.get("scheme", ""), query.get("as_of"))
        refs = [view.registry.versions[one.result.version_id].ref for one in answers]
        a, b = (view.titles(ref) + f", result {one.result.pk}" * by_id for ref, one in zip(refs, answers, strict=True))
        view.stem += f"-{query['a']}-{query['b']}"
        # Either half can be shown without the other. Where both fail, the second cause says more.
        for half in (
            lambda: _shares(
                compare_results(answers[::-1], method) if by_id else _compared(proteome, query, method), method
            ),
            lambda: _calls(*changed_calls(proteome, **query), answers[0].scheme.names, a, b),
        ):
            try:
                view.show(*half())
            except InputError as error:
                view["remarks"] = [cause_of(error)]
    view.choose_method()
    view.choose_date()
    return view.answer()


def _chosen_versions(view: View, proteome: Proteome) -> Query:
    """Offers the versions and schemes that there are, and gives the query for the chosen ones, if there are two."""
    contested = [one for one in questions(proteome, **view.asked(AsOf)) if len(one.versions) > 1]
    if not contested:
        return {}
    options = {one.name: view.titles.marked(one.name) for each in contested for one in each.versions}
    first, second = _likely_pair(contested, view.request.GET.get("scheme"))
    query = view.asked(ChangedCallsQuery, a=first, b=second)
    pair = {query["a"], query["b"]}
    common = [one for one in contested if pair <= {version.name for version in one.versions}]
    common.sort(key=lambda one: (one.scheme != query.get("scheme"), -len(one.classes)))
    view.choose("a", "Version A", options.items(), query["a"])
    view.choose("b", "Version B", options.items(), query["b"])
    if len(pair) < 2 or not common:
        raise InputError("choose two different versions that answer the same scheme")
    view.choose_scheme((one.scheme for one in common), common[0].scheme)
    return query | {"scheme": common[0].scheme}


def _likely_pair(contested: Sequence[Question], scheme: str | None) -> tuple[str, str]:
    """A predictor's last two versions, if there are such."""
    asked = [one for one in contested if one.scheme == scheme] or contested
    predictions = [sorted(one.versions, key=lambda version: version.kind == "experimental") for one in asked]
    pairs = [(a.name, b.name) for versions in predictions for a, b in pairwise(versions)]
    return next((pair for pair in pairs[::-1] if len({ref.partition("@")[0] for ref in pair}) == 1), pairs[0])


def _compared(proteome: Proteome, query: Query, method: str) -> Comparison:
    """B against A: on the proteins that both have, if one is partial."""
    choices = {"scheme": query["scheme"], "as_of": query.get("as_of"), "versions": [query["b"], query["a"]]}
    compared = compare_proteome(proteome, method=method, **choices)
    return compared if compared.distances else compare_proteome(proteome, method=method, shared=True, **choices)


def _shares(compared: Comparison, method: str) -> list[Chart]:
    if not compared.distances:
        raise InputError("one of the two has only part of the proteome, so their shares are not compared")
    (pair,), results, classes = compared.distances, compared.results[::-1], present_classes(compared)
    a, b = titles_of(results).values()
    both = {name: pair.differences[name] for name in classes if all(one.measures(name) for one in results)}
    shares = [{name: one.shares_under(pair.method)[name] for name in classes if one.measures(name)} for one in results]
    caption = "With 95% intervals. One that crosses 0 may be noise." * (pair.method != "raw")
    caption += "These are raw shares, because one of the two has no matrix." * (pair.method != method)
    if pair.method != "raw" and results[0].matrix == results[1].matrix:
        caption += " The two share a matrix, whose error counts twice here, so the intervals are wider than need be."
    dots, axis = [Dot(name, gap, name) for name, gap in both.items()], f"{b} less {a}, in percentage points"
    spec = interval_dots(dots, axis, groups=compared.classes, form="+.1f", differences=True)
    how = f": {estimate_title(pair.method)}"
    if any(note.code == "shared-only" for one in results for note in one.notes):
        how += f", on the {results[0].proteins:,} proteins that both have"
    columns = [("Class", TEXT), (a, SHARE), (b, SHARE), ("B less A", POINTS)]
    rows = [[name, shares[0].get(name), shares[1].get(name), both.get(name)] for name in classes]
    figure = Figure("difference", f"Difference in shares{how}", spec, caption)
    table = Table("difference", f"Shares side by side{how}", columns, rows)
    return of_estimate(pair.method, caveats_among(results), figure, table)


def _calls(found: ChangedCalls, proteins: Rows, classes: Sequence[str], a: str, b: str) -> list[Chart]:
    moves, cells = found.moves, []
    totals = sums((move.a, move.proteins) for move in moves)
    for move in moves:
        detail = f"{move.proteins:,} of the {totals[move.a]:,} that {a} calls {move.a}"
        cells.append(Cell(move.a, move.b, move.proteins / totals[move.a], f"{move.proteins:,}", detail))
    called = {move.a for move in moves}, {move.b for move in moves}
    rows, columns = ([name for name in dict.fromkeys([*classes, *sorted(side)]) if name in side] for side in called)
    grid = heatmap(cells, rows, columns, legend="Share of the row", top=1, row_title=a, column_title=b)
    caption = f"{found.only_a:,} proteins are only in {a}, and {found.only_b:,} only in {b}."
    caption *= bool(found.only_a or found.only_b)
    title = f"{found.changed:,} of {found.shared:,} shared proteins changed class"
    sides = [(a, TEXT), (b, TEXT)]
    changes = [astuple(move) for move in moves if move.a != move.b]
    return [
        Figure("moves", title, grid, caption),
        Table("moves", "Changes of class, the most common first", [*sides, ("Proteins", COUNT)], changes, folded=True),
        Table("changed", "Proteins whose call changed", [("Protein", TEXT), *sides], proteins, shown=25),
    ]
