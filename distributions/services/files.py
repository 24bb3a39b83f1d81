"""Storing files so that a crash leaves nothing partial, and reading them back whole."""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.utils import timezone

from distributions.models import StoredFile
from predictors.domain.errors import InputError
from predictors.services.ledger import writing

FOLDER = "stored"
# Longer than any job, so a file this old with no row is not about to get one.
ORPHAN_AGE = timedelta(days=1)


def store(path: Path) -> StoredFile:
    """Copies a file into storage. Save the row that this returns together with whatever names the file."""
    with path.open("rb") as content:
        name = default_storage.save(f"{FOLDER}/{uuid.uuid4().hex}", File(content))
    return StoredFile(name=name, sha256=checksum(path), size=path.stat().st_size)


def checksum(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@contextmanager
def scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="protcensus-") as folder:
        yield Path(folder, "file")


@contextmanager
def local_copy(stored: StoredFile) -> Iterator[Path]:
    """A path to read the file at. It is checked first, because a damaged file could give wrong numbers silently."""
    with ExitStack() as stack:
        if isinstance(default_storage, FileSystemStorage):
            path = Path(default_storage.path(stored.name))
        else:
            path = stack.enter_context(scratch_file())
            with default_storage.open(stored.name) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
        if not path.exists() or checksum(path) != stored.sha256:
            raise InputError(f"the stored file {stored.name} is missing or damaged; restore it from a backup")
        yield path


def sweep_orphans() -> None:
    """Removes the files that nothing names: merged chunks, and what a crash left before its row was committed."""
    with writing():
        users = StoredFile._meta.related_objects
        StoredFile.objects.filter(**{f"{user.name}__isnull": True for user in users}).delete()
    try:
        stored = {f"{FOLDER}/{name}" for name in default_storage.listdir(FOLDER)[1]}
    except FileNotFoundError:
        return
    for name in stored - set(StoredFile.objects.values_list("name", flat=True)):
        if timezone.now() - default_storage.get_modified_time(name) > ORPHAN_AGE:
            default_storage.delete(name)
