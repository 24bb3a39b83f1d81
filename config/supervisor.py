"""Keeps the embedded service's processes running, and stops them together."""

import logging
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from functools import partial

from celery.platforms import set_pdeathsig  # type: ignore[attr-defined]

log = logging.getLogger(__name__)

# A child that keeps ending is started ever more slowly, until one has lasted for the longest pause.
FIRST_PAUSE, LONGEST_PAUSE = 1, 60
GRACE_SECONDS = 8
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Supervisor:
    """Runs each command as a child in this process's group. `descriptors` are passed on to them."""

    def __init__(self, commands: Mapping[str, list[str]], descriptors: Sequence[int]) -> None:
        self.commands = commands
        self.descriptors = descriptors
        self.children: dict[str, subprocess.Popen[bytes]] = {}
        self.started: dict[str, float] = {}
        self.pauses = dict.fromkeys(commands, 0)
        self.due: dict[str, float] = {}
        self.stopping = False

    def __enter__(self) -> "Supervisor":
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: setattr(self, "stopping", True))
        for name in self.commands:
            self._start(name)
        return self

    def __exit__(self, *_: object) -> None:
        """Stops the children. A job that is cut off is not lost: the next start finds it."""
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
        now = time.monotonic()
        for name, child in self.children.items():
            if child.poll() is None or self.stopping:
                continue
            if name not in self.due:
                before = 0 if now - self.started[name] > LONGEST_PAUSE else self.pauses[name]
                pause = self.pauses[name] = min(2 * before or FIRST_PAUSE, LONGEST_PAUSE)
                self.due[name] = now + pause
                log.warning("the %s ended with status %s and is started again in %s s", name, child.returncode, pause)
            elif now >= self.due[name]:
                del self.due[name]
                self._start(name)
        return not self.stopping

    def _start(self, name: str) -> None:
        self.children[name] = subprocess.Popen(
            self.commands[name],
            pass_fds=self.descriptors,
            stdin=subprocess.DEVNULL,
            # On Linux it ends with this process, so that no orphan holds the port or takes jobs.
            preexec_fn=partial(set_pdeathsig, "SIGTERM"),
        )
        self.started[name] = time.monotonic()
