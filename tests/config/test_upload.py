import json

import pytest

from distributions.cli import packing
from tests.config.running import answer, printed, refusal, run, write

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def token(service):
    return service.token("contributor")


@pytest.fixture
def upload(service, token, monkeypatch):
    monkeypatch.setenv("PROTCENSUS_TOKEN", token)
    return "upload", "--url", service.url


def helices(folder, name, *counts, first=0):
    """TMHMM's short output, for proteins with these numbers of helices."""
    topologies = {0: "o", 1: "i5-25o"}
    rows = (
        f"P{n}\tlen=99\tExpAA=1.00\tFirst60=0.00\tPredHel={count}\tTopology={topologies[count]}"
        for n, count in enumerate(counts, first)
    )
    return write(folder, name, *rows)


def test_chunks_become_one_result_with_the_same_numbers_as_offline(upload, tmp_path):
    helices(tmp_path, "1.txt", 1, 0, 0)
    helices(tmp_path, "more/2.txt", 0, first=3)
    arguments = *upload, tmp_path, "--proteome", "upload-chunks", "--organism", "human"
    (served,) = answer(*arguments)["results"]
    (offline,) = answer("correct", tmp_path, "--merge", "--organism", "human")["results"]
    assert (served["proteins"], served["estimates"]) == (4, offline["estimates"])
    again = printed(*arguments)
    assert "more/2.txt" in again and "duplicate" in again and "25.00%" in again


@pytest.mark.parametrize("limit", [20, 1000])
def test_many_files_are_one_batch_whether_or_not_a_request_takes_them(upload, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(packing, "FILES_PER_REQUEST", limit)
    for n in range(25):
        helices(tmp_path, f"{n}.txt", n % 2, first=n)
    batch = answer(*upload, tmp_path, "--proteome", f"upload-many-{limit}", "--organism", "human")
    assert (len(batch["uploads"]), [result["proteins"] for result in batch["results"]]) == (25, [25])


def test_a_manifest_names_files_within_the_folder(upload, tmp_path):
    helices(tmp_path, "a/out.txt", 1, 0)
    helices(tmp_path, "b/out.txt", 1, 0, 0)
    rows = "file,proteome,organism", "a/out.txt,upload-a,human", "b/out.txt,upload-b,yeast"
    batch = answer(*upload, tmp_path, "--manifest", write(tmp_path, "manifest.csv", *rows))
    assert {one["proteome"]: one["proteins"] for one in batch["results"]} == {"upload-a": 2, "upload-b": 3}
    assert [one["status"] for one in answer(*upload, tmp_path)["uploads"]] == ["duplicate"] * 2


def test_a_file_of_hits_takes_the_proteins_that_were_run(upload, tmp_path):
    write(tmp_path, "hits.gff3", "##gff-version 3", "P1\tSignalP-6.0\tsignal_peptide\t1\t20\t0.99\t.\t.\t.")
    arguments = *upload, tmp_path, "--proteome", "upload-hits", "--organism", "human"
    assert "--proteins" in run(*arguments)[2]
    assert answer(*arguments, "--proteins", "2")["results"][0]["proteins"] == 2
    shown = printed(*arguments, "--proteins", write(tmp_path, "run.fasta", *(f">P{n}\nMKT" for n in range(4))))
    assert "4 proteins" in shown and "It replaced the 2 proteins of hits.gff3." in shown


def test_a_bad_file_fails_the_command_but_not_the_other_files(upload, tmp_path):
    files = helices(tmp_path, "upload-good.txt", 1, 0), write(tmp_path, "upload-empty.txt")
    status, out, err = run(*upload, *files, "--one-per-file", "--organism", "human", "--json")
    assert (status, [one["proteome"] for one in json.loads(out)["results"]]) == (2, ["upload-good"])
    assert "1 of 2 files failed" in err and "upload-empty.txt" in err


def test_a_set_that_waits_for_a_label_map_says_so(upload, tmp_path):
    table = write(tmp_path, "t.csv", "id,a,b", "P1,nucleus,spindle", "P2,cytoplasm,nucleus")
    columns = "--columns", "a=loctree@2", "--columns", "b=yloc@1"
    shown = printed(*upload, table, "--proteome", "upload-table", "--organism", "human", *columns)
    assert "upload-table: loctree@2, 2 proteins" in shown
    assert "has no result yet" in shown and "'spindle'" in shown


def test_refusals_give_their_cause(upload, service, tmp_path, monkeypatch):
    file = helices(tmp_path, "a.txt", 1)
    assert "--proteome" in refusal(*upload, file)
    assert "COLUMN=VERSION" in refusal(*upload, file, "--proteome", "x", "--columns", "a")
    assert "gone.csv: cannot be read" in refusal(*upload, file, "--manifest", tmp_path / "gone.csv")
    monkeypatch.setenv("PROTCENSUS_TOKEN", service.token("viewer"))
    assert "contributor" in refusal(*upload, file, "--proteome", "upload-chunks")
    monkeypatch.setenv("PROTCENSUS_TOKEN", "wrong")
    assert "PROTCENSUS_TOKEN" in refusal(*upload, file, "--proteome", "x")
