"""Files and folders as the few named files that one request can carry."""

import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from distributions.analysis.files import files_in
from predictors.domain.errors import InputError
from predictors.formats.archives import is_archive
from predictors.formats.limits import DEFAULT_LIMITS
from predictors.formats.source import naming

FILES_PER_REQUEST = 1000
# Workers unpack several archives at once, and start to read while they do.
ARCHIVE_BYTES = 500_000_000


def named_files(paths: Sequence[Path], skipped: Sequence[Path] = ()) -> dict[str, Path]:
    """Each file under its name within the folder given. If names then clash, within the folder that holds them all."""
    found: dict[Path, str] = {}
    for path in (Path(os.path.abspath(path)) for path in paths):  # noqa: PTH100 (a link keeps its own name)
        for file in files_in(path):
            with naming(str(file)):
                file.stat()
            if not file.is_file():
                raise InputError("only ordinary files can be uploaded", file=str(file))
            if not any(other.exists() and file.samefile(other) for other in skipped):
                found.setdefault(file, file.relative_to(path if path.is_dir() else path.parent).as_posix())
    if not found:
        raise InputError("there is no file to upload besides the manifest")
    if len(set(found.values())) < len(found):
        top = os.path.commonpath(found)
        found = {file: file.relative_to(top).as_posix() for file in found}
    return {os.fsencode(name).decode(errors="replace"): file for file, name in found.items()}


def packed(files: Mapping[str, Path], scratch: Path) -> dict[str, Path]:
    """A request takes only so many files, and drops their folders; a zip archive carries the rest.

    The user's own archives go as they are, since an archive inside another is not opened.
    """
    fits = sum(path.stat().st_size for path in files.values()) < 0.9 * DEFAULT_LIMITS.unpacked_bytes
    if fits and len(files) <= FILES_PER_REQUEST and not any("/" in name for name in files):
        return dict(files)
    archives = {name: path for name, path in files.items() if is_archive(path)}
    parts = {name.replace("/", "_"): path for name, path in archives.items()}
    # Compressing takes longer than sending and reading together, so it is only for what one request cannot hold.
    compression = zipfile.ZIP_STORED if fits else zipfile.ZIP_DEFLATED

    def pack(number: int, members: list[str]) -> Path:
        part = scratch / f"protcensus-{number}.zip"
        with zipfile.ZipFile(part, "w", compression, compresslevel=1, strict_timestamps=False) as archive:
            for name in members:
                with naming(name):
                    archive.write(files[name], name)
        return part

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for part in pool.map(pack, count(1), _loads({name: files[name] for name in files if name not in archives})):
            archives[part.name] = parts[part.name] = part
    if len(parts) < len(archives):
        raise InputError("two of the archives would be sent under one name; rename one")
    if len(parts) > FILES_PER_REQUEST:
        raise InputError(f"one batch takes at most {FILES_PER_REQUEST:,} archives, and these are {len(parts):,}")
    return parts


def _loads(files: Mapping[str, Path]) -> Iterator[list[str]]:
    """Names for one archive after another, each within the service's limits."""
    names: list[str] = []
    load = 0
    for name, path in files.items():
        size = path.stat().st_size
        if names and (len(names) == DEFAULT_LIMITS.archive_members or load + size > ARCHIVE_BYTES):
            yield names
            names, load = [], 0
        names.append(name)
        load += size
    if names:
        yield names
