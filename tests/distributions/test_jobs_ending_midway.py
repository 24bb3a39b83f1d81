"""A worker may finish between any two queries of a request. The answer must say "wait", or else be the finished one."""

import itertools
import re
import traceback

import pytest
from django.db import connection, transaction

from distributions.models import Proteome
from predictors.services.snapshot import read_registry
from tests.lab import calls_table, ok, work
from tests.studies import MEMBERS, add, simulated
from tests.visitor import Visitor, text_of

pytestmark = pytest.mark.slow

TRUTH, CALLS = simulated(60)


class WorkerAt:
    def __init__(self, moment):
        self.moment, self.has_run, self.depth = moment, False, len(connection.savepoint_ids)

    def __call__(self, execute, sql, *rest):
        # A real worker would wait while the request holds the write lock, and a snapshot would not show its work.
        locked = len(connection.savepoint_ids) > self.depth or "SAVEPOINT" in sql
        in_snapshot = any(frame.f_code is read_registry.__code__ for frame, _ in traceback.walk_stack(None))
        if not (self.has_run or locked or in_snapshot):
            self.has_run = self.moment == 0
            self.moment -= 1
            if self.has_run:
                work()
        return execute(sql, *rest)


def interleavings(ask):
    """The answer with the queued work done before its first query, before its second, and so on."""
    for moment in itertools.count():
        with transaction.atomic():
            worker = WorkerAt(moment)
            with connection.execute_wrapper(worker):
                answer = ask()
            transaction.set_rollback(True)
        yield answer
        if not worker.has_run:
            return


def seen(visitor, address):
    response = visitor.client.get(f"/admin/{address}", follow=True)
    if re.search('http-equiv="refresh"|hx-trigger="every', response.text):
        return "wait"
    # Ids and times differ from one run of the work to the next.
    return re.sub(r"\d+", "0", f"{response.reason_phrase}: {text_of(response)}")


@pytest.mark.parametrize("kind", ["benchmark", "validation", "memberchoice", "ensemble"])
def test_the_page_of_a_study(lab, kind):
    sets = {ref: add(lab, ref, calls) for ref, calls in (CALLS | {"ref@1": TRUTH}).items()}
    path, fields = {
        "benchmark": ("benchmarks/", {"predictions": sets["good@1"], "name": "Simulated"}),
        "validation": ("validations/", {}),
        "memberchoice": ("member-choices/", {}),
        "ensemble": ("ensembles/", {"slug": "all", "name": "All", "method": "vote", "members": MEMBERS}),
    }[kind]
    ok(lab.post(path, reference=sets["ref@1"], **fields))
    visitor, (study,) = Visitor(lab), lab.read(path)["results"]
    finished, *later = interleavings(lambda: seen(visitor, f"distributions/{kind}/{study['id']}/change/"))
    assert finished.startswith("OK") and {finished, *later} == {finished, "wait"}


def test_the_page_of_a_batch(lab):
    lab.add_matrix("tool@1")
    batch = ok(lab.send({"calls.csv": calls_table(membrane=3, other=7)}, proteome="cell", version="tool@1"))
    visitor = Visitor(lab)
    finished, *later = interleavings(lambda: seen(visitor, f"distributions/batch/{batch['id']}/change/"))
    assert "See the result" in finished and {finished, *later} == {finished, "wait"}


@pytest.mark.parametrize("tab", ["change", "timeline"])
def test_the_pages_of_a_proteome_that_gains_an_ensemble(lab, tab):
    for ref in MEMBERS[:2]:
        add(lab, ref, CALLS[ref])
    reference = add(lab, "ref@1", TRUTH)
    ok(lab.post("ensembles/", reference=reference, slug="both", name="Both", method="vote", members=MEMBERS[:2]))
    visitor, address = Visitor(lab), f"distributions/proteome/{Proteome.objects.get().pk}/{tab}/"
    assert set(interleavings(lambda: visitor.get(address).status_code)) == {200}


def test_the_result_of_a_set(lab):
    lab.create("proteomes/", slug="other", name="Another")
    first = lab.add_set(calls_table(membrane=3, other=7), proteome="cell", version="tool@1")
    moved, visitor = (
        ok(lab.post(f"prediction-sets/{first}/move/", proteome="other", reason="a slip"))["id"],
        Visitor(lab),
    )
    assert set(interleavings(lambda: lab.get(f"prediction-sets/{moved}/result/").status_code)) == {200, 409}
    finished, *later = interleavings(lambda: seen(visitor, f"distributions/predictionset/{moved}/result/"))
    assert "Raw" in finished and {finished, *later} == {finished, "wait"}
