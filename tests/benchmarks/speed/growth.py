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
        row.label_counts = row.label_counts | {{"Nucleus": row.label_counts["Nucleus"] + number}}
    PredictionSet.objects.bulk_update(sets, ["label_counts"], batch_size=200)
    Series.objects.bulk_create([copy(Series.objects.first(), proteome_id=one.pk) for one in proteomes])
"""


def new_matrix(folder, proteomes):
    """The megabytes and the CPU seconds that correcting DeepLoc's matrix takes."""
    write("deeploc2.0", folder / "calls.csv", 5_000)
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
    megabytes, seconds = new_matrix(folder, PROTEOMES)
    work = f"One new matrix reaching {PROTEOMES:,} DeepLoc proteomes"
    yield under(f"{work}: CPU time", seconds, 40)
    yield Target(f"{work}: growth of the database", f"{megabytes:.0f} MB", "under 75 MB", megabytes < 75)
