"""Reading stored results, in their own scheme or a coarser one, now or at a past moment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F
from django.http import Http404

from distributions.analysis.census import matrix_facts
from distributions.models import Draws, PredictionSet, Result, Series
from distributions.stats.correction import Correction
from distributions.stats.estimators import estimators
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL
from predictors.domain.notes import Note
from predictors.domain.schemes import ONE_OF, Scheme
from predictors.services.snapshot import Registry, load_registry


class Waiting(InputError):
    """There are no numbers yet, for the reason that its text gives."""

    http_status = 409


@dataclass(frozen=True)
class ResultInScheme:
    """A stored result as the answer to one scheme's question. `groups` is empty if that is the result's own scheme."""

    result: Result
    scheme: Scheme
    groups: Mapping[str, str]

    def regrouped(self, correction: Correction) -> Correction:
        return correction.regroup(self.groups, self.scheme.names) if self.groups else correction

    def classes_of_labels(self) -> dict[str, str]:
        """Each label's class: a name, several joined by `ONE_OF`, or `NO_CALL`."""

        def grouped(name: str) -> str:
            if name == NO_CALL or not self.groups:
                return name
            return ONE_OF.join(dict.fromkeys(self.groups[part] for part in name.split(ONE_OF)))

        return {label: grouped(name) for label, name in self.result.inputs["labels"].items()}


def answer_from(results: Iterable[Result], scheme: Scheme | None, registry: Registry) -> ResultInScheme | None:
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
        raise Http404("The registry held no result for this set then." if as_of else "This set never had a result.")
    last = list(results.in_force(as_of)) or list(results.in_force(latest.created)) or results.filter(ended=latest.ended)
    registry = load_registry()
    answer = answer_from(last, registry.schemes[registry.find_scheme(scheme)] if scheme else None, registry)
    if answer is None:
        raise InputError(f"{registry.versions[row.version_id]} does not answer the scheme '{scheme}' for this proteome")
    if answer.result.problem:
        raise Waiting(answer.result.problem)
    return answer


def corrections(answers: Sequence[ResultInScheme]) -> list[Correction]:
    """With their draws, in one query."""
    stored = Draws.objects.in_bulk([answer.result.pk for answer in answers])
    return [answer.regrouped(Correction.from_bytes(stored[answer.result.pk].correction)) for answer in answers]


def results_json(answers: Sequence[ResultInScheme], as_of: datetime | None = None) -> list[dict[str, Any]]:
    coarse = [answer for answer in answers if answer.groups]
    regrouped = {answer.result.pk: one.to_json() for answer, one in zip(coarse, corrections(coarse), strict=True)}
    registry = load_registry(as_of)
    return [result_json(answer, regrouped.get(answer.result.pk), registry, as_of) for answer in answers]


def result_json(
    answer: ResultInScheme, numbers: dict[str, Any] | None, registry: Registry, as_of: datetime | None = None
) -> dict[str, Any]:
    """`numbers` stand in for the stored ones."""
    result, inputs = answer.result, answer.result.inputs
    numbers = numbers or _in_order(result.summary or {}, answer.scheme)
    version, facts = registry.versions[result.version_id], matrix_facts(inputs)
    replaced = result.ended_as_of(as_of)
    notice = Note("not-current", "This result is no longer in force: its set, matrix or other inputs have changed.")
    return {
        "id": result.pk,
        "name": version.ref,
        "kind": version.predictor.kind,
        "prediction_set": result.prediction_set_id,
        "scheme": answer.scheme.slug,
        "proteome_size": inputs["size"],
        "coverage": inputs["size"] and numbers["proteins"] / inputs["size"],
        "matrix": result.matrix_id,
        "matrix_used": facts and facts | {"reason": result.reason},
        **numbers,
        "notes": [*([notice.to_json()] if replaced else []), *numbers["notes"]],
        "created": result.created,
        "software": result.software,
    }


def _in_order(summary: dict[str, Any], scheme: Scheme) -> dict[str, Any]:
    """PostgreSQL sorts the keys of stored JSON, and people expect the scheme's order."""
    stored = summary["estimates"]
    methods = [method for method in dict.fromkeys([*estimators(), *stored]) if method in stored]
    classes = [name for name in dict.fromkeys([*scheme.names, *stored["raw"]]) if name in stored["raw"]]
    return summary | {"estimates": {method: {name: stored[method][name] for name in classes} for method in methods}}


def estimate_used(row: Mapping[str, Any], method: str) -> str:
    """A result with no matrix has only its raw shares."""
    return method if method in row["estimates"] else "raw"


def is_measured(row: Mapping[str, Any], name: str) -> bool:
    """False where the corrected share is 0 because the method cannot see the class, or the organism lacks it."""
    default = row["estimates"][row["default"]]
    return name in default and (row["default"] == "raw" or default[name]["high"] > 0)


def check_method(method: str) -> None:
    if method not in estimators():
        raise InputError(f"there is no method '{method}'; choose from {', '.join(estimators())}")
