"""Two versions on one proteome, with the proteins whose call changed."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from distributions.admin.reports.comparison import present_classes
from distributions.admin.reports.viewing import Titles, proteome_view
from distributions.api.reports.queries import AcrossQuery, ChangedCallsQuery
from distributions.charts import COUNT, POINTS, SHARE, TEXT, Figure, Table
from distributions.charts.heatmaps import heatmap
from distributions.charts.intervals import Dot, interval_dots
from distributions.models import Proteome
from distributions.services.reports.changed_calls import changed_calls
from distributions.services.results.comparisons import comparison
from distributions.services.results.selection import questions
from distributions.services.results.stored import check_method, is_measured
from predictors.admin.base import cause_of, page
from predictors.api.base import AsOf
from predictors.domain.errors import InputError


@page("distributions/proteome/<int:pk>/two-versions/", "two_versions")
def two_versions_page(request: HttpRequest, pk: int) -> HttpResponseBase:
    proteome, view = proteome_view(request, pk, "two_versions")
    with view.explaining():
        contested = [one for one in questions(proteome, **view.asked(AsOf)) if len(one["versions"]) > 1]
        if not contested:
            view["remarks"] = ["This needs two versions, of one predictor or of two, that answer the same scheme."]
            return view.answer()
        options = {one["name"]: view.titles.marked(one["name"]) for each in contested for one in each["versions"]}
        first, second = _likely_pair(contested, request.GET.get("scheme"))
        query = view.asked(ChangedCallsQuery, a=first, b=second)
        pair = {query["a"], query["b"]}
        common = [one for one in contested if pair <= {version["name"] for version in one["versions"]}]
        common.sort(key=lambda one: (one["scheme"] != query.get("scheme"), -len(one["classes"])))
        view.choose("a", "Version A", options.items(), query["a"])
        view.choose("b", "Version B", options.items(), query["b"])
        if len(pair) < 2 or not common:
            raise InputError("choose two different versions that answer the same scheme")
        query["scheme"] = common[0]["scheme"]
        view.choose_scheme((one["scheme"] for one in common), query["scheme"])
        method = view.asked(AcrossQuery)["method"]
        check_method(method)
        # Either half can be shown without the other. Where both fail, the second cause says more.
        for half in (
            lambda: _shares(proteome, query, method, view.titles),
            lambda: _calls(changed_calls(proteome, **query), common[0]["classes"], view.titles),
        ):
            try:
                view.show(*half())
            except InputError as error:
                view["remarks"] = [cause_of(error)]
    view.choose_method()
    view.choose_date()
    return view.answer()


def _likely_pair(contested: Sequence[dict[str, Any]], scheme: str | None) -> tuple[str, str]:
    """A predictor's last two versions, if there are such."""
    asked = [one for one in contested if one["scheme"] == scheme] or contested
    predictions = [sorted(one["versions"], key=lambda version: version["kind"] == "experimental") for one in asked]
    pairs = [(a["name"], b["name"]) for versions in predictions for a, b in pairwise(versions)]
    return next((pair for pair in pairs[::-1] if len({ref.partition("@")[0] for ref in pair}) == 1), pairs[0])


def _shares(proteome: Proteome, query: dict[str, Any], method: str, titles: Titles) -> list[Figure | Table]:
    a, b = titles(query["a"]), titles(query["b"])
    choices = {
        "scheme": query["scheme"],
        "method": method,
        "as_of": query.get("as_of"),
        "versions": [query["b"], query["a"]],
    }
    compared, where = comparison(proteome, **choices), ""
    if compared["waiting"]:
        raise InputError(compared["waiting"][0]["problem"])
    if not compared["distances"]:
        compared = comparison(proteome, **choices, shared=True)
        where = f", on the {compared['results'][0]['proteins']:,} proteins that both have"
    (pair,), rows = compared["distances"], compared["results"][::-1]
    classes = present_classes(compared)
    both = {name: pair["differences"][name] for name in classes if all(is_measured(row, name) for row in rows)}
    shares = [
        {name: row["estimates"][pair["method"]][name] for name in classes if is_measured(row, name)} for row in rows
    ]
    caption = "With 95% intervals. One that crosses 0 may be noise."
    caption += " These are raw shares, because one of the two has no matrix." * (pair["method"] != method)
    points = [Dot(name, 100 * gap["value"], 100 * gap["low"], 100 * gap["high"], name) for name, gap in both.items()]
    axis = f"{b} less {a}, in percentage points"
    dots = interval_dots(points, axis, groups=compared["classes"], form="+.1f", line_at=0)
    return [
        Figure("difference", f"Difference in shares ({pair['method']}){where}", dots, caption),
        Table(
            "difference",
            f"Shares side by side ({pair['method']}){where}",
            [("Class", TEXT), (a, SHARE), (b, SHARE), ("B less A", POINTS)],
            [[name, shares[0].get(name), shares[1].get(name), both.get(name)] for name in classes],
        ),
    ]


def _calls(found: dict[str, Any], classes: Sequence[str], titles: Titles) -> list[Figure | Table]:
    a, b, moves = titles(found["a"]), titles(found["b"]), found["moves"]
    totals: Counter[str] = Counter()
    for move in moves:
        totals[move["a"]] += move["proteins"]
    cells = [
        {
            "row": move["a"],
            "column": move["b"],
            "value": move["proteins"] / totals[move["a"]],
            "text": f"{move['proteins']:,}",
            "detail": f"{move['proteins']:,} of the {totals[move['a']]:,} that {a} calls {move['a']}",
        }
        for move in moves
    ]
    order = dict.fromkeys([*classes, *sorted(move[side] for move in moves for side in "ab")])
    rows, columns = ([name for name in order if any(move[side] == name for move in moves)] for side in "ab")
    grid = heatmap(cells, rows, columns, legend="Share of the row", top=1, row_title=a, column_title=b)
    caption = f"{found['only_a']:,} proteins are only in {a}, and {found['only_b']:,} only in {b}."
    caption *= bool(found["only_a"] or found["only_b"])
    title = f"{found['changed']:,} of {found['shared']:,} shared proteins changed class"
    return [
        Figure("moves", title, grid, caption),
        Table(
            "moves",
            "Changes of class, the most common first",
            [(a, TEXT), (b, TEXT), ("Proteins", COUNT)],
            [[move["a"], move["b"], move["proteins"]] for move in moves if move["a"] != move["b"]],
            folded=True,
        ),
        Table(
            "changed",
            "Proteins whose call changed",
            [("Protein", TEXT), (a, TEXT), (b, TEXT)],
            found["proteins"],
            shown=25,
        ),
    ]
