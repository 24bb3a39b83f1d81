"""One upload, 500 in a batch, and an approval that changes 1,000 sets."""

import json
from statistics import median

from tests.benchmarks.speed import inputs
from tests.benchmarks.speed.commands import COUNTING, script
from tests.benchmarks.speed.serving import poll, send, serving, upload
from tests.benchmarks.speed.timing import at_most, timed, under
from tests.predictors.formats.simulated import LOCATIONS

PROTEOMES = 500


def proteomes(folder, proteins):
    folder.mkdir()
    return [inputs.deeploc(folder / f"{folder.name}-{seed}.csv", proteins, seed) for seed in range(PROTEOMES)]


def send_all(service, api, folder):
    results = json.loads(send(service, api, folder, "--one-per-file", "--json"))["results"]
    assert sum(one["default"] == "robust" for one in results) == PROTEOMES


def rows(folder):
    paths = proteomes(folder / "whole", 20_000)
    with serving(folder) as (service, api):
        seconds = median(timed(upload, api, path, proteome=f"single-{path.stem}") for path in paths[:9])
        yield under("One upload of 20,000 proteins, from request to result", seconds, 1)

        theirs, ours = timed(script(COUNTING, *paths)), timed(send_all, service, api, folder / "whole")
        work = "500 proteomes of 20,000 proteins by `protcensus upload`, until all results are printed"
        yield at_most(work, ours, "pandas counting labels", theirs, 4)

        # A new matrix needs only a set's counts, so the other 500 may be small.
        proteomes(folder / "small", 500)
        send_all(service, api, folder / "small")
        sets = api.read("prediction-sets/")["count"]
        matrix = {"version": "deeploc@2.1", "benchmark": "Simulated", "source": "Simulated", "independent": True}
        matrix |= {"organisms": ["human"], "predicted": LOCATIONS, "observed": LOCATIONS}
        matrix["counts"] = [[300 if row == column else 10 for column in LOCATIONS] for row in LOCATIONS]
        with service.client("contributor") as contributor:
            draft = contributor.create("matrices/", **matrix)["id"]
        # With the files gone, a job that read one would fail.
        (service.home / "files" / "stored").rename(folder / "hidden")

        def approve():
            api.create(f"matrices/{draft}/approve/")
            poll(lambda: api.read("results/", matrix=draft, page_size=1)["count"] == sets)

        yield under(f"An approved matrix reaching {sets:,} sets, with the stored files hidden", timed(approve), 30)
