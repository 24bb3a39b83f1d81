"""The offline commands as whole processes, beside pandas scripts."""

import sys
from functools import partial

import psutil

from tests.benchmarks.speed import inputs
from tests.benchmarks.speed.timing import Target, faster, medians, peak_memory, run
from tests.service import COMMAND

COUNTING = """
import sys, pandas
for path in sys.argv[1:]:
    print(pandas.read_csv(path)["Localizations"].value_counts())
"""
INSPECTING = """
import sys, pandas
calls = pandas.read_csv(sys.argv[1])
print(calls["Protein_ID"].duplicated().sum(), calls["Localizations"].value_counts())
"""


def script(source, *paths):
    return partial(run, sys.executable, "-c", source, *paths)


def megabytes(work):
    """Also the run that warms the disk's cache."""
    with peak_memory(psutil.Process().children, every=0.005) as peaks:
        work()
    return max(peaks.values())


def rows(folder):
    small = inputs.deeploc(folder / "small.csv", 20_000)
    ours, theirs = medians(
        partial(run, COMMAND, "correct", small, "--organism", "human"), script(COUNTING, small), rounds=9
    )
    yield faster("`correct`, 20,000 DeepLoc proteins", ours, "pandas counting labels", theirs, 1)

    large = inputs.deeploc(folder / "large.csv", 2_000_000)
    works = partial(run, COMMAND, "inspect", large), script(INSPECTING, large)
    mine, peer = map(megabytes, works)
    ours, theirs = medians(*works, rounds=9)
    yield faster("`inspect`, 2 million DeepLoc rows", ours, "pandas", theirs, 2)
    beside, ratio = f"pandas: {peer:.0f} MB", f"{mine / peer:.2f} of it"
    yield Target("Its memory", f"{mine:.0f} MB", "a third", mine <= peer / 3, beside, ratio)
