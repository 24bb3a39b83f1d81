"""DeepLoc 2.1's membrane types, which the same upload answers in every interface. The calls are invented."""

import csv
import io

import pytest

import protcensus
from distributions.models import Proteome
from predictors.admin.base import url_of
from tests.config.running import answer, refusal, write
from tests.lab import calls_table
from tests.predictors.formats.simulated import DEEPLOC21_HEADER
from tests.visitor import Visitor

TYPES = ["Transmembrane"] * 3 + ["Soluble"] * 5 + ["Peripheral|Soluble"] * 2
ROWS = [f"P{n},Nucleus,,{types},0.1,0.9{',0.1' * 8},0.9,0.2,0.1,0.8\n" for n, types in enumerate(TYPES)]
TMHMM = "".join(
    f"P{n}\tlen=90\tExpAA=0.0\tFirst60=0.0\tPredHel={int(n < 2)}\tTopology={'i5-27o' if n < 2 else 'o'}\n"
    for n in range(9)
)


def raw(result):
    return {name: pytest.approx(share["fraction"]) for name, share in result["estimates"]["raw"].items()}


@pytest.fixture
def number(curator):
    """The set of a run that came in two chunks."""
    curator.create("proteomes/", slug="cell", name="A cell", organism="human")
    chunks = {"a.csv": DEEPLOC21_HEADER + "".join(ROWS[:4]), "b.csv": DEEPLOC21_HEADER + "".join(ROWS[4:])}
    return curator.upload(chunks, proteome="cell")[0]["prediction_sets"][0]


@pytest.mark.parametrize(
    ("scheme", "shares"),
    [
        ("membrane-association", {"Peripheral": 0.2, "Transmembrane": 0.3, "Lipid anchor": 0, "Soluble": 0.5}),
        ("membrane", {"membrane": 0.3, "other": 0.7}),
    ],
)
def test_they_are_counted_alike_and_stay_raw(curator, number, tmp_path, scheme, shares):
    path = write(tmp_path, "run.csv", DEEPLOC21_HEADER + "".join(ROWS))
    for result in (
        answer("correct", path, "--scheme", scheme, "--organism", "human")["results"][0],
        protcensus.correct(protcensus.read(path), scheme=scheme, organism="human").to_json()["results"][0],
        curator.result(number, scheme=scheme),
    ):
        assert (shares, result["matrix"], result["default"]) == (raw(result), None, "raw")
    assert raw(curator.result(number))["Nucleus"] == 1
    assert "30.0%" in Visitor(curator).read(url_of(Proteome, Proteome.objects.get().pk), scheme=scheme)


@pytest.mark.parametrize("shared", [False, True])
def test_they_are_compared_with_a_topology_tool_protein_by_protein(curator, number, tmp_path, shared):
    curator.add_set(TMHMM, proteome="cell")
    paths = write(tmp_path, "run.csv", DEEPLOC21_HEADER + "".join(ROWS)), write(tmp_path, "tmhmm.txt", TMHMM)
    for comparison in (
        curator.read("proteomes/cell/comparison/", scheme="membrane", shared=shared),
        protcensus.correct(paths, scheme="membrane", organism="human", shared=shared).to_json(),
    ):
        assert comparison["distances"][0]["agreement"] == {"proteins": 9, "fraction": pytest.approx(8 / 9)}
        assert raw(comparison["results"][0])["membrane"] == 3 / (9 if shared else 10)


def test_the_download_has_the_labels_of_its_question(curator, number):
    def rows(**query):
        content = b"".join(curator.get(f"prediction-sets/{number}/calls/", **query).streaming_content)
        return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))

    assert rows(scheme="membrane")[-1] == ["P9", "other", "Peripheral", "Peripheral|Soluble"]
    assert rows()[-1] == ["P9", "Nucleus", "Nucleus", "Nucleus"]


def test_a_matrix_of_the_users_own_corrects_them(tmp_path):
    path = write(tmp_path, "run.csv", DEEPLOC21_HEADER + "".join(ROWS))
    matrix = write(tmp_path, "matrix.csv", "predicted\\observed,membrane,other", "membrane,9,1", "other,1,19")
    (result,) = answer("correct", path, "--matrix", matrix)["results"]
    assert (raw(result)["membrane"], result["default"]) == (0.3, "robust")


def test_a_table_of_locations_alone_does_not_answer_them(curator, tmp_path):
    table = calls_table(Nucleus=10)
    curator.create("proteomes/", slug="cell", name="A cell", organism="human")
    curator.add_set(table, proteome="cell", version="deeploc@2.1")
    assert [result["scheme"] for result in curator.read("results/")["results"]] == ["localization"]
    arguments = write(tmp_path, "calls.csv", table), "--version", "deeploc@2.1", "--scheme", "membrane"
    assert "none of the labels" in refusal("correct", *arguments)
