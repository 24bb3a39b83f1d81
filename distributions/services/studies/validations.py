"""Asking how close each method's shares come to an experimental reference, and finding the answer again."""

from collections.abc import Sequence
from datetime import datetime

from distributions.models import PredictionSet, Proteome, Status, StoredFile, Validation
from distributions.services.studies.common import check_reference, predictions_on, scheme_for, start
from distributions.stats.distances import metric_named
from predictors.accounts.access import require
from predictors.history.change_log import writing
from predictors.models import EVER, Role, User, Version
from predictors.services.snapshot import load_registry


def request_validation(
    *,
    reference: PredictionSet,
    proteome: Proteome | None = None,
    versions: Sequence[Version] = (),
    scheme: str = "",
    metric: str = "euclidean",
    excluded: StoredFile | None = None,
    actor: User | None,
) -> Validation:
    """`proteome` has the predictions, and is by default the reference's."""
    require(actor, Role.CONTRIBUTOR, "run a validation")
    check_reference(reference)
    metric_named(metric)
    proteome, registry = proteome or reference.proteome, load_registry()
    refs = list(dict.fromkeys(version.ref for version in versions))
    validation = Validation(
        reference=reference,
        proteome=proteome,
        scheme_id=scheme_for(reference, predictions_on(proteome, refs, registry), scheme, registry),
        versions=refs,
        metric=metric,
        excluded=excluded,
    )
    with writing():
        return start(validation, "validation", f"Started a validation on {proteome} against {reference.version}", actor)


def latest_validation(proteome: Proteome, as_of: datetime | None = None) -> Validation | None:
    """The last one to have finished by then, of those whose sets had not been withdrawn."""
    finished = Validation.objects.filter(proteome=proteome, job__status=Status.DONE)
    standing = finished.exclude(sets__withdrawal__at__lte=as_of or EVER)
    return standing.detailed(as_of).first()
