"""From files, folders and archives to sets of calls."""

import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from distributions.analysis.wording import series
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.domain.matrix import spelling
from predictors.domain.notes import Note
from predictors.formats.archives import is_archive, unpack
from predictors.formats.callset import CallSet
from predictors.formats.hits import Proteins
from predictors.formats.merge import merge
from predictors.formats.reading import read_file


@dataclass(frozen=True)
class Reading:
    """How to read files. The fields are the arguments of `read_file`."""

    format: str | None = None
    columns: Sequence[str] | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    proteins: Proteins | None = None
    scores: bool = False


@dataclass(frozen=True)
class Named:
    """A set of calls under the name that answers give it.

    `column` is set where it is one of a table's methods, and `whole` where it was cut from a larger set.
    """

    name: str
    calls: CallSet
    column: str = ""
    path: Path | None = None  # where its first file is, for as long as `read_paths` is open
    whole: CallSet | None = None


def files_in(path: Path) -> list[Path]:
    """A file itself, or all that a folder holds at any depth, less hidden files and Excel's lock files."""
    if not path.is_dir():
        return [path]

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", file=error.filename)

    found = []
    entered = set()  # a link may lead back up
    for folder, folders, files in os.walk(path, onerror=refuse, followlinks=True):
        entered.add(Path(folder).resolve())
        folders[:] = [name for name in folders if name[0] != "." and Path(folder, name).resolve() not in entered]
        found += [Path(folder, name) for name in files if not name.startswith((".", "~$"))]
    if not found:
        raise InputError("the folder holds no files", file=str(path))
    return sorted(found)


@contextmanager
def read_paths(paths: Sequence[Path], reading: Reading) -> Iterator[list[Named]]:
    """The sets in these files, in order. An archive's members stay on disk meanwhile, since rows may be read again."""
    with tempfile.TemporaryDirectory(prefix="protcensus-") as scratch:
        files = list(_unpacked([file for path in paths for file in files_in(path)], Path(scratch)))
        sets = []
        for name, (shown, path) in zip(_short_names([shown for shown, _ in files]), files, strict=True):
            read = read_file(path, name=shown, **vars(reading))
            if len(read) == 1:
                sets.append(Named(name, read[0], path=path))
            else:
                sets += [Named(f"{name}:{calls.name}", calls, calls.name, path) for calls in read]
        yield sets


def merged(sets: Sequence[Named]) -> list[Named]:
    """The files as chunks of one run. Tables of several methods merge column by column."""
    copies = by_key(((_identity(one), one.column), one) for one in sets)
    columns = by_key((spelling(one.column), one) for one in map(_counted_once, copies.values()))
    if len(set(map(len, columns.values()))) > 1 or ("" in columns and len(columns) > 1):
        raise InputError("the files do not all have the same columns, so they are not chunks of one run")
    return [
        replace(first, name=f"{first.name} and {len(rest)} more", calls=merge([one.calls for one in (first, *rest)]))
        if rest
        else first
        for first, *rest in columns.values()
    ]


def _identity(one: Named) -> object:
    """The same for a file that is given twice. Two chunks may have the same totals, so there the bytes decide."""
    if one.calls.has_ids or not one.path:
        return one.path or one.name
    with one.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _counted_once(copies: Sequence[Named]) -> Named:
    """The first of a file's copies, with a note of the others if it has no ids to show that they are repeats."""
    first, *rest = copies
    if first.calls.has_ids or not rest:
        return first
    names = series([one.name for one in rest], 6)
    message = f"{names} {'are copies' if len(rest) > 1 else 'is a copy'} of {first.name}, whose totals count once."
    return replace(first, calls=replace(first.calls, notes=[*first.calls.notes, Note("repeated-file", message)]))


def _unpacked(paths: Sequence[Path], scratch: Path) -> Iterator[tuple[str, Path]]:
    for number, path in enumerate(paths):
        name = str(path)
        if path.is_fifo():  # it gives its bytes only once
            (scratch / str(number)).write_bytes(path.read_bytes())
            path = scratch / str(number)
        if not is_archive(path):
            yield name, path
            continue
        for place, (member, pieces) in enumerate(unpack(path, name=name)):
            copy = scratch / f"{number}-{place}"
            with copy.open("wb") as file:
                file.writelines(pieces)
            yield f"{name}/{member}", copy


def _short_names(paths: Sequence[str]) -> Iterator[str]:
    """Each file's own name, or its whole path where another has that name too."""
    names = Counter(Path(path).name for path in set(paths))
    seen: Counter[str] = Counter()
    for path in paths:
        seen[path] += 1
        name = path if names[Path(path).name] > 1 else Path(path).name
        yield name if seen[path] == 1 else f"{name} ({seen[path]})"
