"""Each kind of job is a module with `run`, and with `fail` if a failure has to be recorded elsewhere too.

`run(job)` does the slow work, outside any transaction, and returns a function that stores the outcome. That function
is called under the write lock, at most once per job, and what it returns is the job's result.
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

Commit = Callable[[], Any]

HANDLERS = {
    "unpack": "distributions.jobs.unpack",
    "read": "distributions.jobs.read",
    "file": "distributions.jobs.assemble",
    "reread": "distributions.jobs.reread",
    "refresh": "distributions.jobs.refresh",
    "compare": "distributions.jobs.compare",
    "benchmark": "distributions.jobs.benchmark",
    "validation": "distributions.jobs.validation",
    "member-choice": "distributions.jobs.member_choice",
    "ensemble": "distributions.jobs.ensemble",
    "apply": "distributions.jobs.apply",
}


class Outdated(Exception):
    """What the work started from has changed since, so it is done again."""


def handler(kind: str) -> ModuleType:
    return import_module(HANDLERS[kind])
