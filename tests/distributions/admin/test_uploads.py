import io
import zipfile

import openpyxl
import pytest

from distributions.models import PredictionSet, Proteome, Upload
from tests.distributions.test_repairs import GFF
from tests.lab import attached, calls_table, work
from tests.visitor import Visitor

CALLS = calls_table(membrane=30, other=70)
TWO_METHODS = "id,Tool 1,second\n" + "".join(f"P{n},membrane,other\n" for n in range(5))


@pytest.fixture
def visitor(lab, contributor):
    return Visitor(contributor)


def retry_address(filename):
    return f"distributions/upload/{Upload.objects.filter(filename=filename).last().pk}/retry/"


def answer(visitor, filename, **answers):
    """Sends the form for a second try as it was offered, but for the answers."""
    form = visitor.get(retry_address(filename)).context["form"]
    return visitor.do(
        retry_address(filename), **{field.name: field.value() or "" for field in form if field.value()} | answers
    )


def current():
    rows = PredictionSet.objects.filter(status="current")
    return {(row.proteome.slug, row.version.ref): row.proteins for row in rows}


def test_a_file_for_a_new_proteome_leads_to_its_result(visitor):
    fields = {"place": "new", "name": "My yeast", "organism": "fungi", "size": 100, "version": "tool@1"}
    page = visitor.get(visitor.upload({"calls.csv": CALLS}, **fields))
    row = PredictionSet.objects.get()
    assert (row.proteome.name, row.proteome.organism.slug, row.proteome.size) == ("My yeast", "fungi", 100)
    assert page.context["onward"][0] == "See the result"
    assert visitor.get(page.context["onward"][1]).status_code in (200, 302)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"place": "new", "name": "Cell", "organism": "fungi"}, "There is a proteome of this name"),
        ({"place": "new", "name": "???", "organism": "fungi"}, "cannot name a proteome"),
        ({"place": "new", "name": "Other"}, "Choose its organism"),
        ({"place": "existing"}, "Choose a proteome"),
        ({"place": "manifest"}, "or send a manifest"),
        ({"place": "existing", "proteome": "cell", "uploads": []}, "at least one file"),
    ],
)
def test_a_missing_answer_stores_nothing(visitor, fields, cause):
    assert cause in visitor.refused("upload/", **{"uploads": [attached("calls.csv", CALLS)]} | fields)
    assert (Upload.objects.count(), Proteome.objects.count()) == (0, 1)


def test_files_go_by_their_names_or_by_a_manifest(visitor):
    visitor.upload({"a.csv": CALLS, "b.csv": CALLS}, place="each", version="tool@1")
    manifest = attached("list.csv", "file,proteome,version\nx.csv,c,tool@1\n")
    visitor.upload({"x.csv": CALLS}, place="manifest", manifest=manifest)
    assert current() == {(slug, "tool@1"): 100 for slug in "abc"}
    fields = {
        "place": "manifest",
        "manifest": attached("list.csv", "nothing,here\n"),
        "uploads": attached("x.csv", CALLS),
    }
    assert "list.csv: a manifest needs a header" in visitor.refused("upload/", **fields)


def test_progress_is_polled_only_while_there_is_work(visitor, lab):
    fields = {"place": "existing", "proteome": "cell", "version": "tool@1"}
    address = visitor.post("upload/", uploads=attached("calls.csv", CALLS), **fields).url
    assert "Reading: 0 of 1 file done" in visitor.read(address)
    assert "No worker is running" in visitor.read(address)
    assert b"every 700ms" in visitor.get(address).content
    work()
    assert b"every 700ms" not in visitor.get(address).content


@pytest.mark.parametrize("version", ["", "tool@1"])
def test_the_columns_of_a_table_are_matched_to_versions(visitor, lab, version):
    lab.add_version("rival@2")
    page = visitor.read(visitor.upload({"both.csv": TWO_METHODS}, version=version))
    assert "Say which is which" in page
    assert "`" not in page
    form = visitor.get(retry_address("both.csv")).context["form"]
    assert [form[name].value() for name in form.columns] == ["tool@1", ""]
    assert "at least one column" in visitor.refused(retry_address("both.csv"), proteome="cell")
    assert "Compare the methods" in visitor.read(answer(visitor, "both.csv", column_1="rival@2"))
    counts = {row.version.ref: row.label_counts for row in PredictionSet.objects.all()}
    assert counts == {"tool@1": {"membrane": 5}, "rival@2": {"other": 5}}


