"""The data folder, which holds all that an embedded registry stores. Only its owner can read what is in it."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

from predictors.domain.errors import InputError


def private_folder(path: str | Path) -> Path:
    folder = Path(path).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use the folder {folder}: {error.strerror}") from error
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"cannot use the folder {folder}: it belongs to another user")
    return folder


def private_file(path: Path) -> Path:
    """SQLite would make its file readable by all, and the data folder may be one that was there before."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(folder: Path) -> str:
    """Made on first use. A link appears whole or not at all, so processes that start together agree on it."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, contextlib.suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text()
