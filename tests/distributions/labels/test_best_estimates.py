"""Best estimates in the service, from calls, sheets and known references. All data is simulated."""

import pandas as pd
import pytest
from django.utils import timezone

import protcensus
from distributions.models import BestEstimate, Job, Proteome
from distributions.queue.running import claim, run
from distributions.services.results import best
from distributions.services.results.upgrades import follow_release
from distributions.stats import checked
from predictors.catalogue import shipped
from tests.distributions.labels.helpers import CALLS, MATRIX, TRUTH, compared, fill
from tests.lab import ok, work
from tests.studies import CLASSES, add, table
from tests.visitor import Visitor


def test_a_lone_method_is_its_own_best_estimate_and_stores_nothing_more(lab):
    history = lab.read("proteomes/cell/best/")["history"]
    assert [(one["id"], one["sources"]) for one in history] == [(None, ["good@1"])] * 2
    assert history[-1]["shares"] == compared(lab)["best"] != history[0]["shares"]
    assert not BestEstimate.objects.exists()
    assert not Job.objects.filter(kind="compare").exists()


def test_several_methods_give_a_stored_best_estimate_until_one_is_left(lab):
    second = add(lab, "fair@1", CALLS["fair@1"])
    lab.add_matrix("fair@1", **MATRIX)
    both = compared(lab)
    assert both["best"] == both["pooled"] == lab.read(f"best-estimates/{both['best_id']}/")["shares"]
    assert compared(lab, versions="good@1")["best_id"] is None
    coarse = {"scheme": "nucleus-or-not"}
    assert lab.read("proteomes/cell/best/", **coarse)["history"][-1]["shares"] == compared(lab, **coarse)["pooled"]

    lab.create(f"prediction-sets/{second}/withdraw/", reason="a test")
    assert compared(lab)["best_id"] is None
    assert lab.read(f"best-estimates/{both['best_id']}/")["ended"]
    last = lab.read("proteomes/cell/best/")["history"][-1]
    assert (last["sources"], last["ended"], last["shares"]) == (["good@1"], None, compared(lab)["best"])


def test_the_estimate_follows_a_sheet_and_nothing_else_moves(lab, contributor, sheet):
    add(lab, "good@1", CALLS["good@1"], proteome="other")
    before, other, then = compared(lab), compared(lab, "other"), timezone.now()
    saved = fill(contributor, sheet, 0, 100)
    after = compared(lab)
    assert after["labels"] == {
        "proteins": 600,
        "known": 0,
        "known_from": [],
        "checked": 100,
        "unsettled": 0,
        "estimates": {},
    }
    assert (after["results"], compared(lab, "other")) == (before["results"], other)
    assert compared(lab, as_of=then.isoformat()) == before
    assert not any(lab.read(sheet["path"], as_of=then.isoformat())["labels"].values())
    methods = lab.get(f"best-estimates/{after['best_id']}/download/", file="methods.txt")
    assert "100 were drawn at random" in methods.content.decode()

    matrix = pd.DataFrame(MATRIX["counts"], pd.Index(CLASSES, name="predicted"), CLASSES)
    sample = {id: TRUTH[id] for id in sheet["ids"]}
    offline = protcensus.correct(pd.Series(CALLS["good@1"]), matrix=matrix, scheme="localization", sample=sample)
    for name, share in offline.to_json()["best"].items():
        assert after["best"][name] == pytest.approx(share, abs=1e-4)

    contributor.create(f"{sheet['path']}undo/", event=saved["event"])
    assert (compared(lab)["best"], compared(lab)["labels"]) == (before["best"], None)


def test_a_sheet_counts_in_a_coarser_scheme_and_after_a_new_matrix(lab, sheet):
    fill(lab, sheet, 0, 50)
    first = compared(lab)["best_id"]
    fine, coarse = compared(lab)["best"], compared(lab, scheme="mitochondrion-or-not")["best"]
    assert coarse["Mitochondrion"] == pytest.approx(fine["Mitochondrion"])
    lab.add_matrix("good@1", **MATRIX | {"counts": [[400, 90, 25], [25, 400, 25], [25, 25, 400]]})
    assert compared(lab)["labels"]["checked"] == 50
    assert compared(lab)["best_id"] > first


