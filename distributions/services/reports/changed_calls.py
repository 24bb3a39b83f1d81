"""Two versions or two uploads on one proteome, with the proteins that they put in different classes."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from distributions.analysis.joins import match, require_overlap
from distributions.models import Proteome, Result
from distributions.services.proteomes import id_map_of
from distributions.services.results.selection import choose_answers, in_full, standing
from distributions.services.results.stored import ResultInScheme, Waiting, answer_from
from distributions.services.uploads.sets import calls_to_join
from predictors.domain.errors import InputError, NotFound
from predictors.domain.matrix import NO_CALL
from predictors.formats.arrays import arrow
from predictors.history.past import as_it_was
from predictors.models import EVER
from predictors.services.snapshot import load_registry

Row = tuple[Any, ...]


class Rows(Sequence[Row]):
    """An Arrow table's rows, which become Python values only when read."""

    def __init__(self, table: pa.Table) -> None:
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


class ClassPair(Struct):
    a: str
    b: str
    proteins: int


class ChangedCalls(Struct):
    """How many of the proteins that both have `changed` class, and the `moves` from each class to each."""

    proteome: str
    scheme: str
    a: str
    b: str
    shared: int
    changed: int
    only_a: int
    only_b: int
    moves: list[ClassPair]


def two_results(proteome: Proteome, a: str, b: str, scheme: str, as_of: datetime | None) -> list[ResultInScheme]:
    """The results that `a` and `b` stand for: two versions' refs, or two results' ids."""
    if a == b:
        raise InputError("choose two different versions")
    registry = load_registry(as_of)
    if are_ids(a, b):
        found = Result.objects.filter(proteome=proteome, created__lte=as_of or EVER).in_bulk([int(a), int(b)])
        if len(found) < 2:
            raise NotFound(f"{proteome} has no two results {a} and {b}, or had none then.")
        question = registry.schemes[registry.find_scheme(scheme) if scheme else found[int(a)].scheme_id]
        answers = list(filter(None, (answer_from([found[int(side)]], question, registry) for side in (a, b))))
        if len(answers) < 2:
            raise InputError(f"these results do not both answer the scheme '{question.slug}'")
    else:
        answers = in_full(choose_answers(standing(proteome, as_of), registry, scheme, [a, b])[1])
    if waiting := [answer.result.problem for answer in answers if answer.result.problem]:
        raise Waiting(waiting[0])
    return answers


def are_ids(*sides: str) -> bool:
    return all(re.fullmatch("[1-9][0-9]{0,17}", side) for side in sides)


def changed_calls(
    proteome: Proteome, *, a: str, b: str, scheme: str = "", as_of: datetime | None = None
) -> tuple[ChangedCalls, Rows]:
    """The totals, and a row for each protein that changed: its id and its two classes, in the order of `a`'s file."""
    answers = two_results(proteome, a, b, scheme, as_of)
    refs = [f"result {side}" if are_ids(side) else side for side in (a, b)]
    sets = [answer.result.prediction_set for answer in answers]
    joined = _joined(as_it_was(proteome, as_of), answers, (refs[0], refs[1]))
    changed = joined.filter(pc.not_equal(joined["a"], joined["b"]))
    pairs = Rows(joined.group_by(["a", "b"]).aggregate([([], "count_all")]).select(["a", "b", "count_all"]))
    moves = sorted(pairs, key=lambda move: (-move[2], move))
    totals = ChangedCalls(
        proteome=proteome.slug,
        scheme=answers[0].scheme.slug,
        a=a,
        b=b,
        shared=len(joined),
        changed=len(changed),
        only_a=sets[0].proteins - len(joined),
        only_b=sets[1].proteins - len(joined),
        moves=[ClassPair(*move) for move in moves],
    )
    return totals, Rows(changed)


def _joined(proteome: Proteome, answers: Sequence[ResultInScheme], refs: tuple[str, str]) -> pa.Table:
    """The proteins that both have, as columns `id`, `a` and `b`."""
    ours, theirs = (calls_to_join(one.result.prediction_set, one.scheme).table() for one in answers)
    joined = match(ours, theirs, id_map_of(proteome))
    require_overlap(joined, ours, theirs, refs)
    ours, theirs = ours.filter(arrow(joined.found)), theirs.take(arrow(joined.places[joined.found]))
    return pa.table({"id": ours["id"], "a": _classes(ours, answers[0]), "b": _classes(theirs, answers[1])})


def _classes(calls: pa.Table, answer: ResultInScheme) -> pa.Array:
    classes = answer.classes_of_labels()
    places = pc.index_in(calls["label"], value_set=pa.array(list(classes), pa.string()))
    return pa.array(list(classes.values()), pa.string()).take(places).fill_null(NO_CALL)
