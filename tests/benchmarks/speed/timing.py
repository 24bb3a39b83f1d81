"""Clocks, a memory gauge and the rows of the tables."""

import contextlib
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from statistics import median

import psutil


@dataclass
class Target:
    HEADER = ("Work", "protcensus", "Beside", "Ratio", "Target", "Outcome")

    work: str
    ours: str
    target: str
    met: bool
    beside: str = ""
    ratio: str = ""

    def cells(self):
        return self.work, self.ours, self.beside, self.ratio, self.target, "met" if self.met else "**missed**"


def faster(work, ours, peer, theirs, times):
    target = f"{times}x faster" if times > 1 else "no slower"
    beside = f"{peer}: {duration(theirs)}"
    return Target(work, duration(ours), target, theirs >= times * ours, beside, f"{theirs / ours:.1f}x faster")


def at_most(work, ours, peer, theirs, times):
    beside, ratio = f"{peer}: {duration(theirs)}", f"{ours / theirs:.1f}x the time"
    return Target(work, duration(ours), f"at most {times}x", ours <= times * theirs, beside, ratio)


def under(work, ours, limit):
    return Target(work, duration(ours), f"under {limit:g} s", ours < limit)


def duration(seconds):
    return f"{seconds * 1000:.{seconds < 0.01:d}f} ms" if seconds < 1 else f"{seconds:.{1 + (seconds < 10)}f} s"


def measure(group):
    with tempfile.TemporaryDirectory(prefix="protcensus-bench-") as folder:
        return list(import_module(f"{__package__}.{group}").rows(Path(folder)))


def timed(work, *arguments, **named):
    started = time.perf_counter()
    work(*arguments, **named)
    return time.perf_counter() - started


def medians(*works, rounds):
    """The works take turns, so that a busy spell falls on all of them."""
    return [median(column) for column in zip(*([timed(work) for work in works] for _ in range(rounds)), strict=True)]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextlib.contextmanager
def peak_memory(processes, every=0.05):
    """Gives a dict that ends up with the most resident megabytes seen in each process that `processes()` lists."""
    peaks, ended = {}, threading.Event()

    def watch():
        while True:
            for process in processes():
                with contextlib.suppress(psutil.NoSuchProcess):
                    peaks[process] = max(peaks.get(process, 0), process.memory_info().rss / 1e6)
            if ended.wait(every):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        ended.set()
        watcher.join()
