"""Two versions on one proteome, with the proteins that they put in different classes."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from distributions.analysis.joins import match, require_overlap
from distributions.analysis.overlap import MAX_JOINED
from distributions.models import PredictionSet, Proteome
from distributions.services.proteomes import id_map_of
from distributions.services.results.selection import choose_answers, in_full, standing
from distributions.services.results.stored import ResultInScheme, Waiting
from distributions.services.uploads.sets import opened
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
from predictors.history.past import as_it_was
from predictors.services.snapshot import load_registry

Row = tuple[Any, ...]


class Rows(Sequence[Row]):
    """An Arrow table's rows, which become Python values only when read."""

    def __init__(self, table: Any) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return list(Rows(self.table[place]))
        return tuple(column[place].as_py() for column in self.table.columns)

    def __iter__(self) -> Iterator[Row]:
        for batch in self.table.to_batches(10_000):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def changed_calls(
    proteome: Proteome, *, a: str, b: str, scheme: str = "", as_of: datetime | None = None
) -> dict[str, Any]:
    """`proteins` are rows of an id, its class in `a` and its class in `b`, in the order of `a`'s file."""
    import pyarrow.compute as pc

    if a == b:
        raise InputError("choose two different versions")
    answers = in_full(choose_answers(standing(proteome, as_of), load_registry(as_of), scheme, [a, b])[1])
    if waiting := [answer.result.problem for answer in answers if answer.result.problem]:
        raise Waiting(waiting[0])
    stored = PredictionSet.objects.select_related("file").in_bulk([one.result.prediction_set_id for one in answers])
    sets = [stored[answer.result.prediction_set_id] for answer in answers]
    for ref, row in zip((a, b), sets, strict=True):
        if not row.has_ids:
            raise InputError(f"{ref} was uploaded as a table of counts, so it has no proteins to list")
        if row.proteins > MAX_JOINED:
            raise InputError(f"sets of more than {MAX_JOINED:,} proteins cannot be compared protein by protein")
    joined = _joined(as_it_was(proteome, as_of), sets, answers, (a, b))
    changed = joined.filter(pc.not_equal(joined["a"], joined["b"]))
    pairs = Rows(joined.group_by(["a", "b"]).aggregate([([], "count_all")]).select(["a", "b", "count_all"]))
    moves = sorted(pairs, key=lambda move: (-move[2], move))
    return {
        "proteome": proteome.slug,
        "scheme": answers[0].scheme.slug,
        "a": a,
        "b": b,
        "shared": len(joined),
        "changed": len(changed),
        "only_a": sets[0].proteins - len(joined),
        "only_b": sets[1].proteins - len(joined),
        "moves": [{"a": first, "b": second, "proteins": count} for first, second, count in moves],
        "proteins": Rows(changed),
    }


def _joined(
    proteome: Proteome, sets: Sequence[PredictionSet], answers: Sequence[ResultInScheme], refs: tuple[str, str]
) -> Any:
    """The proteins that both have, as columns `id`, `a` and `b`."""
    import pyarrow as pa

    from predictors.formats.arrays import arrow

    with opened(sets[0]) as first, opened(sets[1]) as second:
        ours, theirs = first.table(), second.table()
    joined = match(ours, theirs, id_map_of(proteome))
    require_overlap(joined, ours, theirs, refs)
    ours, theirs = ours.filter(arrow(joined.found)), theirs.take(arrow(joined.places[joined.found]))
    return pa.table({"id": ours["id"], "a": _classes(ours, answers[0]), "b": _classes(theirs, answers[1])})


def _classes(calls: Any, answer: ResultInScheme) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    classes = answer.classes_of_labels()
    places = pc.index_in(calls["label"], value_set=pa.array(list(classes), pa.string()))
    return pa.array(list(classes.values()), pa.string()).take(places).fill_null(NO_CALL)
