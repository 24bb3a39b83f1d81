"""Best estimates, sheets and known references in the service. All data is simulated."""

import io

import pandas as pd
import pytest
from django.utils import timezone

import protcensus
from distributions.models import BestEstimate, Job, Proteome, SheetLabel, Upload
from distributions.queue.running import claim, run
from distributions.services.results import best
from distributions.services.results.upgrades import follow_release
from distributions.stats import checked
from predictors.catalogue import shipped
from tests.lab import Member, attached, ok, work
from tests.studies import CLASSES, add, simulated, table
from tests.visitor import Visitor, text_of

TRUTH, CALLS = simulated(600)
MATRIX = {"predicted": CLASSES, "observed": CLASSES, "counts": [[250, 25, 25], [25, 251, 25], [25, 25, 252]]}


@pytest.fixture
def lab(curator):
    add(curator, "good@1", CALLS["good@1"])
    curator.add_matrix("good@1", **MATRIX)
    return curator


@pytest.fixture
def sheet(lab):
    made = lab.create("sheets/", proteome="cell", size=100)
    return made | {"path": f"sheets/{made['id']}/", "ids": list(made["labels"])}


def compared(lab, proteome="cell", **query):
    return lab.read(f"proteomes/{proteome}/comparison/", **query)


def fill(member, sheet, start, end):
    return member.create(f"{sheet['path']}labels/", labels={id: TRUTH[id] for id in sheet["ids"][start:end]})


def downloaded(member, sheet):
    return pd.read_csv(io.BytesIO(member.get(f"{sheet['path']}download/").content), dtype=str)


def upload(member, sheet, table):
    file = attached("sheet.csv", table.to_csv(index=False))
    response = member.client.post(f"/api/v1/{sheet['path']}labels/", {"file": file}, format="multipart")
    work()
    return response


def wrong(id):
    return CLASSES[CLASSES.index(TRUTH[id]) - 1]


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


def test_people_with_old_copies_do_not_overwrite_each_other(lab, contributor, sheet):
    other, ids = Member("contributor", "other"), sheet["ids"]
    contributor.create(f"{sheet['path']}labels/", labels={ids[0]: wrong(ids[0]), ids[1]: "?"})
    copy = downloaded(other, sheet)
    contributor.create(f"{sheet['path']}labels/", labels={ids[0]: TRUTH[ids[0]], ids[2]: TRUTH[ids[2]]})
    copy.loc[[1, 4], "class"] = [TRUTH[ids[1]], TRUTH[ids[4]].lower()]
    assert ok(upload(other, sheet, copy))["kept"] == [ids[0]]
    assert ok(upload(other, sheet, copy))["changed"] == 0
    now = lab.read(sheet["path"])
    assert list(now["labels"].values())[:5] == [*(TRUTH[id] for id in ids[:3]), "", TRUTH[ids[4]]]
    assert now["progress"] == {"checked": 4, "unsettled": 1, "left": 95}

    copy.loc[[2, 5], "class"] = [wrong(ids[2]), TRUTH[ids[5]]]
    for member in (other, lab):
        refused = upload(member, sheet, copy)
        assert refused.status_code == 409
        assert f"'{ids[2]}' is {TRUTH[ids[2]]} by test-contributor" in refused.json()["detail"]
    assert lab.read(sheet["path"]) == now
    seen = {"labels": {ids[2]: wrong(ids[2])}, "before": {ids[2]: TRUTH[ids[2]]}}
    assert other.post(f"{sheet['path']}labels/", **seen).status_code == 409
    overruled = lab.create(f"{sheet['path']}labels/", **seen)
    assert other.post(f"{sheet['path']}undo/", event=overruled["event"]).status_code == 403
    lab.create(f"{sheet['path']}undo/", event=overruled["event"])
    assert lab.read(sheet["path"])["labels"] == now["labels"]


