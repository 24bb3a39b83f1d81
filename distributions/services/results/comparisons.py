"""A proteome's methods side by side: a pure function of the results in force at some moment."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from itertools import combinations
from typing import Any

from distributions.analysis.comparison import Entry, compare
from distributions.analysis.overlap import MAX_JOINED, MOST, Pairs, agreement, on_shared_proteins, paired_labels
from distributions.models import Comparison, Overlap, Part, PredictionSet, Proteome
from distributions.services.proteomes import id_map_of
from distributions.services.results.planning import draft_result
from distributions.services.results.selection import (
    choose_answers,
    in_full,
    largest_sets,
    mark_partial,
    newest,
    standing,
)
from distributions.services.results.stored import ResultInScheme, Waiting, corrections, result_json, results_json
from distributions.services.uploads.sets import opened
from distributions.stats.correction import Correction
from predictors.domain.digests import json_digest
from predictors.domain.errors import InputError
from predictors.history.past import as_it_was
from predictors.models import Predictor, Version
from predictors.services.snapshot import Registry, load_registry

Kind = Predictor.Kind


def comparison(
    proteome: Proteome,
    *,
    scheme: str = "",
    method: str = "robust",
    metric: str = "euclidean",
    as_of: datetime | None = None,
    versions: Collection[str] = (),
    shared: bool = False,
) -> dict[str, Any]:
    """By default, of each predictor's newest version, references aside. `shared` cuts all to their common proteins."""
    results = standing(proteome, as_of)
    registry, proteome = load_registry(as_of), as_it_was(proteome, as_of)
    question, answers = choose_answers(results, registry, scheme, versions)
    answers = in_full(answers)
    waiting = [answer.result for answer in answers if answer.result.problem]
    answers = [answer for answer in answers if not answer.result.problem]
    if shared and answers:
        rows, figures = _on_shared(proteome, answers, registry, method, metric)
    else:
        rows = results_json(answers, as_of)
        mark_partial(rows, largest_sets(as_of, proteome=proteome).get(proteome.pk, 0))
        figures = _cached_figures(proteome, answers, rows, registry, method, metric)
    return {
        "proteome": proteome.slug,
        "scheme": question and question.slug,
        "results": rows,
        "waiting": [
            {
                "name": registry.versions[one.version_id].ref,
                "prediction_set": one.prediction_set_id,
                "problem": one.problem,
            }
            for one in waiting
        ],
        **figures,
    }


def _cached_figures(
    proteome: Proteome,
    answers: Sequence[ResultInScheme],
    rows: Sequence[dict[str, Any]],
    registry: Registry,
    method: str,
    metric: str,
) -> dict[str, Any]:
    wholes = [answer for answer, row in zip(answers, rows, strict=True) if not row["partial"]]
    identity = [[answer.result.pk, answer.scheme.slug, answer.groups] for answer in wholes]
    # These can be edited without a new result, and decide who is pooled.
    versions = [registry.versions[answer.result.version_id] for answer in wholes]
    roles = [[version.predictor.kind, str(version.released)] for version in versions]
    key = json_digest([identity, roles, method, metric, proteome.id_map_id])
    figures = Comparison.objects.filter(key=key).values_list("figures", flat=True).first()
    if figures is None:
        overlaps = _overlaps(proteome, wholes)
        figures = _figures(wholes, corrections(wholes), overlaps, registry, method, metric)
        if len(wholes) > 1:
            Comparison.objects.bulk_create(
                [Comparison(proteome=proteome, key=key, figures=figures)], ignore_conflicts=True
            )
    classes = dict.fromkeys(name for answer in answers for name in answer.scheme.names)
    return figures | {"classes": figures["classes"] or list(classes)}


