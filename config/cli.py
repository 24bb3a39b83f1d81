"""The protcensus command. Nothing heavy is imported until the subcommand is known."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from config.terminal import printable
from predictors.domain.errors import InputError

# Each is a module of distributions.cli, with add_arguments(parser) and run(options), and needs no Django.
PLAIN_COMMANDS = {
    "inspect": "Say what a file holds.",
    "correct": "Correct and compare predictors' files, with no database.",
    "contrast": "Say whether shares differ: two proteomes, a list against the rest, or two groups.",
    "benchmark": "Make a confusion matrix from calls and true labels.",
    "choose-sample": "Write a sheet of proteins to check, to narrow the intervals.",
    "catalogue": "List the shipped predictors, matrices, schemes and organisms.",
    "upload": "Send files to a running service and print the results.",
}
MANAGEMENT_COMMANDS = {
    "serve": "Run the web server and a worker.",
    "setup": "Migrate the database and load the catalogue.",
    "web": "Run only the web server.",
    "worker": "Run only a worker.",
    "token": "Print an API token for a user.",
    "backup": "Back up the database and the stored files.",
    "restore": "Restore a backup.",
    "verify": "Check the stored files against their checksums.",
    "export": "Write the registry to a file.",
    "import": "Read a registry from a file.",
}
BAD_INPUT, INTERRUPTED, BROKEN_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    # Our matrices are small: more threads only cost start-up time. It must be set before numpy loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label may have letters that the terminal lacks.
    try:
        status = _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except InputError as error:
        print(f"protcensus: {printable(str(error))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    return status


def _dispatch(arguments: list[str]) -> int:
    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help"):
        print(_overview())
    elif name == "--version":
        from importlib.metadata import version

        print(f"protcensus {version('protcensus')}")
    elif name in PLAIN_COMMANDS:
        # These are short runs. Looking for cycles among the modules, as they load and at exit, is a tenth of one.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        command = import_module(f"distributions.cli.{name.replace('-', '_')}")
        parser = argparse.ArgumentParser(f"protcensus {name}", description=PLAIN_COMMANDS[name], allow_abbrev=False)
        command.add_arguments(parser)
        return command.run(parser.parse_intermixed_args(arguments[1:]))
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
        from django.core.management import execute_from_command_line

        execute_from_command_line(["protcensus", *arguments])
    return 0


def _overview() -> str:
    def listed(commands: dict[str, str]) -> str:
        return "\n".join(f"  {name:<15}{purpose}" for name, purpose in commands.items())

    return (
        "usage: protcensus COMMAND [options]\n\n"
        "Corrects the shares that protein predictors report for a proteome.\n\n"
        f"On any machine:\n{listed(PLAIN_COMMANDS)}\n\n"
        f"Where the registry lives:\n{listed(MANAGEMENT_COMMANDS)}\n\n"
        "`protcensus COMMAND --help` gives a command's options, and `protcensus --version` the version.\n"
        "Any other command goes to Django; `protcensus help` lists those."
    )
