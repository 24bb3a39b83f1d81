"""Each kind of job is a module of its name with `run`, and with `fail` if a failure is recorded elsewhere too.

`run(job)` does the slow work, outside any transaction, and returns a function that stores the outcome. That function
is called under the write lock, at most once per job, and what it returns is the job's result.
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

Commit = Callable[[], Any]

KINDS = (
    *("unpack", "read", "file", "reread", "refresh", "compare"),
    *("benchmark", "validation", "member-choice", "ensemble", "apply"),
)


class Outdated(Exception):
    """What the work started from has changed since, so it is done again."""


def handler(kind: str) -> ModuleType:
    return import_module(f"distributions.jobs.{kind.replace('-', '_')}")
