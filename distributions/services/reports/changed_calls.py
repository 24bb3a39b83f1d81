"""Two versions or two uploads on one proteome, with the proteins that they put in different classes."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np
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
from predictors.formats.arrays import arrow, coded_pairs
from predictors.history.past import as_it_was
from predictors.models import EVER
from predictors.services.snapshot import load_registry

# Each protein's id, and its two classes.
Rows = list[tuple[str, str, str]]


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
    ids, ours, theirs = _joined(as_it_was(proteome, as_of), answers, (refs[0], refs[1]))
    differs = pc.not_equal(ours, theirs)
    changed = list(zip(*(column.filter(differs).to_pylist() for column in (ids, ours, theirs)), strict=True))
    codes, pairs = coded_pairs(ours, theirs)
    moves = [ClassPair(str(a), str(b), count) for (a, b), count in zip(pairs, np.bincount(codes).tolist(), strict=True)]
    totals = ChangedCalls(
        proteome=proteome.slug,
        scheme=answers[0].scheme.slug,
        a=a,
        b=b,
        shared=len(ids),
        changed=len(changed),
        only_a=sets[0].proteins - len(ids),
        only_b=sets[1].proteins - len(ids),
        moves=sorted(moves, key=lambda move: (-move.proteins, move.a, move.b)),
    )
    return totals, changed


def _joined(proteome: Proteome, answers: Sequence[ResultInScheme], refs: tuple[str, str]) -> list[pa.Array]:
    """The ids of the proteins that both have, and their classes in each."""
    ours, theirs = (calls_to_join(one.result.prediction_set, one.scheme).table() for one in answers)
    joined = match(ours, theirs, id_map_of(proteome))
    require_overlap(joined, ours, theirs, refs)
    ours, theirs = ours.filter(arrow(joined.found)), theirs.take(arrow(joined.places[joined.found]))
    return [ours["id"].combine_chunks(), _classes(ours, answers[0]), _classes(theirs, answers[1])]


def _classes(calls: pa.Table, answer: ResultInScheme) -> pa.Array:
    classes = answer.classes_of_labels()
    places = pc.index_in(calls["label"].combine_chunks(), value_set=pa.array(list(classes), pa.string()))
    return pa.array(list(classes.values()), pa.string()).take(places).fill_null(NO_CALL)
