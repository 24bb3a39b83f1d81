import multiprocessing
import os
import signal
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand
from django.db import connections

from config.celery import app
from distributions.jobs.kinds import HANDLERS, handler
from distributions.jobs.sweeper import keep_sweeping
from predictors.services.database import require_migrated


class Command(BaseCommand):
    help = "Runs a Celery worker, and beside it the sweeper that requeues the jobs of dead workers."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--processes", type=int, default=max(2, min(os.cpu_count() or 1, 4)))

    def handle(self, *, processes: int, **_: Any) -> None:
        require_migrated()
        # Loaded once here, so that no process pays for it during its first job.
        for kind in HANDLERS:
            handler(kind)
        # A connection must not cross a fork, so this process never opens another: the sweeper gets its own process.
        connections.close_all()
        multiprocessing.get_context("fork").Process(target=_sweep, args=[os.getpid()], daemon=True).start()
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel", "WARNING"]
        app.start(["--quiet", "worker", "--concurrency", str(processes), *quiet])


def _sweep(worker: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    keep_sweeping(worker)
