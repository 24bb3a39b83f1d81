import hashlib
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from distributions.models import Result
from tests.lab import calls_table
from tests.service import COMMAND

FIRST_RELEASE = "84f89d0"


def archive(lab, number):
    return zipfile.ZipFile(io.BytesIO(b"".join(lab.get(f"results/{number}/archive/").streaming_content)))


def test_an_old_result_claims_neither_todays_estimate_nor_a_published_matrix(two_tools, visitor):
    lab = two_tools
    row = Result.objects.get(pk=lab.result(lab.sets[0])["id"])
    today = lab.read(f"results/{row.pk}/")["methods"]
    assert "stays near the raw count" in today and "on the benchmark “simulated”" in today
    row.inputs.matrix.origin = "published"
    Result.objects.filter(pk=row.pk).update(inputs=row.inputs, software=row.software | {"protcensus": "0.1.0"})
    page = visitor.read(f"/admin/distributions/result/{row.pk}/change/")
    assert "with protcensus 0.1.0" in page
    assert "stays near the raw count" not in page and "published" not in page.lower()


def test_a_result_keeps_its_numbers_and_says_what_replaced_it(two_tools, visitor):
    lab = two_tools
    first = lab.result(lab.sets[0])
    lab.create(f"matrices/{lab.matrices[0]}/retract/", reason="miscounted")
    record, second = lab.read(f"results/{first['id']}/"), lab.result(lab.sets[0])
    assert record["estimates"] == first["estimates"] != second["estimates"]
    assert (record["successor"], record["ended_by"]["reason"]) == (second["id"], "miscounted")
    assert lab.read(f"results/{first['id']}/", as_of=lab.then)["ended"] is None
    assert lab.get(f"results/{second['id']}/", as_of=lab.then).status_code == 404
    assert "has not been in force since" in visitor.read(f"/admin/distributions/result/{first['id']}/change/")

    def listed(**query):
        return [row["id"] for row in lab.read("results/", version="tool@1", **query)["results"]]

    assert (listed(), listed(as_of=lab.then)) == ([second["id"]], [first["id"]])
    assert listed(past=True) == [second["id"], first["id"]]


def test_the_methods_paragraph_cites_the_tool_and_the_matrix(two_tools):
    lab = two_tools
    lab.patch("predictors/tool/", citation="A simulated citation.")
    methods = lab.read(f"results/{lab.result(lab.sets[0])['id']}/")["methods"]
    for fact in (
        "2,000 proteins of A cell",
        "tool 1 (A simulated citation)",
        "20,000 proteins; a test",
        "2018",
    ):
        assert fact in methods
    lab.create(f"matrices/{lab.matrices[0]}/retract/", reason="miscounted")
    methods = lab.read(f"results/{lab.result(lab.sets[0])['id']}/")["methods"]
    assert "not corrected" in methods
    assert "2018" not in methods


def test_a_part_is_marked_on_its_own_page_and_across_proteomes(two_tools, visitor, cell):
    lab = two_tools
    lab.add_version("peptides@1", scheme="signal-peptide")
    part = lab.add_set(calls_table(SP=10, other=90), proteome="cell", version="peptides@1")
    record = lab.read(f"results/{lab.result(part)['id']}/")
    assert record["partial"]
    assert "only part of the proteome" in record["methods"]
    assert lab.read("across-proteomes/peptides@1/", method="raw")["proteomes"][0]["partial"]
    assert "and a whole set" in visitor.read(f"{cell}/change/", scheme="signal-peptide")
    assert not lab.read(f"results/{lab.result(lab.sets[0])['id']}/")["partial"]