def _figures(
    answers: Sequence[ResultInScheme],
    computed: Sequence[Correction],
    overlaps: dict[frozenset[int], Pairs],
    registry: Registry,
    method: str,
    metric: str,
) -> dict[str, Any]:
    """`overlaps` go by the two sets' ids, with the lower id's labels first."""
    versions = [registry.versions[answer.result.version_id] for answer in answers]
    sets = {version: answer.result.prediction_set_id for version, answer in zip(versions, answers, strict=True)}
    sizes = {version: correction.proteins for version, correction in zip(versions, computed, strict=True)}

    def same_proteins(a: Version, b: Version) -> bool:
        # With no id in common, two whole sets of one proteome merely name its proteins differently.
        shared = overlaps.get(frozenset([sets[a], sets[b]]), Counter()).total()
        return not shared or shared >= MOST * min(sizes[a], sizes[b])

    # An ensemble says nothing that its members do not, and a predictor counts once.
    corrected = [version for version, one in zip(versions, computed, strict=True) if one.matrix]
    eligible = newest([version for version in corrected if version.predictor.kind == Kind.COMPUTATIONAL])
    pool = max(([b for b in eligible if a == b or same_proteins(a, b)] for a in eligible), key=len, default=[])
    entries = [Entry(version.ref, one, pooled=version in pool) for version, one in zip(versions, computed, strict=True)]
    figures = compare(entries, method, metric)
    for distance, pair in zip(figures["distances"], combinations(answers, 2), strict=True):
        first, second = sorted(pair, key=lambda answer: answer.result.prediction_set_id)
        pairs = overlaps.get(frozenset(answer.result.prediction_set_id for answer in pair), Counter())
        distance["agreement"] = agreement(pairs, first.classes_of_labels(), second.classes_of_labels())
    return figures


def _overlaps(proteome: Proteome, answers: Sequence[ResultInScheme]) -> dict[frozenset[int], Pairs]:
    """Each pair of sets is joined once, ever, so that a new matrix needs no file read."""
    if len(answers) < 2:
        return {}
    ids = [answer.result.prediction_set_id for answer in answers]
    joinable = PredictionSet.objects.filter(pk__in=ids, has_ids=True, proteins__lte=MAX_JOINED)
    sets = list(joinable.select_related("file").order_by("pk"))
    id_map = proteome.id_map.sha256 if proteome.id_map else ""
    rows = list(Overlap.objects.filter(first__in=ids, second__in=ids, id_map=id_map))
    stored = {(row.first_id, row.second_id) for row in rows}
    if missing := [(a, b) for a, b in combinations(sets, 2) if (a.pk, b.pk) not in stored]:
        aliases = id_map_of(proteome)
        with ExitStack() as stack:
            calls = {row: stack.enter_context(opened(row)) for row in {row for pair in missing for row in pair}}
            joined = {(a, b): paired_labels(calls[a], calls[b], aliases) for a, b in missing}
        new = [
            Overlap(first=a, second=b, id_map=id_map, pairs=[[*labels, count] for labels, count in pairs.items()])
            for (a, b), pairs in joined.items()
        ]
        rows += Overlap.objects.bulk_create(new, ignore_conflicts=True)
    return {
        frozenset([row.first_id, row.second_id]): Counter(
            {(first, second): count for first, second, count in row.pairs}
        )
        for row in rows
    }


def _on_shared(
    proteome: Proteome, answers: Sequence[ResultInScheme], registry: Registry, method: str, metric: str
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Corrects each set's calls on the common proteins afresh, with the matrix that its stored result used."""
    stored = PredictionSet.objects.select_related("file").in_bulk([one.result.prediction_set_id for one in answers])
    sets = [stored[answer.result.prediction_set_id] for answer in answers]
    if any(row.proteins > MAX_JOINED for row in sets):
        raise InputError(f"sets of more than {MAX_JOINED:,} proteins cannot be compared on their shared proteins")
    aliases = id_map_of(proteome)
    with ExitStack() as stack:
        cut = on_shared_proteins([stack.enter_context(opened(row)) for row in sets], aliases)
    rows, computed = [], []
    for answer, row, calls in zip(answers, sets, cut, strict=True):
        counts = {"proteins": calls.proteins, "uncalled": calls.uncalled, "label_counts": calls.label_counts}
        part = Part(**row.calls_fields() | counts | {"notes": [note.to_json() for note in calls.notes]})
        used = [registry.candidates[answer.result.matrix_id]] if answer.result.matrix_id else []
        tool = replace(registry.methods[row.version_id], matrices=())
        draft = draft_result(part, proteome, answer.scheme, registry, used, tool)
        if (correction := draft.compute()) is None:
            raise Waiting(draft.result.problem)
        computed.append(correction)
        rows.append(result_json(answer, correction.to_json(), registry) | {"id": None, "partial": False})
    ordered = sorted(zip(sets, cut, strict=True), key=lambda one: one[0].pk)
    overlaps = {frozenset([a.pk, b.pk]): paired_labels(x, y, aliases) for (a, x), (b, y) in combinations(ordered, 2)}
    return rows, _figures(answers, computed, overlaps, registry, method, metric)
