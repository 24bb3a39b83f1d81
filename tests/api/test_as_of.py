"""Every call, asked later with `as_of`, answers what it answered on the day."""

import pytest
from django.core.files.storage import default_storage
from django.utils import timezone
from drf_spectacular.generators import SchemaGenerator

from distributions.jobs.housekeeping import tidy
from distributions.models import StoredFile
from tests.lab import PAPER, attached, calls_table, ok, work
from tests.studies import MEMBERS, add, done, edit, simulated, table

pytestmark = pytest.mark.slow

TRUTH, CALLS = simulated(60)


class Diary:
    """Notes what some calls answer at each step of a lab's life."""

    def __init__(self, lab, *paths):
        self.lab, self.paths, self.entries = lab, list(paths), []

    def ask(self, path, **query):
        address = f"/api/v1/{path}{'&' if '?' in path else '?'}page_size=1000"
        response = self.lab.client.get(address + "".join(f"&{name}={value}" for name, value in query.items()))
        assert response.status_code in (200, 400, 404, 409), path
        # A call about something that is not there may word that in another way for the past.
        return response.json() if response.status_code == 200 else response.status_code

    def note(self, *new_paths):
        work()
        self.paths += new_paths
        self.entries.append((timezone.now().isoformat(), {path: self.ask(path) for path in self.paths}))

    def check(self):
        for step, (moment, answers) in enumerate(self.entries):
            for path, answer in answers.items():
                assert self.ask(path, as_of=moment) == answer, f"{path} after step {step}"
        # Otherwise today's answer would pass for every day's.
        unchanged = [path for path in self.paths if len({str(one[path]) for _, one in self.entries if path in one}) < 2]
        assert unchanged == []


def delete(lab, path):
    assert lab.client.delete(f"/api/v1/{path}").status_code == 204


def test_the_registrys_entries(lab):
    diary = Diary(
        lab,
        *("organisms/", "organisms/algae/", "schemes/", "schemes/shape/", "predictors/?scheme=shape"),
        *("predictors/shaper/", "versions/?predictor=shaper", "versions/shaper@1/", "label-rules/?label=ROUND"),
        *("proteomes/?name=pond", "proteomes/?organism=algae", "proteomes/pond/", "events/"),
    )
    diary.note()
    lab.create("organisms/", slug="algae", name="Algae", parent="plants")
    lab.create("schemes/", slug="shape", name="Shape", classes=[{"name": "ball"}, {"name": "rod"}], organisms=["algae"])
    lab.add_version("shaper@1", "shape", organisms=["algae"])
    rule = lab.create("label-rules/", version="shaper@1", scheme="shape", label="round", classes=["ball"])["id"]
    lab.create("proteomes/", slug="pond", name="A pond", organism="algae")
    diary.note(f"label-rules/{rule}/")
    edit(lab, "organisms/algae/", name="Green algae", parent=None)
    edit(lab, "schemes/shape/", organisms=["plants", "fungi"])
    edit(lab, "predictors/shaper/", organisms=[], citation="None yet")
    edit(lab, "versions/shaper@1/", released="2020-02-29", schemes=["shape"])
    edit(lab, f"label-rules/{rule}/", classes=["rod"])
    edit(lab, "proteomes/pond/", name="A lake", organism="fungi", size=10)
    diary.note()
    for path in ("proteomes/pond/", "versions/shaper@1/", "predictors/shaper/", "schemes/shape/", "organisms/algae/"):
        delete(lab, path)
    diary.note()
    lab.create("organisms/", slug="algae", name="Other algae")
    diary.note()
    diary.check()


