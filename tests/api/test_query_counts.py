"""Every list in the OpenAPI schema makes as many queries for many rows as for few, and no read takes a lock."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from distributions.models import Result
from tests import addresses, crowd
from tests.studies import add, done, simulated
from tests.visitor import Visitor

pytestmark = pytest.mark.slow


def fill(lab, contributor, number):
    """One more of everything."""
    slug, (truth, calls) = f"thing{number}", simulated(150, seed=number)
    lab.create("organisms/", slug=slug, name=slug)
    lab.create("schemes/", slug=slug, name=slug, classes=[{"name": "this"}, {"name": "that"}])
    sets = {f"{slug}{ref}": add(lab, f"{slug}{ref}", one, slug) for ref, one in calls.items()}
    reference = {"reference": add(lab, f"ref{number}@1", truth, slug)}
    made = done(lab, "benchmarks/", name=slug, predictions=min(sets.values()), **reference)
    lab.create("pins/", proteome=slug, matrix=made["matrix"], reason="A test")
    done(lab, "validations/", **reference)
    done(lab, "member-choices/", **reference)
    done(lab, "ensembles/", slug=slug, name=slug, method="vote", members=list(sets), **reference)
    sheet = lab.create("sheets/", proteome=slug, size=5)
    lab.post(f"sheets/{sheet['id']}/labels/", labels=dict.fromkeys(sheet["labels"], "?"))
    lab.create("known-references/", proteome=slug, version=f"ref{number}@1")
    contributor.add_matrix("tool@1", benchmark=slug)
    assert lab.upload({"broken.csv": "?"}, proteome=slug)[0]["status"] == "failed"


def test_no_list_makes_more_queries_for_more_rows(lab, contributor):
    paths = addresses.rest_lists()

    def measure():
        queries = {path: addresses.queries(lab.client, f"{path}?page_size=1000") for path in paths}
        return queries, {path: lab.client.get(path).json().get("count") for path in paths}

    fill(lab, contributor, 0)
    few, rows_before = measure()
    for number in (1, 2):
        fill(lab, contributor, number)
    lab.create("label-rules/", version="tool@1", scheme="membrane", label="inside", classes=["membrane"])
    crowd.add_lab(Result.objects.exclude(matrix=None).last(), sets=60, versions=4)
    many, rows_after = measure()
    assert many == few
    # A list that did not grow would prove nothing. `attention` is several lists, with no count of its own.
    assert [path for path in paths if rows_after[path] == rows_before[path]] == ["/api/v1/attention/"]


def test_no_page_of_a_proteome_makes_more_queries_among_more_methods(lab, contributor):
    fill(lab, contributor, 0)
    result, client = Result.objects.in_force().exclude(matrix=None).earliest("pk"), Visitor(lab).client
    pages = [*addresses.proteome_pages(result.proteome), *addresses.proteome_pages(crowd.busy_proteome(result))]
    crowd.add_lab(result, sets=4, versions=2)
    few = {page: addresses.queries(client, page) for page in pages}
    crowd.add_lab(result, sets=40, versions=36)
    assert {page: addresses.queries(client, page) for page in pages} == few
    assert b"more methods do not fit" in client.get(pages[4]).content


def test_no_read_takes_the_write_lock_or_writes_anything_but_a_cache(lab, contributor):
    fill(lab, contributor, 0)
    then, visitor = {"as_of": timezone.now().isoformat()}, Visitor(lab)
    lab.create("organisms/", slug="later", name="Later")
    calls = [*addresses.rest_lists(), *(f"/api/v1/proteomes/thing0/{tab}/" for tab in ("comparison", "timeline"))]
    pages = addresses.admin_pages(Result.objects.exclude(matrix=None).first())
    with CaptureQueriesContext(connection) as made:
        assert {lab.client.get(path, query).status_code for path in calls for query in ({}, then)} == {200}
        assert {visitor.client.get(page, follow=True).status_code for page in pages} == {200}
    # Within a test's transaction, taking the lock shows as a savepoint.
    writes = [query["sql"][:60] for query in made if not query["sql"].startswith(("SELECT", "DECLARE", "PRAGMA"))]
    assert len(made) > 300 and [sql for sql in writes if not re.search('_(comparison|overlap)"', sql)] == []
