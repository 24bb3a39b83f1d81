"""Batches: where each file goes, and what one file's failure does to the others."""

import gzip
import io
import json
import tarfile
import zipfile

import pytest

from distributions.models import Part, PredictionSet, Proteome
from distributions.queue.running import claim, run
from tests.lab import calls_table, ok, work

HERE = {"proteome": "cell", "version": "tool@1"}


def signalp(ids, label="OTHER", version="6.0"):
    """A simulated SignalP file."""
    banner = f"# SignalP-{version}\tOrganism: Eukarya\tTimestamp: 20240101000000\n"
    header = "# ID\tPrediction\tOTHER\tSP(Sec/SPI)\tCS Position\n"
    return banner + header + "".join(f"P{number}\t{label}\t0.900000\t0.100000\t\n" for number in ids)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(text)
            archive.addfile(info, io.BytesIO(text.encode()))
    return content.getvalue()


def statuses(uploads):
    return {upload["filename"]: upload["status"] for upload in uploads}


def current(proteome="cell"):
    rows = PredictionSet.objects.filter(proteome__slug=proteome, status="current")
    return {row.version.ref: row.proteins for row in rows}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("id,location\n", "no proteins"),
        ("id,location\nP1,membrane\nP2\nP3,other\n", "line 3"),
        ("class,count\nmembrane,-4\nother,9\n", "negative"),
        ("id,location\nP1,membrane\nP1,other\n", "P1"),
        (b"\x00\xff\xfe\x01" * 50, "bad.csv"),
    ],
)
def test_a_bad_file_names_its_cause_and_spares_other_proteomes(lab, content, cause):
    files = {"bad.csv": content, "good.csv": calls_table(membrane=3, other=7)}
    bad, good = lab.upload(files, version="tool@1", manifest="file,proteome\nbad.csv,first\ngood.csv,second\n")
    assert bad["status"] == "failed" and cause in bad["error"] and not bad["prediction_sets"]
    assert good["status"] == "done" and current("second") == {"tool@1": 10}
    assert not Proteome.objects.filter(slug="first").exists()
    assert Part.objects.get().upload.filename == "good.csv"


def test_a_batch_is_not_done_before_its_results_can_be_read(lab):
    number = ok(lab.send({"a.csv": calls_table(membrane=3, other=7)}, **HERE))["id"]
    seen = [lab.read(f"batches/{number}/")["status"]]
    while job := claim():
        run(job)
        seen.append(lab.read(f"batches/{number}/")["status"])
    assert seen == ["queued", "running", "running", "done"]


def test_chunks_merge_and_a_protein_in_two_counts_once(lab):
    uploads = lab.upload({"1.csv": calls_table(membrane=4), "2.csv": calls_table(3, membrane=1, other=6)}, **HERE)
    assert uploads[0]["prediction_sets"] == uploads[1]["prediction_sets"]
    result = lab.result(uploads[0]["prediction_sets"][0])
    assert (result["proteins"], result["estimates"]["raw"]["membrane"]["fraction"]) == (10, 0.4)


@pytest.mark.parametrize("second", ["id,location\nP7\n", calls_table(other=1)])
def test_chunks_are_stored_all_or_none(lab, second):
    uploads = lab.upload({"1.csv": calls_table(membrane=4), "2.csv": second}, **HERE)
    assert statuses(uploads) == {"1.csv": "failed", "2.csv": "failed"}
    assert "2.csv" in uploads[0]["error"] and not current()


def test_a_broken_chunk_fails_its_own_tool_but_not_another(lab):
    tmhmm = "P1\tlen=100\tExpAA=22.10\tFirst60=0.10\tPredHel=1\tTopology=o70-92i\n"
    files = {"1.txt": signalp(range(5)), "2.txt": signalp(range(5, 9)) + "P9\tOTH", "helices.txt": tmhmm}
    assert statuses(lab.upload(files, proteome="cell")) == {"1.txt": "failed", "2.txt": "failed", "helices.txt": "done"}
    assert current() == {"tmhmm@2.0": 1}


def test_an_empty_chunk_fails_the_run_that_it_may_belong_to(lab):
    uploads = lab.upload({"1.txt": signalp(range(5)), "2.txt": "", "README.md": "Run on Tuesday.\n"}, proteome="cell")
    assert "2.txt" in uploads[0]["error"] and not current()


def test_a_stray_file_fails_alone(lab):
    uploads = lab.upload({"1.txt": signalp(range(5)), "README.md": "Run on Tuesday.\n"}, proteome="cell")
    assert statuses(uploads) == {"1.txt": "done", "README.md": "failed"}


def test_merging_far_past_the_expected_size_is_refused(lab):
    lab.patch("proteomes/cell/", size=10)
    uploads = lab.upload({"1.csv": calls_table(other=10), "2.csv": calls_table(10, other=10)}, **HERE)
    assert "20 proteins, but the proteome has 10" in uploads[0]["error"]


