"""A run that comes one chunk at a time, and taking one of its chunks out again."""

import sqlite3
from contextlib import closing

from tests.benchmarks.speed import inputs
from tests.benchmarks.speed.serving import serving, upload
from tests.benchmarks.speed.timing import Target, at_most, timed, under

PROTEINS = 2000


def stored_bytes(service):
    """Of the stored files, and of the database's pages."""
    files = sum(path.stat().st_size for path in (service.home / "files").rglob("*") if path.is_file())
    with closing(sqlite3.connect(next(service.home.glob("*.sqlite3")))) as database:
        pages, size = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    return files + pages * size


def rows(folder):
    paths = [inputs.table(folder / f"{n}.csv", PROTEINS, seed=n, first=n * PROTEINS) for n in range(100)]
    with serving(folder) as (service, api):

        def add(proteome, chunks):
            for path in chunks:
                upload(api, path, proteome=proteome, version="loctree@2", existing="add")

        add("warm", paths[:4])
        seconds, sizes = {}, {}
        for count in (10, 100):
            before = stored_bytes(service)
            seconds[count] = timed(add, f"chunks-{count}", paths[:count])
            sizes[count] = (stored_bytes(service) - before) / 1e6
        work = f"Adding 100 chunks of {PROTEINS:,} proteins one by one"
        yield at_most(work, seconds[100], "10 chunks", seconds[10], 12)
        ratio, beside = sizes[100] / sizes[10], f"10 chunks: {sizes[10]:.1f} MB"
        yield Target("Their storage", f"{sizes[100]:.1f} MB", "at most 12x", ratio <= 12, beside, f"{ratio:.1f}x")

        middle = api.read("uploads/", proteome="chunks-100")["results"][50]["id"]
        yield under(
            "Withdrawing the 50th of them", timed(api.create, f"uploads/{middle}/withdraw/", reason="a test"), 2
        )
