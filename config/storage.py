"""Stored files in a local folder."""

import os
import tempfile
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DurableFolder(FileSystemStorage):
    """A file is on disk before `save` returns, because the row that names it is committed next."""

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        new_folders = [folder for folder in path.parents if not folder.exists()]
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            for changed in (path, path.parent, *(folder.parent for folder in new_folders)):
                sync(changed)
        except BaseException:
            self.delete(name)
            raise
        return name

    def probe(self) -> None:
        """Checks the storage, and raises OSError unless a file could be stored."""
        with tempfile.TemporaryFile(dir=self.location, buffering=0) as trial:
            trial.write(b"trial")


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
