"""Results follow the registry, and the past stays as it was."""

import pytest
from django.core.files.storage import default_storage
from django.db.models.functions import Length
from django.utils import timezone
from msgspec import convert, to_builtins

from distributions.analysis.answers import Numbers
from distributions.jobs import refresh
from distributions.models import PredictionSet, Result
from distributions.queue.running import claim, run
from distributions.services.results.stored import answer_for, corrections
from tests.lab import PAPER, calls_table, work
from tests.predictors.formats.simulated import write

HERE = {"proteome": "cell", "version": "tool@1"}
COUNTS = "class,count\nmembrane,6450\nother,13550\n"
BALANCED = [[990, 100], [10, 900]]


def membrane(result, method="ratio"):
    return result["estimates"][method]["membrane"]["fraction"]


def codes(result):
    return [note["code"] for note in result["notes"]]


def test_without_a_matrix_the_result_is_raw_until_one_arrives(lab):
    number = lab.add_set(COUNTS, **HERE)
    raw = lab.result(number)
    assert (raw["matrix"], raw["default"], list(raw["estimates"])) == (None, "raw", ["raw"])
    assert "no-matrix" in codes(raw)
    matrix = lab.add_matrix("tool@1")
    result = lab.result(number)
    assert (membrane(result, "raw"), membrane(result)) == pytest.approx((0.3225, 0.25))
    assert (result["matrix"], result["default"]) == (matrix["id"], "robust")
    assert result["matrix_used"]["origin"] == "" and result["matrix_used"]["reason"]


def test_the_service_and_the_calculator_give_the_same_numbers(lab, viewer):
    lab.add_matrix("tool@1")
    stored = lab.result(lab.add_set(COUNTS, **HERE))
    assert (
        viewer.create("correct/", matrix=PAPER, counts={"other": 13550, "Membrane": 6450})["estimates"]
        == stored["estimates"]
    )


def test_the_calculator_refuses_a_label_that_the_matrix_lacks(viewer):
    names, rows = ["membrane", "other", "All"], [[4950, 1500, 6450], [50, 13500, 13550], [5000, 15000, 20000]]
    counts, margins = {"other": 13550, "membrane": 6450}, {"predicted": names, "observed": names, "counts": rows}
    plain = viewer.create("correct/", matrix=PAPER, counts=counts)
    assert viewer.create("correct/", matrix=margins, counts=counts | {"total": 20000}) == plain
    response = viewer.post("correct/", matrix=PAPER, counts={"other": 13550, "membrame": 6450})
    assert response.status_code == 400 and "membrame" in response.json()["detail"]


def test_a_new_matrix_reads_no_file_and_rewrites_no_result(lab):
    first = lab.add_matrix("tool@1")
    rival = lab.add_version("rival@1")
    number = lab.add_set(calls_table(membrane=645, other=1355), **HERE)
    lab.add_set(calls_table(membrane=600, other=1400), proteome="cell", version=rival)
    before, then = lab.result(number), timezone.now().isoformat()
    for row in Result.objects.all():
        default_storage.delete(row.prediction_set.file.name)
    lab.add_matrix("tool@1", counts=BALANCED, supersedes=first["id"])
    assert membrane(lab.result(number)) == pytest.approx(0.30, abs=0.002)
    assert lab.read("proteomes/cell/comparison/")["distances"][0]["agreement"]["fraction"] == 1955 / 2000
    assert lab.result(number, as_of=then) == before


def test_each_result_names_its_cause_and_an_idle_change_adds_none(lab):
    number = lab.add_set(COUNTS, **HERE)
    lab.add_matrix("tool@1")
    lab.patch("predictors/tool/", name="A better name")
    work()
    causes = Result.objects.filter(prediction_set=number).order_by("pk").values_list("event__subject_type", flat=True)
    assert list(causes) == ["batch", "confusionmatrix"]


