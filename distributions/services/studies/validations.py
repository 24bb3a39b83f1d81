"""Asking how close each method's shares come to an experimental reference, and finding the answer again."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from distributions.analysis.wording import series
from distributions.models import PredictionSet, Proteome, Result, Status, Validation
from distributions.services.studies.common import check_reference, predictions_on, scheme_for, start
from predictors.accounts.access import require
from predictors.domain.digests import json_digest
from predictors.models import Role, User, Version
from predictors.services.snapshot import load_registry


def request_validation(
    *, reference: PredictionSet, versions: Sequence[Version] = (), scheme: str = "", actor: User | None, **fields: Any
) -> Validation:
    """Queues a validation with these `fields`. Its `proteome` is by default the reference's."""
    require(actor, Role.CONTRIBUTOR, "run a validation")
    check_reference(reference)
    registry, refs = load_registry(), list(dict.fromkeys(version.ref for version in versions))
    validation = Validation(reference=reference, versions=refs, **fields)
    validation.proteome = proteome = validation.proteome or reference.proteome
    validation.scheme_id = scheme_for(reference, predictions_on(proteome, refs, registry), scheme, registry)
    return start(validation, "validation", f"Started a validation on {proteome} against {reference.version}", actor)


def latest_validation(proteome: Proteome, as_of: datetime | None = None) -> Validation | None:
    """The last one to have finished by then, unless its reference had been withdrawn."""
    latest = Validation.objects.filter(proteome=proteome, job__status=Status.DONE).detailed(as_of).first()
    return None if latest is None or latest.reference in latest.withdrawn else latest


def why_outdated(validation: Validation, as_of: datetime | None = None) -> list[str]:
    """What makes its ranking unsafe to rely on then. Empty if nothing does."""
    rows = validation.findings.rows
    results = Result.objects.filter(prediction_set__in=[row.prediction_set for row in rows])

    def corrections(moment: datetime | None) -> set[tuple[int, int | None, str]]:
        found = results.in_force(moment).values_list("prediction_set", "matrix", "software")
        return {(row, matrix, json_digest(software["estimators"])) for row, matrix, software in found}

    changed = {row for row, *_ in corrections(validation.job.finished) ^ corrections(as_of)}
    if validation.flags:
        causes = validation.flags
    elif any(row.matrix and not row.gain for row in rows):
        causes = ["It is from an earlier protcensus, which did not rank methods on the same proteins."]
    else:
        names = series(row.name for row in rows if row.prediction_set in changed)
        causes = [f"The calls or the correction of {names} have changed since."] if names else []
    return [f"This validation is out of date. {' '.join(causes)}"] if causes else []