def test_plain_tables_sent_together_are_joined_only_when_ticked(visitor, lab):
    lab.add_version("rival@2")
    files = {"one.csv": CALLS, "more.csv": calls_table(100, other=20), "rival.csv": calls_table(200, other=7)}
    assert "Say what made it" in visitor.read(visitor.upload(files))
    assert "still waiting" in visitor.read(answer(visitor, "rival.csv"))
    answer(visitor, "one.csv", version="tool@1", together=[Upload.objects.get(filename="more.csv").pk])
    assert current() == {("cell", "tool@1"): 120, ("cell", "rival@2"): 7}
    assert lab.read("attention/")["failed_uploads"]["count"] == 0


@pytest.mark.parametrize(("existing", "proteins"), [("add", 110), ("replace", 10)])
def test_a_much_smaller_run_is_added_or_replaces(visitor, existing, proteins):
    visitor.upload({"whole.csv": CALLS}, version="tool@1")
    chunks = {"a.csv": calls_table(100, other=5), "b.csv": calls_table(105, other=5)}
    assert "Add or replace" in visitor.read(visitor.upload(chunks, version="tool@1"))
    assert "required" in visitor.refused(retry_address("a.csv"), proteome="cell", version="tool@1")
    answer(visitor, "a.csv", existing=existing)
    assert current() == {("cell", "tool@1"): proteins}


def test_a_chunk_is_not_tried_again_before_the_others_have_ended(visitor):
    visitor.upload({"a.csv": CALLS, "b.csv": calls_table(100, other=5)})
    Upload.objects.filter(filename="b.csv").update(step="unread")
    response = visitor.post(retry_address("a.csv"), proteome="cell", version="tool@1")
    assert (response.status_code, Upload.objects.count()) == (400, 2)


def test_a_second_try_creates_the_proteome_under_its_own_name(visitor):
    visitor.upload({"Baker yeast.csv": CALLS}, place="each", organism="fungi")
    answer(visitor, "Baker yeast.csv", version="tool@1")
    proteome = PredictionSet.objects.get().proteome
    assert (proteome.name, proteome.organism.slug) == ("Baker yeast", "fungi")


def test_a_damaged_archive_can_be_tried_again_once(visitor):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("calls.csv", CALLS)
    visitor.upload({"run.zip": packed.getvalue().replace(b"P10,", b"P11,")}, version="tool@1")
    address = retry_address(Upload.objects.filter(step="failed").exclude(file=None).first().filename)
    assert visitor.get(address).status_code == 200
    assert visitor.do(address) == visitor.do(address)


def test_an_unknown_label_is_mapped_on_the_spot(visitor, lab):
    address = visitor.upload({"calls.csv": calls_table(membrane=5, soluble_ish=3, dunno=2)}, version="tool@1")
    assert "“dunno”, “soluble_ish”" in visitor.read(address)
    page = f"labels/tool@1/membrane/?next={address}"
    commonest, rarest = visitor.get(page).context["form"].fields
    assert "at least one label" in visitor.refused(page)
    assert visitor.do(page, **{commonest: "other", rarest: "no call"}) == address
    result = lab.result(PredictionSet.objects.get().pk)
    assert (result["uncalled"], result["estimates"]["raw"]["other"]["fraction"]) == (2, 3 / 8)
    assert "See the result" in visitor.read(address)


