"""Transactions: writes take turns, and reads wait for nobody."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar

from django.db import InterfaceError, InternalError, OperationalError, connection, transaction

from predictors.models import WriteLock

# PostgreSQL ends a writer that has been silent for 10 s, as a frozen process is. One that froze while it waited has
# given up after 20 s, so the rest go on within 30. SQLite can end nobody, and its wait is in the settings.
PATIENCE = (
    "SELECT set_config('idle_in_transaction_session_timeout', '10s', true), "
    "set_config('tcp_user_timeout', '10s', true), set_config('lock_timeout', '20s', true)"
)
LOCK_NOT_AVAILABLE = "55P03"
# What is raised when the database fails, rather than a query. The last is for a writer that PostgreSQL has ended.
DATABASE_FAULTS = (OperationalError, InterfaceError, InternalError)
SNAPSHOT = {"sqlite": "BEGIN DEFERRED", "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}
# Django knows nothing of a transaction that was begun by hand.
_in_snapshot = ContextVar("in_snapshot", default=False)

# Only half of a web process's threads may wait long for the lock, so that the others still serve reads.
_places = threading.BoundedSemaphore(4)
PLACE_SECONDS = 3


class Crowded(OperationalError):
    """Too many writes are waiting already."""


@contextmanager
def writing() -> Iterator[None]:
    """A transaction that waits for every other write.

    Writes are short, since files are read and numbers computed beforehand. Taking turns gives the history one order,
    and rules out deadlocks and a change that misses a row being added beside it.
    """
    with ExitStack() as opened:
        with ExitStack() as waiting:
            if not connection.in_atomic_block:
                if not _places.acquire(timeout=PLACE_SECONDS):
                    raise Crowded("too many writes are waiting")
                waiting.callback(_places.release)
            opened.enter_context(transaction.atomic())
            if connection.vendor == "postgresql":
                _execute(PATIENCE)
            WriteLock.objects.select_for_update().get_or_create(pk=1)
        yield


@contextmanager
def reading() -> Iterator[None]:
    """Many queries that all see the database as it was at the first."""
    if connection.in_atomic_block or _in_snapshot.get():
        yield
        return
    _execute(SNAPSHOT[connection.vendor])
    opened = _in_snapshot.set(True)
    try:
        yield
    finally:
        _in_snapshot.reset(opened)
        _execute("ROLLBACK")


@contextmanager
def if_unlocked() -> Iterator[None]:
    """For a read that fills a cache: the write is dropped if it would have to wait."""
    sqlite = connection.vendor == "sqlite"
    if sqlite:
        _execute("PRAGMA busy_timeout = 0")
    try:
        with suppress(OperationalError):
            yield
    finally:
        if sqlite:
            _execute(f"PRAGMA busy_timeout = {1000 * connection.settings_dict['OPTIONS']['timeout']}")


def was_locked_out(error: Exception) -> bool:
    """Whether the database works, and only another's write went on for too long."""
    cause = error.__cause__
    return (
        isinstance(error, Crowded)
        or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        or getattr(cause, "sqlstate", None) == LOCK_NOT_AVAILABLE
    )


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