def test_uploads_and_what_needs_attention(lab):
    place = {"proteome": "cell", "version": "tool@1"}
    diary = Diary(lab, "attention/", "batches/", "uploads/", "uploads/?status=failed", "prediction-sets/")
    diary.paths += ["prediction-sets/?status=current", "prediction-sets/?status=superseded", "results/", "jobs/"]
    diary.note()
    first = lab.add_set(calls_table(membrane=3, other=6, odd=1), **place)
    (unnamed,) = lab.upload({"unnamed.csv": calls_table(membrane=4, other=6)}, proteome="cell")
    (junk,), _ = (lab.upload({name: ""}, **place) for name in ("junk.csv", "mended.csv"))
    lab.add_set("class,count\nSP,3\nOTHER,7\n", proteome="cell", version="signalp@5.0")
    diary.note(f"prediction-sets/{first}/", f"prediction-sets/{first}/result/")
    lab.create("label-rules/", version="tool@1", scheme="membrane", label="odd", classes=["other"])
    assert lab.post("attention/dismiss/", upload=junk["id"]).status_code == 204
    diary.note()
    second = lab.create(f"uploads/{unnamed['id']}/retry/", version="tool@1")["uploads"][0]["id"]
    edit(lab, "proteomes/cell/", organism="human")
    diary.note()
    lab.create(f"prediction-sets/{lab.read(f'uploads/{second}/')['prediction_sets'][0]}/withdraw/", reason="a slip")
    diary.note()
    lab.upload({"mended.csv": calls_table(membrane=3, other=6, odd=1)}, **place)
    lab.create("proteomes/", slug="other", name="Another")
    lab.create(f"prediction-sets/{first}/move/", proteome="other", reason="a slip")
    diary.note()
    diary.check()
    kinds = {kind for _, answers in diary.entries for kind, queue in answers["attention/"].items() if queue["count"]}
    assert kinds >= {"failed_uploads", "unmapped_labels", "need_organism", "need_matrix"}


def test_a_batch_that_had_not_ended(lab):
    number = ok(lab.send({"calls.csv": calls_table(membrane=3), "empty.csv": ""}, proteome="cell", version="tool@1"))
    then = timezone.now().isoformat()
    work()
    batch = lab.read(f"batches/{number['id']}/", as_of=then)
    assert batch["status"] == "running"
    assert [(upload["status"], upload["error"]) for upload in batch["uploads"]] == [("running", "")] * 2
    assert (
        lab.read("uploads/", status="failed", as_of=then)["count"] == 0 < lab.read("uploads/", status="failed")["count"]
    )


def test_matrices_and_their_review(lab, contributor):
    lab.create("label-rules/", version="tool@1", scheme="membrane", label="TM", classes=["membrane"])
    rule = lab.create("label-rules/", version="tool@1", scheme="membrane", label="maybe", classes=["membrane"])["id"]
    lab.add_set(calls_table(TM=30, maybe=10, other=60), proteome="cell", version="tool@1")
    lab.create("versions/", predictor="tool", version="2")
    lab.add_set(calls_table(membrane=35, other=65), proteome="cell", version="tool@2")
    first = lab.add_matrix("tool@1")["id"]
    counts = {"predicted": ["TM", "maybe", "other"], "counts": [[400, 20], [50, 80], [50, 1400]]}
    draft = contributor.add_matrix("tool@1", **PAPER | counts, supersedes=first, organisms=["animals"])["id"]
    diary = Diary(lab, "attention/", "matrices/?predictor=tool", "matrices/?status=draft", "pins/", "leaderboards/")
    diary.paths += [f"matrices/{number}/{call}" for number in (first, draft) for call in ("", "review/")]
    diary.paths += [f"matrices/{draft}/performance/", "predictors/tool/history/", "predictors/tool/performance/"]
    diary.note()
    edit(lab, "proteomes/cell/", organism="human")
    diary.note()
    edit(lab, f"label-rules/{rule}/", classes=["other"])
    edit(lab, "versions/tool@2/", linked_to="tool@1")
    diary.note()
    pin = lab.create("pins/", proteome="cell", matrix=first)["id"]
    diary.note(f"pins/{pin}/", "pins/?proteome=cell")
    delete(lab, f"pins/{pin}/")
    lab.create(f"matrices/{draft}/approve/")
    diary.note()
    lab.create(f"matrices/{draft}/retract/", reason="a slip")
    diary.note()
    diary.check()
    reviews = [answers[f"matrices/{draft}/review/"] for _, answers in diary.entries]
    assert len({str(review["moves"]) for review in reviews if review["moves"]}) >= 3


