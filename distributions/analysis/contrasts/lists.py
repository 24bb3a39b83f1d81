"""A list of ids against the rest of its proteome."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import TYPE_CHECKING

import numpy as np
from msgspec import structs

from distributions.analysis.census import Plan, count_part
from distributions.analysis.contrasts.answers import Contrast
from distributions.analysis.contrasts.contrasting import contrast_units
from distributions.analysis.contrasts.units import Unit
from distributions.analysis.joins import BARELY, SHOWN, IdMap, Names, examples
from distributions.stats.caveats import MISSING_CALLS
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.domain.labels import listed
from predictors.domain.notes import Note
from predictors.formats.ids import accession

if TYPE_CHECKING:
    import pyarrow as pa


def contrast_list(
    whole: Unit,
    table: "pa.Table",
    plan: Plan | None,
    ids: Collection[str],
    classes: Sequence[str],
    *,
    scheme: str | None,
    id_map: IdMap,
) -> Contrast:
    """Contrasts a list with the rest.

    `table` has the calls of `whole`, and both parts are counted as its `plan` says.
    """
    inside, not_found = _find(ids, table, id_map)
    labels = table[plan.column if plan else "label"].to_pylist()

    def part(name: str, chosen: np.ndarray) -> list[Unit]:
        counts, uncalled = count_part(compress(labels, chosen), plan)
        return [replace(whole, name=name, counts=counts, uncalled=uncalled, digest="")]

    sides = {"the list": part("the list", inside), "the rest": part("the rest", ~inside)}
    lost = f"{len(not_found):,} of the list's ids {'is' if len(not_found) == 1 else 'are'} not in the proteome"
    notes = [Note("not-found", f"{lost}, and left out: {listed(not_found)}.")] if not_found else []
    if plan and MISSING_CALLS not in whole.result.notes and any(_lacks_calls(part, plan) for (part,) in sides.values()):
        notes.append(MISSING_CALLS)
    contrast = contrast_units(sides, classes, "list", scheme, notes)
    contrast.not_found = not_found
    return contrast


def _lacks_calls(part: Unit, plan: Plan) -> bool:
    inputs = structs.replace(plan.inputs, counts=dict(part.counts), uncalled=part.uncalled)
    return part.called > 0 and MISSING_CALLS in inputs.correct(only=()).notes


def _find(ids: Collection[str], table: "pa.Table", id_map: IdMap) -> tuple[np.ndarray, list[str]]:
    """The rows that the ids name, and the ids that name none. An id that is no accession may be an alias."""
    names = Names(table, id_map)
    others = by_key((name, place) for place, name in chain(names.mapped(), names.aliases()))
    inside, not_found = np.zeros(len(table), dtype=bool), []
    ids = sorted({id.strip() for id in ids} - {""})
    for id in ids:
        key = id if id in names.places else accession(id)
        if places := [names.places[key]] if key in names.places else others.get(key):
            inside[places] = True
        else:
            not_found.append(id)
    if not ids:
        raise InputError("the list has no ids")
    if (found := len(ids) - len(not_found)) < BARELY * len(ids):
        raise InputError(
            f"{found or 'none'} of the list's {len(ids):,} ids {'are' if found > 1 else 'is'} in the proteome. The "
            f"list has {listed(not_found[:SHOWN])}, and the calls have {examples(table)}. If these are the same "
            "proteins under other names, give an id map"
        )
    if inside.all():
        raise InputError("the list holds every protein of these calls, so there is no rest; give the whole proteome's")
    return inside, not_found
