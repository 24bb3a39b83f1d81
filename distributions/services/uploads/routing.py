"""Which proteome, version and organism each file of a batch is for."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from distributions.models import Upload
from distributions.services.uploads.naming import Directory
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.formats.manifests import ManifestRow


@dataclass(frozen=True)
class Routing:
    """A manifest's cell beats the value given for the whole batch."""

    proteome: str = ""
    version: str = ""
    organism: str = ""
    mode: str = ""
    proteome_per_file: bool = False
    manifest: list[ManifestRow] = field(default_factory=list)
    manifest_name: str = ""

    def route(self, upload: Upload) -> None:
        """Fills in where the upload goes. An archive that the manifest does not name goes nowhere itself."""
        if row := self.row_for(upload.filename):
            self.apply(upload, row)
        elif upload.archive and upload.archive.proteome:
            vars(upload).update(upload.archive.destination())
        elif self.proteome:
            self.apply(upload, ManifestRow(upload.filename, self.proteome, None, None, None, 0))
        elif upload.is_archive:
            return
        elif self.proteome_per_file:
            stem = re.sub(r"(\.[A-Za-z0-9]*[A-Za-z][A-Za-z0-9]*)?(\.gz)?$", "", upload.filename, count=1)
            self.apply(upload, ManifestRow(upload.filename, stem, None, None, None, 0))
        else:
            raise InputError("the manifest does not list this file", file=upload.filename)

    def apply(self, upload: Upload, row: ManifestRow) -> None:
        upload.proteome, upload.proteome_name = self.directory.slug_of(row.proteome), row.proteome
        upload.group = row.group or ""
        upload.version = row.version or self.version
        upload.organism = row.organism or self.organism
        upload.mode = (row.mode or self.mode).lower()

    def row_for(self, filename: str) -> ManifestRow | None:
        """A file's row in the manifest.

        It is found by its path, or by the end of its path, since packing a folder adds that folder's name.
        """
        parts = PurePosixPath(filename).parts
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        if row := next((self._rows[ending] for ending in endings if ending in self._rows), None):
            return row
        # A browser sends only the last part of a path.
        named = self._rows_by_name.get(filename, [])
        if len(named) > 1:
            raise InputError(
                f"lines {named[0].line} and {named[1].line} of the manifest could both mean this file; send the folder "
                "as an archive, so that its paths are kept",
                file=filename,
            )
        return next(iter(named), None)

    def lists(self, proteome: str) -> bool:
        """Whether the manifest has a file for the proteome of that slug."""
        for row in self.manifest:
            with suppress(InputError):
                if self.directory.slug_of(row.proteome) == proteome:
                    return True
        return False

    def unmet_rows(self, filenames: Iterable[str]) -> list[ManifestRow]:
        met = set()
        for filename in filenames:
            with suppress(InputError):
                met.add(self.row_for(filename))
        return [row for row in self.manifest if row not in met]

    @cached_property
    def directory(self) -> Directory:
        return Directory()

    @cached_property
    def _rows(self) -> dict[str, ManifestRow]:
        return {row.file: row for row in self.manifest}

    @cached_property
    def _rows_by_name(self) -> dict[str, list[ManifestRow]]:
        return by_key((PurePosixPath(row.file).name, row) for row in self.manifest)
