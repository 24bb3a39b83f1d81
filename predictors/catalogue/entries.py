"""What a catalogue says of predictors and matrices. Entries name each other by slug or ref."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from predictors.domain.labels import LabelRule
from predictors.domain.matrix import Matrix

KINDS = ("computational", "experimental")
CATEGORIES = ("", "composition", "sorting-signals", "homology", "hybrid", "language-model")
ORIGINS = ("published", "derived", "reconstructed")


@dataclass(frozen=True)
class VersionEntry:
    """`schemes` are those that it answers in its own right, the main one first. `rules` go by scheme slug.

    `linked_to` is the ref of a version whose matrices this one may use.
    """

    version: str
    released: date | None = None
    citation: str = ""
    default_mode: str = ""
    linked_to: str | None = None
    schemes: tuple[str, ...] = ()
    rules: Mapping[str, tuple[LabelRule, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class PredictorEntry:
    """`organisms` are those that it is made for; none means any. `default_version` is for files that state none."""

    slug: str
    name: str
    kind: str
    scheme: str
    category: str = ""
    citation: str = ""
    organisms: tuple[str, ...] = ()
    default_version: str = ""
    mode_organisms: Mapping[str, str] = field(default_factory=dict)
    versions: tuple[VersionEntry, ...] = ()

    def ref(self, version: str) -> str:
        return f"{self.slug}@{version}"


@dataclass(frozen=True)
class MatrixEntry:
    """`version` is a ref. `independent` (of the tool's training set) is None where nobody has checked."""

    name: str
    version: str
    scheme: str
    matrix: Matrix
    benchmark: str
    source: str
    origin: str
    organisms: tuple[str, ...] = ()
    mode: str = ""
    independent: bool | None = None
    measured: date | None = None
    note: str = ""
