"""True labels of a proteome's own proteins: a random `sample` that was checked, and what a database has `known`."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, listed
from predictors.domain.matrix import spelling
from predictors.domain.schemes import ONE_OF, Scheme
from predictors.formats import storage
from predictors.formats.arrays import numbers, optional_strings, strings
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.sheets import SheetRow

UNSETTLED = "?"
# A label's classes: none if it says nothing, several if it is vague, and None if it is not understood.
ClassesOf = Callable[[str], Sequence[str] | None]


@dataclass(frozen=True)
class TrueLabels:
    """The proteins of one source, as in `CallSet.table`. Protein `i` is in the classes `found[codes[i]]`, if any."""

    name: str
    table: pa.Table
    codes: np.ndarray
    found: Sequence[Sequence[str]]

    def marks(self, classes: Sequence[str]) -> np.ndarray:
        """Proteins by classes: true where a protein is in the class."""
        distinct = [[name in found for name in classes] for found in self.found]
        return np.array(distinct, dtype=bool).reshape(-1, len(classes))[self.codes]


@dataclass(frozen=True)
class Truth:
    """All true labels for one question. The organism lacks the `absent` classes.

    If `strict`, a sampled id that names no protein is refused. Otherwise the calls have changed since, and it is noted.
    """

    classes_of: ClassesOf
    known: Sequence[TrueLabels] = ()
    sample: TrueLabels | None = None
    absent: Collection[str] = ()
    strict: bool = True


def class_reader(classes: Sequence[str], scheme: Scheme | None, schemes: Iterable[Scheme]) -> ClassesOf:
    """Reads a class by its name, by a synonym in the scheme, or by a name in a finer scheme that this one groups."""
    own = {spelling(name): name for name in classes}
    finer = [LabelMap(one) for one in schemes if scheme and one.slug in scheme.groups]
    maps = [LabelMap(scheme, finer=one) for one in (None, *finer)] if scheme else []
    named = {scheme.find(name): name for name in classes} if scheme else {}

    @cache
    def classes_of(label: str) -> list[str] | None:
        if spelling(label) in own:
            return [own[spelling(label)]]
        found = next((found for one in maps if (found := one.classes(label)) is not None), None)
        return None if found is None else [named.get(name, name) for name in found]

    return classes_of


def known_labels(name: str, table: pa.Table, classes_of: ClassesOf, classes: Sequence[str]) -> TrueLabels:
    """A database's labels. One that could mean several classes settles nothing."""
    encoded = table["labels"].combine_chunks().dictionary_encode(null_encoding="encode")
    cells: list[list[str]] = [cell.split(ONE_OF) if cell else [] for cell in encoded.dictionary.to_pylist()]
    _require_classes((label for cell in cells for label in cell), classes_of, classes)
    meanings = [[classes_of(label) or () for label in cell] for cell in cells]
    found = [[one[0] for one in cell if len(one) == 1] for cell in meanings]
    return TrueLabels(name, table, numbers(encoded.indices), found)


def tidied(rows: Sequence[SheetRow], classes_of: ClassesOf, classes: Sequence[str]) -> list[SheetRow]:
    """Each protein once, with a blank, `UNSETTLED`, or its classes under their own names and joined by `ONE_OF`."""

    @cache
    def parts(text: str) -> list[str]:
        is_blank = spelling(text) in PLACEHOLDERS and not classes_of(text)
        return [] if is_blank else [label for part in text.split(ONE_OF) if (label := part.strip())]

    @cache
    def tidy(text: str) -> str:
        names = sorted({name for label in parts(text) for name in classes_of(label) or ()})
        return ONE_OF.join(names) or UNSETTLED * bool(parts(text))

    labels = (label for row in rows if row.label.strip() != UNSETTLED for label in parts(row.label))
    _require_classes(labels, classes_of, classes, f", or {UNSETTLED} for a protein that cannot be settled")
    once: dict[str, SheetRow] = {}
    for id, label, before in rows:
        if once.setdefault(id, SheetRow(id, tidy(label), tidy(before))).label != tidy(label):
            raise InputError(f"the id {listed([id])} is listed twice, with different classes")
    return list(once.values())


def reached(rows: Sequence[SheetRow]) -> Sequence[SheetRow]:
    """The rows down to the last filled one. People do the easy proteins first, so a blank among them is unsettled."""
    return rows[: max((place for place, row in enumerate(rows, 1) if row.label), default=0)]


def sample_labels(name: str, rows: Sequence[SheetRow], classes_of: ClassesOf) -> TrueLabels | None:
    """From tidied rows that were reached."""
    if not rows:
        return None
    distinct = {label: code for code, label in enumerate(dict.fromkeys(row.label for row in rows))}
    found = [[name for part in label.split(ONE_OF) if part for name in classes_of(part) or ()] for label in distinct]
    columns = {"id": strings([row.id for row in rows]), "label": optional_strings([row.label for row in rows])}
    codes = np.array([distinct[row.label] for row in rows])
    return TrueLabels(name, storage.completed(pa.table(columns)), codes, found)


def _require_classes(labels: Iterable[str], classes_of: ClassesOf, classes: Sequence[str], also: str = "") -> None:
    if odd := [label for label in dict.fromkeys(labels) if classes_of(label) is None]:
        raise InputError(f"no class matches {listed(odd)}; write one of {', '.join(classes)}{also}")
