"""A manifest that comes among the files that it lists, or in one of their archives."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from predictors.domain.errors import InputError
from predictors.formats.archives import is_archive, unpack
from predictors.formats.limits import DEFAULT_LIMITS, Limits
from predictors.formats.manifests import FILE_HEADINGS, ManifestRow, read_manifest
from predictors.formats.source import Source
from predictors.formats.tables.table import find_header

Found = tuple[str, list[ManifestRow]]


def find_manifest(files: Iterable[tuple[str, Path]], limits: Limits = DEFAULT_LIMITS) -> Found | None:
    """The name and rows of the one manifest among these named files."""
    found = [(name, read_manifest(path, name=name)) for name, path in _candidates(files, limits) if is_manifest(path)]
    if len(found) > 1:
        raise InputError(f"{found[0][0]} and {found[1][0]} are both manifests; send one, or name it as the manifest")
    return next(iter(found), None)


def is_manifest(path: Path) -> bool:
    with suppress(InputError):
        header = find_header(Source(path).head, lambda names: "proteome" in names)
        return bool(header and header.find(*FILE_HEADINGS) is not None)
    return False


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
