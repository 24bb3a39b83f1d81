"""The registry in the catalogue's format, to share with another lab."""

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from django.utils.text import slugify
from msgspec import structs

from predictors.catalogue import document_of, parse
from predictors.domain.choice import Candidate
from predictors.domain.digests import json_digest
from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.domain.predictors import VersionEntry
from predictors.domain.registry import Registry
from predictors.models import Predictor
from predictors.services.catalogue_rows import entries_of
from predictors.services.snapshot import load_registry


def export_registry() -> tuple[Registry, list[str]]:
    """The registry with its approved matrices as another lab would read it, and what had to be left out."""
    snapshot = load_registry()
    whole = _in_document_order(snapshot.by_name)
    # An ensemble's calls come from what it learnt here, so its matrices mean nothing without it.
    unshared = {row.slug for row in snapshot.predictors.values() if row.example or row.kind == Predictor.Kind.ENSEMBLE}
    left_out = [f"the predictor '{slug}', which exists only in this registry" for slug in sorted(unshared)]

    def is_shared(ref: str) -> bool:
        return ref.partition("@")[0] not in unshared

    def with_shared_link(version: VersionEntry) -> VersionEntry:
        return version if is_shared(version.linked_to or "") else structs.replace(version, linked_to=None)

    predictors = {
        slug: structs.replace(one, versions=tuple(map(with_shared_link, one.versions)))
        for slug, one in whole.predictors.items()
        if slug not in unshared
    }
    matrices: dict[int | str, Candidate] = {}
    for one in sorted(whole.matrices.values(), key=lambda one: one.place):
        if is_shared(one.version):
            try:
                whole.in_classes(one)
                matrices[name_of(one)] = replace(one, name=name_of(one))
            except InputError as error:
                left_out.append(f"matrix {one.key}: {error}")
    # Read as the other lab will, so that a file that cannot be imported is never written.
    exported = parse(document_of(replace(whole, predictors=predictors, matrices=matrices)))
    list(entries_of(exported))
    return exported, left_out


def _in_document_order(registry: Registry) -> Registry:
    """The registry with parents before their children, and finer schemes before coarser."""
    organisms = dict(sorted(registry.organisms.items(), key=lambda item: len(item[1].lineage)))
    try:
        order = list(TopologicalSorter({slug: one.groups for slug, one in registry.schemes.items()}).static_order())
    except CycleError as error:
        raise InputError(
            f"the schemes {' and '.join(error.args[1][1:])} group each other; let only one do so"
        ) from error
    return replace(registry, organisms=organisms, schemes={slug: registry.schemes[slug] for slug in order})


def name_of(one: Candidate) -> str:
    """A matrix's name in a document. A lab's own is named after what it holds."""
    return one.name or f"{one.version}-{slugify(one.benchmark)}-{content_of(one)[:8]}"


def content_of(one: Candidate) -> str:
    """A digest of a measurement, whatever its name, its wording and the order of its classes."""
    cells = sorted((spelling(row), spelling(column), count) for (row, column), count in one.matrix.cells().items())
    organisms = sorted(organism.slug for organism in one.organisms)
    return json_digest([one.version, one.scheme.slug, spelling(one.benchmark), organisms, one.mode.lower(), cells])
