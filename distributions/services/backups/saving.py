"""Making a backup while the service runs."""

import json
import tempfile
import zipfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from django.utils import timezone

from config.home import private_file
from config.storage import sync
from distributions.models import StoredFile
from distributions.services.backups import tables
from distributions.stored_files import local_copy
from predictors.domain.errors import InputError
from predictors.history.locking import reading
from predictors.services.database import migrations


class _Swept(Exception):
    """A file of the snapshot has since been swept away, because nothing needs it any more."""


def back_up(path: Path) -> list[str]:
    """The archive appears whole or not at all. Returns what is wrong with any stored file that it had to leave out."""
    if path.exists():
        raise InputError("it exists already; give a new file's name", file=str(path))
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f"{path.name}.", suffix=".partial") as folder:
            draft, faults = private_file(Path(folder, path.name)), None
            while faults is None:
                with suppress(_Swept), zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    faults = _write(archive)
            sync(draft)
            draft.rename(path)
        sync(path.parent)
        return faults
    except OSError as error:
        raise InputError(f"no backup was made: {error.strerror or error}", file=str(path)) from error


def _write(archive: zipfile.ZipFile) -> list[str]:
    loader = migrations().loader
    models = tables.models_at(loader, loader.applied_migrations)
    if tables.STORED_FILE not in models:
        raise InputError("there is no registry here to back up; are PROTCENSUS_HOME and DATABASE_URL right?")
    stored = models[tables.STORED_FILE].objects
    with reading():
        made = timezone.now()
        files = list(stored.all())
        for label, model in tables.lasting(models).items():
            with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as target:
                target.writelines(tables.dump(model))
    lost = {}
    for file in files:
        try:
            with local_copy(StoredFile(name=file.name, sha256=file.sha256)) as path:
                archive.write(path, f"files/{file.pk}")
        except InputError as error:
            if not stored.filter(pk=file.pk).exists():
                raise _Swept from error
            lost[file.pk] = error.cause
    manifest: tables.Manifest = {
        "format": tables.FORMAT,
        "protcensus": version("protcensus"),
        "made": made.isoformat(),
        "migrations": sorted(key for key in loader.applied_migrations if key in loader.graph.nodes),
        "lost_files": list(lost),
    }
    archive.writestr(tables.MANIFEST, json.dumps(manifest, indent=1))
    return list(lost.values())
