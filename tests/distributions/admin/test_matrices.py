import csv
import io

import openpyxl
import pytest
from django.urls import reverse

from distributions.models import Pin, Proteome
from distributions.services.results.review import SETS_PER_PAGE
from predictors.models import ConfusionMatrix
from predictors.services.exporting import export_registry
from tests.lab import PAPER, attached, calls_table
from tests.visitor import Visitor, text_of

ADD = "predictors/confusionmatrix/add/"
FORM = {"version": "tool@1", "benchmark": "simulated", "source": "a test", "reason": "a slip"}
BARE = "\tmembrane\tother\nmembrane\t4950\t50\nother\t1500\t13500\n"
BETTER = [[4950, 500], [50, 14500]]


def page_of(number, action="change"):
    return f"predictors/confusionmatrix/{number}/{action}/"


def shares(result):
    return {name: share["fraction"] for name, share in result["estimates"][result["default"]].items()}


@pytest.fixture
def number(lab):
    return lab.add_set(calls_table(membrane=320, other=680), proteome="cell", version="tool@1")


def test_a_matrix_is_saved_only_as_it_was_previewed(lab, contributor):
    visitor, before = Visitor(contributor), ConfusionMatrix.objects.count()
    assert "does not say which way round" in visitor.refused(ADD, **FORM, text=BARE)
    preview = visitor.post(ADD, version="tool@1", text=BARE, rows="observed")
    assert "1,500 that are truly “other” were predicted as “membrane”" in text_of(preview)
    seen = preview.context["previewed"]
    assert "changed since its preview" in visitor.refused(ADD, **FORM, text=BARE, rows="predicted", save=seen)
    assert "required" in visitor.refused(ADD, version="tool@1", text=BARE, rows="observed", save=seen)
    assert visitor.post(f"{ADD}?download=performance.csv", **FORM, text=BARE, rows="observed", save=seen).streaming
    assert ConfusionMatrix.objects.count() == before
    visitor.do(ADD, **FORM, text=BARE, rows="observed", save=seen, independent="True", organisms=["fungi"])
    row = ConfusionMatrix.objects.last()
    assert (row.counts, row.status, row.independent) == (PAPER["counts"], "draft", True)
    assert row.organisms.get().slug == "fungi"


def test_a_workbook_lands_in_the_box(lab):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["observed\\predicted", "membrane", "other"], ["membrane", 4950, 50], ["other", 1500, 13500]):
        book.active.append(row)
    book.save(content)
    preview = Visitor(lab).post(ADD, **FORM, file=attached("table.xlsx", content.getvalue())).context
    Visitor(lab).do(ADD, **FORM, text=preview["form"]["text"].value(), save=preview["previewed"])
    row = ConfusionMatrix.objects.last()
    assert (row.counts, row.status, row.independent) == (PAPER["counts"], "approved", None)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "Paste the matrix"),
        ({"text": "predicted\\observed,membrane,odd\nmembrane,1,2\nodd,3,4"}, "matches 'odd'. Rename it"),
        ({"text": "predicted\\observed,membrane,other\nmembrane,1,-2\nother,3,4"}, "negative"),
    ],
)
def test_a_bad_matrix_is_explained(lab, fields, cause):
    assert cause in Visitor(lab).refused(ADD, **FORM, **fields, save="anything")


def test_a_correction_starts_from_exactly_the_old_matrix(curator):
    visitor = Visitor(curator)
    for row in ConfusionMatrix.objects.filter(status="approved")[::6]:
        form = visitor.get(ADD, supersedes=row.pk).context["form"]
        fields = {field.name: field.value() for field in form if field.value() is not None}
        again = visitor.post(ADD, **fields).context["form"]
        assert not again.errors
        assert (again.matrix, again.cleaned_data["independent"]) == (row.value(), row.independent)


