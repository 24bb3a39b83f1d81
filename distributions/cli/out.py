"""`--out FOLDER`: an answer's files, for a workflow step."""

import sys
from argparse import Namespace
from collections.abc import Callable, Collection, Mapping
from hashlib import sha256
from pathlib import Path

from config.terminal import printable
from predictors.domain.errors import InputError

# The arguments that may name files to read.
INPUTS = ("files", "matrix", "known", "sample", "id_map", "proteins", "subset", "manifest")


def write_files(files: Mapping[str, Callable[[], bytes]], arguments: Namespace, command: str) -> None:
    """Makes every file before it writes any. They replace those of the command's last run here, but never an input."""
    folder: Path = arguments.out
    given = (getattr(arguments, name, None) for name in INPUTS)
    inputs = [
        Path(str(one)).resolve() for some in given if some for one in (some if isinstance(some, list) else [some])
    ]

    def is_input(path: Path) -> bool:
        return any(map(path.resolve().is_relative_to, inputs))

    if target := next(filter(is_input, (folder / name for name in files)), None):
        cause = "--out would write this over, or among, the files to read; name another folder"
        raise InputError(cause, file=str(target))
    contents = {name: content() for name, content in files.items()}
    record = folder / f".protcensus-{command}.sha256"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _remove_stale(record, [path for path in folder.iterdir() if path.name not in files and not is_input(path)])
        for name, content in contents.items():
            (folder / name).write_bytes(content)
        record.write_text("".join(f"{sha256(one).hexdigest()}  {name}\n" for name, one in contents.items()), "utf-8")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", file=str(error.filename or folder)) from error


def _remove_stale(record: Path, others: Collection[Path]) -> None:
    """An earlier run's figure could be published by mistake. A file is ours only if it is as the record has it."""
    lines = record.read_text("utf-8", "replace").splitlines() if record.exists() else []
    written = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    for path in (path for path in others if path.name in written and path.is_file()):
        if sha256(path.read_bytes()).hexdigest() == written[path.name]:
            path.unlink()
        else:
            print(printable(f"protcensus: {path} is from an earlier run, but was edited, so it stays"), file=sys.stderr)
