"""One version of a predictor, with all that is needed to make sense of its calls."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, LabelRule
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme


@dataclass(frozen=True)
class ToolVersion:
    """A version with its labels and matrices, as `Registry.tool` gives it.

    `schemes` are those that it answers in its own right, the main one first; `rules` go by scheme slug. `matrices`
    come oldest first, and include those of a version that this one is linked to. `mode_organisms` says which
    organisms a mode implies, for runs that state no other. `unlinked` are the shipped matrices of its other versions,
    which apply only when asked for.
    """

    ref: str
    schemes: tuple[Scheme, ...]
    rules: Mapping[str, Sequence[LabelRule]] = field(default_factory=dict)
    matrices: tuple[Candidate, ...] = ()
    experimental: bool = False
    default_mode: str = ""
    mode_organisms: Mapping[str, Organism] = field(default_factory=dict)
    unlinked: tuple[Candidate, ...] = ()

    def organism(self, stated: Organism | None, mode: str) -> Organism | None:
        return stated or self.mode_organisms.get(mode or self.default_mode)

    def mode_for(self, organism: Organism | None, modes: Iterable[str]) -> str | None:
        """Of the modes that a pipeline ran it in, as InterProScan runs SignalP in all, the one for this organism."""
        made_for = {mode: self.mode_organisms[mode].slug for mode in modes if mode in self.mode_organisms}
        suiting = [mode for mode, slug in made_for.items() if organism and organism.within([slug])]
        return suiting[0] if len(suiting) == 1 else None

    def schemes_for(self, organism: Organism | None) -> list[Scheme]:
        return [scheme for scheme in self.schemes if scheme.suits(organism) and self._holds(scheme, organism)]

    def check_made_for(self, organism: Organism | None) -> None:
        if organism and not self.schemes_for(organism):
            placed = ", and is it under its group" * (len(organism.lineage) == 1)
            raise InputError(f"{self.ref} is not made for {organism.name}; is the organism right{placed}?")

    def answers(self, scheme: Scheme, organism: Organism | None = None) -> bool:
        return any(scheme.covers(own) for own in self.schemes_for(organism))

    def is_answered_by(self, labels: Iterable[str], scheme: Scheme, organism: Organism | None) -> bool:
        """Whether calls with these labels bear on a scheme. A table of DeepLoc's locations has no membrane types."""
        if any(scheme.covers(main) for main in self.schemes_for(organism)[:1]):
            return True
        meaning = self.label_map(scheme, organism).classes
        return any(meaning(label) is not None for label in labels)

    def own_labels(self) -> list[str]:
        """The names that its rules and classes use. A word such as 'None' among them is a label, not a missing call."""
        ruled = [rule.label for rules in self.rules.values() for rule in rules]
        members = [member for scheme in self.schemes for member in scheme.classes]
        return [*ruled, *(name for member in members for name in (member.name, *member.synonyms))]

    def label_map(self, scheme: Scheme, organism: Organism | None) -> LabelMap:
        finer = next((own for own in self.schemes_for(organism) if own.slug in scheme.groups), None)
        return LabelMap(
            scheme,
            self.rules.get(scheme.slug, ()),
            organism,
            LabelMap(finer, self.rules.get(finer.slug, ()), organism) if finer else None,
        )

    def _holds(self, scheme: Scheme, organism: Organism | None) -> bool:
        """A side question whose rules are all for certain organisms is not answered for others.

        So a transit peptide stands for a location only where a benchmark has measured that link.
        """
        limits = {rule.organism for rule in self.rules.get(scheme.slug, ())}
        if organism is None or scheme is self.schemes[0] or not limits or None in limits:
            return True
        if not limits.isdisjoint(organism.lineage):
            return True
        return any(one.scheme.slug == scheme.slug and one.made_for(organism) for one in self.matrices)
