"""Every layout of every reader, in process, beside a loop that only splits each line."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

from predictors.formats.reading import read_file
from tests.benchmarks.speed import inputs
from tests.benchmarks.speed.timing import at_most, duration, medians
from tests.predictors.formats.simulated import LAYOUTS

PROTEINS = 200_000


@dataclass
class Reading:
    HEADER = ("Layout", "Reader", "Loop", "Ratio")

    layout: str
    ours: float
    loop: float

    def cells(self):
        return self.layout, duration(self.ours), duration(self.loop), f"{self.ours / self.loop:.1f}"


def read(path):
    assert read_file(path)[0].proteins == PROTEINS


def loop(path, delimiter):
    with path.open() as file:
        for line in file:
            line.split(delimiter)


def rows(folder):
    with ProcessPoolExecutor() as pool:
        paths = list(pool.map(partial(inputs.any_layout, proteins=PROTEINS), LAYOUTS, map(folder.joinpath, LAYOUTS)))
    readings = []
    for layout, path in zip(LAYOUTS, paths, strict=True):
        delimiter = "," if "," in LAYOUTS[layout].header else None
        readings.append(Reading(layout, *medians(partial(read, path), partial(loop, path, delimiter), rounds=5)))
    worst = max(readings, key=lambda one: one.ours / one.loop)
    work = f"The slowest of {len(readings)} layouts ({worst.layout}), 200,000 proteins"
    yield at_most(work, worst.ours, "a loop that splits lines", worst.loop, 4)
    yield from readings