@pytest.mark.parametrize(("column", "text"), [("id", "nobody"), ("class", "Nuclaus")])
def test_what_does_not_match_is_named_and_nothing_is_stored(lab, sheet, column, text):
    copy = downloaded(lab, sheet).assign(**{"class": "Nucleus"})
    copy.loc[7, column] = text
    assert f"'{text}'" in upload(lab, sheet, copy).json()["detail"]
    assert not SheetLabel.objects.exists()


def test_a_class_that_the_organism_lacks_is_refused_unless_it_stood_there_already(lab, sheet):
    first, second, third, *_ = sheet["ids"]
    lab.create(f"{sheet['path']}labels/", labels={first: "Plastid"})
    ok(lab.patch("proteomes/cell/", organism="human"))
    refused = lab.post(f"{sheet['path']}labels/", labels={second: "Nucleus", third: "chloroplast|Nucleus"})
    assert f"lacks 'Plastid', which is written for '{third}'" in refused.json()["detail"]
    assert lab.create(f"{sheet['path']}labels/", labels={first: "Plastid", second: "Nucleus"})["changed"] == 1


def test_the_change_log_keeps_a_protein_s_id_as_it_is(curator):
    add(curator, "good@1", {f"{id}_HUMAN": label for id, label in CALLS["good@1"].items()})
    sheet = curator.create("sheets/", proteome="cell", size=1)
    (id,) = sheet["labels"]
    curator.create(f"sheets/{sheet['id']}/labels/", labels={id: "Nucleus"})
    assert f"{id}: Nucleus" in Visitor(curator).read("predictors/event/")


def test_who_may_do_what(lab, contributor, viewer, sheet):
    assert contributor.post("sheets/", proteome="cell").status_code == 403
    assert contributor.post(f"{sheet['path']}withdraw/").status_code == 403
    assert contributor.post("known-references/", proteome="cell", version="good@1").status_code == 403
    assert viewer.post(f"{sheet['path']}labels/", labels={}).status_code == 403
    assert Visitor(viewer).post(f"distributions/sheet/{sheet['id']}/change/", **{"first-0": "?"}).status_code == 403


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


def test_in_the_admin(lab, contributor):
    curator, checker = Visitor(lab), Visitor(contributor)
    proteome = f"distributions/proteome/{Proteome.objects.get().pk}"
    assert "400 checks" in checker.read(f"{proteome}/narrowing/")
    address = curator.do(f"{proteome}/start-sheet/", size=30)
    assert "good@1" not in checker.read(address)

    checker.do(address, **{"first-0": "Nucleus", "second-0": "Cytoplasm", "first-1": "", "first-2": "?"})
    assert "1 checked, 2 unsettled, 27 to go" in checker.read(address)
    assert "from good 1 and 1 checked protein" in checker.read(f"{proteome}/change/")
    refused = curator.post(address, **{"first-0": "Mitochondrion", "first-5": "Nucleus"})
    assert "is Cytoplasm|Nucleus by test-contributor" in text_of(refused)
    assert b'<option value="Nucleus" selected>' in refused.content.partition(b'name="first-5"')[2]
    stored = curator.read(f"distributions/bestestimate/{compared(lab)['best_id']}/change/")
    assert "3 were drawn at random" in stored

    checker.do(address.replace("change", f"undo/{SheetLabel.objects.first().event_id}"))
    assert "0 checked, 0 unsettled, 30 to go" in checker.read(address)
    assert "Undid 2 rows of sheet" in curator.read("predictors/event/")

    add(lab, "ref@1", TRUTH)
    choice = {"references": [Proteome.objects.get().sets.first().version_id]}
    assert "33.3%" in text_of(curator.post(f"{proteome}/known/", preview="", **choice))
    assert compared(lab)["labels"] is None
    curator.do(f"{proteome}/known/", **choice)
    assert compared(lab)["labels"]["known"] == 600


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


def test_a_sheet_says_when_its_calls_have_gone(lab, sheet):
    address = f"distributions/sheet/{sheet['id']}/change/"
    assert "count for nothing" not in Visitor(lab).read(address)
    assert "have it withdrawn too" in Visitor(lab).read(f"distributions/upload/{Upload.objects.get().pk}/withdraw/")
    lab.create(f"prediction-sets/{compared(lab)['results'][0]['prediction_set']}/withdraw/", reason="a test")
    assert "count for nothing" in Visitor(lab).read(address)


