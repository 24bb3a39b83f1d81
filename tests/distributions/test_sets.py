"""Which set is current, and undoing a mistake."""

import csv
import io

import pytest
from django.utils import timezone

from distributions.jobs import file
from distributions.models import PredictionSet
from distributions.queue.kinds import Outdated
from distributions.queue.running import claim, run
from tests.lab import Member, attached, calls_table, ok, work

HERE = {"proteome": "cell", "version": "tool@1"}
WHOLE = calls_table(membrane=30, other=70)


def share(member, proteome="cell", **query):
    results = member.read(f"proteomes/{proteome}/comparison/", **query)["results"]
    return [result["estimates"]["raw"]["membrane"]["fraction"] for result in results]


def test_the_same_calls_saved_differently_are_a_duplicate(lab):
    number = lab.add_set(WHOLE, **HERE)
    header, *rows = WHOLE.replace(",", "\t").splitlines()
    (again,) = lab.upload({"other.tsv": "\r\n".join([header, *reversed(rows)])}, **HERE)
    assert (again["status"], again["prediction_sets"]) == ("duplicate", [number])


@pytest.mark.parametrize(
    ("content", "cause"), [(calls_table(other=40), "far fewer"), (calls_table(90, other=100), "only 10 of these 100")]
)
def test_a_chunk_or_another_proteome_does_not_supersede_unasked(lab, content, cause):
    lab.add_set(WHOLE, **HERE)
    (refused,) = lab.upload({"next.csv": content}, **HERE)
    assert cause in refused["error"] and "`replace`" in refused["error"] and share(lab) == [0.3]
    lab.add_set(content, existing="replace", **HERE)
    assert share(lab) == [0]


def test_adding_the_same_totals_twice_counts_them_once(lab):
    lab.add_set("class,count\nmembrane,10\nother,30\n", **HERE)
    more = "class,count\nmembrane,50\nother,10\n"
    number = lab.add_set(more, existing="add", **HERE)
    assert lab.upload({"again.csv": more}, existing="add", **HERE)[0]["status"] == "duplicate"
    assert lab.result(number)["proteins"] == 100 and share(lab) == [0.6]


def test_withdrawing_brings_the_earlier_set_back_and_keeps_the_past(lab):
    first = lab.add_set(WHOLE, **HERE)
    second = lab.add_set(calls_table(membrane=90, other=10), **HERE)
    then = timezone.now().isoformat()
    assert lab.result(first)["notes"][0]["code"] == "not-current"
    lab.create(f"prediction-sets/{second}/withdraw/", reason="wrong file")
    assert (share(lab), share(lab, as_of=then)) == ([0.3], [0.9])
    lab.create(f"prediction-sets/{first}/withdraw/", reason="wrong too")
    assert share(lab) == []


def test_withdrawing_a_set_leaves_what_was_added_to_it(lab):
    first = lab.add_set(WHOLE, **HERE)
    lab.add_set(calls_table(100, membrane=100), existing="add", **HERE)
    lab.create(f"prediction-sets/{first}/withdraw/", reason="wrong file")
    assert share(lab) == [1]


def test_a_withdrawal_during_filing_is_not_undone_by_it(lab):
    first = lab.add_set(WHOLE, **HERE)
    lab.send({"more.csv": calls_table(100, membrane=10)}, existing="add", **HERE)
    run(claim())
    commit = file.run(claim())
    lab.post(f"prediction-sets/{first}/withdraw/", reason="wrong file")
    with pytest.raises(Outdated):
        commit()


def test_a_set_that_is_superseded_before_its_first_refresh_still_gets_a_result(lab):
    for content in (WHOLE, calls_table(membrane=90, other=10)):
        lab.send({"calls.csv": content}, **HERE)
    refreshes = []
    while job := claim():
        refreshes.append(job) if job.kind == "refresh" else run(job)
    for job in refreshes:
        run(job)
    work()
    second, first = PredictionSet.objects.values_list("pk", flat=True)
    assert [lab.result(one)["estimates"]["raw"]["membrane"]["fraction"] for one in (first, second)] == [0.3, 0.9]
    assert share(lab) == [0.9]


def test_moving_a_set_takes_its_result_along(lab):
    lab.create("proteomes/", slug="other", name="Another")
    number = lab.add_set(WHOLE, **HERE)
    then = timezone.now().isoformat()
    moved = lab.create(f"prediction-sets/{number}/move/", proteome="other", reason="wrong proteome")
    assert (share(lab), share(lab, "other"), share(lab, as_of=then)) == ([], [0.3], [0.3])
    assert moved["uploads"] == lab.read(f"prediction-sets/{number}/")["uploads"]