def test_the_review_foretells_approval_and_retraction_exactly(lab, contributor, number):
    first = lab.add_matrix("tool@1")["id"]
    draft = contributor.add_matrix("tool@1", counts=BETTER, supersedes=first)["id"]
    visitor, before = Visitor(lab), shares(lab.result(number))
    review = lab.read(f"matrices/{draft}/review/")
    assert [(cell["before"], cell["after"]) for cell in review["changed_cells"]] == [(1500, 500), (13500, 14500)]
    assert visitor.table(page_of(draft), download="difference.csv")[1] == ["membrane", "other", "1500", "500", "-1000"]
    assert "Results that would move" in visitor.read(page_of(draft))
    assert Visitor(contributor).post(page_of(draft, "approve")).status_code == 403

    visitor.do(page_of(draft, "approve"))
    after = shares(lab.result(number))
    assert after != before
    (move,) = review["moves"]
    for when, expected in (("before", before), ("after", after)):
        assert {share["name"]: share[when] for share in move["shares"]} == expected

    (back,) = lab.read(f"matrices/{draft}/review/")["moves"]
    assert {share["name"]: share["after"] for share in back["shares"]} == before
    assert "required" in visitor.refused(page_of(draft, "retract"))
    assert "a typing slip" in visitor.read(visitor.do(page_of(draft, "retract"), reason="a typing slip"))
    assert lab.result(number)["matrix"] == back["matrix_after"] == first
    assert "Only a draft can be approved" in visitor.refused(page_of(draft, "approve"))


def test_a_curator_sees_what_would_move_before_saving(lab, number):
    first, visitor = lab.add_matrix("tool@1")["id"], Visitor(lab)
    before = shares(lab.result(number))
    fields = FORM | {"text": BARE.replace("1500", "500"), "rows": "observed", "supersedes": first}
    seen = visitor.post(ADD, **fields).context["previewed"]
    # Overlap with training changes the numbers, so they are shown again.
    fields["independent"] = "False"
    again = visitor.post(ADD, **fields, save=seen)
    assert all(words in text_of(again) for words in ("changed since its preview", "would move", "this one"))
    assert lab.result(number)["matrix"] == first
    content = b"".join(visitor.post(f"{ADD}?download=moves.csv", **fields).streaming_content).decode()
    foretold = list(csv.DictReader(io.StringIO(content)))

    visitor.do(ADD, **fields, save=again.context["previewed"])
    after = shares(lab.result(number))
    assert after != before
    for when, expected in (("now", before), ("afterwards", after)):
        assert {row["Class"]: float(row[f"Share {when} (fraction)"]) for row in foretold} == expected


def test_cleared_fields_stay_cleared_and_no_origin_is_claimed(lab, number):
    facts = {"organisms": ["fungi"], "mode": "fast", "independent": True, "origin": "published"}
    corrected = lab.add_matrix("tool@1", **facts)["id"]
    visitor, fields = Visitor(lab), FORM | {"text": BARE, "rows": "observed", "supersedes": corrected}
    preview = visitor.post(ADD, **fields).context
    assert {row[6] for row in preview["moves"].rows} == {"this one"}
    assert "required" in visitor.refused(ADD, **fields | {"reason": ""}, save=preview["previewed"])
    visitor.do(ADD, **fields, save=preview["previewed"])
    saved = lab.read(f"matrices/{lab.result(number)['matrix']}/")
    assert [saved[name] for name in facts] == [[], "", None, ""]
    assert not visitor.get(ADD).context["form"]["origin"].value()
    assert "published" not in visitor.read(visitor.get(reverse("admin:set_result", args=[number])).url)


def test_over_rest_a_correction_keeps_what_it_leaves_out_and_loses_what_it_empties(lab):
    facts = {"organisms": ["fungi"], "mode": "fast", "independent": True, "measured": "2020-01-01"}
    kept = lab.add_matrix("tool@1", supersedes=lab.add_matrix("tool@1", **facts)["id"])
    assert {name: kept[name] for name in facts} == facts
    empty = {"organisms": [], "mode": "", "independent": None, "measured": None}
    cleared = lab.add_matrix("tool@1", supersedes=kept["id"], counts=BETTER, reason="a slip", **empty)
    assert {name: cleared[name] for name in facts} == empty
    event = lab.read("events/")["results"][0]
    assert event["summary"].startswith(f"Corrected matrix {kept['id']} with matrix {cleared['id']}")
    assert (event["reason"], event["changes"]["other called membrane"]) == ("a slip", [1500, 500])
    assert event["changes"]["organisms"] == [["fungi"], []]


