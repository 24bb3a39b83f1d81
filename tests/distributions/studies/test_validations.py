from collections import Counter
from math import dist

import pytest
from django.utils import timezone

from distributions.models import Proteome
from distributions.services.studies.flags import needs_attention
from distributions.services.studies.validations import latest_validation
from tests.studies import CLASSES, add, cells, done, ended, refusal, simulated

TRUTH, CALLS = simulated(300)
PROTEINS = list(TRUTH)
FIRST = {protein: TRUTH[protein] for protein in PROTEINS[:150]}
# It overlaps the first by 50 proteins, and has another class mix.
SECOND = {protein: TRUTH[protein] for n, protein in enumerate(PROTEINS[100:]) if n < 50 or n % 6}


@pytest.fixture
def benchmarked(lab):
    predictions, reference = add(lab, "good@1", CALLS["good@1"]), add(lab, "ref@1", FIRST)
    return reference, done(lab, "benchmarks/", name="first", predictions=predictions, reference=reference)["matrix"]


def test_distances_leave_out_the_proteins_behind_the_matrix(lab, benchmarked):
    (row,) = done(lab, "validations/", reference=add(lab, "ref-two@1", SECOND, "elsewhere"), proteome="cell")["rows"]

    fresh, matrix = [protein for protein in SECOND if protein not in FIRST], Counter(cells(lab, benchmarked[1]))
    observed, called = (Counter(map(source.get, fresh)) for source in (TRUTH, CALLS["good@1"]))
    ratio = {
        name: sum(called[p] * matrix[p, name] / sum(matrix[p, o] for o in CLASSES) for p in CLASSES) for name in CLASSES
    }
    assert (row["proteins"], row["tally"]["left_out"]["in_matrix"]) == (len(fresh), 50)
    for name, counts in (("raw", called), ("ratio", ratio)):
        expected = dist(*([side[one] / len(fresh) for one in CLASSES] for side in (counts, observed)))
        assert row["distance"][name] == pytest.approx(expected)
    assert "unknown-overlap" not in [note["code"] for note in row["notes"]]


def test_each_method_has_a_row_or_a_reason(lab, benchmarked):
    for ref in ("fair@1", "weak@1"):
        add(lab, ref, CALLS[ref])
    lab.add_matrix("fair@1", predicted=CLASSES, observed=CLASSES, counts=[[8, 1, 1], [1, 8, 1], [1, 1, 8]])
    lab.add_set("id,location\nP1,membrane\n", proteome="cell", version="tool@1")
    result = done(lab, "validations/", reference=benchmarked[0])
    typed, bare = result["rows"]
    assert (typed["name"], typed["notes"][0]["code"]) == ("fair@1", "unknown-overlap")
    assert bare["distance"]["raw"] > 0 and bare["distance"]["robust"] is None
    problems = {one["name"]: one["problem"] for one in result["skipped"]}
    assert "used to build the matrix: 150" in problems["good@1"] and "does not answer" in problems["tool@1"]
    assert lab.read(f"validations/{result['validation']}/")["rows"] == result["rows"]


def test_it_fails_when_there_is_nothing_to_validate(lab, benchmarked):
    assert "no method could be validated" in ended(lab, "validations/", reference=benchmarked[0])["error"]
    assert "has no predictions" in refusal(lab, "validations/", reference=add(lab, "ref@1", FIRST, "empty"))
    assert "has no calls" in refusal(lab, "validations/", reference=benchmarked[0], versions=["tool@1"])


def test_the_latest_one_follows_time_and_withdrawals(lab, benchmarked):
    cell, reference, before = Proteome.objects.get(slug="cell"), add(lab, "ref-two@1", SECOND), timezone.now()
    result = done(lab, "validations/", reference=reference)
    between = timezone.now()
    assert latest_validation(cell, before) is None
    assert latest_validation(cell).rows == result["rows"]
    assert lab.read("validations/", as_of=before.isoformat())["count"] == 0
    assert lab.get("validations/", as_of="soon").status_code == 400

    lab.create(f"prediction-sets/{reference}/withdraw/", reason="wrong")
    assert latest_validation(cell) is None
    assert latest_validation(cell, between).pk == result["validation"]
    assert len(needs_attention()) == 1
    done(lab, "validations/", reference=add(lab, "ref-two@1", SECOND))
    assert needs_attention() == []
