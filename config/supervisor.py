"""Keeps the embedded service's processes running, and stops them together."""

import ctypes
import logging
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from functools import partial

log = logging.getLogger(__name__)

RESTART_SECONDS = 2
GRACE_SECONDS = 8
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
PR_SET_PDEATHSIG = 1


def end_with_parent(number: signal.Signals) -> None:
    """Has Linux send this process the signal when its parent dies, so that no orphan holds the port or takes jobs."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, number)


class Supervisor:
    """The children stay in this process's group. `descriptors` are passed on to them."""

    def __init__(self, commands: Mapping[str, list[str]], descriptors: Sequence[int]) -> None:
        self.commands = commands
        self.descriptors = descriptors
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self.started: dict[str, float] = {}
        self.stopping = False

    def __enter__(self) -> "Supervisor":
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: setattr(self, "stopping", True))
        for name in self.commands:
            self._start(name)
        return self

    def __exit__(self, *_: object) -> None:
        """A job that is cut off is not lost: the next start finds it."""
        for child in self.children.values():
            child.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child in self.children.values():
            try:
                child.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()

    def watch(self) -> bool:
        """Waits a moment and restarts any child that has ended. Returns False once told to stop."""
        time.sleep(0.1)
        for name, child in self.children.items():
            due = time.monotonic() > self.started[name] + RESTART_SECONDS
            if child.poll() is not None and due and not self.stopping:
                log.warning("the %s ended with status %s and is started again", name, child.returncode)
                self._start(name)
        return not self.stopping

    def _start(self, name: str) -> None:
        self.children[name] = subprocess.Popen(
            self.commands[name],
            pass_fds=self.descriptors,
            stdin=subprocess.DEVNULL,
            preexec_fn=partial(end_with_parent, signal.SIGTERM),
        )
        self.started[name] = time.monotonic()