def test_correcting_an_older_matrix_does_not_displace_a_newer(lab, number):
    older, newer = lab.add_matrix("tool@1")["id"], lab.add_matrix("tool@1", counts=BETTER)["id"]
    fields = FORM | {"text": BARE, "rows": "observed", "supersedes": older}
    assert "No result would move" in text_of(Visitor(lab).post(ADD, **fields))
    for source in ("a better citation", "the best citation"):
        older = lab.add_matrix("tool@1", supersedes=older, source=source)["id"]
        assert lab.result(number)["matrix"] == newer
    assert f"It is not used for A cell. Matrix {newer} goes first: it is the newest" in Visitor(lab).read(
        page_of(older)
    )
    exported = [entry.matrix.counts for entry in export_registry()[0].matrices.values() if entry.version == "tool@1"]
    assert exported[-1] == tuple(map(tuple, BETTER))


@pytest.mark.parametrize(
    ("ref", "counts"),
    [("yloc@1", [[10, 1, 1], [1, 10, 1], [1, 1, 10]]), ("loctree@2", [[0] * 3, [0] * 3, [20, 30, 50]])],
)
def test_a_small_or_one_sided_benchmark_leaves_the_shipped_matrix_in_use(curator, ref, counts):
    curator.create("proteomes/", slug="man", name="Man", organism="human")
    number = curator.add_set(calls_table(Cytoplasm=40, Nucleus=40, Extracellular=20), proteome="man", version=ref)
    before, names = curator.result(number), ["Cytoplasm", "Nucleus", "Extracellular"]
    facts = {"organisms": ["human"], "independent": True, "measured": "2026-01-01"}
    small = curator.add_matrix(ref, predicted=names, observed=names, counts=counts, **facts)
    assert (small["status"], curator.result(number)) == ("approved", before)
    assert "goes first: its benchmark has far more proteins" in Visitor(curator).read(page_of(small["id"]))
    assert "It is used for Man: of the 2 matrices" in Visitor(curator).read(page_of(before["matrix"]))


def test_a_double_click_saves_one_matrix(lab, number):
    visitor, fields = Visitor(lab), FORM | {"text": BARE, "rows": "observed"}
    fields |= visitor.opened(ADD) | {"save": visitor.post(ADD, **fields).context["previewed"]}
    assert visitor.do(ADD, **fields) == visitor.do(ADD, **fields)
    assert lab.read("matrices/", version="tool@1")["count"] == 1


def test_a_mode_that_the_tool_lacks_is_refused(curator):
    fields = FORM | {"version": "tmhmm@2.0", "mode": "quick"}
    assert "has no mode 'quick'" in Visitor(curator).refused(ADD, **fields, text=BARE, rows="observed")
    assert "has no mode 'quick'" in curator.post("matrices/", **fields, **PAPER).json()["detail"]


def test_a_draft_that_another_correction_overtook_can_only_be_turned_down(lab, contributor):
    first, visitor = lab.add_matrix("tool@1")["id"], Visitor(lab)
    draft = contributor.add_matrix("tool@1", counts=BETTER, supersedes=first)["id"]
    unrelated = contributor.add_matrix("tool@1")["id"]
    opened = visitor.opened(page_of(unrelated))
    lab.add_matrix("tool@1", supersedes=first)
    assert "changed after you opened" in visitor.refused(page_of(unrelated, "approve"), **opened)
    page = visitor.read(page_of(draft))
    assert "already superseded" in page
    assert "Approve" not in page
    assert visitor.get(visitor.do(page_of(draft, "retract"), reason="overtaken")).context["status"] == "turned down"
    assert lab.read("events/")["results"][0]["summary"].startswith("Turned down matrix")
    assert visitor.read("predictors/confusionmatrix/", status__exact="retracted").count("turned down") == 1
    log = visitor.read("predictors/event/")
    assert f"Drafted matrix {draft} (tool@1 on simulated), to correct matrix {first}" in log
    assert (log.count("Drafted matrix"), log.count("Corrected matrix")) == (2, 1)


def test_correcting_a_pinned_matrix_tells_of_the_pin(lab, number):
    first, visitor = lab.add_matrix("tool@1")["id"], Visitor(lab)
    for _ in range(2):
        visitor.do("distributions/pin/add/", matrix=first, proteome="cell")
    assert visitor.read("predictors/event/").count("Pinned matrix") == 1
    fields = FORM | {"text": BARE, "rows": "observed", "supersedes": first}
    assert "stays in use for tool@1 on A cell" in text_of(visitor.post(ADD, **fields))
    assert "still uses matrix" not in visitor.read("")
    correction = lab.add_matrix("tool@1", supersedes=first, counts=BETTER)["id"]
    assert f"on A cell still uses matrix {first}" in visitor.read("")
    assert "pin this one instead" in visitor.read(page_of(correction))
    visitor.do("distributions/pin/add/", matrix=correction, proteome="cell")
    assert lab.read("attention/")["outdated_pins"]["count"] == 0


