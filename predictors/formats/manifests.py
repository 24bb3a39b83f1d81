"""A table that says which proteome, version, organism and group each file of a batch is for."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.formats.archives import is_archive, unpack
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.limits import DEFAULT_LIMITS, Limits
from predictors.formats.source import Source, naming
from predictors.formats.tables.table import Header, all_lines, find_header, plain, shown

FILE_HEADINGS = ("file", "filename", "files", "path", "filepath")
OPTIONAL_HEADINGS = {
    "version": ("version", "predictorversion"),
    "organism": ("organism",),
    "mode": ("mode",),
    "group": ("group", "groups"),
}


@dataclass(frozen=True)
class ManifestRow:
    file: str
    proteome: str
    version: str | None
    organism: str | None
    mode: str | None
    line: int
    group: str | None = None


def read_manifest(path: Path, *, name: str | None = None) -> list[ManifestRow]:
    with naming(name or path.name):
        source = Source(path)
        header = _header(source.head)
        if header is None:
            raise InputError(
                "a manifest needs a header with 'file' and 'proteome', and may add version, organism, mode, group"
            )
        required = {"file": header.require(*FILE_HEADINGS), "proteome": header.require("proteome")}
        optional = {fact: header.find(*headings) for fact, headings in OPTIONAL_HEADINGS.items()}
        # A missing group changes no number, and columns such as 'group_id' are the user's own.
        missing = [fact for fact, column in optional.items() if column is None and fact != "group"]
        _refuse_misspelt(header.names, missing, header.line)
        rows: dict[str, ManifestRow] = {}
        for line, cells in header.body(all_lines(source), pad=True):
            for fact, column in required.items():
                if not _given(cells[column]):
                    raise InputError(f"the row names no {fact}", line=line)
            version, organism, mode, group = (None if at is None else _given(cells[at]) for at in optional.values())
            file = cells[required["file"]].replace("\\", "/").removeprefix("./")
            row = ManifestRow(file, cells[required["proteome"]], version, organism, mode, line, group)
            earlier = rows.setdefault(file, row)
            if {**vars(earlier), "line": line} != vars(row):
                raise InputError(f"{shown(file)} is on line {earlier.line} and on line {line}, differently", line=line)
        if not rows:
            raise InputError("the manifest lists no files")
        return _with_groups(list(rows.values()))


def find_manifest(
    files: Iterable[tuple[str, Path]], limits: Limits = DEFAULT_LIMITS
) -> tuple[str, list[ManifestRow]] | None:
    """The name and rows of the one manifest among these named files, or in their archives."""
    found = [(name, read_manifest(path, name=name)) for name, path in _candidates(files, limits) if is_manifest(path)]
    if len(found) > 1:
        raise InputError(f"{found[0][0]} and {found[1][0]} are both manifests; send one, or name it as the manifest")
    return next(iter(found), None)


def is_manifest(path: Path) -> bool:
    with suppress(InputError):
        return bool(_header(Source(path).head))
    return False


def _header(head: str) -> Header | None:
    return find_header(head, lambda names: "proteome" in names and not set(names).isdisjoint(FILE_HEADINGS))


def _candidates(files: Iterable[tuple[str, Path]], limits: Limits) -> Iterator[tuple[str, Path]]:
    """Of an archive, only the members that look the part are unpacked."""
    for name, path in files:
        if not is_archive(path):
            yield name, path
            continue
        with tempfile.TemporaryDirectory() as folder:
            for member, pieces in unpack(path, name=name, limits=limits):
                # A member that cannot be read fails its own upload later.
                with suppress(InputError):
                    if b"proteome" in (first := next(pieces, b""))[:4096].lower() or "manifest" in member.lower():
                        with (copy := Path(folder, "member")).open("wb") as target:
                            target.writelines(chain([first], pieces))
                        yield member, copy


def _with_groups(rows: list[ManifestRow]) -> list[ManifestRow]:
    """A group is a proteome's, so one of its rows may state it for all. Groups that are spelled alike are one."""
    names: dict[str, str] = {}
    groups: dict[str, str] = {}
    for row in rows:
        if row.group:
            name = names.setdefault(spelling(row.group), row.group)
            if (earlier := groups.setdefault(row.proteome, name)) != name:
                cause = f"{shown(row.proteome)} is in the groups {shown(earlier)} and {shown(name)}; choose one"
                raise InputError(cause, line=row.line)
    return [replace(row, group=groups.get(row.proteome)) for row in rows]


def _given(cell: str) -> str | None:
    return cell if cell and spelling(cell) not in PLACEHOLDERS else None


def _refuse_misspelt(headings: tuple[str, ...], missing: list[str], line: int) -> None:
    """Other columns are the user's own and are ignored, but a slip in an optional one must not be."""
    from difflib import get_close_matches

    for heading in headings:
        for meant in get_close_matches(plain(heading), missing, n=1, cutoff=0.8):
            raise InputError(f"the column {shown(heading)} is not known; is it '{meant}'?", line=line)