def test_the_archive_has_checksums_and_the_command_gives_its_numbers(lab, tmp_path):
    lab.add_matrix("tool@1")
    chunks = calls_table(membrane=300, other=700), calls_table(1000, membrane=345, other=655)
    lab.add_set(chunks[0], proteome="cell", version="tool@1")
    result = lab.result(lab.add_set(chunks[1], proteome="cell", version="tool@1", existing="add"))
    files = archive(lab, result["id"])
    files.extractall(tmp_path)
    sums = dict(line.split()[::-1] for line in files.read("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(files.read(name)).hexdigest() for name in files.namelist()[:-1]}
    uploaded = [file["sha256"] for file in json.loads(files.read("result.json"))["files"]]
    assert uploaded == [hashlib.sha256(chunk.encode()).hexdigest() for chunk in chunks]
    command = [COMMAND, "correct", "counts.csv", "--matrix", "matrix.csv", "--json"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(printed)["results"][0]["estimates"] == result["estimates"]
    assert lab.create("correct/", **json.loads(files.read("request.json")))["estimates"] == result["estimates"]
    assert "They do not for" not in files.read("README.txt").decode()


@pytest.mark.parametrize("tampered", [False, True])
def test_the_script_reproduces_what_counts_and_matrix_alone_do_not(curator, tmp_path, tampered):
    curator.create("proteomes/", slug="yeast", name="Yeast", organism="yeast")
    counts = "class,count\nNucleus,900\nCytoplasm,700\nMitochondrion,300\nPlastid,5\nno call,7\n"
    result = curator.result(curator.add_set(counts, proteome="yeast", version="loctree@3"))
    assert result["matrix_used"]["independent"] is False
    archive(curator, result["id"]).extractall(tmp_path)
    assert "robust" in (tmp_path / "README.txt").read_text().partition("They do not for")[2]
    if tampered:
        record = json.loads((tmp_path / "result.json").read_text())
        record["inputs"]["counts"]["Nucleus"] += 1
        (tmp_path / "result.json").write_text(json.dumps(record))
    done = subprocess.run([sys.executable, "reproduce.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "largest difference" in done.stderr) == (tampered, True)


def test_a_waiting_result_links_to_its_labels(lab, visitor):
    number = lab.add_set(calls_table(membrane=5, odd=5), proteome="cell", version="tool@1")
    page = visitor.client.get(f"/admin/distributions/predictionset/{number}/result/", follow=True)
    assert "/admin/labels/tool@1/membrane/" in page.content.decode()
    (waiting,) = lab.read("results/")["results"]
    assert "odd" in waiting["problem"]
    assert lab.get(f"results/{waiting['id']}/").status_code == 409


def test_the_methods_paragraph_cites_no_other_version_s_paper(lab):
    counts = "class,count\nSP,10\nother,90\n"
    results = [
        lab.result(lab.add_set(counts, proteome="cell", version=f"signalp@{number}")) for number in ("5.0", "6.0")
    ]
    cited = ["doi:10.1038/s41587-021-01156-3" in lab.read(f"results/{result['id']}/")["methods"] for result in results]
    assert cited == [False, True]


def test_the_script_of_an_old_result_runs_on_the_release_that_computed_it(lab, tmp_path):
    released = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=Path(__file__).parents[3], capture_output=True)
    if released.returncode:
        pytest.skip("this checkout lacks the first release")
    subprocess.run(["tar", "x"], input=released.stdout, cwd=tmp_path, check=True)
    lab.add_matrix("tool@1")
    number = lab.result(lab.add_set(calls_table(membrane=300, other=700), proteome="cell", version="tool@1"))["id"]
    old = Result.objects.get(pk=number)
    # Only the estimates that have not changed since can stand in for those of that release.
    old.summary.estimates = {name: old.summary.estimates[name] for name in ("raw", "ratio")}
    old.summary.default = "raw"
    Result.objects.filter(pk=number).update(summary=old.summary, software=old.software | {"protcensus": "0.1.0"})
    archive(lab, number).extractall(tmp_path)
    assert "with protcensus 0.1.0 installed" in (tmp_path / "README.txt").read_text()
    subprocess.run([sys.executable, "reproduce.py"], cwd=tmp_path, capture_output=True, check=True)
