"""Undoing and mending over REST. The run is simulated, in chunks of 50, 50 and 14 proteins."""

from collections import Counter

import pytest
from django.utils import timezone

from distributions.models import Job, Part, PredictionSet, StoredFile
from tests.distributions.test_batches import current, signalp, statuses, tarred, zipped
from tests.lab import Member, attached, calls_table, ok, work
from tests.studies import add, done, simulated

HERE = {"proteome": "cell", "version": "tool@1"}
RUN = {
    "y1.csv": calls_table(membrane=10, other=40),
    "y2.csv": calls_table(50, membrane=20, other=30),
    "y3.csv": calls_table(100, membrane=4, other=10),
}
Y1, Y2, Y3 = RUN.values()
STRAY = calls_table(500, membrane=45, other=5)
BROKEN = Y2 + "P99"


def holds(proteome="cell"):
    return current(proteome).get("tool@1", 0)


def ids(uploads):
    return [upload["id"] for upload in uploads]


def repair(member, upload, action, **fields):
    holdings = member.create(f"uploads/{upload}/{action}/", reason="a test", **fields)["holdings"]
    return {one["proteome"]: one["proteins"] for one in holdings}


def mend(member, upload, content, name="mended.csv"):
    batch = ok(member.client.post(f"/api/v1/uploads/{upload}/mend/", {"file": attached(name, content)}))
    work()
    return member.read(f"batches/{batch['id']}/")["uploads"]


def waiting(member):
    return [one["filename"] for one in member.read("attention/")["failed_uploads"]["first"]]


@pytest.fixture
def human(lab):
    lab.create("proteomes/", slug="human", name="Human")


@pytest.mark.parametrize("in_one_drop", [False, True])
def test_a_stray_chunk_moves_alone_and_back(lab, human, in_one_drop):
    if not in_one_drop:
        lab.upload(RUN, **HERE)
    *_, stray = ids(lab.upload((RUN if in_one_drop else {}) | {"h.csv": STRAY}, existing="add", **HERE))
    preview = ok(lab.post(f"uploads/{stray}/move/", proteome="human", preview=True))
    assert [(one["proteins_before"], one["proteins"], one["files"]) for one in preview["holdings"]] == [
        (164, 114, list(RUN)),
        (0, 50, ["h.csv"]),
    ]
    assert (preview["done"], holds(), holds("human")) == (False, 164, 0)
    then = timezone.now().isoformat()
    assert repair(lab, stray, "move", proteome="human") == {"cell": 114, "human": 50}
    (result,) = lab.read("proteomes/cell/comparison/")["results"]
    assert result["estimates"]["raw"]["membrane"]["fraction"] == 34 / 114
    assert lab.read("proteomes/cell/comparison/", as_of=then)["results"][0]["proteins"] == 164
    for expected in ((164, 0), (114, 50)):
        repair(lab, stray, "undo")
        assert (holds(), holds("human")) == expected


def test_a_moved_chunk_joins_the_run_that_is_there(lab, human):
    lab.upload({"y1.csv": Y1, "y2.csv": Y2}, **HERE)
    (stray,) = ids(lab.upload({"y3.csv": Y3}, proteome="human", version="tool@1"))
    assert "Say `add`" in lab.post(f"uploads/{stray}/move/", proteome="cell", reason="so").json()["detail"]
    assert repair(lab, stray, "move", proteome="cell", existing="add") == {"human": 0, "cell": 114}
    row = PredictionSet.objects.current().get()
    assert [one["filename"] for one in lab.read("uploads/", prediction_set=row.pk)["results"]] == list(RUN)[::-1]
    assert len(lab.get(f"prediction-sets/{row.pk}/calls/").getvalue().splitlines()) == 1 + 114


@pytest.mark.parametrize("files", [{"y1.csv": Y1, "y2.csv": Y2}, {"both.csv": Y1 + Y2.partition("\n")[2]}])
def test_chunks_that_are_sent_again_are_duplicates(lab, files):
    lab.upload(RUN, **HERE)
    assert (set(statuses(lab.upload(files, **HERE)).values()), holds()) == ({"duplicate"}, 114)


