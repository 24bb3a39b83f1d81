"""What a benchmark, validation or ensemble rested on when it ran, and whether that still stands."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import TypedDict

from django.db.models import QuerySet

from distributions.models import Part, PredictionSet, Proteome
from distributions.models.studies import Study
from predictors.domain.digests import json_digest
from predictors.domain.organisms import Organism
from predictors.services.snapshot import Snapshot


class Footing(TypedDict):
    """A checksum of what the sets' labels mean, and the id map and organism of each proteome that has one."""

    meanings: str
    id_maps: dict[str, str]
    organisms: dict[str, str]


def organism_of(row: PredictionSet, registry: Snapshot) -> Organism | None:
    return registry.tools[row.version_id].organism(registry.organism(row.proteome.organism_id), row.mode)


def what_it_rests_on(study: Study, sets: Iterable[PredictionSet], registry: Snapshot) -> Footing:
    proteomes = _proteomes(study)
    return {
        "meanings": _meanings(sets, study.scheme_id, registry),
        "id_maps": {one.slug: one.id_map.sha256 for one in proteomes if one.id_map},
        "organisms": {one.slug: registry.organisms[one.organism_id].slug for one in proteomes if one.organism_id},
    }


def doubt_about(study: Study, registry: Snapshot) -> str:
    """Why a study no longer stands, if it does not. A first id map or a narrower organism is no reason."""
    sets = study.sets.all()
    for proteome in _proteomes(study):
        id_map, stated = (study.rested_on[part].get(proteome.slug) for part in ("id_maps", "organisms"))
        organism = registry.organism(proteome.organism_id)
        if id_map and id_map != (proteome.id_map and proteome.id_map.sha256):
            return f"Its proteins were joined through an id map of {proteome} that has been replaced since."
        if stated and not (organism and organism.within([stated])):
            return f"It took {proteome} to be '{stated}', and that organism has been changed since."
    if study.rested_on["meanings"] != _meanings(sets, study.scheme_id, registry):
        return "Labels that it was built from have been mapped to other classes since."
    for row in sets:
        for later in _successors(row).filter(created__gt=study.job.created):
            if _holds(later, row):
                break
            if later.revises:
                return f"It was built from {row}, which has been replaced by other calls since."
    return ""


def is_back(row: PredictionSet) -> bool:
    """Whether a withdrawn set's calls stand again: in another set, or as the files of a run that had been replaced.

    A run that took their place while they were away was never compared with them, so then the doubt stays.
    """
    assert row.withdrawal
    others = PredictionSet.objects.filter(proteome=row.proteome_id, version=row.version_id, withdrawal=None)
    if any(_holds(one, row) for one in others):
        return True
    restored = row.part_ids and Part.objects.standing().filter(pk__in=row.part_ids).count() == len(row.part_ids)
    return bool(restored) and _successors(row).filter(created__lt=row.withdrawal.at).exists()


def _successors(row: PredictionSet) -> QuerySet[PredictionSet]:
    """The later sets that are not withdrawn, the newest first."""
    return PredictionSet.objects.filter(
        proteome=row.proteome_id, version=row.version_id, withdrawal=None, pk__gt=row.pk
    )


def _holds(other: PredictionSet, row: PredictionSet) -> bool:
    """Whether another set has all of a set's calls. The same files may have been read differently since."""
    if any(note["code"] == "misread" for note in other.notes):
        return False
    has_files = bool(row.part_ids) and set(row.part_ids) <= set(other.part_ids)
    return other.digest == row.digest or (has_files and Counter(row.label_counts) <= Counter(other.label_counts))


def _proteomes(study: Study) -> Collection[Proteome]:
    return dict.fromkeys(filter(None, [study.proteome, study.reference.proteome if study.reference else None]))


def _meanings(sets: Iterable[PredictionSet], scheme: int, registry: Snapshot) -> str:
    meant = {}
    for row in sets:
        labels = registry.tools[row.version_id].label_map(registry.schemes[scheme], organism_of(row, registry))
        meant[row.pk] = {label: labels.classes(label) for label in row.answering(labels.scheme).label_counts}
    return json_digest(meant)
