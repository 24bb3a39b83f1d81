"""The data folder, which holds all that an embedded registry stores."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path


def home() -> Path:
    folder = Path(os.environ.get("PROTCENSUS_HOME") or "~/.protcensus").expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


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
