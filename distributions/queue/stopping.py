"""Stopping a worker at once. Celery would wait for its tasks, so each is told to hand its job back."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import billiard
from celery import signals

REMINDER_SECONDS = 0.5

_stopping_until = 0.0


class Stopped(BaseException):
    """Raised in a task whose worker has been told to stop."""


@signals.worker_process_init.connect
def outlast_signals(**_: Any) -> None:
    """Leaves the end of an idle process to Celery, although systemd and a closing terminal signal every process."""
    signal.signal(signal.SIGTERM, _note_stop)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)


@signals.worker_shutting_down.connect
def stop_tasks(**_: Any) -> None:
    """Passes the stop on to the pool's processes, again and again, since a task may be just starting."""

    def remind(children: list[Any]) -> None:
        while True:
            for child in children:
                with suppress(OSError):
                    child.terminate()
            time.sleep(REMINDER_SECONDS)

    threading.Thread(target=remind, args=[billiard.active_children()], daemon=True).start()


@contextmanager
def stoppable() -> Iterator[None]:
    """Ends the block quietly on SIGTERM, by raising `Stopped` in it."""

    def stop(*_: Any) -> None:
        outlast_signals()
        _note_stop()
        raise Stopped

    with suppress(Stopped):
        try:
            if _in_pool():
                signal.signal(signal.SIGTERM, stop)
            yield
        finally:
            if _in_pool():
                outlast_signals()


def is_stopping() -> bool:
    """Whether this process has just been told to stop. Celery still gives it the tasks that it had fetched."""
    return time.monotonic() < _stopping_until


def stop_worker() -> None:
    """Stops the worker that runs this task."""
    os.kill(os.getppid() if _in_pool() else os.getpid(), signal.SIGTERM)


def _note_stop(*_: Any) -> None:
    # It lapses unless the worker repeats it, so that a signal to this process alone does not idle it for good.
    global _stopping_until
    _stopping_until = time.monotonic() + 4 * REMINDER_SECONDS


def _in_pool() -> bool:
    return billiard.current_process().name != "MainProcess"
