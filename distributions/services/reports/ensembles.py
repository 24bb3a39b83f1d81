"""What reports say of ensembles."""

from collections.abc import Iterable
from datetime import datetime

from distributions.analysis.answers import Result
from distributions.analysis.wording import series
from distributions.models import Ensemble
from predictors.models import EVER, Predictor, Version

RETIRED = " (retired)"


def retired_refs(as_of: datetime | None = None) -> set[str]:
    """The versions of the ensembles that had been retired by then."""
    return set(Ensemble.objects.filter(retirement__at__lte=as_of or EVER).values_list("version__ref", flat=True))


def retired_mark(version: Version) -> str:
    """What follows the name of a retired ensemble. Any other version has nothing."""
    is_ensemble = version.predictor.kind == Predictor.Kind.ENSEMBLE
    return RETIRED * (is_ensemble and version.ref in retired_refs())


def marked_title(version: Version) -> str:
    return version.title + retired_mark(version)


def ensembles_described(results: Iterable[Result]) -> dict[str, str]:
    """For the methods text: the method and the members of each ensemble among these results, by its name."""
    refs = [result.name for result in results if result.kind == "ensemble"]
    found = Ensemble.objects.filter(version__ref__in=refs).select_related("version", "reference__version__predictor")
    found = found.prefetch_related("members__version__predictor")
    return {one.version.ref: _described(one) for one in found if one.version}


def _described(ensemble: Ensemble) -> str:
    members = series(one.title + f" ({one.cited_as})" * bool(one.cited_as) for one in ensemble.member_versions)
    if ensemble.rule:
        return f"the rule \N{LEFT DOUBLE QUOTATION MARK}{ensemble.rule}\N{RIGHT DOUBLE QUOTATION MARK} over {members}"
    text = f"an ensemble ({ensemble.get_method_display().lower()}) of {members}"
    if ensemble.reference and "tally" in ensemble.report:
        text += f", trained on {ensemble.report['tally']['used']:,} proteins from {ensemble.reference.version.title}"
    return text
