"""True labels of a proteome's own proteins: a random `sample` that was checked, and what a database has `known`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from distributions.analysis.sheets import ClassesOf, drawn, require_classes
from predictors.domain.matrix import ALL_OF
from predictors.formats import storage
from predictors.formats.arrays import coded, numbers, strings
from predictors.formats.sheets import SheetRow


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
    Each of `drawn_from` has the proteins that one sheet could draw, if those may not be today's.
    """

    classes_of: ClassesOf
    known: Sequence[TrueLabels] = ()
    sample: TrueLabels | None = None
    absent: Collection[str] = ()
    strict: bool = True
    drawn_from: Sequence[pa.Table] = ()


def known_labels(name: str, table: pa.Table, classes_of: ClassesOf, classes: Sequence[str]) -> TrueLabels:
    """A database's labels. One that could mean several classes settles nothing."""
    encoded = table["labels"].combine_chunks().dictionary_encode(null_encoding="encode")
    cells: list[list[str]] = [cell.split(ALL_OF) if cell else [] for cell in encoded.dictionary.to_pylist()]
    require_classes((label for cell in cells for label in cell), classes_of, classes)
    meanings = [[classes_of(label) or () for label in cell] for cell in cells]
    found = [[one[0] for one in cell if len(one) == 1] for cell in meanings]
    return TrueLabels(name, table, numbers(encoded.indices), found)


def sample_labels(name: str, sheets: Iterable[Sequence[SheetRow]], classes_of: ClassesOf) -> TrueLabels | None:
    """A sample's true labels, from the tidied rows of each sheet."""
    if not (labels := drawn(sheets)):
        return None
    codes, cells = coded(list(labels.values()))
    found = [[name for part in cell.split(ALL_OF) if part for name in classes_of(part) or ()] for cell in cells]
    table = pa.table({"id": strings(list(labels)), "label": strings(list(labels.values()))})
    return TrueLabels(name, storage.completed(table), codes, found)
