"""Which of a proteome's results answer a question."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import msgspec

from distributions.analysis.answers import StoredResult
from distributions.analysis.parts import beside, is_oversize, is_part, whole_size
from distributions.charts.exports import MAX_SHOWN
from distributions.models import PredictionSet, Proteome, Result
from distributions.services.results.stored import ResultInScheme, answer_for, answer_from, stored_results
from predictors.domain.errors import InputError, NotFound
from predictors.domain.grouping import by_key
from predictors.domain.schemes import Scheme
from predictors.models import Predictor, Version
from predictors.models.predictors import oldest_first
from predictors.services.snapshot import Snapshot, load_registry

Kind = Predictor.Kind
# A proteome may have hundreds of results, of which few are shown. Choosing among them needs only these fields.
OUTLINE = ("prediction_set", "proteome", "version", "scheme", "matrix", "position", "problem")


class AnsweringVersion(msgspec.Struct):
    name: str
    kind: str


class Question(msgspec.Struct):
    """A scheme with the versions that answer it. A `derived` one only adds up the classes of a finer scheme."""

    scheme: str
    name: str
    classes: list[str]
    derived: bool
    versions: list[AnsweringVersion]


def standing(proteome: Proteome, as_of: datetime | None) -> list[Result]:
    """The results in force then, in outline."""
    results = list(Result.objects.in_force(as_of).filter(proteome=proteome).only(*OUTLINE))
    if as_of and not results:
        raise NotFound("The registry held no result for this proteome then.")
    return results


def in_full(answers: Sequence[ResultInScheme]) -> list[ResultInScheme]:
    whole = Result.objects.in_bulk([answer.result.pk for answer in answers])
    return [replace(answer, result=whole[answer.result.pk]) for answer in answers]


def choose_answers(
    results: Sequence[Result], registry: Snapshot, scheme: str = "", refs: Collection[str] = ()
) -> tuple[Scheme | None, list[ResultInScheme]]:
    """The scheme, and the results that answer it. With no scheme named, it is the main scheme of the most versions."""
    by_version = by_key((registry.versions[result.version_id], result) for result in results)
    named = [registry.find_version(ref) for ref in dict.fromkeys(refs)]
    if absent := [version for version in named if version not in by_version]:
        raise InputError(f"{absent[0]} has no result on this proteome")
    predictions = [version for version in by_version if version.predictor.kind != Kind.EXPERIMENTAL]
    considered = named or predictions
    if scheme:
        question = registry.scheme(scheme)
    elif not considered:
        return None, []
    else:
        mains = Counter(one.scheme_id for version in considered for one in by_version[version] if not one.position)
        question = registry.schemes[max(sorted(mains), key=mains.__getitem__)]
    found = {version: answer_from(by_version[version], question, registry) for version in considered}
    answers = {version: answer for version, answer in found.items() if answer}
    if mute := [version for version in named if version not in answers]:
        raise InputError(f"{mute[0]} does not answer the scheme '{question.slug}'; name one that all answer")
    return question, [answers[version] for version in named or newest(answers, _sizes(answers, by_version))]


def shortlist(answers: Sequence[ResultInScheme]) -> list[ResultInScheme]:
    """As many answers as fit in a figure, in their order: corrected ones before others, and then the latest uploads."""
    ranked = sorted(answers, key=lambda answer: (not answer.result.matrix_id, -answer.result.prediction_set_id))
    kept = {answer.result for answer in ranked[:MAX_SHOWN]}
    return [answer for answer in answers if answer.result in kept]


def newest(versions: Iterable[Version], sizes: Mapping[Version, int]) -> list[Version]:
    """Each predictor's newest version with a whole set, or else its fullest. `sizes` are of the proteome's sets."""
    whole = whole_size(size for version, size in sizes.items() if version.predictor.kind != Kind.EXPERIMENTAL)
    odd = {version for version, size in sizes.items() if is_part(size, whole) or is_oversize(size, whole)}

    def best(of_one: Sequence[Version]) -> Version:
        largest = max(sizes.get(version, 0) for version in of_one)
        return max(reversed(of_one), key=lambda one: (one not in odd, one in odd and not is_part(sizes[one], largest)))

    return list(map(best, by_predictor(versions)))


def _sizes(rivals: Collection[Version], results: Mapping[Version, Sequence[Result]]) -> dict[Version, int]:
    """Each version's proteins, which are looked up only if there is a choice between versions."""
    if len({version.predictor_id for version in rivals}) == len(rivals):
        return {}
    versions = {own[0].prediction_set_id: version for version, own in results.items()}
    sets = PredictionSet.objects.filter(pk__in=versions).values_list("pk", "proteins")
    return {versions[pk]: proteins for pk, proteins in sets}


