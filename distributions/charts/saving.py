"""What figures and tables share: a name, their caveats, and being saved as a file."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import ClassVar

from predictors.domain.errors import InputError


@dataclass(frozen=True)
class Saveable(ABC):
    """A figure or a table. Its `estimate` and its `caveats` go into every file that is made of it.

    `name` is unique among a page's figures, or its tables.
    """

    formats: ClassVar[tuple[str, ...]]

    name: str
    title: str

    caveats: Sequence[str] = field(default=(), kw_only=True)
    estimate: str = field(default="", kw_only=True)

    @abstractmethod
    def _content(self, suffix: str) -> bytes: ...

    def to_bytes(self, suffix: str) -> bytes:
        """The content of a file in one of its `formats`."""
        if suffix not in self.formats:
            raise InputError(f"'{self.title}' can be saved as {', '.join(self.formats)}, not as '{suffix}'")
        return self._content(suffix)

    def filename(self, suffix: str, stem: str = "") -> str:
        """Such as human-shares-robust.pdf, where `stem` is human."""
        return "-".join(filter(None, (stem, self.name, self.estimate))) + f".{suffix}"

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it in the format that the path ends in."""
        Path(path).write_bytes(self.to_bytes(Path(path).suffix.lstrip(".").lower()))
