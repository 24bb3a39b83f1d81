"""The classes that answer one question, such as where a protein lives."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from predictors.domain.errors import InputError
from predictors.domain.matrix import MAX_CLASSES, NO_CALL, ONE_OF, spelling
from predictors.domain.organisms import Organism


class SchemeClass(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One class. `absent_from` holds the slugs of organisms that cannot have it."""

    name: str
    synonyms: tuple[str, ...] = ()
    go_term: str = ""
    absent_from: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scheme:
    """A question and its classes. `groups` maps a finer scheme's slug to where each of its classes falls in this one.

    `organisms` are those that the question makes sense for; none means all.
    """

    slug: str
    name: str
    classes: tuple[SchemeClass, ...]
    organisms: tuple[Organism, ...] = ()
    groups: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 2 <= len(self.classes) <= MAX_CLASSES:
            raise InputError(f"a scheme needs 2 to {MAX_CLASSES} classes, and this one has {len(self.classes)}")
        owners: dict[str, SchemeClass] = {}
        for member in self.classes:
            for name in (member.name, *member.synonyms):
                if spelling(name) in ("", spelling(NO_CALL)) or ONE_OF in name:
                    raise InputError(f"'{name}' cannot name a class: it is empty, has a '{ONE_OF}' or means no call")
                owner = owners.setdefault(spelling(name), member)
                if owner is not member:
                    raise InputError(f"'{name}' would name two classes, '{owner.name}' and '{member.name}'")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(member.name for member in self.classes)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {spelling(name): member.name for member in self.classes for name in (member.name, *member.synonyms)}

    def find(self, name: str) -> str | None:
        """The class that has this name or synonym."""
        return self._by_spelling.get(spelling(name))

    def source_among(self, slugs: Iterable[str]) -> str | None:
        """Of some schemes' slugs, the first that is this scheme's own or one that it groups."""
        return next((slug for slug in slugs if slug == self.slug or slug in self.groups), None)

    def covers(self, other: "Scheme") -> bool:
        """Whether an answer in the other scheme is one in this: it is the same, or this one groups it."""
        return self.source_among([other.slug]) is not None

    def suits(self, organism: Organism | None) -> bool:
        return organism is None or not self.organisms or any(map(organism.overlaps, self.organisms))

    def ruled_out(self, organism: Organism | None) -> tuple[str, ...]:
        return tuple(member.name for member in self.classes if organism and organism.within(member.absent_from))
