"""A whole registry as one value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from predictors.catalogue import parsing, writing
from predictors.catalogue.entries import MatrixEntry, PredictorEntry, VersionEntry
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.labels import UnmappedLabels
from predictors.domain.organisms import Organism, find_organism
from predictors.domain.schemes import Scheme
from predictors.domain.tools import ToolVersion


@dataclass(frozen=True)
class Catalogue:
    """Parents come before their organisms, finer schemes before coarser, and older matrices before newer."""

    organisms: Mapping[str, Organism] = field(default_factory=dict)
    schemes: Mapping[str, Scheme] = field(default_factory=dict)
    predictors: Mapping[str, PredictorEntry] = field(default_factory=dict)
    matrices: Mapping[str, MatrixEntry] = field(default_factory=dict)

    @classmethod
    def parse(cls, document: object) -> "Catalogue":
        """From what a JSON or TOML file holds. Everything that the document names must be in it."""
        catalogue = cls(*parsing.parse(document))
        for entry in catalogue.matrices.values():
            scheme = catalogue.schemes[entry.scheme]
            try:
                catalogue.method(entry.version).label_map(scheme, None).matrix(entry.matrix)
            except UnmappedLabels as error:
                raise InputError(f"matrix '{entry.name}': {error.cause}") from error
        return catalogue

    def document(self) -> dict[str, Any]:
        """Lists, tables, text, whole numbers and booleans only, so it suits JSON and TOML alike."""
        return {
            "organisms": [writing.organism(entry) for entry in self.organisms.values()],
            "schemes": [writing.scheme(entry) for entry in self.schemes.values()],
            "predictors": [writing.predictor(entry) for entry in self.predictors.values()],
            "matrices": [writing.matrix(entry) for entry in self.matrices.values()],
        }

    def organism(self, text: str) -> Organism:
        """By slug, name or synonym, in any letter case."""
        if found := find_organism(text, self.organisms.values()):
            return found
        raise InputError(f"'{text}' is not a known organism; name the nearest of {', '.join(self.organisms)}")

    def version(self, ref: str) -> tuple[PredictorEntry, VersionEntry]:
        slug, _, number = ref.partition("@")
        if slug not in self.predictors:
            raise InputError(f"the catalogue has no predictor '{slug}'")
        predictor = self.predictors[slug]
        for version in predictor.versions:
            if version.version == number:
                return predictor, version
        known = ", ".join(version.version for version in predictor.versions)
        raise InputError(f"the catalogue has no version '{number}' of {predictor.name}, only {known}")

    def modes(self, slug: str) -> set[str] | None:
        """All that any version of a predictor has, or None if the catalogue lacks the predictor."""
        if slug not in self.predictors:
            return None
        predictor = self.predictors[slug]
        measured = (entry.mode for entry in self.matrices.values() if entry.version.partition("@")[0] == slug)
        return {*predictor.mode_organisms, *(one.default_mode for one in predictor.versions), *measured} - {""}

    def method(self, ref: str) -> ToolVersion:
        predictor, version = self.version(ref)
        usable = [entry.name for entry in self.matrices.values() if entry.version in (ref, version.linked_to)]
        siblings = [name for name, entry in self.matrices.items() if entry.version.partition("@")[0] == predictor.slug]
        return ToolVersion(
            ref=ref,
            schemes=tuple(self.schemes[slug] for slug in version.schemes),
            rules=version.rules,
            matrices=tuple(map(self.candidate, usable)),
            experimental=predictor.kind == "experimental",
            default_mode=version.default_mode,
            mode_organisms={mode: self.organisms[slug] for mode, slug in predictor.mode_organisms.items()},
            unlinked=tuple(self.candidate(name) for name in siblings if name not in usable),
        )

    def candidate(self, name: str) -> Candidate:
        entry = self.matrices[name]
        return Candidate(
            key=name,
            version=entry.version,
            scheme=self.schemes[entry.scheme],
            matrix=entry.matrix,
            benchmark=entry.benchmark,
            source=entry.source,
            origin=entry.origin,
            organisms=tuple(self.organisms[slug] for slug in entry.organisms),
            mode=entry.mode,
            independent=entry.independent,
            measured=entry.measured,
            note=entry.note,
        )