def test_a_withdrawn_sheet_does_not_count_until_it_is_restored(lab, sheet):
    fill(lab, sheet, 0, 30)
    counted = compared(lab)["best"]
    lab.create(f"{sheet['path']}withdraw/")
    assert compared(lab)["labels"] is None
    assert lab.post(f"{sheet['path']}labels/", labels={sheet["ids"][40]: "?"}).status_code == 400
    lab.create(f"{sheet['path']}restore/")
    assert compared(lab)["best"] == counted
    assert not set(sheet["ids"]) & set(lab.create("sheets/", proteome="cell", size=500)["labels"])


def test_a_reference_counts_as_known_only_while_a_curator_says_so(lab):
    before = compared(lab)["best"]
    add(lab, "ref@1", dict(list(TRUTH.items())[:540]))
    assert compared(lab)["best"] == before
    assert "not an experimental" in lab.post("known-references/", proteome="cell", version="good@1").json()["detail"]
    known = lab.create("known-references/", proteome="cell", version="ref@1")
    assert lab.create("known-references/", proteome="cell", version="ref@1") == known
    for name in CLASSES:
        assert 0.3 <= compared(lab)["best"][name]["low"] < compared(lab)["best"][name]["high"] <= 0.4
    assert set(lab.create("sheets/", proteome="cell", size=60)["labels"]) == set(list(TRUTH)[540:])

    lab.client.delete(f"/api/v1/known-references/{known['id']}/")
    work()
    assert compared(lab)["best"] == before


def test_only_a_curator_changes_the_files_of_a_reference_that_counts_as_known(lab, contributor):
    number = add(contributor, "ref@1", dict(list(TRUTH.items())[:540]))
    lab.create("known-references/", proteome="cell", version="ref@1")
    before, other = compared(lab)["best"], {"other.csv": table(dict.fromkeys(TRUTH, "Nucleus"))}
    (replacing,) = contributor.upload(other, proteome="cell", version="ref@1")
    assert (replacing["asks"], compared(lab)["best"]) == ("curator", before)
    refused = contributor.post(f"prediction-sets/{number}/withdraw/", reason="a test")
    assert refused.status_code == 403 and "counts as known" in refused.json()["detail"]

    lab.create(f"prediction-sets/{number}/withdraw/", reason="a test")
    (following,) = contributor.upload(other, proteome="cell", version="ref@1")
    assert "counts as known" in following["error"]
    page = Visitor(lab).read(f"distributions/proteome/{Proteome.objects.get().pk}/narrowing/")
    assert "counts as known Choose" in page


def test_a_coarser_scheme_that_is_added_later_has_the_labels_too(lab, contributor, sheet):
    fill(lab, sheet, 0, 100)
    before, fine = compared(lab), [one["name"] for one in lab.read("schemes/localization/")["classes"]]
    groups = {"localization": {name: "in" if name == "Nucleus" else "out" for name in fine}}
    contributor.create("schemes/", slug="later", name="Later", classes=[{"name": "in"}, {"name": "out"}], groups=groups)
    assert compared(lab, scheme="later")["best"]["in"] == pytest.approx(before["best"]["Nucleus"])
    assert compared(lab) == before
    history = lab.read("proteomes/cell/best/", scheme="later")["history"]
    assert history[-2]["ended"] == lab.read(f"best-estimates/{before['best_id']}/")["created"]


def test_a_rule_or_a_choice_of_versions_does_not_move_an_estimate_with_labels(lab, sheet):
    add(lab, "fair@1", CALLS["fair@1"])
    fill(lab, sheet, 0, 100)
    before = compared(lab)["best"]
    lab.create(
        "ensembles/", slug="both", name="Both", method="rule", rule="Nucleus if good = Nucleus and fair = Nucleus"
    )
    found = lab.read("proteomes/cell/class/", name="Nucleus")
    assert found["scheme"] == "both"
    assert found["best"] == pytest.approx(before["Nucleus"])
    chosen = compared(lab, versions="good@1")
    assert (chosen["best"], chosen["notes"][0]["code"]) == (before, "best-of-all")
    assert not compared(lab)["notes"]