def questions(proteome: Proteome, as_of: datetime | None = None) -> list[Question]:
    return questions_of(standing(proteome, as_of), load_registry(as_of))


def questions_of(results: Sequence[Result], registry: Snapshot) -> list[Question]:
    """Each scheme that some version answers, the most answered first."""
    answering, found = by_key((result.scheme_id, result.version_id) for result in results), []
    for pk, scheme in registry.schemes.items():
        ids = {version for own in answering if scheme.covers(registry.schemes[own]) for version in answering[own]}
        if ids:
            ordered = [version for of_one in by_predictor(registry.versions[one] for one in ids) for version in of_one]
            versions = [AnsweringVersion(version.ref, version.predictor.kind) for version in ordered]
            found.append(Question(scheme.slug, scheme.name, list(scheme.names), pk not in answering, versions))
    return sorted(found, key=lambda question: -len(question.versions))


def marked(result: StoredResult, whole: int) -> StoredResult:
    """The result, marked if it is partial.

    Where the proteome's size was not stated, that of a `whole` set stands for it.
    """
    return result if result.proteome_size else beside(result, whole)


def marked_results(answers: Sequence[ResultInScheme], as_of: datetime | None) -> list[StoredResult]:
    """The stored results, each marked if it is partial beside its proteome's sets of that time."""
    wholes = whole_sizes(as_of, proteome__in={answer.result.proteome_id for answer in answers})
    rows = zip(answers, stored_results(answers, as_of), strict=True)
    return [marked(row, wholes.get(answer.result.proteome_id, 0)) for answer, row in rows]


def result_among_its_sets(answer: ResultInScheme, as_of: datetime | None) -> StoredResult:
    """One result, marked if it is partial beside the sets of its time."""
    result = answer.result
    wholes = whole_sizes(result.created if result.ended_as_of(as_of) else as_of, proteome=result.proteome_id)
    return marked(stored_results([answer], as_of)[0], wholes.get(result.proteome_id, 0))


def result_of(row: PredictionSet, *, scheme: str = "", as_of: datetime | None = None) -> StoredResult:
    return result_among_its_sets(answer_for(row, scheme=scheme, as_of=as_of), as_of)


def main_results(sets: Collection[int], as_of: datetime | None) -> list[StoredResult]:
    """The results in force of those of these sets that have one."""
    results = Result.objects.in_force(as_of).filter(prediction_set__in=sets, position=0, problem="")
    schemes = load_registry().schemes
    return marked_results([ResultInScheme(result, schemes[result.scheme_id], {}) for result in results], as_of)


def whole_sizes(as_of: datetime | None, **which: Any) -> dict[int, int]:
    """By proteome id, the size of a whole prediction set, in any scheme. `which` filters the results."""
    results = Result.objects.in_force(as_of).filter(position=0, **which)
    predictions = results.exclude(version__predictor__kind=Kind.EXPERIMENTAL).order_by()
    sizes = by_key(predictions.values_list("proteome", "prediction_set__proteins"))
    return {proteome: whole_size(own) for proteome, own in sizes.items()}


def by_predictor(versions: Iterable[Version]) -> list[list[Version]]:
    """Each predictor's versions, oldest first."""
    own = by_key((version.predictor.slug, version) for version in versions)
    return [oldest_first(own[slug]) for slug in sorted(own)]
