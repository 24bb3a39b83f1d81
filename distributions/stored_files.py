"""Storing files so that a crash leaves nothing partial, and reading them back whole."""

import hashlib
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import Error
from django.db.models import Exists, ForeignObjectRel, OuterRef, QuerySet
from django.utils import timezone

from config.celery import TIME_LIMIT
from distributions.models import Proteome, StoredFile
from predictors.domain.errors import InputError
from predictors.history.locking import writing
from predictors.models import EarlierState
from predictors.services.database import database_identity

# Longer than any job, so a file this old with no row is not about to get one, and no scratch file is still in use.
LEFTOVER_AGE = timedelta(seconds=2 * TIME_LIMIT)

_just_stored: ContextVar[list[str]] = ContextVar("just_stored")


class _Movable(File):
    """Django moves a file that has this method into a local folder, in place of copying it."""

    def temporary_file_path(self) -> str | None:
        return self.name


def store(path: Path, *, temporary: bool = False) -> StoredFile:
    """Puts a file in storage. Save the row that this returns together with whatever names the file.

    A `temporary` file may be gone from `path` afterwards.
    """
    row = StoredFile(sha256=checksum(path), size=path.stat().st_size)
    with path.open("rb") as content:
        wrapped = _Movable(content) if temporary else File(content)
        row.name = default_storage.save(f"{_own_folder()}/{uuid.uuid4().hex}", wrapped)
    _just_stored.get([]).append(row.name)
    return row


@contextmanager
def discarding_unused() -> Iterator[None]:
    """Removes the files stored within that get no row, so that a failure, such as a full disk, leaves none behind."""
    names: list[str] = []
    token = _just_stored.set(names)
    try:
        yield
    except BaseException as error:
        if isinstance(error, Error) or not isinstance(error, Exception):
            names.clear()  # a commit that was cut off may yet land, so these are left to the sweeper
        raise
    finally:
        _just_stored.reset(token)
        with suppress(Error, OSError):
            for name in set(names) - set(StoredFile.objects.filter(name__in=names).values_list("name", flat=True)):
                default_storage.delete(name)


def checksum(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@contextmanager
def scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=settings.SCRATCH) as folder:
        yield Path(folder, "file")


@contextmanager
def local_copy(stored: StoredFile) -> Iterator[Path]:
    """A path to read the file at. It is checked first, because a damaged file could give wrong numbers silently."""
    with ExitStack() as stack:
        if isinstance(default_storage, FileSystemStorage):
            path = Path(default_storage.path(stored.name))
        else:
            path = stack.enter_context(scratch_file())
            with suppress(FileNotFoundError), default_storage.open(stored.name) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
        if not path.exists() or checksum(path) != stored.sha256:
            state = "damaged;" if path.exists() else "missing; see that every machine has the same storage, or"
            raise InputError(f"the stored file {stored.name} is {state} restore it from a backup")
        yield path


def faulty_files() -> Iterator[str]:
    """What is wrong with each, and what needs it. A file that nothing needs is about to be swept away."""
    for file in list(StoredFile.objects.order_by("pk")):
        try:
            with local_copy(file):
                pass
        except InputError as error:
            if users := [f"{row._meta.verbose_name} {row.pk}, {row}" for rows in _naming(file) for row in rows]:
                yield f"{error.cause}. It belongs to {' and '.join(users)}"


def _naming(file: StoredFile | OuterRef) -> list[QuerySet[Any]]:
    """The rows that name a file, table by table."""
    uses = (use for use in StoredFile._meta.get_fields(include_hidden=True) if isinstance(use, ForeignObjectRel))
    return [use.related_model._base_manager.filter(**{use.field.name: file}) for use in uses]


def sweep_orphans() -> None:
    """Removes the files that nothing names: merged chunks, and what a crash left before its row was committed."""
    with writing():
        # A past comparison joins its sets through the id map of its day.
        states = EarlierState.objects.filter(table=Proteome._meta.label_lower).values_list("fields", flat=True)
        id_maps = {fields["id_map"] for fields in states} - {None}
        StoredFile.objects.filter(*(~Exists(rows) for rows in _naming(OuterRef("pk")))).exclude(pk__in=id_maps).delete()
    folder = _own_folder()
    with suppress(FileNotFoundError):  # nothing is stored yet, or another worker is sweeping too
        stored = {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}
        for name in stored - set(StoredFile.objects.values_list("name", flat=True)):
            if timezone.now() - default_storage.get_modified_time(name) > LEFTOVER_AGE:
                default_storage.delete(name)


def sweep_scratch() -> None:
    """Removes the temporary files of processes that were killed."""
    for path in settings.SCRATCH.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - path.lstat().st_mtime > LEFTOVER_AGE.total_seconds():
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _own_folder() -> str:
    """One for each database. Otherwise a start on the wrong database would sweep away the right one's files."""
    return f"stored/{database_identity()}"
