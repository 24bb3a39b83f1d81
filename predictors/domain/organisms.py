"""The small tree of organisms that decides which classes and matrices apply."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling


@dataclass(frozen=True)
class Organism:
    """A species or a group. `lineage` runs from the domain of life down to its own slug."""

    name: str
    lineage: tuple[str, ...]
    synonyms: tuple[str, ...] = field(default=(), compare=False)

    @property
    def slug(self) -> str:
        return self.lineage[-1]

    @property
    def parent(self) -> str | None:
        return self.lineage[-2] if len(self.lineage) > 1 else None

    def within(self, groups: Collection[str]) -> bool:
        return any(slug in groups for slug in self.lineage)

    def shared_depth(self, other: "Organism") -> int:
        """How many ranks the two have in common: 0 for different domains of life."""
        return len(set(self.lineage) & set(other.lineage))

    def overlaps(self, other: "Organism") -> bool:
        """Whether one of the two contains the other."""
        return self.slug in other.lineage or other.slug in self.lineage


def could_be(organism: Organism | None, tree: Iterable[Organism]) -> list[Organism]:
    """For each group that a proteome might belong to, a member that the tree does not list.

    So the answer does not depend on which species a lab happens to have registered.
    """
    below = (other for other in tree if organism is None or organism.slug in other.lineage)
    unlisted = [Organism(other.name, (*other.lineage, f"another {other.slug}")) for other in below]
    return unlisted if organism or not unlisted else [*unlisted, Organism("Other life", ("another domain",))]


def find_organism(text: str, tree: Iterable[Organism]) -> Organism | None:
    """The organism with this slug, or else name, or else synonym, whatever its case, spaces, dots and hyphens."""

    def plain(name: str) -> str:
        return spelling(re.sub(r"[.]|-(?=.)", "", name.strip()))

    wanted, tree = plain(text), list(tree)
    found = (
        [one for one in tree if one.slug == text]
        or [one for one in tree if wanted in (plain(one.slug), plain(one.name))]
        or [one for one in tree if wanted in map(plain, one.synonyms)]
    )
    if len(found) > 1:
        raise InputError(f"'{text}' could be {' or '.join(one.slug for one in found)}; give one of those")
    return next(iter(found), None)
