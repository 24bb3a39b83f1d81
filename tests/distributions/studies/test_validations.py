from collections import Counter
from math import dist

import pytest
from django.utils import timezone
from msgspec.structs import replace

from distributions.analysis.validation import verdict
from distributions.models import Proteome
from distributions.services.attention import doubts
from distributions.services.studies.validations import latest_validation, why_outdated
from predictors.domain.performance import Spread
from tests.studies import CLASSES, add, add_all, cells, done, edit, ended, refusal, simulated
from tests.visitor import Visitor

TRUTH, CALLS = simulated(300)
PROTEINS = list(TRUTH)
FIRST = {protein: TRUTH[protein] for protein in PROTEINS[:150]}
# It overlaps the first by 50 proteins, and has another class mix.
SECOND = {protein: TRUTH[protein] for n, protein in enumerate(PROTEINS[100:]) if n < 50 or n % 6}


@pytest.fixture
def benchmarked(lab):
    predictions, reference = add_all(lab, {"good@1": CALLS["good@1"], "ref@1": FIRST}).values()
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


def test_methods_are_ranked_on_the_same_proteins(lab, benchmarked):
    add(lab, "fair@1", CALLS["fair@1"])
    add(lab, "weak@1", {protein: CALLS["weak@1"][protein] for protein in PROTEINS[-20:]})
    fair, good, weak = done(lab, "validations/", reference=add(lab, "ref-two@1", SECOND))["rows"]
    assert fair["proteins"] == good["proteins"] == len(SECOND) - 50
    assert fair["observed"] == good["observed"]
    assert fair["tally"]["left_out"]["not_shared"] == 50
    assert weak["proteins"] < 20 and weak["notes"][0]["code"] == "other-proteins"


def test_the_proteins_behind_a_typed_matrix_are_found_to_be_circular(lab):
    truth, calls = simulated(6000)
    halves = [{protein: truth[protein] for protein in list(truth)[start : start + 3000]} for start in (0, 3000)]
    add(lab, "good@1", calls["good@1"])
    pairs = Counter((calls["good@1"][protein], name) for protein, name in halves[0].items())
    counts = [[pairs[predicted, observed] for observed in CLASSES] for predicted in CLASSES]
    lab.add_matrix("good@1", predicted=CLASSES, observed=CLASSES, counts=counts)
    other, same = (done(lab, "validations/", reference=add(lab, f"ref{n}@1", halves[n])) for n in (1, 0))
    assert [one["rows"][0]["notes"][0]["code"] for one in (other, same)] == ["unknown-overlap", "circular"]
    page = Visitor(lab).read(f"/admin/distributions/validation/{same['validation']}/change/")
    assert "This is circular for good 1" in page and "methods closer" not in page
    assert "Closest to" not in Visitor(lab).read(f"/admin/distributions/proteome/{Proteome.objects.get().pk}/change/")


def test_a_reference_from_the_database_behind_a_shipped_matrix_is_circular(lab):
    edit(lab, "proteomes/cell/", organism="human")
    add(lab, "loctree@2", CALLS["good@1"])
    lab.add_version("swissprot@2016", "localization", kind="experimental")

    references = {ref: add(lab, ref, TRUTH) for ref in ("swissprot@2016", "ref@1")}

    def overlap(ref, **fields):
        return done(lab, "validations/", reference=references[ref], **fields)["rows"][0]["notes"][0]["code"]

    assert overlap("swissprot@2016") == "circular"
    assert overlap("ref@1") == overlap("swissprot@2016", exclude=["P1"]) == "unknown-overlap"


def test_only_a_clear_and_sizeable_gain_is_closer(lab, benchmarked):
    done(lab, "validations/", reference=add(lab, "ref-two@1", SECOND))
    (row,) = latest_validation(Proteome.objects.get()).findings.rows
    assert row.gain.value == pytest.approx(row.distance["raw"] - row.distance["robust"])
    assert row.intervals["raw"].low < row.distance["raw"] < row.intervals["raw"].high
    gains = [(0.001, 0.0005, 0.002), (0.03, -0.01, 0.05), (0.03, 0.01, 0.05), (-0.03, -0.05, -0.01)]
    rows = [replace(row, gain=Spread(*gain), intervals={"raw": Spread(0.11, 0.1, 0.12)}) for gain in gains]
    assert [one.outcome for one in rows] == ["no clear change", "no clear change", "closer", "farther"]
    assert "1 of 4 corrected methods closer to the reference, takes 1 farther" in verdict(rows, {})


def test_the_winner_is_withheld_while_a_matrix_has_changed(lab, benchmarked):
    cell = Proteome.objects.get()
    page = f"/admin/distributions/proteome/{cell.pk}/change/"
    done(lab, "validations/", reference=add(lab, "ref-two@1", SECOND))
    before = timezone.now()
    assert "Closest to ref-two 1: good 1, at" in Visitor(lab).read(page)
    counts = [[80, 10, 10], [10, 80, 10], [10, 10, 80]]
    newer = lab.add_matrix("good@1", predicted=CLASSES, observed=CLASSES, counts=counts, supersedes=benchmarked[1])
    text = Visitor(lab).read(page)
    assert "Closest to" not in text and "the correction of good@1 have changed" in text
    assert not why_outdated(latest_validation(cell, before), before)
    lab.create(f"matrices/{newer['id']}/retract/", reason="a typo")
    assert "Closest to" in Visitor(lab).read(page)


def test_a_withdrawn_method_brings_back_no_older_validation(lab, benchmarked):
    reference = add(lab, "ref-two@1", SECOND)
    done(lab, "validations/", reference=reference)
    fair = add(lab, "fair@1", CALLS["fair@1"])
    newer = done(lab, "validations/", reference=reference)["validation"]
    lab.create(f"prediction-sets/{fair}/withdraw/", reason="wrong")
    latest = latest_validation(Proteome.objects.get())
    assert latest.pk == newer and "withdrawn" in why_outdated(latest)[0]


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
    assert latest_validation(cell).report["rows"] == result["rows"]
    assert lab.read("validations/", as_of=before.isoformat())["count"] == 0
    assert lab.get("validations/", as_of="soon").status_code == 400

    lab.create(f"prediction-sets/{reference}/withdraw/", reason="wrong")
    assert latest_validation(cell) is None
    assert latest_validation(cell, between).pk == result["validation"]
    assert len(doubts()) == 1
    done(lab, "validations/", reference=add(lab, "ref-two@1", SECOND))
    assert doubts() == []
