"""A whole registry as one value."""

from dataclasses import asdict, dataclass, field
from typing import Any

import msgspec

from predictors.catalogue.entries import (
    ClassEntry,
    MatrixEntry,
    OrganismEntry,
    PredictorEntry,
    SchemeEntry,
    VersionEntry,
)
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix
from predictors.domain.organisms import Organism, find_organism
from predictors.domain.schemes import Scheme
from predictors.domain.tools import ToolVersion


@dataclass(frozen=True)
class Catalogue:
    """A registry by names. Parents come before children, finer schemes before coarser, older matrices before newer."""

    organisms: dict[str, Organism] = field(default_factory=dict)
    schemes: dict[str, Scheme] = field(default_factory=dict)
    predictors: dict[str, PredictorEntry] = field(default_factory=dict)
    matrices: dict[str, MatrixEntry] = field(default_factory=dict)

    def document(self) -> dict[str, Any]:
        """The catalogue as lists, tables, text, whole numbers and booleans, which suit JSON and TOML alike."""
        organisms = [OrganismEntry(one.slug, one.name, one.parent, one.synonyms) for one in self.organisms.values()]
        schemes = [
            SchemeEntry(
                one.slug,
                one.name,
                tuple(ClassEntry(**asdict(member)) for member in one.classes),
                tuple(organism.slug for organism in one.organisms),
                {finer: dict(places) for finer, places in one.groups.items()},
            )
            for one in self.schemes.values()
        ]
        lists = {"predictors": list(self.predictors.values()), "matrices": list(self.matrices.values())}
        return msgspec.json.decode(msgspec.json.encode({"organisms": organisms, "schemes": schemes} | lists))

    def organism(self, text: str) -> Organism:
        """The organism with this slug, name or synonym, in any letter case."""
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

    def tool(self, ref: str) -> ToolVersion:
        predictor, version = self.version(ref)
        usable = [
            name
            for name, entry in self.matrices.items()
            if entry.version in (ref, version.linked_to) and not entry.on_request
        ]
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

    def in_classes(self, entry: MatrixEntry, organism: Organism | None = None) -> Matrix:
        """A matrix under its scheme's class names."""
        return self.tool(entry.version).label_map(self.schemes[entry.scheme], organism).matrix(entry.matrix)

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
