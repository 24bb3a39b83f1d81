"""The same inputs through Python, the command and REST."""

import json

import pandas as pd
import pytest

import protcensus
from distributions.charts import Figure
from distributions.models import Comparison, Overlap
from tests.config.running import answer, codes, printed, refusal, run, write
from tests.lab import PAPER, attached, calls_table, ok
from tests.predictors.formats import simulated

TOOLS = ["loctree@2", "wolfpsort@0.2"]


def column(text):
    return pd.Series(dict(line.split(",") for line in text.splitlines()[1:]))


def everywhere(curator, folder, tables, **choices):
    """Human calls by version, compared in each interface. Every result is named by its version."""
    paths = [write(folder, ref, text) for ref, text in tables.items()]
    curator.create("proteomes/", slug="cell", name="A cell", organism="human")
    for ref, text in tables.items():
        curator.add_set(text, proteome="cell", version=ref)
    frames = [column(text).rename(ref) for ref, text in tables.items()]
    options = [text for ref in tables for text in ("--version", ref)]
    options += [text for name, value in choices.items() for text in (f"--{name}", value) if text is not True]
    return [
        protcensus.correct(frames, version=list(tables), organism="human", **choices).to_json(),
        answer("correct", *paths, "--organism", "human", *options),
        curator.read("proteomes/cell/comparison/", versions=",".join(tables), **choices),
    ]


def numbers(comparison):
    kept = ("name", "title", "citation", "kind", "proteins", "uncalled", "partial", "default", "estimates")
    results = [{name: result[name] for name in kept} for result in comparison["results"]]
    return {name: comparison[name] for name in ("classes", "best", "best_from", "pooled", "distances")} | {"": results}


@pytest.mark.parametrize("choices", [{}, {"shared": True, "method": "ratio", "metric": "hellinger"}])
def test_1000_and_850_proteins_with_750_in_common_are_pooled_alike(curator, tmp_path, choices):
    tables = calls_table(nucleus=600, cytoplasm=400), calls_table(250, nucleus=300, cytoplasm=550)
    python, command, rest = everywhere(curator, tmp_path, dict(zip(TOOLS, tables, strict=True)), **choices)
    assert python == command
    assert numbers(command) == numbers(rest)
    assert rest["best_from"] == TOOLS
    assert rest["distances"][0]["agreement"] == {"proteins": 750, "fraction": pytest.approx(700 / 750)}


@pytest.mark.parametrize("shared", [False, True])
def test_an_id_map_joins_two_tools_alike(curator, tmp_path, shared):
    calls = calls_table(nucleus=60, cytoplasm=40)
    ids = [line.partition(",")[0] for line in calls.splitlines()[1:]]
    id_map = "id,gene\n" + "".join(f"{id},gene{n}\n" for n, id in enumerate(ids))
    renamed = "id,label\n" + "".join(f"{id if n < 50 else f'gene{n}'},nucleus\n" for n, id in enumerate(ids[:90]))
    tables = dict(zip(TOOLS, [calls, renamed], strict=True))
    everywhere(curator, tmp_path, tables)
    ok(curator.client.post("/api/v1/proteomes/cell/id-map/", {"file": attached("ids.csv", id_map)}, format="multipart"))
    rest = curator.read("proteomes/cell/comparison/", versions=",".join(TOOLS), shared=shared)
    options = ["--organism", "human", "--id-map", write(tmp_path, "ids.csv", id_map), *["--shared"] * shared]
    command = answer("correct", *(tmp_path / ref for ref in TOOLS), *(f"--version={ref}" for ref in TOOLS), *options)
    assert numbers(command) == numbers(rest)
    assert rest["distances"][0]["agreement"] == {"proteins": 90, "fraction": pytest.approx(60 / 90)}
    assert [result["proteins"] for result in rest["results"]] == [90 if shared else 100, 90]


