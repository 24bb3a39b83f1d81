"""Runs the protcensus command in this process."""

import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

from config.cli import main


def run(*arguments):
    """The status, standard output and standard error."""
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = main([str(argument) for argument in arguments])
    return status, out.getvalue(), err.getvalue()


def printed(*arguments):
    status, out, err = run(*arguments)
    assert (status, err) == (0, "")
    return out


def answer(*arguments):
    return json.loads(printed(*arguments, "--json"))


def refusal(*arguments):
    status, out, err = run(*arguments)
    assert (status, out) == (2, "")
    return err


def write(folder, name, *lines):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def codes(document):
    return {note["code"] for note in document["notes"]}
