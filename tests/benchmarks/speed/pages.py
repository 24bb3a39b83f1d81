"""Every REST list and admin page, with 10,000 prediction sets and 200 versions, and with a hundredth of that."""

import os
import sys
from dataclasses import dataclass
from itertools import chain
from statistics import median, quantiles

import django

from tests.benchmarks.speed import inputs
from tests.benchmarks.speed.serving import page, register, serving, study, upload
from tests.benchmarks.speed.timing import Target, duration, timed

ROUNDS = 7


@dataclass
class Page:
    HEADER = ("Slowest pages", "100 sets", "10,000 sets", "First view", "Queries")

    address: str
    few: list[float]
    many: list[float]
    queries: int

    def cells(self):
        seconds = median(self.few), median(self.many), self.many[0]
        return f"`{self.address}`", *map(duration, seconds), str(self.queries)


def seed(folder, api):
    """One of everything, made by the service itself. The crowd is copied from it."""
    refs = [register(api, "first"), register(api, "second"), register(api, "truth", kind="experimental")]
    *calls, reference = (
        upload(api, inputs.table(folder / "calls.csv", 2000, number, 0.7), proteome="cell", version=ref)
        for number, ref in enumerate(refs)
    )
    shared = {"reference": reference["prediction_set"]}
    study(api, "validations/", **shared)
    for one in calls:
        made = study(api, "benchmarks/", name="Simulated", predictions=one["prediction_set"], **shared)
    api.create("pins/", proteome="cell", matrix=made["matrix"], reason="Simulated")
    study(api, "member-choices/", **shared)
    study(api, "ensembles/", slug="both", name="Both", method="vote", members=refs[:2], **shared)


def rows(folder):
    with serving(folder) as (service, api):
        seed(folder, api)
        os.environ.update(service.environment, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        from django.test import Client

        from distributions.models import Result
        from tests import addresses, crowd

        result = Result.objects.in_force().get(version__ref="first@1", position=0)
        listed = [*addresses.rest_lists(), *addresses.admin_pages(result)]
        listed += addresses.proteome_pages(crowd.busy_proteome(result))
        here = Client(HTTP_HOST="127.0.0.1", HTTP_COOKIE=f"sessionid={api.cookies['sessionid']}")

        def measure():
            turns = [{address: timed(page, api, address) for address in listed} for _ in range(ROUNDS)]
            seconds = {address: [turn[address] for turn in turns] for address in listed}
            return seconds, {address: addresses.queries(here, address) for address in listed}

        crowd.add_lab(result, sets=100, versions=2)
        few, before = measure()
        crowd.add_lab(result, sets=9900, versions=198)
        many, after = measure()
    if changed := {
        address: (before[address], after[address]) for address in listed if after[address] != before[address]
    }:
        print(f"Query counts that differ: {changed}", file=sys.stderr)
    slow, small = (quantiles(chain(*seconds.values()), n=20)[-1] for seconds in (many, few))
    work = f"{len(listed)} REST lists and admin pages, 10,000 sets and 200 versions: 95th percentile"
    beside = f"a hundredth of that: {duration(small)}"
    yield Target(work, duration(slow), "under 200 ms", slow < 0.2, beside, f"{slow / small:.1f}x the time")
    yield Target("Those whose query count differs", str(len(changed)), "none", not changed)
    for address in sorted(listed, key=lambda address: -median(many[address]))[:8]:
        yield Page(address, few[address], many[address], after[address])