@pytest.mark.parametrize(
    "files", [{"t.csv": "class,count\nmembrane,30\nother,84\n"}, {"y1.csv": Y1, "y2.csv": calls_table(50, other=50)}]
)
def test_totals_or_a_run_that_lacks_a_chunk_replace_only_when_told(lab, files):
    lab.upload(RUN, **HERE)
    asked = lab.upload(files, **HERE)
    assert ({one["asks"] for one in asked}, holds()) == ({"existing"}, 114)
    batch = lab.create(f"uploads/{asked[0]['id']}/retry/", existing="replace")
    notice = lab.read(f"batches/{batch['id']}/")["uploads"][0]["notice"]
    assert notice == "It replaced the 114 proteins of y1.csv and 2 more."


def test_a_new_run_says_what_it_replaced_and_can_be_taken_back(lab):
    _, y2, _ = ids(lab.upload(RUN, **HERE))
    (new,) = lab.upload({"new.csv": calls_table(other=110)}, **HERE)
    assert "114 proteins of y1.csv" in new["notice"]
    assert repair(lab, y2, "withdraw") == {"cell": 110}
    assert repair(lab, new["id"], "withdraw") == {"cell": 64}
    assert repair(lab, y2, "restore") == {"cell": 114}
    assert "not withdrawn" in lab.post(f"uploads/{y2}/restore/", reason="twice").json()["detail"]
    assert repair(lab, new["id"], "restore") == {"cell": 110}


@pytest.mark.parametrize(("action", "fields"), [("withdraw", {}), ("move", {"proteome": "human"})])
def test_a_chunk_that_was_added_to_a_wrong_replacement_joins_the_run_before(lab, human, action, fields):
    lab.upload({"y1.csv": Y1, "y2.csv": Y2}, **HERE)
    (wrong,) = ids(lab.upload({"h.csv": STRAY}, existing="replace", **HERE))
    lab.upload({"y3.csv": Y3}, existing="add", **HERE)
    preview = ok(lab.post(f"uploads/{wrong}/{action}/", preview=True, **fields))["holdings"][0]
    assert (preview["proteins_before"], preview["proteins"], preview["files"]) == (64, 114, list(RUN))
    repair(lab, wrong, action, **fields)
    assert [holds(), *(repair(lab, wrong, "undo")["cell"] for _ in range(2))] == [114, 64, 114]


def test_a_chunk_that_calls_the_same_proteins_anew_stays_in_the_new_run(lab):
    lab.upload(RUN, **HERE)
    (first,) = ids(lab.upload({"new1.csv": calls_table(other=50)}, existing="replace", **HERE))
    lab.upload({"new2.csv": calls_table(50, other=50)}, existing="add", **HERE)
    assert repair(lab, first, "withdraw") == {"cell": 50}


def test_no_withdrawal_adds_a_chunk_to_someone_else_s_run(lab, contributor):
    lab.upload({"y1.csv": Y1}, **HERE)
    (kept,) = ids(contributor.upload({"h.csv": STRAY}, **HERE))
    (wrong,) = ids(lab.create(f"uploads/{kept}/retry/", existing="replace")["uploads"])
    contributor.upload({"y3.csv": Y3}, existing="add", **HERE)
    assert contributor.post(f"uploads/{wrong}/withdraw/", reason="mine").status_code == 403
    assert repair(lab, wrong, "withdraw") == {"cell": 64}


@pytest.mark.parametrize("how", ["mend", "same name", "other name"])
def test_a_mended_chunk_brings_the_others_along(lab, how):
    files = {f"run/{name}": content for name, content in (RUN | {"y2.csv": BROKEN}).items()}
    uploads = lab.upload({"run.zip": zipped(files)}, **HERE)
    assert [one["asks"] for one in uploads] == ["chunk", "", "chunk"]
    if how == "mend":
        (failed_too,) = mend(lab, uploads[1]["id"], BROKEN + "9")
        mend(lab, failed_too["id"], Y2)
    elif how == "same name":
        lab.upload({"y2.csv": Y2}, **HERE)
    else:
        (asked,) = lab.upload({"fixed.csv": Y2}, **HERE)
        assert (asked["asks"], holds()) == ("mends", 0)
        lab.create(f"uploads/{asked['id']}/retry/", mends=uploads[1]["id"])
    assert (holds(), waiting(lab), Part.objects.count()) == (114, [], 3)