def test_labels_that_no_longer_fit_the_calls_are_left_out_with_a_note(lab, sheet):
    fill(lab, sheet, 0, 20)
    add(lab, "good@2", {f"renamed{id}": label for id, label in CALLS["good@1"].items()})
    now = compared(lab)
    assert now["labels"] is None
    assert "20 sampled proteins are no longer among the predictions" in now["notes"][0]["message"]


def test_a_job_that_was_overtaken_stores_nothing_old(lab, sheet, monkeypatch):
    from distributions.jobs import compare

    ok(lab.post(f"{sheet['path']}labels/", labels={sheet["ids"][0]: "Nucleus"}))
    slow, compute = claim(), compare.best_estimates

    def overtaken(proteome):
        monkeypatch.undo()
        old = compute(proteome)
        fill(lab, sheet, 1, 10)
        return old

    monkeypatch.setattr(compare, "best_estimates", overtaken)
    run(slow)
    work()
    assert compared(lab)["labels"]["checked"] == 10


def test_a_sheet_does_not_speak_for_proteins_that_came_after_it(curator):
    """The tool calls everything in the first chunk Nucleus, and is always wrong. On the second it is right."""
    first = {f"A{number}": "Nucleus" for number in range(500)} | {"A500": "Cytoplasm"}
    add(curator, "good@1", first)
    curator.add_matrix("good@1", **MATRIX)
    sheet = curator.create("sheets/", proteome="cell", size=200)
    curator.create(f"sheets/{sheet['id']}/labels/", labels=dict.fromkeys(sheet["labels"], "Cytoplasm"))
    alone = compared(curator)["best"]

    later = {f"B{number}": "Nucleus" for number in range(500)}
    both = add(curator, "good@1", first | later)
    now = compared(curator)
    assert now["best"]["Nucleus"]["low"] <= 0.5 <= now["best"]["Nucleus"]["high"] + 0.02
    assert now["best"]["Nucleus"]["fraction"] == pytest.approx(0.5, abs=0.1)
    assert (now["labels"]["checked"], now["notes"][0]["code"]) == (200, "sample-of-part")
    assert len(curator.read("proteomes/cell/forecast/")["forecast"]) == 5

    curator.create(f"prediction-sets/{both}/withdraw/", reason="a test")
    assert compared(curator)["best"] == alone


def test_a_sheet_does_not_speak_for_proteins_that_were_known_when_it_was_drawn(lab):
    add(lab, "ref@1", dict(list(TRUTH.items())[:400]))
    known = lab.create("known-references/", proteome="cell", version="ref@1")
    sheet = lab.create("sheets/", proteome="cell", size=150)
    lab.create(f"sheets/{sheet['id']}/labels/", labels=dict.fromkeys(sheet["labels"], "Nucleus"))
    assert not compared(lab)["notes"]
    lab.client.delete(f"/api/v1/known-references/{known['id']}/")
    work()
    nucleus = compared(lab)["best"]["Nucleus"]
    assert nucleus["low"] < (200 + 400 / 3) / 600 < nucleus["high"] < 0.7


def test_a_new_model_of_labels_alone_computes_best_estimates_again(lab, sheet, monkeypatch):
    follow_release(shipped())
    fill(lab, sheet, 0, 50)
    before = compared(lab)
    # If this moves, raise BEST_VERSION.
    pinned = protcensus.correct(pd.Series(CALLS["good@1"]), sample=dict(list(TRUTH.items())[:50])).best["Nucleus"]
    assert (best.BEST_VERSION, pinned.fraction, pinned.high) == (
        "1",
        *(pytest.approx(x, abs=1e-3) for x in (0.356, 0.447)),
    )

    monkeypatch.setattr(checked, "MIX_WORTH", 50)
    monkeypatch.setattr(best, "BEST_VERSION", "99")
    for _ in range(2):
        follow_release(shipped())
        work()
    after, stored = compared(lab), lab.read("proteomes/cell/best/")["history"][-1]
    assert (after["results"], after["best_id"]) == (before["results"], stored["id"])
    assert (stored["cause"], stored["software"]["estimators"]["best"]) == ("Began to use the estimators best 99", "99")
    assert lab.read(f"best-estimates/{before['best_id']}/")["shares"] == before["best"] != after["best"]
