import os
import signal
import socket
import sys
import warnings
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from celery import signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from celery.worker import state
from django.conf import settings
from django.db import connections
from kombu.exceptions import OperationalError

from config.celery import app
from distributions.queue.sweeper import living_workers
from distributions.services.results.upgrades import estimators_differ
from predictors.domain.errors import InputError
from predictors.management.base import RegistryCommand


class Command(RegistryCommand):
    help = "Runs a Celery worker, as `celery -A config worker` does, once it has checked that the registry suits it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        usual = max(2, min(os.cpu_count() or 1, 4))
        parser.add_argument("--processes", type=int, default=usual, help="How many jobs run at once.")
        parser.add_argument("--queues", help="Take only these queues, separated by commas. By default it takes all.")
        parser.add_argument("--check", action="store_true", help="Only say whether a worker is alive on this machine.")

    def handle(self, *, processes: int, queues: str | None, check: bool, **_: Any) -> None:
        if check:
            sys.exit(0 if _is_alive_here() else "No worker is taking jobs on this machine.")
        if processes < 1:
            raise InputError("--processes must be 1 or more")
        if queues and (unknown := set(queues.split(",")) - set(app.conf.task_queues)):
            raise InputError(f"there is no queue '{min(unknown)}'; choose from {', '.join(app.conf.task_queues)}")
        _require_same_estimators()
        _run_celery(processes, queues)
        _require_same_estimators()  # it may be why the worker stopped
        if state.should_stop is None:
            sys.exit("The worker ended without being told to.")


def _is_alive_here() -> bool:
    """Whether a worker here has run a task lately or, since others may take them all, answers through Redis."""
    here = f"@{socket.gethostname()}"
    if living_workers().filter(name__endswith=here).exists():
        return True
    with suppress(OperationalError):
        return bool(settings.REDIS_URL and app.control.ping(pattern=f"*{here}", matcher="glob", limit=1, timeout=3))
    return False


def _require_same_estimators() -> None:
    from distributions.jobs.tasks import OTHER_ESTIMATORS

    if estimators_differ():
        raise InputError(OTHER_ESTIMATORS)


def _run_celery(processes: int, queues: str | None) -> None:
    connections.close_all()  # a connection must not cross a fork
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    # Celery's banners go to standard output, and logs to standard error.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Running as root is a risk with pickled messages, and ours are JSON with no arguments.
    for kind in (SecurityWarning, CPendingDeprecationWarning):
        warnings.simplefilter("ignore", kind)
    signals.worker_ready.connect(_stop_with_the_terminal)
    options = [
        f"--concurrency={processes}",
        f"--hostname={os.getpid()}@%h",
        *([f"--queues={queues}"] if queues else []),
    ]
    app.start(["--quiet", "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat"])


def _stop_with_the_terminal(**_: Any) -> None:
    signal.signal(signal.SIGHUP, signal.getsignal(signal.SIGTERM))
