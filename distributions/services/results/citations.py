"""What a methods text cites for a version."""

from functools import lru_cache

from distributions.analysis.wording import series
from distributions.models import Ensemble
from predictors.models import Predictor, Version
from predictors.services.snapshot import Snapshot


def citation_of(version: Version, registry: Snapshot) -> str:
    """A version's citation or, for an ensemble, its method and its members with theirs."""
    return _described(version, registry) if version.predictor.kind == Predictor.Kind.ENSEMBLE else version.cited_as


@lru_cache(maxsize=8)
def _described(version: Version, registry: Snapshot) -> str:
    """Cached until the `registry` changes, since a contrast asks once for each proteome."""
    if not (ensemble := Ensemble.objects.filter(version=version).first()):
        return version.cited_as
    versions = [registry.versions[pk] for pk in ensemble.members.values_list("version", flat=True)]
    members = series(one.title + f" ({one.cited_as})" * bool(one.cited_as) for one in versions)
    if ensemble.rule:
        return f"the rule \N{LEFT DOUBLE QUOTATION MARK}{ensemble.rule}\N{RIGHT DOUBLE QUOTATION MARK} over {members}"
    text = f"a {ensemble.get_method_display().lower()} of {members}"
    if ensemble.reference and ensemble.tally:
        reference = registry.versions[ensemble.reference.version_id]
        text += f", trained on {ensemble.tally.used:,} proteins from {reference.title}"
    return text
