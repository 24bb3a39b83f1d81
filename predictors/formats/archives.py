"""The files inside a zip or tar archive. A member's name is only ever text: nothing is written by it."""

import io
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, BinaryIO, NamedTuple, cast

from predictors.domain.errors import InputError
from predictors.formats.limits import DEFAULT_LIMITS, Limits
from predictors.formats.source import naming, unzipped
from predictors.formats.tables.workbooks import DAMAGE, ZIP, is_workbook, starts_with

EMPTY_ZIP = b"PK\x05\x06"
# Folders and the litter of macOS and Office are not counted as files, but listing them must end too.
ENTRIES_PER_FILE = 4
PIECE_BYTES = 1 << 16


class _Member(NamedTuple):
    name: str
    size: int
    is_folder: bool
    open: Callable[[], IO[bytes]]


def is_archive(path: Path) -> bool:
    with naming(str(path)), path.open("rb") as file:
        if starts_with(file, ZIP, EMPTY_ZIP):
            return not is_workbook(file)
        try:
            return unzipped(file).read(tarfile.BLOCKSIZE)[257:263] in (b"ustar\0", b"ustar ")
        except DAMAGE:
            return False


def unpack(path: Path, *, name: str, limits: Limits = DEFAULT_LIMITS) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each file's name and its bytes, in pieces. Those are read when asked for, so that one bad member fails alone.

    The whole archive is checked against the limits before its first file is given.
    """
    with naming(name), path.open("rb") as file:
        is_zip = starts_with(file, ZIP, EMPTY_ZIP)
        with _damage(name):
            members = _files(_zip_members(file) if is_zip else _tar_members(unzipped(file), limits), limits)
        yield from ((member.name, _pieces(member)) for member in members)


def _pieces(member: _Member) -> Iterator[bytes]:
    with _damage(member.name), member.open() as stream:
        yield from iter(partial(stream.read, PIECE_BYTES), b"")


def _files(members: Iterable[_Member], limits: Limits) -> list[_Member]:
    files, size = [], 0
    for entries, member in enumerate(members, 1):
        size += member.size
        limits.check_size(size)
        parts = [part for part in member.name.replace("\\", "/").split("/") if part not in ("", ".")] or ["unnamed"]
        litter = "__MACOSX" in parts or parts[-1] in (".DS_Store", "Thumbs.db") or parts[-1].startswith(("._", "~$"))
        if not (member.is_folder or litter):
            shown = "".join(letter if letter.isprintable() else "?" for letter in "/".join(parts))
            files.append(member._replace(name=shown))
        if len(files) > limits.archive_members or entries > ENTRIES_PER_FILE * limits.archive_members + 100:
            raise InputError(f"the archive is over the limit of {limits.archive_members:,} files; split it")
    if not files:
        raise InputError("the archive holds no files")
    return files


def _zip_members(file: BinaryIO) -> Iterator[_Member]:
    archive = zipfile.ZipFile(file)
    # zipfile does not notice when damage hides the rest of its list of members. Their number is in the end record.
    file.seek(max(file.seek(0, io.SEEK_END) - 2**16 - 22, 0))
    stated = int.from_bytes(file.read().rpartition(EMPTY_ZIP)[2][6:8], "little")
    if stated not in (len(archive.infolist()), 0xFFFF):
        raise EOFError(f"it lists {len(archive.infolist())} of its {stated} members")
    for info in archive.infolist():
        opener: Callable[[], IO[bytes]] = partial(archive.open, info)
        if info.flag_bits & 1:
            opener = partial(_refuse, "protected by a password")
        elif stat.S_ISLNK(info.external_attr >> 16):
            opener = partial(_refuse, "a link, not a file")
        yield _Member(info.filename, info.file_size, info.filename.endswith(("/", "\\")) and not info.file_size, opener)


def _tar_members(file: BinaryIO, limits: Limits) -> Iterator[_Member]:
    archive = tarfile.TarFile(fileobj=file)
    for info in archive:
        opener = partial(archive.extractfile, info) if info.isfile() else partial(_refuse, "a link, not a file")
        yield _Member(info.name, info.size, info.isdir(), cast(Callable[[], IO[bytes]], opener))
    # tarfile stops without a word at a missing or damaged header, which would lose the files after it.
    file.seek(archive.offset)
    if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError("it has no end mark")
    while rest := file.read(1 << 20):  # also makes gzip verify its checksum
        limits.check_size(file.tell() - archive.offset)
        if rest.strip(b"\0"):
            raise InputError("more data follows the end of the archive; pack the files again")


def _refuse(what: str) -> IO[bytes]:
    raise InputError(f"this member of the archive is {what}")


@contextmanager
def _damage(name: str) -> Iterator[None]:
    with naming(name):
        try:
            yield
        except NotImplementedError as error:
            raise InputError(f"the archive is packed in a way that cannot be read ({error}); use tar.gz") from error
        except (*DAMAGE, tarfile.TarError) as error:
            raise InputError(f"the archive is cut short or damaged ({error})") from error
