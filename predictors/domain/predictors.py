"""Predictors, their versions and their label rules, which name other things by slug or ref."""

from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from predictors.domain.errors import InputError
from predictors.domain.labels import LabelRule
from predictors.domain.matrix import spelling

Slug = Annotated[str, Meta(pattern=r"^[-A-Za-z0-9_]+\Z")]
Name = Annotated[str, Meta(pattern=r"\S")]


class Table(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A table of the catalogue. A misspelt field is refused, and defaults are not written, as TOML has no null."""


class RuleEntry(Table):
    """Labels that share a meaning: one class, one of several, or with none, no call."""

    scheme: str
    labels: tuple[str, ...]
    classes: tuple[str, ...]
    organism: str | None = None

    @classmethod
    def grouping(cls, rules: Mapping[str, Iterable[LabelRule]]) -> tuple["RuleEntry", ...]:
        """The entries for rules that are given by scheme slug."""
        return tuple(
            cls(slug, tuple(rule.label for rule in alike), classes, organism)
            for slug, listed in rules.items()
            for (classes, organism), alike in groupby(listed, lambda rule: (rule.classes, rule.organism))
        )


class VersionEntry(Table, dict=True):
    """A version. It answers `schemes` in its own right, the main one first, and may use the matrices of `linked_to`."""

    version: Name
    released: date | None = None
    citation: str = ""
    default_mode: str = ""
    linked_to: str | None = None
    schemes: tuple[str, ...] = ()
    rule_entries: tuple[RuleEntry, ...] = field(default=(), name="rules")

    @cached_property
    def rules(self) -> dict[str, list[LabelRule]]:
        """One rule for each label, by scheme slug."""
        found: dict[str, dict[tuple[str, str | None], LabelRule]] = {}
        for entry in self.rule_entries:
            for label in entry.labels:
                rules, rule = found.setdefault(entry.scheme, {}), LabelRule(label, entry.classes, entry.organism)
                if rules.setdefault((spelling(label), entry.organism), rule).classes != entry.classes:
                    raise InputError(f"the label '{label}' is given two meanings")
        return {slug: list(rules.values()) for slug, rules in found.items()}


class PredictorEntry(Table):
    """A predictor, made for `organisms` or, with none, for any. Parsing hands its `rules` down to each version."""

    slug: Slug
    name: Name
    scheme: str
    kind: Literal["", "computational", "experimental"] = ""
    category: Literal["", "composition", "sorting-signals", "homology", "hybrid", "language-model"] = ""
    citation: str = ""
    organisms: tuple[str, ...] = ()
    default_version: str = ""
    mode_organisms: dict[str, str] = {}
    versions: tuple[VersionEntry, ...] = ()
    rules: tuple[RuleEntry, ...] = ()

    def __post_init__(self) -> None:
        # Not the field's default, which would be left out of what is written.
        self.kind = self.kind or "computational"

    def ref(self, version: str) -> str:
        return f"{self.slug}@{version}"
