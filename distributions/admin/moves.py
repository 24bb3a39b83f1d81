"""Where a matrix is used, and the results that a decision on it would move: a few on the page, all in the CSV."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.utils.html import format_html

from distributions.admin.reports.viewing import Titles
from distributions.charts import PERCENT, POINTS, TEXT, Link, Table
from distributions.services.downloads import csv_response
from distributions.services.results.review import (
    SETS_PER_PAGE,
    UNSAVED,
    MovedResult,
    moves,
    pins_left_behind,
    sets_at_stake,
    sets_in_reach,
    verdicts,
)
from predictors.admin.base import address, link, url_of
from predictors.domain.choice import Candidate
from predictors.models import ConfusionMatrix
from predictors.services.snapshot import load_registry

Status = ConfusionMatrix.Status
CHANGE = replace(PERCENT, show=POINTS.show)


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


def whether_used(row: ConfusionMatrix, unsaved: Candidate | None = None) -> dict[str, Any]:
    """The context of admin/verdicts.html: in sentences, where an approved or draft matrix is used and why."""
    pins_left = list(pins_left_behind(row))
    if row.on_request:
        return {"verdicts": ["It is used only where it is pinned."], "pins_left": pins_left}
    is_draft, in_reach = row.status == Status.DRAFT, sets_in_reach(row)
    # Some of each, if it is used for some sets and not for others.
    sets = list(dict.fromkeys([*sets_at_stake(row)[:SETS_PER_PAGE], *in_reach[:SETS_PER_PAGE]]))
    sentences: list[str] = []
    for verdict, alike in verdicts(row, sets, unsaved).items():
        names = ", ".join(dict.fromkeys(one.proteome.name for one in alike))
        verb = ("would be" if verdict.used else "would not be") if is_draft else "is" if verdict.used else "is not"
        start = f"It {verb} used for {names}"
        if verdict.rival:
            rival = link(url_of(ConfusionMatrix, verdict.rival), f"Matrix {verdict.rival}")
            sentences.append(format_html("{}. {} goes first: {}.", start, rival, verdict.why))
        else:
            sentences.append(f"{start}: {verdict.why}.")
    if (total := in_reach.count()) > len(sets):
        sentences.append(f"Those are {len(sets)} of the {total:,} prediction sets that it could correct.")
    nothing = f"It has nothing to correct yet: no result of {row.version} answers its question."
    return {"verdicts": sentences or [nothing], "pins_left": pins_left}


def _table(found: list[MovedResult]) -> Table:
    """A row for each class of each result, the largest change first."""
    registry, rows = load_registry(), []
    titles = Titles(registry)
    for move in found:
        result = Link(f"{titles(move.version)} on {move.proteome}", address("set_result", move.prediction_set))
        scheme = registry.scheme(move.scheme).name
        matrices = [_matrix(move.matrix_before), move.problem or _matrix(move.matrix_after)]
        shares = [share for share in move.shares if share.before or share.after]
        for share in sorted(shares, key=lambda share: -abs(share.change or 0)):
            rows.append([result, share.name, share.change, share.before, share.after, *matrices, scheme])
    columns = {"Result": TEXT, "Class": TEXT, "Change": CHANGE, "Share now": PERCENT, "Share afterwards": PERCENT}
    columns |= dict.fromkeys(["Matrix now", "Matrix afterwards", "Scheme"], TEXT)
    return Table("moves", "Results that would move", columns, rows, shown=len(rows))


def _matrix(pk: int | None) -> Link | str:
    if pk == UNSAVED:
        return "this one"
    return Link(f"matrix {pk}", url_of(ConfusionMatrix, pk)) if pk else "none"