def test_the_version_comes_from_the_file_and_a_conflict_is_refused(lab):
    (conflict,) = lab.upload({"a.txt": signalp(range(5))}, proteome="cell", version="signalp@5.0")
    assert "SignalP 6.0" in conflict["error"] and "signalp@5.0" in conflict["error"]
    (other_tool,) = lab.upload({"a.txt": signalp(range(5))}, proteome="cell", version="tmhmm@2.0")
    assert other_tool["status"] == "failed"
    (read,) = lab.upload({"a.txt.gz": gzip.compress(signalp(range(5)).encode())}, proteome="cell")
    assert read["detected"] == [{"version": "signalp@6.0", "mode": "eukarya", "proteins": 5}]


def test_a_plain_table_needs_a_version(lab):
    (upload,) = lab.upload({"a.csv": calls_table(other=3)}, proteome="cell")
    assert "give its version" in upload["error"]


def test_a_table_of_several_methods_is_stored_whole_or_not_at_all(lab):
    columns = json.dumps({"A": "tool@1", "B": lab.add_version("rival@1")})
    table = "id,A,B\nP0,membrane,other\nP1,other,\n"
    assert "columns" in lab.upload({"t.csv": table}, **HERE)[0]["error"]
    lab.add_set(calls_table(other=50), **HERE)
    (refused,) = lab.upload({"t.csv": table}, proteome="cell", columns=columns)
    assert "tool@1" in refused["error"] and current() == {"tool@1": 50}
    (stored,) = lab.upload({"t.csv": table}, proteome="cell", columns=columns, existing="replace")
    assert [lab.result(number)["uncalled"] for number in stored["prediction_sets"]] == [0, 1]


@pytest.mark.parametrize("stated", [{}, {"version": "tool@1"}])
def test_a_retry_answers_the_question_of_columns(lab, stated):
    (asking,) = lab.upload(
        {"t.csv": "id,A,B\nP0,membrane,other\nP1,other,\n"}, proteome="cell", organism="human", **stated
    )
    assert asking["asks"] == "columns"
    lab.create(f"uploads/{asking['id']}/retry/", columns={"A": "tool@1", "B": lab.add_version("rival@1")})
    assert current() == {"tool@1": 2, "rival@1": 2}


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_manifest_routes_an_archive_and_creates_proteomes(lab, pack):
    files = {"run/a/out.txt": signalp(range(4)), "run/b/out.txt": signalp(range(6)), "../stray.txt": signalp([1])}
    manifest = "File;Proteome;Organism\na/out.txt;Baker's yeast;yeast\nb/out.txt;cell;human\nc/out.txt;third;\n"
    uploads = lab.upload({"run.archive": pack(files)}, manifest=manifest)
    assert statuses(uploads) == {
        "run/a/out.txt": "done",
        "run/b/out.txt": "done",
        "../stray.txt": "failed",
        "c/out.txt": "failed",
    }
    assert lab.read("proteomes/baker-s-yeast/")["name"] == "Baker's yeast"
    assert [lab.read(f"proteomes/{slug}/")["organism"] for slug in ("baker-s-yeast", "cell")] == ["yeast", None]
    assert uploads[1]["notice"] == "The organism of A cell stays as it was; a curator can change it."


def test_a_chunk_that_the_manifest_lists_but_nobody_sent_fails_its_run(lab):
    uploads = lab.upload({"1.txt": signalp(range(4))}, manifest="file,proteome\n1.txt,cell\n2.txt,cell\n")
    assert statuses(uploads) == {"1.txt": "failed", "2.txt": "failed"}


def test_a_manifest_cannot_contradict_the_organism(lab):
    lab.patch("proteomes/cell/", organism="human")
    (upload,) = lab.upload({"1.txt": signalp(range(4))}, manifest="file,proteome,organism\n1.txt,cell,fungi\n")
    assert "the proteome A cell cannot be both" in upload["error"]


def test_one_proteome_per_file_keeps_alike_names_apart(lab):
    names = ["GCF_1.2.txt", "GCF_12.txt.gz", "a b.txt", "a+b.txt"]
    uploads = lab.upload({name: signalp(range(3)) for name in names}, proteome_per_file=True)
    assert [upload["proteome"] for upload in uploads] == ["gcf_1-2", "GCF_12", "a-b", "a-plus-b"]


def test_a_truncated_archive_stores_nothing(lab):
    whole = tarred({f"{number}.txt": signalp(range(100 * number, 100 * number + 100)) for number in range(5)})
    (upload,) = lab.upload({"run.tar.gz": whole[:-300]}, proteome="cell")
    assert upload["status"] == "failed" and not current()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "which proteome"),
        ({"proteome": "cel"}, "no proteome 'cel'"),
        ({"proteome": "cell", "version": "tool@2"}, "tool@1"),
        ({"proteome": "cell", "format": "signal"}, "signalp"),
        ({"proteome": "cell", "columns": "{A"}, "not JSON"),
        ({"proteome": "cell", "organism": "martian"}, "martian"),
        ({"manifest": "name,place\n1,2\n"}, "manifest.csv"),
    ],
)
def test_a_request_that_is_wrong_as_a_whole_is_refused(lab, fields, cause):
    response = lab.send({"a.csv": calls_table(other=3)}, **fields)
    assert response.status_code == 400 and cause in response.json()["detail"]


