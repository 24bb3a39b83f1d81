"""The results that a decision on a matrix would move: a few on the page, and all of them in the CSV."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse

from distributions.admin.reports.viewing import Titles
from distributions.charts import PERCENT, POINTS, TEXT, Link, Table
from distributions.services.downloads import csv_response
from distributions.services.results.review import SETS_PER_PAGE, UNSAVED, moves, sets_at_stake
from predictors.admin.base import url_of
from predictors.domain.choice import Candidate
from predictors.models import ConfusionMatrix
from predictors.services.snapshot import load_registry


def at_stake(request: HttpRequest, row: ConfusionMatrix, unsaved: Candidate | None = None) -> dict[str, Any]:
    """The context of admin/moves.html."""
    sets = Paginator(sets_at_stake(row), SETS_PER_PAGE).get_page(request.GET.get("page"))
    found = moves(row, list(sets), unsaved)
    table = _table(found)
    if sets.has_other_pages():
        shown = f"{sets.start_index():,} to {sets.end_index():,} of the {sets.paginator.count:,}"
        table = replace(table, caption=f"Among prediction sets {shown} that could be affected. The CSV covers all.")
    return {"sets": sets, "moved": len(found), "moves": table}


def moves_csv(request: HttpRequest, row: ConfusionMatrix, unsaved: Candidate | None = None) -> HttpResponseBase | None:
    """The file, if the request asks for it."""

    def rows() -> Iterator[list[Any]]:
        yield from _table([]).csv_rows()
        for sets in Paginator(list(sets_at_stake(row)), SETS_PER_PAGE):
            yield from islice(_table(moves(row, list(sets), unsaved)).csv_rows(), 1, None)

    wanted = request.GET.get("download") == "moves.csv"
    return csv_response(rows(), f"matrix-{row.pk or 'unsaved'}-moves.csv") if wanted else None


def _table(found: list[dict[str, Any]]) -> Table:
    """A row for each class of each result, the largest change first."""
    registry, rows = load_registry(), []
    titles = Titles(registry)
    for move in found:
        address = reverse("admin:set_result", args=[move["prediction_set"]])
        start = [
            Link(f"{titles(move['version'])} on {move['proteome']}", address),
            registry.schemes[registry.scheme_ids[move["scheme"]]].name,
            _matrix(move["matrix_before"]),
            move["problem"] or _matrix(move["matrix_after"]),
        ]
        shares = [share for share in move["shares"] if share["before"] or share["after"]]
        for share in sorted(shares, key=lambda share: -abs(_change(share) or 0)):
            change = _change(share)
            points = None if change is None else dict.fromkeys(("value", "low", "high"), change)
            rows.append([*start, share["name"], share["before"], share["after"], points])
    columns = dict.fromkeys(["Result", "Scheme", "Matrix now", "Matrix afterwards", "Class"], TEXT)
    # A change has no interval, so it takes one column of the CSV.
    numbers = {"Share now": PERCENT, "Share afterwards": PERCENT, "Change": replace(POINTS, parts=("value",))}
    return Table("moves", "Results that would move", columns | numbers, rows, shown=len(rows))


def _change(share: dict[str, Any]) -> float | None:
    return None if None in (share["before"], share["after"]) else share["after"] - share["before"]


def _matrix(pk: int | None) -> Link | str:
    if pk == UNSAVED:
        return "this one"
    return Link(f"matrix {pk}", url_of(ConfusionMatrix, pk)) if pk else "none"
