"""The small tree of organisms that decides which classes and matrices apply."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from predictors.domain.matrix import spelling


@dataclass(frozen=True)
class Organism:
    """`lineage` runs from the domain of life down to this organism's own slug."""

    name: str
    lineage: tuple[str, ...]
    synonyms: tuple[str, ...] = field(default=(), compare=False)

    @property
    def slug(self) -> str:
        return self.lineage[-1]

    def within(self, groups: Collection[str]) -> bool:
        return any(slug in groups for slug in self.lineage)

    def shared_depth(self, other: "Organism") -> int:
        """How many ranks the two have in common: 0 for different domains of life."""
        return len(set(self.lineage) & set(other.lineage))

    def overlaps(self, other: "Organism") -> bool:
        """Whether one of the two contains the other."""
        return self.slug in other.lineage or other.slug in self.lineage


def could_be(organism: Organism | None, tree: Iterable[Organism]) -> list[Organism]:
    """The tips of the tree that a proteome might belong to, given what is known of it."""
    below = [other for other in tree if organism is None or organism.slug in other.lineage]
    parents = {slug for other in below for slug in other.lineage[:-1]}
    return [other for other in below if other.slug not in parents]


def find_organism(text: str, tree: Iterable[Organism]) -> Organism | None:
    """By slug, name or synonym. Letter case, spaces, dots and inner hyphens do not count."""

    def plain(name: str) -> str:
        return spelling(re.sub(r"[.]|-(?=.)", "", name.strip()))

    wanted = plain(text)
    return next((one for one in tree if wanted in map(plain, (one.slug, one.name, *one.synonyms))), None)
