"""A proteome's methods side by side: a pure function of the results in force at some moment."""

from collections.abc import Collection, Sequence
from datetime import datetime

from msgspec import structs

from distributions.analysis import answers as typed
from distributions.analysis.answers import ProteomeComparison, StoredResult, WaitingSet
from distributions.analysis.comparison import compare
from distributions.analysis.corrected import Corrected
from distributions.analysis.overlap import on_shared_proteins, overlaps_among
from distributions.models import Comparison, Part, Proteome
from distributions.services.proteomes import id_map_of
from distributions.services.results.best import with_stored_best
from distributions.services.results.overlaps import overlaps_of
from distributions.services.results.planning import plan_again
from distributions.services.results.selection import by_predictor, choose_answers, in_full, marked_results, standing
from distributions.services.results.stored import ResultInScheme, corrections, stored_results
from distributions.services.uploads.sets import calls_to_join, counts_of
from distributions.stats.correction import Correction
from predictors.domain.digests import json_digest
from predictors.history.locking import if_unlocked
from predictors.history.past import as_it_was
from predictors.services.snapshot import Snapshot, load_registry

# Changes whenever the same results would be compared differently.
RULES = 2
# Each proteome keeps its latest comparisons: the default one, and a few other choices of estimate or metric.
KEPT = 3


def compare_proteome(
    proteome: Proteome,
    *,
    scheme: str = "",
    method: str = "robust",
    metric: str = "euclidean",
    as_of: datetime | None = None,
    versions: Collection[str] = (),
    shared: bool = False,
) -> ProteomeComparison:
    """Compares `versions`, by default each predictor's newest. `shared` cuts all to their common proteins."""
    results = standing(proteome, as_of)
    registry, proteome = load_registry(as_of), as_it_was(proteome, as_of)
    question, answers = choose_answers(results, registry, scheme, versions)
    answers = in_full(answers)
    waiting = [answer.result for answer in answers if answer.result.problem]
    answers = [answer for answer in answers if not answer.result.problem]
    if shared and answers:
        compared = _on_shared(proteome, answers, as_of, method, metric)
    else:
        compared = _cached(proteome, answers, marked_results(answers, as_of), registry, method, metric)
    compared.classes = compared.classes or list(question.names if question and answers else ())
    found = ProteomeComparison(
        **structs.asdict(compared),
        proteome=proteome.slug,
        scheme=question.slug if question else None,
        waiting=[
            WaitingSet(registry.versions[one.version_id].ref, one.prediction_set_id, one.problem) for one in waiting
        ],
    )
    return with_stored_best(found, proteome, as_of, shared=shared)


def compare_results(answers: Sequence[ResultInScheme], method: str) -> typed.Comparison:
    """Compares stored results of any time, even of one version. Each is named with its id."""
    rows = [
        structs.replace(row, name=f"{row.name}, result {row.id}", title=f"{row.title}, result {row.id}")
        for row in stored_results(answers)
    ]
    return compare(
        members_of(answers, rows, corrections(answers), load_registry()), {}, method=method, one_proteome=True
    )


def members_of(
    answers: Sequence[ResultInScheme], rows: Sequence[StoredResult], computed: Sequence[Correction], registry: Snapshot
) -> list[Corrected]:
    versions = [registry.versions[answer.result.version_id] for answer in answers]
    recency = {version: place for own in by_predictor(versions) for place, version in enumerate(own, 1 - len(own))}
    return [
        Corrected(
            result=row,
            correction=correction,
            classes=answer.classes_of_labels(),
            predictor=version.predictor.slug,
            recency=recency[version],
        )
        for answer, row, correction, version in zip(answers, rows, computed, versions, strict=True)
    ]


def _cached(
    proteome: Proteome,
    answers: Sequence[ResultInScheme],
    rows: Sequence[StoredResult],
    registry: Snapshot,
    method: str,
    metric: str,
) -> typed.Comparison:
    """Hundreds of distances take a second, so they are kept under a digest of all that they follow from."""
    wholes = [row for row in rows if not row.partial]
    answers = [answer for answer, row in zip(answers, rows, strict=True) if not row.partial]
    # A kind or a release date can be edited without a new result, and decides who is pooled.
    identity = [
        [row.id, row.name, row.scheme, row.kind, one.groups, str(registry.versions[one.result.version_id].released)]
        for one, row in zip(answers, wholes, strict=True)
    ]
    key = json_digest([RULES, identity, method, metric, proteome.id_map_id])
    if cached := Comparison.objects.filter(key=key).first():
        return structs.replace(cached.figures, results=list(rows))
    members = members_of(answers, wholes, corrections(answers), registry)
    sets = {row.name: row.prediction_set for row in wholes}
    overlaps = overlaps_of(proteome, sets, answers[0].scheme) if answers else {}
    compared = compare(members, overlaps, method=method, metric=metric, one_proteome=True)
    if len(members) > 1:
        kept, figures = Comparison.objects.filter(proteome=proteome), structs.replace(compared, results=[])
        with if_unlocked():
            kept.bulk_create([Comparison(proteome=proteome, key=key, figures=figures)], ignore_conflicts=True)
            kept.exclude(pk__in=kept.order_by("-pk").values("pk")[:KEPT]).only("pk").delete()
    return structs.replace(compared, results=list(rows))


def _on_shared(
    proteome: Proteome, answers: Sequence[ResultInScheme], as_of: datetime | None, method: str, metric: str
) -> typed.Comparison:
    """Corrects each set's calls on the common proteins afresh, with the matrix that its stored result used."""
    sets, aliases = [answer.result.prediction_set for answer in answers], id_map_of(proteome)
    cut = on_shared_proteins([calls_to_join(row, answers[0].scheme) for row in sets], aliases)
    computed, registry = [], load_registry(as_of)
    for answer, row, calls in zip(answers, sets, cut, strict=True):
        part = Part(**row.calls_fields() | counts_of(calls) | {"mode": row.mode})
        computed.append(plan_again(answer.result, part, proteome, answer.scheme, registry).run())
    rows = [structs.replace(row, id=None, partial=False) for row in stored_results(answers, as_of, computed)]
    overlaps = overlaps_among({row.name: calls for row, calls in zip(rows, cut, strict=True)}, aliases)
    members = members_of(answers, rows, computed, registry)
    return compare(members, overlaps, method=method, metric=metric, one_proteome=True)
