"""A user's file as blocks of text lines, whether it is plain, gzipped or a workbook."""

import gzip
import io
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from predictors.domain.errors import InputError
from predictors.formats.limits import DEFAULT_LIMITS, Limits
from predictors.formats.tables.workbooks import ZIP, is_workbook, sheet_as_text, starts_with

GZIP = b"\x1f\x8b"
BLOCK_BYTES = 1 << 23
CACHED_BYTES = 1 << 20
HEAD_BYTES = 1 << 15
HEAD_LINES = 12
MAX_LINE_BYTES = 1 << 20
SUSPICIOUS_RATIO = 25


class Block(NamedTuple):
    """Whole lines of valid UTF-8, each ended by a line feed."""

    data: bytes
    line: int  # the number of the first
    lines: int


@contextmanager
def naming(file: str | None) -> Iterator[None]:
    """Puts the file's name on the errors raised inside, and turns failures to read it into such errors."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError("the compressed file is cut short or damaged; copy or download it again", file=file) from error
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot be read: {error.strerror}", file=file) from error


class Source:
    """Can be read any number of times."""

    def __init__(
        self,
        content: Path | bytes,
        *,
        limits: Limits = DEFAULT_LIMITS,
        sheet: str | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> None:
        self.limits = limits
        self._progress = progress
        self._reported = self._position = 0.0
        self._is_measured = False
        self.unended_line: int | None = None  # the last line, once it is read, if no line break follows it
        # A pipe gives its bytes only once.
        self._content = content.read_bytes() if isinstance(content, Path) and content.is_fifo() else content
        with self._open() as file:
            self._size = file.seek(0, io.SEEK_END)
            limits.check_size(self._size)
            if is_workbook(file):
                self._content = sheet_as_text(file, sheet, limits).encode()
                self._size = len(self._content)
            elif starts_with(file, ZIP):
                raise InputError("this is a zip archive or a damaged workbook; give the files in it one by one")

    @cached_property
    def head(self) -> str:
        """The first few hundred lines, for telling the format."""
        text = ""
        for block in self._blocks(HEAD_BYTES):
            text += block.data.decode()
            if block.line + block.lines > HEAD_LINES and len(text) > HEAD_BYTES // 2:
                break
        if not text.strip():
            raise InputError("the file is empty")
        return text

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[Block]:
        """The whole file, in blocks of about this many bytes at most."""
        for block in self._blocks(min(size, BLOCK_BYTES)):
            yield block
            if self._progress and self._position > self._reported:
                self._reported = self._position
                self._progress(self._position)

    @contextmanager
    def noticing_a_cut(self) -> Iterator[None]:
        """Adds to an error in the very last line, if that has no line break, that the file may be cut short."""
        try:
            yield
        except InputError as error:
            if (error.line or 0) > 1 and error.line == self.unended_line and "cut short" not in error.cause:
                error.cause += ". The file ends inside this line, so it may be cut short"
            raise

    def _open(self) -> BinaryIO:
        return io.BytesIO(self._content) if isinstance(self._content, bytes) else self._content.open("rb")

    def _measure(self) -> None:
        """A file that packs far better than real results do may be huge, and unpacking is quicker than reading."""
        with self._open() as file:
            self.limits.check_size(unzipped(file).seek(self.limits.unpacked_bytes + 1))
        self._is_measured = True

    def _blocks(self, size: int) -> Iterator[Block]:
        with self._open() as file:
            stream = unzipped(file)
            line, unpacked = 1, 0
            while data := stream.read(size):
                rest = _rest_of_line(stream)
                data = b"".join([data, rest])  # unlike adding, it lets other threads run
                unpacked += len(data)
                self.limits.check_size(unpacked)
                if unpacked > max(HEAD_BYTES * 4, SUSPICIOUS_RATIO * file.tell()) and not self._is_measured:
                    self._measure()
                is_ended = data.endswith((b"\n", b"\r"))
                data = _clean(data, line)
                lines = _count_lines(data)
                if not is_ended:
                    self.unended_line = line + lines - 1
                if len(rest) > MAX_LINE_BYTES:
                    raise InputError(f"a line is over the limit of {MAX_LINE_BYTES:,} bytes", line=line + lines - 1)
                self._position = min(file.tell() / self._size, 1.0)
                yield Block(data, line, lines)
                line += lines


def unzipped(file: BinaryIO) -> BinaryIO:
    return cast(BinaryIO, gzip.GzipFile(fileobj=file)) if starts_with(file, GZIP) else file


def _count_lines(data: bytes) -> int:
    """Five times as fast as `bytes.count`, which would take a tenth of the time that a large table does."""
    import numpy as np

    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[at : at + CACHED_BYTES] == 10)) for at in range(0, len(data), CACHED_BYTES))


def _rest_of_line(stream: BinaryIO) -> bytes:
    rest = stream.readline(MAX_LINE_BYTES + 1)
    if len(rest) > MAX_LINE_BYTES and (end := rest.find(b"\r") + 1):  # lines ended by carriage returns alone
        stream.seek(end - len(rest), io.SEEK_CUR)
        return rest[:end]
    return rest


def _clean(data: bytes, line: int) -> bytes:
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    wrong = data.find(b"\0")
    if wrong < 0 and not data.isascii():
        try:
            # Byte-order marks recur where files were joined, and web pages leave non-breaking spaces.
            data = unicodedata.normalize("NFC", data.decode().replace("\ufeff", "").replace("\xa0", " ")).encode()
        except UnicodeDecodeError as error:
            wrong = error.start
    if wrong >= 0:
        raise InputError(
            "this is not UTF-8 text; give the tool's own output, or save the table as 'CSV UTF-8' or .xlsx",
            line=line + data.count(b"\n", 0, wrong),
        )
    return data if data.endswith(b"\n") else data + b"\n"
