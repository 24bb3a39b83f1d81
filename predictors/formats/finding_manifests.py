"""A manifest that comes among the files that it lists, or in one of their archives."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from predictors.domain.errors import InputError
from predictors.formats.archives import is_archive, unpack
from predictors.formats.limits import DEFAULT_LIMITS, Limits
from predictors.formats.manifests import FILE_HEADINGS, ManifestRow, read_manifest
from predictors.formats.source import Source
from predictors.formats.tables.table import find_header, plain

Found = tuple[str, list[ManifestRow]]


def find_manifest(files: Iterable[tuple[str, Path]], limits: Limits = DEFAULT_LIMITS) -> Found | None:
    """The name and rows of the one manifest among these named files."""
    found = [
        (name, read_manifest(path, name=name)) for name, path in _candidates(files, limits) if is_manifest(path, name)
    ]
    if len(found) > 1:
        raise InputError(f"{found[0][0]} and {found[1][0]} are both manifests; send one, or name it as the manifest")
    return next(iter(found), None)


def is_manifest(path: Path, name: str) -> bool:
    """A table of calls may have the same columns, so they must come first, or its name must say what it is."""
    with suppress(InputError):
        if header := find_header(Source(path).head, lambda names: "proteome" in names):
            first = plain(header.names[0]) in (*FILE_HEADINGS, "proteome")
            return header.find(*FILE_HEADINGS) is not None and (first or _says_so(name))
    return False


def _says_so(name: str) -> bool:
    return "manifest" in PurePosixPath(name).name.lower()


def _candidates(files: Iterable[tuple[str, Path]], limits: Limits) -> Iterator[tuple[str, Path]]:
    """Of an archive, only the members that look the part are unpacked."""
    for name, path in files:
        if not is_archive(path):
            yield name, path
            continue
        with tempfile.TemporaryDirectory() as folder:
            for member, stream in unpack(path, name=name, limits=limits):
                # A member that cannot be read fails its own upload later.
                with suppress(InputError):
                    if b"proteome" in (head := stream.read(4096)).lower() or _says_so(member):
                        with (copy := Path(folder, "member")).open("wb") as target:
                            target.write(head)
                            shutil.copyfileobj(stream, target)
                        yield member, copy
