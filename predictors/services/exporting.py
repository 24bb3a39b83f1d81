"""The registry in the catalogue's format, to share with another lab."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from django.utils.text import slugify
from msgspec import structs

from predictors.catalogue import Catalogue, MatrixEntry, PredictorEntry, VersionEntry, parse
from predictors.catalogue.entries import RuleEntry
from predictors.domain.digests import json_digest
from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.domain.schemes import Scheme
from predictors.history.locking import reading
from predictors.models import ConfusionMatrix, Predictor, Version
from predictors.models.matrices import FACTS
from predictors.services.snapshot import Snapshot, load_registry


def export_registry() -> tuple[Catalogue, list[str]]:
    """The registry with its approved matrices as a catalogue, and what had to be left out."""
    with reading():
        whole, registry = whole_registry(), load_registry()
        # An ensemble's calls come from what it learnt here, so its matrices mean nothing without it.
        local = Predictor.objects.filter(example=True) | Predictor.objects.filter(kind=Predictor.Kind.ENSEMBLE)
        unshared = set(local.values_list("slug", flat=True))
    left_out = [f"the predictor '{slug}', which exists only in this registry" for slug in sorted(unshared)]

    def shared(ref: str | None) -> bool:
        return ref is not None and ref.partition("@")[0] not in unshared

    predictors = {
        slug: structs.replace(
            one,
            versions=tuple(
                own if shared(own.linked_to) else structs.replace(own, linked_to=None) for own in one.versions
            ),
        )
        for slug, one in whole.predictors.items()
        if slug not in unshared
    }
    catalogue, matrices = replace(whole, predictors=predictors), {}
    for pk, row in sorted(registry.matrices.items(), key=lambda item: registry.candidates[item[0]].place):
        entry = matrix_entry(pk, registry)
        if row.status == ConfusionMatrix.Status.APPROVED and shared(entry.version):
            try:
                catalogue.in_classes(entry)
                matrices[entry.name] = entry
            except InputError as error:
                left_out.append(f"matrix {pk}: {error}")
    # Parsed as the other lab will, so that a file that cannot be imported is never written.
    return parse(replace(catalogue, matrices=matrices).document()), left_out


def whole_registry() -> Catalogue:
    """The registry as a catalogue with no matrices. Call it under the write lock."""
    registry = load_registry()
    tree = sorted(registry.organisms.values(), key=lambda organism: len(organism.lineage))
    organisms = {organism.slug: organism for organism in tree}
    predictors = {row.slug: _predictor(row, registry) for row in Predictor.objects.prefetch_related("organisms")}
    return Catalogue(organisms, _schemes(registry), predictors)


def matrix_entry(pk: int, registry: Snapshot) -> MatrixEntry:
    row, candidate = registry.matrices[pk], registry.candidates[pk]
    entry = MatrixEntry(
        name=row.catalogue_name,
        version=candidate.version,
        scheme=candidate.scheme.slug,
        **{name: getattr(candidate.matrix, name) for name in ("predicted", "observed", "counts", "several")},
        organisms=tuple(organism.slug for organism in candidate.organisms),
        **{name: getattr(row, name) for name in (*FACTS, "on_request")},
    )
    return (
        entry
        if entry.name
        else structs.replace(entry, name=f"{entry.version}-{slugify(row.benchmark)}-{content_of(entry)[:8]}")
    )


def content_of(entry: MatrixEntry) -> str:
    """A digest of a measurement, whatever its name, its wording and the order of its classes."""
    cells = sorted((spelling(row), spelling(column), count) for (row, column), count in entry.matrix.cells().items())
    facts = [entry.version, entry.scheme, spelling(entry.benchmark), sorted(entry.organisms), entry.mode.lower(), cells]
    return json_digest(facts)


def _schemes(registry: Snapshot) -> dict[str, Scheme]:
    """The schemes, finer ones first, without the slugs of organisms and schemes that have been deleted."""
    organisms, schemes = {organism.slug for organism in registry.organisms.values()}, {}
    for scheme in registry.schemes.values():
        classes = [
            replace(one, absent_from=tuple(filter(organisms.__contains__, one.absent_from))) for one in scheme.classes
        ]
        groups = {slug: places for slug, places in scheme.groups.items() if slug in registry.scheme_ids}
        schemes[scheme.slug] = replace(scheme, classes=tuple(classes), groups=groups)
    try:
        order = list(TopologicalSorter({slug: scheme.groups for slug, scheme in schemes.items()}).static_order())
    except CycleError as error:
        raise InputError(
            f"the schemes {' and '.join(error.args[1][1:])} group each other; let only one do so"
        ) from error
    return {slug: schemes[slug] for slug in order}


def _predictor(row: Predictor, registry: Snapshot) -> PredictorEntry:
    versions = tuple(
        _version(version, registry) for version in registry.versions.values() if version.predictor_id == row.pk
    )
    organisms = {organism.slug for organism in registry.organisms.values()}
    return PredictorEntry(
        slug=row.slug,
        name=row.name,
        kind=row.kind,  # type: ignore[arg-type]
        scheme=registry.schemes[row.scheme_id].slug,
        category=row.category,  # type: ignore[arg-type]
        citation=row.citation,
        organisms=tuple(organism.slug for organism in row.organisms.all()),
        default_version=row.default_version if any(one.version == row.default_version for one in versions) else "",
        mode_organisms={mode: slug for mode, slug in row.mode_organisms.items() if slug in organisms},
        versions=versions,
    )


def _version(row: Version, registry: Snapshot) -> VersionEntry:
    main = row.predictor.scheme_id
    schemes = sorted([scheme.pk for scheme in row.schemes.all()] or [main], key=lambda pk: pk != main)
    return VersionEntry(
        version=row.version,
        released=row.released,
        citation=row.citation,
        default_mode=row.default_mode,
        linked_to=registry.versions[row.linked_to_id].ref if row.linked_to_id else None,
        schemes=tuple(registry.schemes[pk].slug for pk in schemes),
        rule_entries=RuleEntry.grouping(registry.tools[row.pk].rules),
    )