@pytest.mark.parametrize("second_try", [{"y2.csv": BROKEN + "9"}, RUN | {"y2.csv": BROKEN}])
def test_a_chunk_that_failed_twice_is_mended_once(lab, second_try):
    lab.upload(RUN | {"y2.csv": BROKEN}, **HERE)
    (again,) = ids(one for one in lab.upload(second_try, **HERE) if one["filename"] == "y2.csv")
    assert [one["status"] for one in mend(lab, again, Y2)] == ["done"] * 3
    assert (holds(), waiting(lab)) == (114, [])


def test_a_run_waits_until_all_its_broken_chunks_are_mended(lab):
    first, second, _ = ids(lab.upload(RUN | {"y1.csv": Y1 + "P49", "y2.csv": BROKEN}, **HERE))
    again = {one["filename"]: one["id"] for one in mend(lab, first, Y1)}
    assert holds() == 0 and again["y2.csv"] != second
    mend(lab, again["y2.csv"], Y2)
    assert (holds(), waiting(lab)) == (114, [])


def test_a_duplicate_is_not_taken_for_a_mend(lab):
    lab.upload({"y1.csv": Y1}, **HERE)
    lab.upload({"y2.csv": BROKEN, "y3.csv": Y3}, existing="add", **HERE)
    assert statuses(lab.upload({"again.csv": Y1}, **HERE)) == {"again.csv": "duplicate"}


def test_another_tool_s_file_of_the_same_name_is_no_mend(lab):
    lab.upload(RUN | {"y2.csv": BROKEN}, **HERE)
    lab.upload({"y2.csv": signalp(range(5))}, proteome="cell")
    assert current() == {"signalp@6.0": 5}


def test_a_chunk_that_is_given_up_on_holds_back_no_retry(lab):
    first, broken, _ = ids(lab.upload(RUN | {"y2.csv": BROKEN}, **HERE))
    assert lab.post("attention/dismiss/", upload=broken).status_code == 204
    lab.create(f"uploads/{first}/retry/")
    assert (holds(), waiting(lab)) == (64, [])


@pytest.mark.parametrize("files", [{"a.csv": Y1, "b.csv": BROKEN}, {"a.csv": Y1}])
def test_a_manifest_s_broken_or_missing_file_is_mended_where_it_said(lab, files):
    manifest = "file,proteome,organism,group\na.csv,cell,,\nb.csv,Strain B,yeast,mutants\n"
    _, failed = ids(lab.upload({"all.zip": zipped(files)}, manifest=manifest, version="tool@1"))
    mend(lab, failed, Y2)
    made = lab.read("proteomes/strain-b/")
    assert (made["name"], made["organism"], made["group"]) == ("Strain B", "yeast", "mutants")
    assert (holds("strain-b"), waiting(lab)) == (50, [])


def test_a_stored_file_is_mended_where_it_is_now_and_never_counts_beside_its_mend(lab, human):
    totals = "class,count\nmembrane,{}\nother,10\n".format
    _, wrong = ids(lab.upload({"a.csv": totals(1), "b.csv": totals(2)}, **HERE))
    (mended,) = mend(lab, wrong, totals(20))
    assert (holds(), mended["notice"]) == (41, "It replaced the 12 proteins of b.csv.")
    assert repair(lab, mended["id"], "withdraw") == {"cell": 11}
    assert repair(lab, mended["id"], "restore") == {"cell": 41}
    assert repair(lab, wrong, "restore") == {"cell": 23}
    repair(lab, wrong, "move", proteome="human")
    mend(lab, wrong, totals(5))
    assert (holds(), holds("human")) == (11, 15)


def test_a_mend_that_is_broken_leaves_the_stored_file(lab):
    _, y2, _ = ids(lab.upload(RUN, **HERE))
    (failed,) = mend(lab, y2, BROKEN)
    assert (failed["status"], holds()) == ("failed", 114)
    mend(lab, failed["id"], calls_table(50, other=45))
    assert holds() == 109


