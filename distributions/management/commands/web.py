import os
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from config import environment
from distributions.stored_files import sweep_scratch
from predictors.domain.errors import InputError
from predictors.management.base import RegistryCommand


class Command(RegistryCommand):
    help = "Runs the web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address(parser)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        sweep_scratch()
        listener = listen(host, port)
        command = gunicorn(listener)
        os.execv(command[0], command)


def add_address(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in.")
    parser.add_argument("--port", type=int, default=8000)


def listen(host: str, port: int) -> socket.socket:
    """Opened here and handed to gunicorn, so that a busy port is reported at once and plainly."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno and error.errno > 0 else error
        raise InputError(
            f"cannot listen on port {port} of {host}: {cause}. Choose another port with --port, or `make run PORT=8001`"
        ) from error
    listener.set_inheritable(True)
    os.environ["PROTCENSUS_HOSTS"] = f"{os.environ.get('PROTCENSUS_HOSTS', '')},{host}"
    return listener


def gunicorn(listener: socket.socket) -> list[str]:
    """The command that serves on the socket."""
    # Gunicorn reads this variable itself, and takes neither an empty one nor a word.
    os.environ["WEB_CONCURRENCY"] = str(max(environment.number("WEB_CONCURRENCY", 2), 1))
    # -P keeps the current folder, which may have a config.py of its own, off the path.
    return [
        *(sys.executable, "-P", "-m", "gunicorn", "config.wsgi", "--config", "python:config.gunicorn"),
        *("--bind", f"fd://{listener.fileno()}"),
    ]
