"""`--out FOLDER`: an answer's files, for a workflow step."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from predictors.domain.errors import InputError


def write_files(files: Mapping[str, Callable[[], bytes]], folder: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Makes every file before it writes any. Those of an earlier run are replaced, but never one of the `inputs`."""
    read = [Path(path).resolve() for path in inputs]
    for target in (folder / name for name in files):
        if any(map(target.resolve().is_relative_to, read)):
            raise InputError(
                "--out would write this over, or among, the files to read; name another folder", file=str(target)
            )
    contents = {name: content() for name, content in files.items()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", file=str(error.filename or folder)) from error