def test_the_csv_of_moves_covers_every_page(lab, contributor):
    files = {f"p{n}.csv": calls_table(membrane=3, other=7 + n) for n in range(SETS_PER_PAGE + 2)}
    lab.upload(files, proteome_per_file=True, version="tool@1")
    draft, visitor = contributor.add_matrix("tool@1")["id"], Visitor(lab)

    def results(address):
        return [row[0] for row in visitor.table(address, download="moves.csv")[1:] if "membrane" in row]

    assert "1 to 10 of the 12" in visitor.read(page_of(draft))
    listed = results(page_of(draft))
    assert len(listed) == len(set(listed)) == len(files)
    visitor.do(page_of(draft, "approve"))
    assert results(page_of(draft, "retract")) == listed


def test_a_pinned_result_does_not_move(lab, contributor, number):
    first, visitor = lab.add_matrix("tool@1")["id"], Visitor(lab)
    assert Visitor(contributor).post("distributions/pin/add/", matrix=first, proteome="cell").status_code == 403
    assert "for tool@1 on A cell" in visitor.read(visitor.do("distributions/pin/add/", matrix=first, proteome="cell"))
    draft = contributor.add_matrix("tool@1", counts=BETTER)["id"]
    assert "No result would move" in visitor.read(page_of(draft))
    visitor.do(page_of(draft, "approve"))
    assert lab.result(number)["matrix"] == first
    visitor.do(f"distributions/pin/{Pin.objects.get().pk}/unpin/")
    assert lab.result(number)["matrix"] == draft


def test_a_correction_keeps_what_a_table_cannot_state_and_its_preview_knows(lab, number):
    facts = {"on_request": True, "several": {"membrane|other": 20}}
    first, visitor = lab.add_matrix("tool@1", **facts)["id"], Visitor(lab)
    second = lab.add_matrix("tool@1", supersedes=first, counts=BETTER)
    assert {name: second[name] for name in facts} == facts
    form = visitor.get(ADD, supersedes=second["id"]).context["form"]
    fields = {field.name: field.value() for field in form if field.value() is not None} | {"reason": "use it"}
    assert all(
        words in text_of(visitor.post(ADD, **fields)) for words in ("only where it is pinned", "No result would")
    )
    del fields["on_request"]
    visitor.do(ADD, **fields, save=visitor.post(ADD, **fields).context["previewed"])
    assert lab.read(f"matrices/{lab.result(number)['matrix']}/")["several"] == facts["several"]


def test_forms_opened_earlier_do_not_replace_a_pin_or_an_id_map_or_remove_new_calls(lab):
    visitor, cell = Visitor(lab), f"distributions/proteome/{Proteome.objects.get(slug='cell').pk}/"
    pin = {"matrix": lab.add_matrix("tool@1")["id"], "proteome": "cell"}

    def id_map():
        return {"file": attached("map.csv", "P1,A\nP2,B\n")}

    forms = ["distributions/pin/add/", f"{cell}id-map/", f"{cell}remove/"]
    opened = [visitor.opened(address) for address in forms]
    visitor.do(forms[0], **pin)
    visitor.do(forms[1], **id_map())
    lab.add_set(calls_table(membrane=3, other=7), proteome="cell", version="tool@1")
    for address, hidden, fields in zip(forms, opened, [pin, id_map(), {}], strict=True):
        assert "changed after you opened" in visitor.refused(address, **hidden, **fields)


def test_a_decision_that_cannot_be_taken_offers_no_form(lab, contributor):
    visitor, first = Visitor(lab), lab.add_matrix("tool@1")["id"]
    draft = contributor.add_matrix("tool@1", supersedes=first)["id"]
    second = lab.add_matrix("tool@1", supersedes=first, counts=BETTER)["id"]
    assert "its correction stays in use" in visitor.read(page_of(first, "retract"))
    assert "is already superseded" in text_of(visitor.get(page_of(draft, "approve")))
    visitor.do(page_of(second, "retract"), reason="a slip")
    for action, cause in (("retract", "is already retracted"), ("approve", "Only a draft can be approved")):
        response = visitor.get(page_of(second, action))
        assert response.status_code == 400
        assert cause in text_of(response)
