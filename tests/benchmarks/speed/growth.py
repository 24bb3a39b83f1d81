"""What one new matrix costs when it reaches thousands of proteomes."""

import sqlite3
from contextlib import closing

import psutil

from tests.benchmarks.speed.serving import poll, serving, upload
from tests.benchmarks.speed.timing import Target, run, under
from tests.predictors.formats.simulated import write
from tests.service import COMMAND

PROTEOMES = 5_000
# Each copy gets counts of its own, since equal ones would give equal draws.
CROWD = """
from django.db import transaction
from distributions.models import PredictionSet, Result, Series
from tests.crowd import add_proteomes, add_results, copy

with transaction.atomic():
    result = Result.objects.get(position=0)
    proteomes = add_proteomes({count})
    for proteome in proteomes:
        proteome.organism_id = result.proteome.organism_id
    type(result.proteome).objects.bulk_update(proteomes, ["organism"])
    sets = add_results(result, proteomes, [result.version], draws=True)
    for number, row in enumerate(sets):
        row.label_counts = {{label: count + number for label, count in row.label_counts.items()}}
    PredictionSet.objects.bulk_update(sets, ["label_counts"], batch_size=200)
    Series.objects.bulk_create([copy(Series.objects.first(), proteome_id=one.pk) for one in proteomes])
"""


def new_matrix(folder, layout, proteomes):
    """The megabytes and the CPU seconds that correcting the tool's matrix takes."""
    folder.mkdir()
    write(layout, folder / "calls.csv", 5_000)
    with serving(folder) as (service, api), closing(sqlite3.connect(service.home / "registry.sqlite3")) as database:

        def used():
            (pages,), (size,) = (database.execute(f"PRAGMA page_{what}").fetchone() for what in ("count", "size"))
            family = psutil.Process(service.process.pid).children(recursive=True)
            return pages * size / 1e6, sum(sum(process.cpu_times()[:2]) for process in family)

        old = api.read(f"matrices/{upload(api, folder / 'calls.csv', proteome='first')['matrix']}/")
        run(COMMAND, "shell", "-v", "0", "-c", CROWD.format(count=proteomes - 1), env=service.environment)
        before = used()
        kept = {name: old[name] for name in ("version", "predicted", "observed", "benchmark", "source")}
        counts = [[count + 1 for count in row] for row in old["counts"]]
        new = api.create("matrices/", supersedes=old["id"], counts=counts, **kept)["id"]
        poll(lambda: not database.execute("SELECT id FROM distributions_job WHERE finished IS NULL").fetchone())
        after = used()
        corrected = "SELECT count(*) FROM distributions_result WHERE ended IS NULL AND matrix_id = ?"
        assert database.execute(corrected, [new]).fetchone() == (proteomes,)
    return after[0] - before[0], after[1] - before[1]


def rows(folder):
    # DeepLoc's results also hold its proteins in several places, and the shares 'anywhere'.
    for tool, layout in (("LocTree3", "loctree3"), ("DeepLoc 2", "deeploc2.0")):
        megabytes, seconds = new_matrix(folder / layout, layout, PROTEOMES)
        work = f"One new matrix reaching {PROTEOMES:,} proteomes of {tool}"
        yield under(f"{work}: CPU time", seconds, 40)
        yield Target(f"{work}: growth of the database", f"{megabytes:.0f} MB", "under 75 MB", megabytes < 75)
