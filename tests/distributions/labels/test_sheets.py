"""Filling in, undoing and moving sheets, over REST and in the admin. All data is simulated."""

import io

import pandas as pd
import pytest
from django.utils import timezone

from distributions.models import Proteome, SheetLabel, Upload
from tests.distributions.labels.helpers import CALLS, TRUTH, compared, fill
from tests.lab import Member, attached, ok, work
from tests.studies import CLASSES, add
from tests.visitor import Visitor, text_of


def downloaded(member, sheet):
    return pd.read_csv(io.BytesIO(member.get(f"{sheet['path']}download/").content), dtype=str)


def upload(member, sheet, table):
    file = attached("sheet.csv", table.to_csv(index=False))
    response = member.client.post(f"/api/v1/{sheet['path']}labels/", {"file": file}, format="multipart")
    work()
    return response


def wrong(id):
    return CLASSES[CLASSES.index(TRUTH[id]) - 1]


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