def test_a_move_does_not_supersede_unasked(lab):
    lab.add_set(WHOLE, **HERE)
    number = lab.add_set(calls_table(other=5), proteome="cell", version=lab.add_version("rival@1"))
    assert lab.post(f"prediction-sets/{number}/move/", version="tool@1", reason="mix-up").status_code == 400


def test_contributors_withdraw_only_their_own(lab, contributor):
    number = contributor.add_set(WHOLE, **HERE)
    path = f"prediction-sets/{number}/withdraw/"
    assert Member("contributor", "colleague").post(path, reason="no").status_code == 403
    assert contributor.post(path, reason=" ").status_code == 400
    assert contributor.create(path, reason="mine")["status"] == "withdrawn"


def test_the_calls_list_every_protein_by_class_and_run_no_formula(lab):
    number = lab.add_set('id,location\n=1+1,MEMBRANE\nNA,\n"a,b",other\n', **HERE)
    rows = list(csv.reader(io.StringIO(lab.get(f"prediction-sets/{number}/calls/").getvalue().decode())))
    assert [row[:2] for row in rows] == [["id", "label"], ["'=1+1", "membrane"], ["NA", ""], ["a,b", "other"]]


def test_a_move_leaves_no_chunk_behind(lab, contributor):
    lab.create("proteomes/", slug="other", name="Another")
    contributor.add_set(WHOLE, **HERE)
    both = lab.add_set(calls_table(100, membrane=100), existing="add", **HERE)
    move = {"path": f"prediction-sets/{both}/move/", "proteome": "other", "reason": "wrong proteome"}
    assert contributor.post(**move).status_code == 403
    assert (share(lab), share(lab, "other")) == ([0.65], [])
    lab.create(**move)
    assert (share(lab), share(lab, "other")) == ([], [0.65])


def test_none_is_a_label_where_it_is_a_synonym_of_a_class(lab):
    classes = [{"name": "signal"}, {"name": "no signal", "synonyms": ["none"]}]
    lab.create("schemes/", slug="mine", name="Mine", classes=classes)
    number = lab.add_set(calls_table(signal=2, none=8, NA=1), proteome="cell", version=lab.add_version("own@1", "mine"))
    result = lab.result(number)
    assert (result["uncalled"], result["estimates"]["raw"]["signal"]["fraction"]) == (1, 0.2)
    assert lab.get(f"prediction-sets/{number}/calls/").getvalue().startswith(b"id,label,tool_label,all_tool_labels\r")


def test_a_later_rule_for_a_no_call_word_is_not_ignored(lab):
    calls = calls_table(membrane=2, none=8)
    number = lab.add_set(calls, **HERE)
    lab.create("label-rules/", version="tool@1", scheme="membrane", label="none", classes=["other"])
    response = lab.get(f"prediction-sets/{number}/result/")
    assert response.status_code == 409 and "upload the calls again" in response.json()["detail"]
    lab.add_set(calls, **HERE)
    assert share(lab) == [0.2]


def test_one_file_far_past_the_proteomes_size_says_so(lab):
    lab.patch("proteomes/cell/", size=60)
    assert lab.result(lab.add_set(WHOLE, **HERE))["notes"][0]["code"] == "oversize"


def test_classes_of_100_are_doubted_only_until_their_sizes_are_stated(lab):
    number = lab.add_set(calls_table(membrane=30, other=70), proteome="cell", version="tool@1")
    bare = lab.add_matrix("tool@1", counts=[[90, 20], [10, 80]])
    assert "maybe-percentages" in str(lab.result(number)["notes"])
    table = attached("matrix.csv", "predicted/observed,membrane,other\nmembrane,90,20\nother,10,80\nn,100,100\n")
    fields = {"version": "tool@1", "benchmark": "simulated", "source": "a test", "supersedes": bare["id"]}
    sized = ok(lab.client.post("/api/v1/matrices/", fields | {"file": table, "rows": "predicted", "reason": "sizes"}))
    work()
    assert lab.result(number)["matrix"] == sized["id"]
    assert "maybe-percentages" not in str(lab.result(number)["notes"])


def test_several_sets_give_their_results_at_once(lab):
    lab.add_version("rival@1")
    lab.add_version("odd@1")
    calls = {"tool@1": calls_table(other=100), "rival@1": calls_table(other=9), "odd@1": calls_table(unknown=5)}
    whole, part, waiting = (lab.add_set(text, proteome="cell", version=ref) for ref, text in calls.items())
    together = lab.read("prediction-sets/results/", ids=[whole, part, waiting])["results"]
    assert together == [lab.result(part), lab.result(whole)] and together[0]["partial"]