def test_a_benchmark_is_cleared_when_its_file_is_restored(lab):
    truth, calls = simulated(60)
    sets = {"reference": add(lab, "ref@1", truth), "predictions": add(lab, "good@1", calls["good@1"])}
    done(lab, "benchmarks/", name="Simulated", **sets)
    (upload,) = lab.read(f"prediction-sets/{sets['reference']}/")["uploads"]
    for action, doubts in (("withdraw", 1), ("restore", 0)):
        repair(lab, upload, action)
        assert lab.read("attention/")["doubts"]["count"] == doubts
        assert ("matrix-in-doubt" in str(lab.result(sets["predictions"])["notes"])) == bool(doubts)


def test_adding_chunks_stores_each_once_and_counts_an_overlap_once(lab):
    for name, content in (RUN | {"overlap.csv": calls_table(110, Other=6)}).items():
        lab.upload({name: content}, existing="add", **HERE)
    row = PredictionSet.objects.current().get()
    assert (row.label_counts, row.combination_counts) == ({"other": 82, "membrane": 34},) * 2
    assert StoredFile.objects.count() == 2 * 4
    (conflict,) = lab.upload({"conflict.csv": calls_table(other=1)}, existing="add", **HERE)
    assert "one call in y1.csv and another in conflict.csv" in conflict["error"]


@pytest.mark.parametrize(
    ("slug", "name", "written", "goes_to"),
    [
        ("strain-pex3", "Strain PEX3", "Strain Δpex3", "strain-delta-pex3"),
        ("pex3", "pex3", "pex3+/-", "pex3-plus-minus"),
        ("strain-pex3", "Strain PEX3", "strain pex3", "strain-pex3"),
        ("sc", "Baker's yeast", "Baker's Yeast", "sc"),
        ("yeast-gem", "A model", "Yeast-GEM", "yeast-gem"),
        ("Yeast-GEM", "A model", "yeast gem", "Yeast-GEM"),
    ],
)
def test_a_name_means_its_own_proteome(lab, slug, name, written, goes_to):
    lab.create("proteomes/", slug=slug, name=name)
    (upload,) = lab.upload({"a.csv": Y1}, manifest=f"file,proteome\na.csv,{written}\n", version="tool@1")
    assert (upload["status"], upload["proteome"]) == ("done", goes_to)
    if "/" not in written:
        (again,) = lab.upload({f"{written}.csv": Y1}, proteome_per_file=True, version="tool@1")
        assert (again["status"], again["proteome"]) == ("duplicate", goes_to)


def test_a_name_that_could_be_another_proteome_s_is_refused(lab):
    for slug, name in (("strain-pex3", "Strain Δpex3"), ("one", "Twin"), ("two", "Twin")):
        lab.create("proteomes/", slug=slug, name=name)
    for written, cause in (("Strain PEX3", "would name the same proteome"), ("Twin", "'one' or 'two'")):
        assert cause in lab.send({"a.csv": Y1}, manifest=f"file,proteome\na.csv,{written}\n").json()["detail"]
    for written in ("strain-pex3", "Strain Δpex3"):
        assert lab.upload({"a.csv": Y1}, proteome=written, version="tool@1")[0]["proteome"] == "strain-pex3"


@pytest.mark.parametrize("pack", [None, zipped, tarred])
def test_a_manifest_is_found_among_the_files(lab, pack):
    files = {"a.csv": Y1, "list.tsv": "File\tProteome\na.csv\tfirst\nb.csv\tsecond\n", "b.csv": Y3}
    files = {"all": pack({f"run/{name}": text for name, text in files.items()})} if pack else files
    assert set(statuses(lab.upload(files, version="tool@1")).values()) == {"done"}
    assert (holds("first"), holds("second")) == (50, 14)


def test_a_manifest_is_never_read_as_calls(lab):
    (upload,) = lab.upload({"list.csv": "file,proteome\na.csv,membrane\n"}, **HERE)
    assert "this is a manifest" in upload["error"]


