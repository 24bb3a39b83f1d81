"""Every line that is logged during a job names it, whichever library wrote the line."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_prefix = ContextVar("prefix", default="")


@contextmanager
def naming(job: object) -> Iterator[None]:
    token = _prefix.set(f"{job} ")
    try:
        yield
    finally:
        _prefix.reset(token)


class NameTheJob(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.job = _prefix.get()
        return True