def test_shared_proteins_keep_the_matrix_of_the_whole_set(curator, tmp_path):
    paths = tmp_path / "deeploc.csv", tmp_path / "loctree.txt"
    simulated.write("deeploc2.1", paths[0], 600)
    simulated.write("loctree3", paths[1], 175, first=60)
    curator.create("proteomes/", slug="cell", name="A cell", organism="human")
    curator.upload({path.name: path.read_text() for path in paths}, proteome="cell")
    whole, cut = (answer("correct", *paths, "--organism", "human", *more)["results"][0] for more in ([], ["--shared"]))
    assert (cut["proteins"], cut["matrix"]) == (175, whole["matrix"])
    assert cut["estimates"] == curator.read("proteomes/cell/comparison/", shared=True)["results"][0]["estimates"]


def test_a_reference_is_set_against_a_tools_corrected_shares(curator, tmp_path):
    tables = {"loctree@2": calls_table(nucleus=600, cytoplasm=400), "hpa@unversioned": calls_table(Nucleus=1000)}
    python, command, rest = everywhere(curator, tmp_path, tables)
    assert numbers(python) == numbers(command) == numbers(rest)
    (pair,), tool = rest["distances"], rest["results"][0]["estimates"]["robust"]
    assert (pair["method"], rest["best"]) == ("robust", tool)
    assert pair["differences"]["Nucleus"]["value"] == pytest.approx(tool["Nucleus"]["fraction"] - 1)


def test_one_oversized_set_makes_no_other_partial_and_is_not_pooled(curator, tmp_path):
    whole, oversized = calls_table(nucleus=600, cytoplasm=400), calls_table(nucleus=600, cytoplasm=4400)
    for found in everywhere(curator, tmp_path, dict.fromkeys(TOOLS, whole) | {"yloc@1": oversized}):
        assert [result["partial"] for result in found["results"]] == [False] * 3
        assert ["oversize" in codes(result) for result in found["results"]] == [False, False, True]
        assert found["pooled_from"] == TOOLS


def test_two_trial_runs_do_not_outvote_a_whole_one(curator, tmp_path):
    tables = dict.fromkeys(TOOLS, calls_table(nucleus=10)) | {"yloc@1": calls_table(nucleus=600, cytoplasm=400)}
    for found in everywhere(curator, tmp_path, tables):
        assert [result["partial"] for result in found["results"]] == [True, True, False]
        assert found["best_from"] == ["yloc@1"]


def test_a_lone_chunk_is_marked(curator, tmp_path):
    counted = protcensus.correct({"nucleus": 300, "cytoplasm": 200}, version="loctree@2", organism="human")
    assert "few-proteins" in codes(counted.to_json()["results"][0])
    for found in everywhere(curator, tmp_path, {"loctree@2": calls_table(nucleus=300, cytoplasm=200)}):
        assert "few-proteins" in codes(found["results"][0])


def test_counts_and_a_matrix(viewer, tmp_path):
    counts = {"TM": 6450, "other": 13550, "no call": 9}
    matrix = pd.DataFrame(PAPER["counts"], pd.Index(PAPER["predicted"], name="predicted"), PAPER["observed"])
    rest = ok(viewer.post("correct/", counts=counts, matrix=PAPER))
    (python,) = protcensus.correct(counts, matrix=matrix).to_json()["results"]
    assert python | {"matrix": None, "matrix_used": None} == rest
    assert rest["estimates"]["ratio"]["membrane"]["fraction"] == pytest.approx(0.25)


def test_ten_proteins_of_a_newer_version_do_not_displace_a_whole_set(lab):
    def compared():
        return [result["name"] for result in lab.read("proteomes/cell/comparison/")["results"]]

    lab.add_set(calls_table(membrane=50, other=150), proteome="cell", version="tool@1")
    lab.add_set(calls_table(membrane=5, other=5), proteome="cell", version=lab.add_version("tool@2"))
    assert compared() == ["tool@1"]
    lab.add_set(calls_table(membrane=60, other=140), proteome="cell", version="tool@2")
    assert compared() == ["tool@2"]
    # Nor where both are small beside another tool's set.
    lab.add_set(calls_table(membrane=5, other=5), proteome="cell", version=lab.add_version("tool@3"))
    lab.add_set(calls_table(membrane=100, other=300), proteome="cell", version=lab.add_version("wider@1"))
    assert compared() == ["tool@2", "wider@1"]


