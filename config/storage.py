"""Stored files in a local folder."""

import os
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DurableFolder(FileSystemStorage):
    """A file is on disk before `save` returns, because the row that names it is committed next."""

    def _save(self, name: str, content: File) -> str:
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            for path in (self.path(name), Path(self.path(name)).parent):
                descriptor = os.open(path, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
        except BaseException:
            self.delete(name)
            raise
        return name
