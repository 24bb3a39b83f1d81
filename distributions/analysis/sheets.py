"""What the entries of a sheet of checked proteins mean."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, listed
from predictors.domain.matrix import ALL_OF, spelling
from predictors.domain.schemes import Scheme
from predictors.formats.ids import id_header
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.sheets import SheetRow
from predictors.formats.source import Source

UNSETTLED = "?"
# Under this key of `attrs`, a frame from `read` says that its file had a sheet's column 'order', which it lacks.
LOST_ORDER = "protcensus lost order"
# A label's classes: none if it says nothing, several if it is vague, and None if it is not understood.
ClassesOf = Callable[[str], Sequence[str] | None]


def has_order(path: Path, worksheet: str | None = None) -> bool:
    """Whether a file is a table of proteins with the column 'order', as a sheet is."""
    with suppress(InputError):
        header = id_header(Source(path, sheet=worksheet).head)
        return header is not None and header.find("order") is not None
    return False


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


def tidied(rows: Sequence[SheetRow], classes_of: ClassesOf, classes: Sequence[str]) -> list[SheetRow]:
    """Each protein once, with a blank, `UNSETTLED`, or its classes under their own names and joined by `ALL_OF`."""

    @cache
    def parts(text: str) -> list[str]:
        is_blank = spelling(text) in PLACEHOLDERS - {UNSETTLED} and not classes_of(text)
        return [] if is_blank else [label for part in text.split(ALL_OF) if (label := part.strip())]

    @cache
    def tidy(text: str) -> str:
        names = sorted({name for label in parts(text) for name in classes_of(label) or ()})
        return ALL_OF.join(names) or UNSETTLED * bool(parts(text))

    labels = (label for row in rows if row.label.strip() != UNSETTLED for label in parts(row.label))
    require_classes(labels, classes_of, classes, f", or {UNSETTLED} for a protein that cannot be settled")
    once: dict[str, SheetRow] = {}
    for id, label, before in rows:
        if once.setdefault(id, SheetRow(id, tidy(label), tidy(before))).label != tidy(label):
            raise InputError(f"the id {listed([id])} is listed twice, with different classes")
    return list(once.values())


def refuse_absent(rows: Sequence[SheetRow], absent: Iterable[str]) -> None:
    """Refuses tidied rows that have a class which the organism lacks."""
    for name in absent:
        if ids := [row.id for row in rows if name in row.label.split(ALL_OF)]:
            raise InputError(f"the organism lacks '{name}', which is written for {listed(ids)}")


def reached(labels: Sequence[str]) -> int:
    """The rows down to the last filled one. People do the easy proteins first, so a blank among them is unsettled."""
    return max((place for place, label in enumerate(labels, 1) if label), default=0)


def drawn(sheets: Iterable[Sequence[SheetRow]]) -> dict[str, str]:
    """By id, the classes in the rows that were reached, or none if unsettled. On several sheets, the latest count."""
    labels: dict[str, str] = {}
    for rows in sheets:
        for id, label, _ in rows[: reached([row.label for row in rows])]:
            labels[id] = labels.get(id, "") if label in ("", UNSETTLED) else label
    return labels


def mangling(ids: Iterable[str]) -> str:
    """The end of a refusal of these ids, if a spreadsheet may have rewritten one."""
    if any(re.fullmatch(r"\d+[-./ ]+\w+\.?|[^\W\d]{3}[- ]\d+|\d[-+\d.,/:E ]*", id) for id in ids):
        return ". Spreadsheets turn some ids into dates or numbers; type those again, in a column formatted as text"
    return ""


def require_classes(labels: Iterable[str], classes_of: ClassesOf, classes: Sequence[str], also: str = "") -> None:
    if odd := [label for label in dict.fromkeys(labels) if classes_of(label) is None]:
        raise InputError(f"no class matches {listed(odd)}; write one of {', '.join(classes)}{also}")
