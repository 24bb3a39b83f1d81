"""Reading stored results, in their own scheme or a coarser one, now or at a past moment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import cast

import msgspec
from django.db.models import F

from distributions.analysis.answers import Kind, Numbers, Software, StoredResult
from distributions.analysis.parts import is_part
from distributions.analysis.result_inputs import StoredInputs
from distributions.models import Draws, PredictionSet, Result, Series
from distributions.services.results.citations import citation_of
from distributions.stats.correction import Correction
from distributions.stats.stored import DRAWN_AGAIN, from_bytes
from predictors.domain.errors import InputError, NotFound
from predictors.domain.matrix import NO_CALL, ONE_OF
from predictors.domain.notes import Note
from predictors.domain.schemes import Scheme
from predictors.domain.versions import title_of
from predictors.services.snapshot import Snapshot, load_registry


class Waiting(InputError):
    """There are no numbers yet, for the reason that its text gives."""

    http_status = 409


@dataclass(frozen=True)
class ResultInScheme:
    """A stored result as the answer to one scheme's question. `groups` is empty if that is the result's own scheme."""

    result: Result
    scheme: Scheme
    groups: Mapping[str, str]

    @property
    def inputs(self) -> StoredInputs:
        assert self.result.inputs, "a result that has a problem has no inputs"
        return self.result.inputs

    @property
    def numbers(self) -> Numbers:
        """As they are stored, in the result's own scheme."""
        assert self.result.summary, "a result that has a problem has no numbers"
        return self.result.summary

    def classes_of_labels(self) -> dict[str, str]:
        """Each label's class: a name, several joined by `ONE_OF`, or `NO_CALL`."""

        def grouped(name: str) -> str:
            if name == NO_CALL or not self.groups:
                return name
            return ONE_OF.join(dict.fromkeys(self.groups[part] for part in name.split(ONE_OF)))

        return {label: grouped(name) for label, name in self.inputs.labels.items()}


def answer_from(results: Iterable[Result], scheme: Scheme | None, registry: Snapshot) -> ResultInScheme | None:
    """Of one set's results, the one in that scheme, or else one in a finer scheme. With no scheme, the main one."""
    ordered = sorted(results, key=lambda result: result.position)
    if scheme is None:
        return ResultInScheme(ordered[0], registry.schemes[ordered[0].scheme_id], {}) if ordered else None
    slugs = {result: registry.schemes[result.scheme_id].slug for result in ordered}
    fitting = [result for result in ordered if scheme.covers(registry.schemes[result.scheme_id])]
    best = min(fitting, key=lambda result: (slugs[result] != scheme.slug, not result.matrix_id), default=None)
    return ResultInScheme(best, scheme, scheme.groups.get(slugs[best], {})) if best else None


def answer_for(row: PredictionSet, *, scheme: str = "", as_of: datetime | None = None) -> ResultInScheme:
    """A set that is no longer current answers with the last results that it had."""
    results = row.results.filter(created__lte=as_of) if as_of else row.results.all()
    latest = results.first()
    if latest is None and as_of is None:
        if Series.objects.filter(proteome=row.proteome_id, version=row.version_id, wanted__gt=F("refreshed")).exists():
            raise Waiting("this set's result is still being computed")
        latest = results.first()  # It may have been stored since the first look.
    if latest is None:
        raise NotFound("The registry held no result for this set then." if as_of else "This set never had a result.")
    last = list(results.in_force(as_of)) or list(results.in_force(latest.created)) or results.filter(ended=latest.ended)
    registry = load_registry()
    answer = answer_from(last, registry.scheme(scheme) if scheme else None, registry)
    if answer is None:
        raise InputError(f"{registry.versions[row.version_id]} does not answer the scheme '{scheme}' for this proteome")
    if answer.result.problem:
        raise Waiting(answer.result.problem)
    return answer


def corrections(answers: Sequence[ResultInScheme]) -> list[Correction]:
    """The results with their draws, in one query."""
    stored = Draws.objects.in_bulk([answer.result.pk for answer in answers])
    return [_whole(from_bytes(stored[answer.result.pk].correction), answer) for answer in answers]


def _whole(kept: Correction, answer: ResultInScheme) -> Correction:
    """A stored correction in the answer's scheme, with all that follows from its result's inputs."""
    inputs, stored = answer.inputs, answer.numbers.estimates
    # Only 0.1.0 kept the matrix, and it left nothing out.
    if not kept.matrix:
        again = inputs.correct(DRAWN_AGAIN) if inputs.matrix else kept
        found = again.estimates | kept.estimates
        kept = replace(kept, matrix=again.matrix, estimates={name: found[name] for name in stored})
        kept = inputs.completed(kept, list(stored["raw"]))
    return kept.regroup(answer.groups, answer.scheme.names) if answer.groups else kept


def stored_results(
    answers: Sequence[ResultInScheme], as_of: datetime | None = None, computed: Sequence[Correction] = ()
) -> list[StoredResult]:
    """The results as typed answers, with their stored numbers or those `computed`. A coarser scheme needs the draws."""
    anew = answers if computed else [answer for answer in answers if answer.groups]
    numbers = {answer.result: one for answer, one in zip(anew, computed or corrections(anew), strict=True)}
    registry = load_registry(as_of)
    return [_typed(answer, numbers.get(answer.result), registry, as_of) for answer in answers]


def _typed(
    answer: ResultInScheme, correction: Correction | None, registry: Snapshot, as_of: datetime | None
) -> StoredResult:
    result, inputs = answer.result, answer.inputs
    numbers = msgspec.convert(correction.to_json(), Numbers) if correction else answer.numbers
    version = registry.versions[result.version_id]
    typed = StoredResult(
        **msgspec.structs.asdict(numbers),
        id=result.pk,
        name=version.ref,
        version=version.ref,
        title=title_of(version.predictor.name, version.version),
        citation=citation_of(version, registry),
        kind=cast(Kind, str(version.predictor.kind)),
        mode=inputs.mode,
        organism=inputs.organism,
        prediction_set=result.prediction_set_id,
        scheme=answer.scheme.slug,
        proteome_size=inputs.size,
        coverage=numbers.proteins / inputs.size if inputs.size else None,
        partial=is_part(numbers.proteins, inputs.size or 0),
        matrix=result.matrix_id,
        matrix_used=inputs.matrix_used(result.reason),
        created=result.created,
        software=msgspec.convert(result.software, Software),
    )
    if result.ended_as_of(as_of):
        notice = "This result is no longer in force: its set, matrix or other inputs have changed."
        typed.notes = [Note("not-current", notice), *typed.notes]
    return typed