def test_what_is_cached_does_not_grow_and_the_past_is_still_answered(lab):
    lab.add_set(calls_table(membrane=50, other=150), proteome="cell", version=lab.add_version("rival@1"))
    answers = []
    for membrane in range(50, 56):
        lab.add_set(calls_table(membrane=membrane, other=200 - membrane), proteome="cell", version="tool@1")
        answers.append(lab.read("proteomes/cell/comparison/"))
    first = answers[0]["results"][1]
    past = lab.read("proteomes/cell/comparison/", as_of=first["created"])
    assert past["distances"] == answers[0]["distances"] != answers[-1]["distances"]
    assert (Comparison.objects.count(), Overlap.objects.count()) == (3, 1)


def test_out_and_rest_hand_out_the_same_files(curator, tmp_path):
    path = write(tmp_path, "loctree@2", text := calls_table(nucleus=600, cytoplasm=400))
    number = curator.add_set(text, proteome="cell", version="loctree@2", organism="human")
    arguments = "correct", path, "--version", "loctree@2", "--organism", "human", "--out", (out := tmp_path / "out")
    assert printed(*arguments).splitlines()[1].startswith("Of 1,000 proteins: ")
    answered = protcensus.correct(path, version="loctree@2", organism="human")
    assert json.loads((out / "comparison.json").read_text()) == answered.to_json()
    pd.testing.assert_frame_equal(pd.read_csv(out / "shares.csv", keep_default_na=False), answered.to_frame())
    assert (out / "methods.txt").read_text() == f"{answered.methods_text()}\n"
    assert (out / "shares.pdf").read_bytes().startswith(b"%PDF")
    for address in (f"prediction-sets/{number}/download/", "proteomes/cell/download/"):
        for name in ("shares.svg", "shares.csv"):
            assert curator.get(address, file=name).content == (out / name).read_bytes()
        assert "choose from shares.csv" in curator.get(address, file="../x").json()["detail"]


def test_rest_hands_out_no_methods_text_of_nothing(curator):
    curator.add_set(calls_table(Nucleus=10), proteome="cell", version="hpa@unversioned", organism="human")
    address, asked = "proteomes/cell/download/", {"file": "methods.txt"}
    assert curator.get(address, **asked).status_code == 404
    assert b"10 proteins" in curator.get(address, **asked, versions="hpa@unversioned").content
    curator.add_set(calls_table(nucleus=9, nowhere=1), proteome="cell", version="loctree@2")
    assert curator.get(address, **asked).status_code == 409


def test_out_never_writes_over_or_among_its_input(tmp_path):
    path = write(tmp_path, "shares.csv", "class,count", "a,1", "b,2")
    for given in (path, tmp_path):
        assert "name another folder" in refusal("correct", given, "--out", tmp_path)
    assert "cannot be written" in refusal("correct", write(tmp_path, "other.csv", path.read_text()), "--out", path)
    assert path.read_text() == "class,count\na,1\nb,2\n"


def test_out_never_writes_over_an_id_map(tmp_path):
    calls = write(tmp_path, "calls.csv", calls_table(a=5, b=5))
    ids = write(tmp_path, "out/shares.csv", "from,to", "P1,Q1")
    assert "name another folder" in refusal("correct", calls, "--known", calls, "--id-map", ids, "--out", ids.parent)


def test_out_removes_what_an_earlier_run_left_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(Figure, "to_bytes", lambda figure, suffix: figure.title.encode())
    a, b = (write(tmp_path, name, calls_table(x=5, y=n)) for name, n in (("a", 5), ("b", 6)))
    out = write(tmp_path, "out/3-mine-shares.svg", "not ours").parent
    printed("contrast", a, b, "--out", out)
    kept = {path.name for path in out.glob("[!.]*")}
    printed("correct", a, b, "--out", out)
    assert (out / "distances.svg").exists() and (out / "2-b-shares.pdf").exists()
    edited = write(out, "1-a-shares.svg", "retouched")
    status, _, said = run("correct", a, "--out", out)
    assert (status, said) == (0, f"protcensus: {edited} is from an earlier run, but was edited, so it stays\n")
    new = {"shares.csv", "distances.csv", "shares.svg", "shares.pdf", "comparison.json", "methods.txt"}
    assert {path.name for path in out.glob("[!.]*")} == new | kept | {edited.name}