def test_two_batches_back_to_back_leave_the_second_ones_result(lab):
    """The second refresh starts before the first has committed, and so computes both sets' results."""
    commits = []
    for counts in (COUNTS, "class,count\nmembrane,5000\nother,15000\n"):
        lab.send({"counts.csv": counts}, **HERE)
        while (job := claim()).kind != "refresh":
            run(job)
        commits.append(refresh.run(job))
    for commit in commits:
        commit()
    (in_force,) = Result.objects.in_force()
    assert in_force.prediction_set.status == "current" and membrane(to_builtins(in_force.summary), "raw") == 0.25
    assert Result.objects.count() == 2


def test_a_slow_refresh_cannot_overwrite_a_newer_one(lab):
    number = lab.add_set(COUNTS, **HERE)
    first = lab.post("matrices/", version="tool@1", benchmark="a", source="a test", **PAPER).json()
    slow = refresh.run(claim())
    second = lab.add_matrix("tool@1", counts=BALANCED, supersedes=first["id"])
    slow()
    assert lab.result(number)["matrix"] == second["id"]


def test_an_unmapped_label_keeps_the_upload_and_the_result_waits(lab, contributor):
    number = contributor.add_set(calls_table(membrane=2, other=6, lipidic=2), **HERE)
    waiting = lab.get(f"prediction-sets/{number}/result/")
    assert waiting.status_code == 409 and "'lipidic'" in waiting.json()["detail"]
    assert lab.read("proteomes/cell/comparison/")["waiting"][0]["prediction_set"] == number
    contributor.create("label-rules/", version="tool@1", scheme="membrane", label="Lipidic", classes=["membrane"])
    assert membrane(lab.result(number), "raw") == 0.4


def test_a_label_mapped_to_no_call_is_reported_as_uncalled(lab):
    lab.create("label-rules/", version="tool@1", scheme="membrane", label="unsure", classes=[])
    result = lab.result(lab.add_set(calls_table(membrane=2, other=6, unsure=2), **HERE))
    assert (result["proteins"], result["uncalled"], membrane(result, "raw")) == (10, 2, 0.25)


def test_the_organism_is_asked_for_and_then_picks_the_matrix(lab):
    plants = lab.add_matrix("tool@1", organisms=["plants"])
    fungi = lab.add_matrix("tool@1", organisms=["fungi"], counts=BALANCED)
    number = lab.add_set(COUNTS, **HERE)
    assert "organism-needed" in codes(lab.result(number))
    for organism, expected in [("yeast", fungi["id"]), ("arabidopsis", plants["id"]), ("archaea", None)]:
        lab.patch("proteomes/cell/", organism=organism)
        work()
        assert lab.result(number)["matrix"] == expected


def test_a_pin_beats_the_choice_until_its_matrix_is_retracted(lab):
    borrowed = lab.add_matrix(lab.add_version("tool@2"), counts=BALANCED)
    own = lab.add_matrix("tool@1")
    number = lab.add_set(COUNTS, **HERE)
    lab.create("pins/", proteome="cell", version="tool@1", matrix=borrowed["id"])
    pinned = lab.result(number)
    assert pinned["matrix"] == borrowed["id"] and "other-version" in codes(pinned)
    lab.create(f"matrices/{borrowed['id']}/retract/", reason="a typing error")
    assert lab.result(number)["matrix"] == own["id"]


def test_a_linked_version_follows_the_other_version_s_matrices(lab):
    number = lab.add_set(COUNTS, **HERE)
    lab.patch("versions/tool@1/", linked_to=lab.add_version("tool@2"))
    matrix = lab.add_matrix("tool@2")
    assert lab.result(number)["matrix"] == matrix["id"]