def test_ones_own_set_is_moved_and_withdrawn_with_a_reason(visitor, lab, contributor, viewer):
    lab.create("proteomes/", slug="right", name="The right one")
    contributor.add_set(calls_table(other=9), proteome="right", version="tool@1")
    visitor.upload({"calls.csv": CALLS}, version="tool@1")
    move = f"distributions/predictionset/{PredictionSet.objects.first().pk}/move/?proteome=right"
    assert "The right one already has calls of tool@1, from calls.csv. Choose one." in visitor.read(move)
    visitor.do(f"{move}&existing=replace", reason="a slip")
    assert current() == {("right", "tool@1"): 100}
    withdraw = f"distributions/predictionset/{PredictionSet.objects.first().pk}/withdraw/"
    assert "required" in visitor.refused(withdraw)
    assert "Withdrawn by test-contributor" in visitor.read(visitor.do(withdraw, reason="a bad run"))
    assert current() == {("right", "tool@1"): 9}
    theirs = lab.add_set(CALLS, proteome="cell", version="tool@1")
    assert visitor.post(f"distributions/predictionset/{theirs}/withdraw/", reason="mine").status_code == 403
    assert Visitor(viewer).get("upload/").status_code == 403


def two_sheets():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for sheet, proteins in ((book.active, 2), (book.create_sheet("Second run"), 3)):
        for row in [["id", "location"], *([f"P{n}", "membrane"] for n in range(proteins))]:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def test_a_workbooks_sheet_is_named_on_a_second_try(visitor, lab):
    assert "Name the sheet" in visitor.read(visitor.upload({"runs.xlsx": two_sheets()}, version="tool@1"))
    answer(visitor, "runs.xlsx", sheet="Second run")
    assert current() == {("cell", "tool@1"): 3}

    (failed,) = lab.upload({"runs.xlsx": two_sheets()}, proteome="cell", version="tool@1", existing="replace")
    lab.create(f"uploads/{failed['id']}/retry/", options={"sheet": "Sheet"})
    assert current() == {("cell", "tool@1"): 2}


def test_the_form_sets_the_readers_options(visitor):
    visitor.upload({"runs.xlsx": two_sheets()}, version="tool@1", sheet="Second run")
    assert current() == {("cell", "tool@1"): 3}

    references = {
        "uniprot.tsv": "Entry\tSubcellular location [CC]\nP1\tSUBCELLULAR LOCATION: Nucleus {ECO:0000250}.\n"
        "P2\tSUBCELLULAR LOCATION: Nucleus {ECO:0000269|PubMed:1}.\n",
        "atlas.tsv": "Gene\tGene name\tReliability\tMain location\n"
        "G1\tA\tApproved\tCytosol\nG2\tB\tSupported\tCytosol\n",
    }
    for name, options, uncalled in (("strict", {}, 1), ("lenient", {"evidence": "any", "reliability": "approved"}, 0)):
        visitor.upload(references, place="new", name=name, organism="human", **options)
        assert [row.uncalled for row in PredictionSet.objects.filter(proteome__slug=name)] == [uncalled] * 2


def test_each_chunk_shows_its_own_part_of_the_set(visitor):
    chunks = {"a.csv": "id,location\nP1,other\nP2,other\n", "b.csv": "id,location\nP3,membrane\n"}
    page = visitor.read(visitor.upload(chunks, version="tool@1"))
    assert "2 of the set's 3 proteins" in page and "1 of the set's 3 proteins" in page


def test_the_proteins_that_were_run_are_given_at_once_or_on_a_second_try(visitor):
    def fasta(proteins):
        return attached("run.fasta", "".join(f">P{number}\nMKT\n" for number in range(proteins)))

    new = {"place": "new", "organism": "human"}
    visitor.upload({"hits.gff3": GFF}, name="number", proteins=12, **new)
    visitor.upload({"hits.gff3": GFF}, name="fasta", fasta=fasta(10), **new)
    for name, given in (("late-number", {"proteins": 9}), ("late-fasta", {"fasta": fasta(8)})):
        assert "Say which proteins were run" in visitor.read(visitor.upload({"hits.gff3": GFF}, name=name, **new))
        answer(visitor, "hits.gff3", **given)
    sets = PredictionSet.objects.order_by("pk").values_list("proteins", "has_ids")
    assert list(sets) == [(12, False), (10, True), (9, False), (8, True)]
    both = {"uploads": attached("hits.gff3", GFF), "name": "both", "proteins": 12, "fasta": fasta(10)}
    assert "not both" in visitor.refused("upload/", **both, **new)
