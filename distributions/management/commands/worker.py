import logging
import multiprocessing
import os
import signal
import socket
import sys
import warnings
from argparse import ArgumentParser
from contextlib import suppress
from multiprocessing.process import BaseProcess
from typing import Any

from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from django.core.management import BaseCommand
from django.db import Error, connections

from config.celery import app
from config.supervisor import STOP_SIGNALS, end_with_parent
from distributions.queue.kinds import HANDLERS, handler
from distributions.queue.stopping import request_stop, stop_requested
from distributions.queue.sweeper import SWEEP_SECONDS, Sweeper, living_workers
from distributions.services.results.upgrades import estimators_differ
from predictors.domain.errors import InputError
from predictors.services.database import require_migrated

log = logging.getLogger(__name__)

GRACE_SECONDS = 5
OTHER_ESTIMATORS = (
    "this worker's estimators are not the registry's; install the same release and plugins on every machine, "
    "and run `protcensus setup`"
)


class Command(BaseCommand):
    help = "Runs a Celery worker, and queues the jobs of dead workers again."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        usual = max(2, min(os.cpu_count() or 1, 4))
        parser.add_argument("--processes", type=int, default=usual, help="How many jobs run at once.")
        parser.add_argument("--check", action="store_true", help="Only say whether a worker is alive on this machine.")

    def handle(self, *, processes: int, check: bool, **_: Any) -> None:
        require_migrated()
        if check:
            if not living_workers().filter(name__startswith=f"{socket.gethostname()}:").exists():
                sys.exit("No worker is alive on this machine.")
            return
        if processes < 1:
            raise InputError("--processes must be 1 or more")
        if estimators_differ():
            raise InputError(OTHER_ESTIMATORS)
        # Loaded once here, so that no process pays for it during its first job.
        for kind in HANDLERS:
            handler(kind)
        sweeper = Sweeper()
        self._start_celery(processes)
        for number in STOP_SIGNALS:
            signal.signal(number, self._stop)
        try:
            self._watch(sweeper, processes)
        finally:
            self._stop()
            self.celery.join(GRACE_SECONDS)
            self.celery.kill()
            with suppress(Error):
                sweeper.leave()

    def _watch(self, sweeper: Sweeper, processes: int) -> None:
        while not stop_requested():
            if not self.celery.is_alive():
                log.warning("Celery ended with status %s and is started again", self.celery.exitcode)
                self._start_celery(processes)
            try:
                sweeper.sweep()
                outdated = estimators_differ()
            except Exception as error:
                log.warning("the sweeper will try again: %s", error)
                outdated = False
            if outdated:
                raise InputError(OTHER_ESTIMATORS)
            self.celery.join(SWEEP_SECONDS)

    def _start_celery(self, processes: int) -> None:
        connections.close_all()  # a connection must not cross a fork
        self.celery: BaseProcess = multiprocessing.get_context("fork").Process(target=_celery, args=[processes])
        self.celery.start()

    def _stop(self, *_: Any) -> None:
        if not stop_requested():
            request_stop()
            self.celery.terminate()


def _celery(processes: int) -> None:
    end_with_parent(signal.SIGKILL)
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    # Celery's banners go to standard output, and logs to standard error.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Running as root is a risk with pickled messages, and ours are JSON with no arguments.
    for kind in (SecurityWarning, CPendingDeprecationWarning):
        warnings.simplefilter("ignore", kind)
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "WARNING"]
    app.start(["--quiet", "worker", "--concurrency", str(processes), *quiet])