def test_a_coarser_scheme_adds_up_the_finer_correction(lab):
    lab.patch("proteomes/cell/", organism="yeast")
    counts = "class,count\nnucleus,500\ncytoplasm,300\nmitochondrion,150\nchloroplast,50\n"
    number = lab.add_set(counts, proteome="cell", version="loctree@3")
    fine, coarse = lab.result(number), lab.result(number, scheme="nucleus-or-not")
    assert fine["estimates"]["robust"]["Plastid"]["high"] == 0
    assert coarse["matrix"] == fine["matrix"] and len(coarse["estimates"]["robust"]) == 2
    assert coarse["estimates"]["robust"]["Nucleus"] == pytest.approx(fine["estimates"]["robust"]["Nucleus"])
    assert lab.get(f"prediction-sets/{number}/result/", scheme="membrane").status_code == 400


def test_a_partial_set_is_marked_and_stays_out_of_the_distances(lab):
    lab.add_set(calls_table(membrane=30, other=70), **HERE)
    lab.add_set(calls_table(membrane=20, other=20), proteome="cell", version=lab.add_version("rival@1"))
    whole = lab.read("proteomes/cell/comparison/")
    assert [result["partial"] for result in whole["results"]] == [True, False] and not whole["distances"]
    shared = lab.read("proteomes/cell/comparison/", shared="true")
    assert [membrane(result, "raw") for result in shared["results"]] == [0.5, 0.75]


def test_a_predictor_counts_once_and_by_its_newest_version(lab):
    for ref in (lab.add_version("tool@2.9"), lab.add_version("tool@2.10"), "tool@1"):
        lab.add_matrix(ref)
        lab.add_set(COUNTS, proteome="cell", version=ref)
    assert [result["name"] for result in lab.read("proteomes/cell/comparison/")["results"]] == ["tool@2.10"]
    both = lab.read("proteomes/cell/comparison/", versions="tool@1,tool@2.10")
    assert both["pooled"] is None and len(both["distances"]) == 1


@pytest.mark.parametrize("query", [{"as_of": "yesterday"}, {"method": "best"}, {"metric": "far"}, {"scheme": "x"}])
def test_a_bad_question_is_refused(lab, query):
    lab.add_set(COUNTS, **HERE)
    assert lab.get("proteomes/cell/comparison/", **query).status_code == 400


def test_a_date_means_the_end_of_that_day(lab):
    number = lab.add_set(COUNTS, **HERE)
    assert lab.result(number, as_of=str(timezone.now().date())) == lab.result(number)
    assert lab.get("proteomes/cell/comparison/", as_of="2001-01-01").status_code == 404


def test_every_call_that_gives_a_partial_result_says_so(lab):
    small = lab.add_set(calls_table(membrane=3, other=7), proteome="cell", version="tool@1")
    lab.add_set(calls_table(membrane=30, other=70), proteome="cell", version=lab.add_version("whole@1"))
    result = lab.result(small)
    assert result["partial"] and result["notes"][0]["code"] == "partial"
    assert lab.read(f"results/{result['id']}/")["partial"]
    assert {one["version"]: one["partial"] for one in lab.read("results/")["results"]} == {
        "tool@1": True,
        "whole@1": False,
    }
    lab.patch("proteomes/cell/", size=200)
    work()
    assert [one["partial"] for one in lab.read("results/")["results"]] == [True, True]


def test_a_coarse_rule_that_contradicts_the_matrixs_scheme_stops_that_result(lab):
    lab.create("proteomes/", slug="human", name="Human", organism="human")
    number = lab.add_set(calls_table(Nucleus=30, Cytoplasm=70), proteome="human", version="loctree@2")
    rule = {"version": "loctree@2", "scheme": "cytoplasm-or-not", "label": "Nucleus"}
    added = lab.create("label-rules/", **rule, classes=["Cytoplasm"])
    waiting = lab.get(f"prediction-sets/{number}/result/", scheme="cytoplasm-or-not")
    assert (
        waiting.status_code == 409 and "'Nucleus' means in 'cytoplasm-or-not' contradicts" in waiting.json()["detail"]
    )
    lab.patch(f"label-rules/{added['id']}/", classes=["other"])
    work()
    assert lab.result(number, scheme="cytoplasm-or-not")["estimates"]["raw"]["Cytoplasm"]["fraction"] == 0.7


