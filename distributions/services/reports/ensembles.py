"""What a methods text says of ensembles."""

from collections.abc import Iterable

from distributions.analysis.answers import Result
from distributions.analysis.wording import series
from distributions.models import Ensemble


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