def test_comparisons(lab):
    def id_map(text):
        ok(lab.client.post("/api/v1/proteomes/cell/id-map/", {"file": attached("ids.csv", text)}, format="multipart"))

    for ref, start in (("tool@1", 0), ("tool@2", 0), ("rival@1", 100)):
        if ref != "tool@1":
            lab.add_version(ref)
        lab.add_matrix(ref)
        lab.add_set(calls_table(start, membrane=30 + len(ref) + int(ref[-1]), other=60), proteome="cell", version=ref)
    id_map("".join(f"P{number},P{number + 100}\n" for number in range(90)))
    calls = ("comparison/", "comparison/?shared=true", "class/?name=membrane", "changed-calls/?a=tool@1&b=rival@1")
    diary = Diary(lab, *(f"proteomes/cell/{call}" for call in (*calls, "schemes/", "timeline/")))
    diary.note()
    edit(lab, "versions/tool@1/", released="2021-01-01")
    edit(lab, "versions/tool@2/", released="2020-01-01")
    diary.note()
    id_map("".join(f"P{number},P{189 - number}\n" for number in range(90)))
    diary.note()
    tidy()
    assert all(default_storage.exists(file.name) for file in StoredFile.objects.all())
    diary.check()


def test_studies(lab):
    sets = {ref: add(lab, ref, calls) for ref, calls in (CALLS | {"ref@1": TRUTH}).items()}
    reference, kinds = sets["ref@1"], ("benchmarks", "validations", "member-choices", "ensembles")
    diary = Diary(lab, "attention/", *(f"{kind}/" for kind in kinds))
    diary.note()
    done(lab, "validations/", reference=reference)
    done(lab, "benchmarks/", reference=reference, predictions=sets["good@1"], name="Simulated")
    done(lab, "member-choices/", reference=reference)
    done(lab, "ensembles/", reference=reference, slug="all", name="All", method="vote", members=MEMBERS)
    paths = [f"{kind}/{lab.read(f'{kind}/')['results'][0]['id']}/" for kind in kinds]
    diary.note(*paths)
    for ref in MEMBERS:
        add(lab, ref, {"A": "odd" if ref == "good@1" else "Nucleus", "B": "Cytoplasm"}, "new")
    rule = lab.create("label-rules/", version="ref@1", scheme="localization", label="Nucleus", classes=["Cytoplasm"])
    diary.note()
    delete(lab, f"label-rules/{rule['id']}/")
    lab.create("label-rules/", version="good@1", scheme="localization", label="odd", classes=["Nucleus"])
    diary.note()
    lab.upload({"later.csv": table(CALLS["weak@1"])}, proteome="cell", version="fair@1")
    lab.create(f"prediction-sets/{reference}/withdraw/", reason="another species")
    diary.note()
    lab.create(f"{paths[-1]}retire/", reason="in doubt")
    lab.create(f"matrices/{lab.read(paths[0])['matrix']}/retract/", reason="in doubt")
    diary.note()
    diary.check()
    assert [answers["attention/"]["doubts"]["count"] for _, answers in diary.entries] == [0, 0, 4, 0, 3, 1]


@pytest.mark.django_db
def test_every_reading_call_takes_it():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    reads = {path: calls["get"].get("parameters", ()) for path, calls in paths.items() if "get" in calls}
    assert [path for path, parameters in reads.items() if "as_of" not in [one["name"] for one in parameters]] == []


def test_before_anything_was_there(lab):
    for path in ("attention/", "versions/tool@1/", f"matrices/{lab.add_matrix('tool@1')['id']}/review/"):
        assert lab.get(path, as_of="2001-01-01").status_code == 404
    assert lab.read("versions/", as_of="2001-01-01")["count"] == 0
    assert "is not a date" in lab.get("versions/", as_of="soon").json()["detail"]
    assert "is it 'as_of'" in lab.get("matrices/", asof="2001-01-01").json()["detail"]


@pytest.mark.parametrize("name", ["since", "as_of"])
def test_any_offset_from_utc_is_taken(lab, name):
    assert lab.get("events/", **{name: "2001-01-01T00:00:00+22:58"}).status_code == 200
    assert lab.get("events/", **{name: "0001-01-01T00:00:00+22:58"}).status_code == 400