def test_a_set_is_partial_beside_a_larger_one_that_is_not_being_compared(lab):
    lab.add_set(calls_table(membrane=20, other=20), **HERE)
    lab.add_set("class,count\nSP,10\nother,90\n", proteome="cell", version="signalp@6.0")
    assert lab.read("proteomes/cell/comparison/", versions="tool@1")["results"][0]["partial"]


def test_classes_and_estimates_keep_their_order_in_any_database(lab):
    lab.add_matrix("tool@1")
    estimates = lab.result(lab.add_set(COUNTS, **HERE))["estimates"]
    assert list(estimates) == ["raw", "ratio", "inverse", "robust"] and list(estimates["raw"]) == ["membrane", "other"]


def test_a_result_says_when_its_pinned_matrix_is_superseded(lab):
    number = lab.add_set(calls_table(membrane=20, other=80), proteome="cell", version="tool@1")
    pinned = lab.add_matrix("tool@1")["id"]
    lab.create("pins/", proteome="cell", matrix=pinned)
    lab.add_matrix("tool@1", supersedes=pinned)
    result = lab.result(number)
    assert (result["matrix"], [note["code"] for note in result["notes"]]) == (pinned, ["superseded-matrix"])


def test_a_raw_result_tells_of_a_shipped_matrix_that_must_be_pinned(lab):
    number = lab.add_set(calls_table(SP=5), proteome="mouse", organism="mouse", version="signalp@4.0")
    assert [note["code"] for note in lab.result(number)["notes"]][-2:] == ["no-matrix", "unused-matrix"]


def test_a_predictor_that_turns_out_to_be_a_reference_leaves_the_pool(lab):
    refs = ["tool@1", lab.add_version("assay@1")]
    for ref in refs:
        lab.add_matrix(ref)
        lab.add_set(calls_table(membrane=20, other=80), proteome="cell", version=ref)
    assert lab.read("proteomes/cell/comparison/", versions=",".join(refs))["pooled"]
    lab.patch("predictors/assay/", kind="experimental")
    work()
    assert lab.read("proteomes/cell/comparison/", versions=",".join(refs))["pooled"] is None


def test_a_matrix_without_a_date_is_newer_than_those_entered_before_it(lab):
    number = lab.add_set(calls_table(membrane=20, other=80), proteome="cell", version="tool@1")
    lab.add_matrix("tool@1", measured="2015-01-01")
    undated = lab.add_matrix("tool@1")
    lab.add_matrix("tool@1", measured="2010-01-01")
    assert lab.result(number)["matrix"] == undated["id"]


@pytest.mark.parametrize("scheme", ["", "nucleus-or-not"])
def test_what_is_left_out_of_the_stored_draws_comes_back_as_it_was_computed(curator, tmp_path, scheme):
    write("deeploc2.0", tmp_path / "calls.csv", 200)
    if scheme:
        curator.create("label-rules/", version="deeploc@2.0", scheme=scheme, label="Nucleus", classes=["Nucleus"])
    curator.add_set((tmp_path / "calls.csv").read_text(), proteome="cell", organism="human")
    (correction,) = corrections([answer := answer_for(PredictionSet.objects.get(), scheme=scheme)])
    assert bool(answer.inputs.groups) == bool(scheme) and not answer.groups
    assert list(correction.estimates) == ["raw", "ratio", "inverse", "robust"] and correction.matrix.several
    assert convert(correction.to_json(), Numbers) == answer.numbers and answer.numbers.anywhere.corrected


def test_a_result_with_proteins_in_several_places_is_stored_in_12_kb(curator, tmp_path):
    write("deeploc2.0", tmp_path / "calls.csv", 5000)
    curator.add_set((tmp_path / "calls.csv").read_text(), proteome="cell", organism="human")
    sizes = Result.objects.values_list(*map(Length, ["inputs", "summary", "draws__correction"]))
    assert sum(sizes.get()) < 12_000
