from dataclasses import replace

import pytest
from django.utils import timezone

from distributions.models import Result
from distributions.services.results.planning import software
from distributions.services.results.upgrades import follow_release
from distributions.stats.estimators import estimators, raw
from predictors.catalogue import document_of, parse, shipped
from tests.lab import PAPER, calls_table, work


def release(counts, **more):
    """The shipped catalogue, with a matrix for tool@1."""
    document = document_of(shipped())
    document["predictors"].append(
        {"slug": "tool", "name": "tool", "scheme": "membrane", "versions": [{"version": "1"}]}
    )
    facts = {"name": "tool-1", "version": "tool@1", "scheme": "membrane", "benchmark": "simulated", "source": "a test"}
    document["matrices"].append(facts | PAPER | {"counts": counts} | more)
    return parse(document)


@pytest.fixture
def number(lab):
    follow_release(release(PAPER["counts"]))
    lab.add_version("other@1")
    lab.add_set(calls_table(membrane=1, other=1), proteome="cell", version="other@1")
    yield lab.add_set(calls_table(membrane=645, other=1355), proteome="cell", version="tool@1")
    software.cache_clear()


def upgrade(lab, number, catalogue):
    """The results that it appends, and the set's share before and after. No earlier result may be rewritten."""
    kept = [field.attname for field in Result._meta.concrete_fields if not field.name.startswith("ended")]
    before, then = list(Result.objects.values(*kept)), timezone.now().isoformat()
    software.cache_clear()
    for _ in range(2):
        follow_release(catalogue)
        work()
    earlier = Result.objects.filter(pk__lte=before[0]["id"])
    assert list(earlier.values(*kept)) == before
    shares = [
        one["estimates"]["ratio"]["membrane"]["fraction"]
        for one in (lab.result(number, as_of=then), lab.result(number))
    ]
    return list(Result.objects.exclude(pk__in=earlier)), shares


def test_a_start_without_an_upgrade_appends_nothing(lab, number):
    assert upgrade(lab, number, release(PAPER["counts"])) == ([], pytest.approx([0.25, 0.25]))


def test_an_upgraded_catalogue_is_the_cause_of_new_results(lab, number):
    (new,), shares = upgrade(lab, number, release([[50, 50], [0, 100]]))
    assert new.event.summary == "Loaded the shipped catalogue"
    assert shares == pytest.approx([0.25, 0.3225 / 2])


def test_an_upgraded_estimator_is_the_cause_of_new_results(lab, number, monkeypatch):
    monkeypatch.setitem(estimators(), "ratio", replace(raw.estimator, name="ratio", version="99"))
    new, shares = upgrade(lab, number, release(PAPER["counts"]))
    assert {result.event.summary for result in new} == {"Began to use the estimators ratio 99"}
    assert new[0].software["estimators"]["ratio"] == "99"
    assert shares == pytest.approx([0.25, 0.3225])


def test_a_matrix_that_a_release_sets_aside_applies_only_when_pinned(lab, number):
    then = timezone.now().isoformat()
    follow_release(release(PAPER["counts"], on_request=True))
    work()
    assert [lab.result(number, **when)["default"] for when in ({"as_of": then}, {})] == ["robust", "raw"]
    (matrix,) = lab.read("matrices/", version="tool@1", status="approved")["results"]
    lab.create("pins/", proteome="cell", version="tool@1", matrix=matrix["id"])
    work()
    assert lab.result(number)["matrix"] == matrix["id"]
