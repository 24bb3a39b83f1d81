"""Prints the tables of docs/performance.md: `make bench`, or `make bench ARGS="readers pages"` for some groups."""

import argparse
import multiprocessing
import os
import platform
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version

from tests.benchmarks.speed.timing import measure

GROUPS = (
    "estimates",
    "places",
    "narrowing",
    "contrasts",
    "commands",
    "readers",
    "hits",
    "large",
    "batches",
    "chunks",
    "features",
    "pages",
    "registry",
    "growth",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}")
    groups = parser.parse_args().groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}; choose from {', '.join(GROUPS)}")
    # A forced BLAS kernel would slow one side or the other, and the servers of a real registry are not to be filled.
    ours = ("OPENBLAS_", "PROTCENSUS_", "DATABASE_URL", "REDIS_URL")
    for name in [name for name in os.environ if name.startswith(ours)]:
        del os.environ[name]
    rows = []
    for group in groups:
        print(f"Measuring {group}", file=sys.stderr)
        # A process each, so that no group's imports, threads or memory weigh on the next.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            rows += pool.submit(measure, group).result()
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "pandas", "pyarrow", "quapy", "ppi-python"))
    print(f"{os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}, {packages}")
    for header in dict.fromkeys(row.HEADER for row in rows):
        print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
        for row in rows:
            if header == row.HEADER:
                print(f"| {' | '.join(row.cells())} |")


if __name__ == "__main__":
    main()
