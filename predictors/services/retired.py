"""Which versions are of ensembles that have been retired, and how their names say so."""

from datetime import datetime

from predictors.models import EVER, Predictor, Version

RETIRED = " (retired)"


def retired_refs(as_of: datetime | None = None) -> set[str]:
    """The versions of the ensembles that had been retired by then."""
    return set(Version.objects.filter(ensemble__retirement__at__lte=as_of or EVER).values_list("ref", flat=True))


def retired_mark(version: Version) -> str:
    """What follows the name of a retired ensemble. Any other version has nothing."""
    is_ensemble = version.predictor.kind == Predictor.Kind.ENSEMBLE
    return RETIRED * (is_ensemble and version.ref in retired_refs())


def marked_title(version: Version) -> str:
    return version.title + retired_mark(version)
