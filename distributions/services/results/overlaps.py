"""Which labels stored sets give the proteins that they share. It is kept, so that a new matrix needs no file read."""

from collections.abc import Mapping
from itertools import chain, combinations

from django.db.models import Q

from distributions.analysis.comparison import Overlaps
from distributions.analysis.overlap import Pairs, overlaps_among
from distributions.models import Overlap, PredictionSet, Proteome
from distributions.services.proteomes import id_map_of
from distributions.services.uploads.sets import calls_to_join
from predictors.domain.schemes import Scheme
from predictors.history.locking import if_unlocked


def overlaps_of(proteome: Proteome, sets: Mapping[str, int], scheme: Scheme | None = None) -> Overlaps:
    """The shared proteins' labels for each pair of these sets that can be joined, in their order.

    `sets` gives each name's id.
    The labels are those that answer `scheme`, or else the main ones.
    """
    if len(sets) < 2:
        return {}
    id_map = proteome.id_map.sha256 if proteome.id_map else ""
    ids = list(sets.values())
    stored = Overlap.objects.filter(first__in=ids, second__in=ids, id_map=id_map)
    found = {(first, second): pairs for first, second, pairs in stored.values_list("first", "second", "pairs")}
    joinable = {row.pk: row for row in PredictionSet.objects.filter(pk__in=ids).order_by("pk") if row.is_joinable}
    # Only pairs of main labels are kept.
    further = {pk for pk, row in joinable.items() if scheme and scheme.source_among(row.further)}
    found = {pair: pairs for pair, pairs in found.items() if further.isdisjoint(pair)}
    if missing := [pair for pair in combinations(joinable, 2) if pair not in found]:
        calls = {pk: calls_to_join(joinable[pk], scheme) for pk in set(chain(*missing))}
        joined = overlaps_among(calls, id_map_of(proteome), missing)
        new = {pair: [[*labels, count] for labels, count in pairs.items()] for pair, pairs in joined.items()}
        if not further:
            _keep(proteome, [Overlap(first_id=a, second_id=b, id_map=id_map, pairs=new[a, b]) for a, b in new])
        found |= new
    return {
        (a, b): Pairs({(x, y) if sets[a] < sets[b] else (y, x): count for x, y, count in found[pair]})
        for a, b in combinations(sets, 2)
        if (pair := (min(sets[a], sets[b]), max(sets[a], sets[b]))) in found
    }


def _keep(proteome: Proteome, new: list[Overlap]) -> None:
    """Stores new overlaps.

    Only the pairs of current sets under one id map stay. Those of the past are joined again when asked for.
    """
    current = proteome.sets.filter(status=PredictionSet.Status.CURRENT)
    wanted = Q(first__in=current, second__in=current, id_map=new[0].id_map)
    with if_unlocked():
        Overlap.objects.bulk_create(new, ignore_conflicts=True)
        Overlap.objects.filter(~wanted, first__proteome=proteome).delete()
