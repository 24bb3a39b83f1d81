"""20 million rows through the service, beside 2 million."""

from statistics import median

import psutil

from tests.benchmarks.speed import inputs
from tests.benchmarks.speed.serving import serving, upload
from tests.benchmarks.speed.timing import Target, at_most, duration, peak_memory, timed

FEW, MANY = 2_000_000, 20_000_000


def rows(folder):
    few, many = inputs.table(folder / "few.csv", FEW), inputs.table(folder / "many.csv", MANY)
    other = inputs.table(folder / "other.csv", FEW, first=MANY)
    rerun = inputs.table(folder / "rerun.csv", MANY, right=0.9)
    with serving(folder) as (service, api):

        def measured(path, proteome, proteins, **fields):
            """Seconds, and the megabytes of the largest worker and web process."""
            processes = psutil.Process(service.process.pid).children(recursive=True)
            workers = [one for one in processes if "worker" in one.cmdline()]

            def work():
                assert upload(api, path, proteome=proteome, version="deeploc@2.1", **fields)["proteins"] == proteins

            with peak_memory(lambda: processes) as peaks:
                seconds = timed(work)
            return seconds, max(map(peaks.get, workers)), max(peaks[one] for one in processes if one not in workers)

        small = [measured(path, path.stem, FEW) for path in (few, other)]
        first = measured(many, "many", MANY)
        small.append(measured(few, "again", FEW))
        superseding = measured(rerun, "many", MANY)
        added = measured(many, "other", MANY + FEW, existing="add")
    yield at_most("20 million rows through the service", first[0], "2 million", median(one[0] for one in small), 12)
    for work, (seconds, worker, _) in {
        "Its worker's memory": first,
        "The same, superseding 20 million": superseding,
        "The same, added to 2 million": added,
    }.items():
        yield Target(work, f"{worker:.0f} MB ({duration(seconds)})", "under 1 GB", worker < 1000)
    web, before = max(one[2] for one in (first, superseding, added)), small[1][2]
    beside, ratio = f"2 million: {before:.0f} MB", f"{web / before:.2f} of it"
    yield Target("The web process's memory in all three", f"{web:.0f} MB", "flat", web < 1.1 * before, beside, ratio)