@pytest.mark.parametrize("count", [1001, 1003])
def test_more_than_1000_files_are_refused(lab, count):
    response = lab.send({f"{number}.csv": "x" for number in range(count)}, **HERE)
    assert response.status_code == 400 and "1,000 files" in response.json()["detail"]


def test_the_order_of_acceptance_holds_when_a_later_batch_is_read_first(lab):
    lab.send({"1.csv": calls_table(membrane=5)}, **HERE)
    lab.send({"2.csv": calls_table(5, other=5)}, existing="add", **HERE)
    slow = claim()
    work()
    assert not current()
    run(slow)
    work()
    assert current() == {"tool@1": 10}


def test_a_slow_upload_does_not_hold_up_another_version(lab):
    rival = lab.add_version("rival@1")
    lab.send({"1.csv": calls_table(membrane=5)}, **HERE)
    claim()
    lab.upload({"2.csv": calls_table(other=5)}, proteome="cell", version=rival)
    assert current() == {rival: 5}


def test_a_retry_takes_the_whole_run_along(lab):
    lab.add_set(calls_table(other=50), **HERE)
    refused = lab.upload({"1.csv": calls_table(50, membrane=5), "2.csv": calls_table(55, membrane=5)}, **HERE)
    batch = lab.create(f"uploads/{refused[0]['id']}/retry/", existing="add")
    assert statuses(lab.read(f"batches/{batch['id']}/")["uploads"]) == {"1.csv": "done", "2.csv": "done"}
    assert current() == {"tool@1": 60}


def test_a_retry_does_not_take_another_predictor_s_table_along(lab):
    first, _ = lab.upload({"tool.csv": calls_table(membrane=5), "rival.csv": calls_table(5, other=9)}, proteome="cell")
    lab.create(f"uploads/{first['id']}/retry/", version="tool@1")
    assert current() == {"tool@1": 5}
    assert lab.post(f"uploads/{first['id']}/retry/", version="tool@1").status_code == 400


def test_the_original_bytes_can_be_had_back(lab):
    content = b"\xef\xbb\xbfid;location\r\nP1;other\r\n"
    (upload,) = lab.upload({'a "b".csv': content}, **HERE)
    response = lab.get(f"uploads/{upload['id']}/file/")
    assert response.getvalue() == content and response["Content-Disposition"].startswith("attachment")


def test_a_mistyped_mode_is_refused_and_a_tools_own_word_for_one_is_not(lab):
    calls = {"calls.csv": calls_table(Nucleus=5)}
    (upload,) = lab.upload(calls, proteome="cell", version="deeploc@2.0", mode="acurate")
    assert "no mode 'acurate'; the known ones are: accurate, fast" in upload["error"]
    for files, fields, mode in [
        ({"run.txt": signalp(range(5))}, {"mode": "euk"}, "eukarya"),
        ({"calls.csv": calls_table(SP=5)}, {"version": "signalp@5.0", "mode": "Gram negative"}, "gram-negative"),
        ({"calls.csv": calls_table(other=5)}, {"version": "tool@1", "mode": "Mine"}, "mine"),
    ]:
        (upload,) = lab.upload(files, proteome="cell", **fields)
        assert (upload["status"], upload["detected"][0]["mode"]) == ("done", mode)


def test_a_set_cannot_be_moved_to_a_version_that_its_file_contradicts(lab):
    path = f"prediction-sets/{lab.add_set(signalp(range(5)), proteome='cell')}/move/"
    for ref in ("signalp@5.0", "targetp@2.0"):
        assert (
            lab.post(path, version=ref, reason="so").json()["detail"] == f"the file is from SignalP 6.0, not from {ref}"
        )
    assert lab.create(path, version="tool@1", reason="our own build")["version"] == "tool@1"


def test_a_manifest_in_other_letter_case_names_the_same_proteomes_and_versions(lab):
    files = {name: signalp(range(start, start + 5)) for start, name in zip((0, 5, 10, 15), "abcd", strict=True)}
    manifest = "file,proteome,version\na,Cell,SignalP@6\nb,CELL,6.0\nc,Yeast,\nd,yeast,signalp@v6.0\n"
    assert {upload["status"] for upload in lab.upload(files, manifest=manifest)} == {"done"}
    made = PredictionSet.objects.values_list("proteome__slug", "version__ref", "proteins")
    assert set(made) == {("cell", "signalp@6.0", 10), ("Yeast", "signalp@6.0", 10)}


def test_a_failed_chunk_holds_back_its_run_however_its_version_is_written(lab):
    for written in ("6", "SignalP@6"):
        files = {"a": signalp(range(5)), "b": signalp(range(5, 9)) + "P9\tOTH"}
        uploads = lab.upload(files, manifest=f"file,proteome,version\na,cell,signalp@6.0\nb,cell,{written}\n")
        assert [upload["status"] for upload in uploads] == ["failed", "failed"]
