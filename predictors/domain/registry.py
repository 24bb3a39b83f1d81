"""A whole registry as one plain value, which the catalogue's files and the service's rows both build."""

from dataclasses import dataclass, field
from functools import cached_property

from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.domain.matrix import Matrix
from predictors.domain.notes import ASSUMED_VERSION, Note
from predictors.domain.organisms import Organism, find_organism
from predictors.domain.predictors import PredictorEntry, VersionEntry
from predictors.domain.schemes import Scheme
from predictors.domain.tools import ToolVersion
from predictors.domain.versions import UNVERSIONED, same_version


@dataclass(frozen=True)
class Registry:
    """Organisms, schemes and predictors by slug, and the approved matrices by their keys."""

    organisms: dict[str, Organism] = field(default_factory=dict)
    schemes: dict[str, Scheme] = field(default_factory=dict)
    predictors: dict[str, PredictorEntry] = field(default_factory=dict)
    matrices: dict[int | str, Candidate] = field(default_factory=dict)

    @cached_property
    def versions(self) -> dict[str, VersionEntry]:
        """Every predictor's versions, by ref."""
        return {one.ref(version.version): version for one in self.predictors.values() for version in one.versions}

    def organism(self, text: str, remedy: str = "name the nearest of") -> Organism:
        """The organism with this slug, name or synonym, in any letter case."""
        if found := find_organism(text, self.organisms.values()):
            return found
        raise InputError(f"'{text}' is not a known organism; {remedy} {', '.join(self.organisms)}")

    def scheme(self, slug: str) -> Scheme:
        if slug not in self.schemes:
            raise InputError(f"there is no scheme '{slug}'; choose from {', '.join(self.schemes)}")
        return self.schemes[slug]

    def ref(self, text: str) -> str:
        """A version's ref, from that or, where it is unambiguous, from how people write it: 'SignalP@6'."""
        if text in self.versions:
            return text
        slug, _, number = text.lower().partition("@")
        siblings = [ref for ref in self.versions if ref.lower().startswith(f"{slug}@")]
        alike = [ref for ref in siblings if same_version(self.versions[ref].version, number or UNVERSIONED)]
        if len(alike) == 1:
            return alike[0]
        if siblings:
            cause = f"there is no version '{number}' of {slug}" if number else f"'{text}' does not say which version"
            raise InputError(f"{cause}; the known ones are {', '.join(siblings)}")
        hint = "register it first" if number else "write it with its predictor, as in signalp@6.0"
        raise InputError(f"there is no version '{text}'; {hint}")

    def tool(self, ref: str) -> ToolVersion:
        """A version with its labels and matrices. It also answers any scheme that it has a rule or a matrix for."""
        ref = self.ref(ref)
        predictor, version = self.predictors[ref.partition("@")[0]], self.versions[ref]
        measured = (one for own in {ref, version.linked_to} for one in self._measured_on.get(own, ()))
        usable = sorted((one for one in measured if not one.on_request), key=lambda one: one.place)
        schemes = dict.fromkeys([*version.schemes, *version.rules, *(one.scheme.slug for one in usable)])
        return ToolVersion(
            ref=ref,
            schemes=tuple(self.schemes[slug] for slug in schemes),
            rules=version.rules,
            matrices=tuple(usable),
            experimental=predictor.kind == "experimental",
            default_mode=version.default_mode,
            mode_organisms={mode: self.organisms[slug] for mode, slug in predictor.mode_organisms.items()},
            unlinked=tuple(one for one in self._shipped_for.get(predictor.slug, ()) if one not in usable),
        )

    def assuming(self, tool: ToolVersion, remedy: str) -> list[Note]:
        """The note for calls that are only taken to be this version's, where a matrix makes that matter."""
        if not tool.matrices or len(self.predictors[tool.ref.partition("@")[0]].versions) == 1:
            return []
        return [Note(ASSUMED_VERSION, f"No version is stated, so {tool.ref} is assumed. {remedy}")]

    def modes(self, slug: str) -> set[str] | None:
        """All that any version of a predictor has, or None if there is no such predictor."""
        if slug not in self.predictors:
            return None
        predictor = self.predictors[slug]
        tools = [self.tool(predictor.ref(one.version)) for one in predictor.versions]
        measured = (one.mode for tool in tools for one in (*tool.matrices, *tool.unlinked))
        return {*predictor.mode_organisms, *(tool.default_mode for tool in tools), *measured} - {""}

    def in_classes(self, candidate: Candidate) -> Matrix:
        """A matrix under its scheme's class names, with its labels meaning what they do in its first organism."""
        organism = next(iter(candidate.organisms), None)
        return self.tool(candidate.version).label_map(candidate.scheme, organism).matrix(candidate.matrix)

    @cached_property
    def _measured_on(self) -> dict[str | None, list[Candidate]]:
        """The matrices by their version's ref."""
        return by_key((one.version, one) for one in self.matrices.values())

    @cached_property
    def _shipped_for(self) -> dict[str, list[Candidate]]:
        """The catalogue's matrices by their predictor's slug."""
        return by_key((one.version.partition("@")[0], one) for one in self.matrices.values() if one.name)