def test_a_proteome_made_by_mistake_is_removed_and_can_come_back(lab, contributor):
    (upload,) = ids(contributor.upload({"a.csv": Y1}, proteome="slip", organism="human", version="tool@1"))
    then, address = timezone.now().isoformat(), "/api/v1/proteomes/slip/"
    assert "withdraw or move its files" in contributor.client.delete(address).json()["detail"]
    repair(contributor, upload, "move", proteome="cell")
    assert Member("contributor", "colleague").client.delete(address).status_code == 403
    assert contributor.client.delete(address).status_code == 204
    assert [one["slug"] for one in lab.read("proteomes/")["results"]] == ["cell"]
    assert lab.read("proteomes/slip/", as_of=then)["organism"] == "human"
    assert lab.result(PredictionSet.objects.last().pk, as_of=then)["proteins"] == 50
    meanwhile = timezone.now().isoformat()
    assert repair(contributor, upload, "undo") == {"cell": 0, "slip": 50}
    assert [one["slug"] for one in lab.read("proteomes/", as_of=meanwhile)["results"]] == ["cell"]
    repair(contributor, upload, "withdraw")
    assert lab.client.delete(address).status_code == 204
    assert lab.create("proteomes/", slug="slip", name="Anew", organism="yeast") == lab.read("proteomes/slip/")


@pytest.mark.parametrize("fields", [{}, {"existing": "add"}, {"existing": "replace"}])
def test_someone_else_s_run_changes_only_when_a_curator_sends_the_file_on(lab, contributor, fields):
    theirs, *_ = ids(lab.upload(RUN, **HERE))
    (kept,) = contributor.upload({"mine.csv": STRAY}, **HERE, **fields)
    assert (kept["status"], kept["asks"], holds(), waiting(lab)) == ("failed", "curator", 114, ["mine.csv"])
    assert contributor.post(f"uploads/{theirs}/withdraw/", reason="no").status_code == 403
    batch = lab.create(f"uploads/{kept['id']}/retry/", existing="replace")
    assert (holds(), waiting(lab)) == (50, [])
    (mine,) = ids(lab.read(f"batches/{batch['id']}/")["uploads"])
    assert repair(contributor, mine, "withdraw") == {"cell": 114}
    assert contributor.post(f"uploads/{mine}/restore/", reason="no").status_code == 403


GFF = "##gff-version 3\n" + "".join(f"P{n}\tSignalP-6.0\tsignal_peptide\t1\t20\t0.99\t.\t.\t.\n" for n in range(3))


def test_a_file_of_hits_asks_which_proteins_were_run(lab, human):
    (asked,) = lab.upload({"hits.gff3": GFF}, proteome="cell")
    assert asked["asks"] == "proteins"
    lab.create(f"uploads/{asked['id']}/retry/", proteins=12)
    fasta = attached("run.fasta", "".join(f">P{number}\nMKT\n" for number in range(10)))
    lab.upload({"hits.gff3": GFF}, proteome="human", fasta=fasta)
    assert [(row.proteins, row.has_ids) for row in PredictionSet.objects.order_by("pk")] == [(12, False), (10, True)]
    both = lab.upload({"a.gff3": GFF, "b.gff3": GFF}, proteome_per_file=True, proteins=12)
    assert [one["asks"] for one in both] == ["proteins"] * 2


def test_proteomes_share_their_jobs_but_not_their_failures(lab):
    lab.create("proteomes/", slug="p7", name="A bacterium", organism="b-subtilis")
    files = {f"p{number}.csv": Y3 for number in range(30)}
    uploads = lab.upload(files, proteome_per_file=True, version="tool@1", organism="human")
    assert [one["filename"] for one in uploads if one["status"] != "done"] == ["p7.csv"]
    assert lab.read("results/")["count"] == 29
    Job.objects.all().delete()
    lab.upload(dict.fromkeys(files, Y1), proteome_per_file=True, version="tool@1", existing="add")
    assert Counter(Job.objects.values_list("kind", flat=True)) == {"read": 30, "file": 2, "refresh": 2}


def test_a_list_of_batches_does_not_grow_with_their_sizes(lab):
    number = ok(lab.send({f"{number}.csv": "x" for number in range(30)}, **HERE))["id"]
    (listed,) = lab.read("batches/")["results"]
    assert (listed["files"], len(listed["uploads"]), listed["status"]) == (30, 20, "queued")
    assert len(lab.read(f"batches/{number}/")["uploads"]) == 30