def test_a_sheet_is_uploaded_withdrawn_restored_and_undone_in_the_admin(lab, contributor, sheet):
    address, before = f"distributions/sheet/{sheet['id']}/", compared(lab)["best"]
    filled = "id,class\n" + "".join(f"{id},{TRUTH[id]}\n" for id in sheet["ids"])
    Visitor(contributor).do(f"{address}upload/", file=attached("sheet.csv", filled))
    checked = compared(lab)["best"]
    assert checked != before
    assert Visitor(contributor).post(f"{address}withdraw/").status_code == 403
    for step, expected in [("withdraw", before), ("restore", checked)] * 2:
        Visitor(lab).do(f"{address}{step}/")
        assert compared(lab)["best"] == expected
    Visitor(contributor).do(f"{address}undo/{lab.read(sheet['path'])['saves'][0]['event']}/")
    assert compared(lab)["best"] == before


def test_the_sheet_of_a_removed_proteome_still_names_it(lab, sheet):
    lab.create(f"uploads/{Upload.objects.get().pk}/withdraw/", reason="a test")
    assert lab.client.delete("/api/v1/proteomes/cell/").status_code == 204
    now = timezone.now().isoformat()
    assert lab.read(sheet["path"], as_of=now)["proteome"] == lab.read(sheet["path"])["proteome"] == "cell"
    assert lab.read("proteomes/", as_of=now)["results"] == []


def test_a_sheet_follows_its_run_to_another_proteome_and_back(lab, sheet):
    fill(lab, sheet, 0, 50)
    before, then, upload = compared(lab), timezone.now().isoformat(), Upload.objects.get().pk
    lab.create("proteomes/", slug="other", name="Other")
    assert "goes with them" in Visitor(lab).read(f"distributions/upload/{upload}/move/?proteome=other")
    lab.create(f"uploads/{upload}/move/", proteome="other", reason="a test")
    moved = compared(lab, "other")
    assert (moved["best"], moved["labels"], moved["notes"]) == (before["best"], before["labels"], [])
    assert compared(lab, as_of=then) == before
    assert lab.read(sheet["path"], as_of=then)["proteome"] == "cell"

    # Another organism's proteins may have the same ids.
    right = add(lab, "good@1", CALLS["weak@1"])
    assert compared(lab)["labels"] is None
    lab.create(f"prediction-sets/{right}/withdraw/", reason="a test")
    lab.create(f"uploads/{upload}/undo/", reason="a test")
    assert (compared(lab)["best"], lab.read(sheet["path"])["proteome"]) == (before["best"], "cell")


def test_a_sheet_goes_with_the_last_of_its_files_and_only_at_a_curators_word(lab, contributor):
    first = compared(lab)["results"][0]["prediction_set"]
    lab.add_version("fair@1", "localization")
    second = add(contributor, "fair@1", CALLS["fair@1"])
    sheet = lab.create("sheets/", proteome="cell", size=20)
    lab.create(f"sheets/{sheet['id']}/labels/", labels={id: TRUTH[id] for id in sheet["labels"]})
    lab.create("proteomes/", slug="other", name="Other")
    move = {"proteome": "other", "reason": "a test"}
    (stays,) = lab.create(f"prediction-sets/{first}/move/", **move, preview=True)["sheets"]
    lab.create(f"prediction-sets/{first}/move/", **move)
    assert not stays["follows"] and "stays with cell" in stays["message"]
    assert (compared(lab)["labels"]["checked"], compared(lab, "other")["labels"]) == (20, None)

    assert "take a sheet" in contributor.post(f"prediction-sets/{second}/move/", **move).json()["detail"]
    lab.create(f"prediction-sets/{second}/move/", **move)
    assert compared(lab, "other")["labels"]["checked"] == 20
