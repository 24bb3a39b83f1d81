"""A curator's choice of the references whose labels count as known."""

from collections.abc import Collection

from distributions.analysis.answers import Distribution
from distributions.models import KnownReference, Proteome
from distributions.services.labels.estimating import Holdings
from distributions.services.results.staleness import labels_changed
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.history.change_log import record
from predictors.history.locking import writing
from predictors.models import Predictor, Role, User, Version


def references_of(held: Holdings) -> list[Version]:
    """The experimental versions that have a set on the proteome, and any that counts as known without one."""
    versions = (held.registry.versions[pk] for pk in sorted({*held.known, *(one.version_id for one in held.results)}))
    return [one for one in versions if one.pk in held.known or one.predictor.kind == Predictor.Kind.EXPERIMENTAL]


def preview_known(proteome: Proteome, versions: Collection[int]) -> Distribution:
    """The best estimate if exactly these references counted as known."""
    held = Holdings(proteome)
    held.known = versions
    best = held.best(held.question())
    return best.shares if best else {}


def check_known(proteome: Proteome, versions: Collection[Version]) -> None:
    """Refuses a reference whose labels cannot be joined to the proteome's predictions."""
    held = Holdings(proteome)
    for version in versions:
        if version not in references_of(held):
            raise InputError(f"{version} is not an experimental reference with a set on {proteome}")
        held.known = [version.pk]
        if not (schemes := [one for one in held.questions() if held.known_in(one)]):
            raise InputError(f"{version} answers no question that a predictor on {proteome} does")
        held.evidence(schemes[0])


def set_known(proteome: Proteome, versions: Collection[Version], *, actor: User | None, reason: str = "") -> None:
    """Counts exactly these references as known. Those that are new have been through `check_known`."""
    require(actor, Role.CURATOR, "choose which references count as known")
    with writing():
        rows = proteome.known_references.select_related("version")
        before, after = sorted(str(row.version) for row in rows), sorted(map(str, versions))
        if before != after:
            rows.exclude(version__in=versions).delete()
            for version in versions:
                proteome.known_references.get_or_create(version=version)
            summary = f"Counted {', '.join(after) or 'no reference'} as known on {proteome}"
            event = record("edited", proteome, summary, actor=actor, reason=reason, changes={"known": [before, after]})
            labels_changed(proteome, event)


def add_known(proteome: Proteome, version: Version, *, actor: User | None, reason: str = "") -> KnownReference:
    check_known(proteome, [version])
    with writing():
        set_known(proteome, {version, *_known_versions(proteome)}, actor=actor, reason=reason)
        return proteome.known_references.get(version=version)


def remove_known(known: KnownReference, *, actor: User | None) -> None:
    with writing():
        set_known(known.proteome, _known_versions(known.proteome) - {known.version}, actor=actor)


def _known_versions(proteome: Proteome) -> set[Version]:
    return {row.version for row in proteome.known_references.select_related("version")}
