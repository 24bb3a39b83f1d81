import math

import pytest

from tests.config.running import answer, codes, printed, refusal, write

TOOLS = ["--version", "loctree@2", "--version", "yloc", "--organism", "human"]


@pytest.fixture
def calls(tmp_path):
    def table(name, proteins, nuclear_below):
        rows = (f"sp|P{n:05}|X,{'nucleus' if n < nuclear_below else 'cytoplasm'}" for n in proteins)
        return write(tmp_path, name, "id,location", *rows)

    return table


@pytest.fixture
def counted(tmp_path):
    """The arguments for a table of counts with a matrix in the same classes."""

    def arguments(name, **counts):
        rows = [",".join([row, *("80" if row == column else "5" for column in counts)]) for row in counts]
        matrix = write(tmp_path, f"{name}-matrix.csv", ",".join(["predicted\\observed", *counts]), *rows)
        return [write(tmp_path, name, "class,count", *(f"{a},{b}" for a, b in counts.items())), "--matrix", matrix]

    return arguments


def test_different_predictors_on_the_same_proteins_are_pooled_and_compared(calls):
    files = calls("a.csv", range(100), 50), calls("b.csv", range(100), 30)
    comparison = answer("correct", *files, *TOOLS, "--method", "raw", "--metric", "total-variation")
    assert sum(share["fraction"] for share in comparison["pooled"].values()) == pytest.approx(1)
    (pair,) = comparison["distances"]
    assert (pair["a"], pair["b"], pair["value"]) == ("a.csv", "b.csv", pytest.approx(0.2))
    assert pair["agreement"] == {"proteins": 100, "fraction": 0.8}
    assert "80.0% of 100" in printed("correct", *files, *TOOLS)


def test_two_versions_of_one_predictor_are_not_pooled(calls):
    files = calls("a.csv", range(100), 50), calls("b.csv", range(100), 30)
    comparison = answer("correct", *files, "--version", "loctree@2", "--version", "loctree@3", "--organism", "human")
    assert (comparison["pooled"], len(comparison["distances"])) == (None, 1)


def test_different_proteins_are_not_pooled(calls):
    comparison = answer("correct", calls("a.csv", range(100), 50), calls("b.csv", range(100, 200), 130), *TOOLS)
    assert (comparison["pooled"], codes(comparison)) == (None, {"not-pooled"})
    assert comparison["distances"][0]["agreement"] is None


def test_a_part_is_compared_only_on_the_shared_proteins(calls):
    files = calls("whole.csv", range(100), 50), calls("part.csv", range(40, 60), 45)
    apart = answer("correct", *files, *TOOLS)
    assert (apart["pooled"], apart["distances"], codes(apart)) == (None, [], {"partial"})
    shared = answer("correct", *files, *TOOLS, "--shared")
    assert [(one["proteins"], one["estimates"]["raw"]["Nucleus"]["fraction"]) for one in shared["results"]] == [
        (20, 0.5),
        (20, 0.25),
    ]
    assert shared["pooled"]
    assert "no protein is shared" in refusal("correct", files[1], calls("far.csv", range(5), 2), "--shared")


def test_one_tool_on_two_proteomes_is_compared_whatever_their_sizes(calls):
    files = calls("human.csv", range(100), 50), calls("yeast.csv", range(100, 130), 110)
    comparison = answer("correct", *files, "--version", "loctree@3", "--organism", "human", "--organism", "yeast")
    assert [one["matrix_used"]["organisms"] for one in comparison["results"]] == [
        ["Homo sapiens"],
        ["Saccharomyces cerevisiae"],
    ]
    assert (comparison["pooled"], len(comparison["distances"]), codes(comparison)) == (None, 1, set())
    assert codes(answer("correct", *files, "--version", "loctree@3")) == {"separate-runs"}


def test_tables_of_counts_are_pooled_unless_their_organisms_differ(counted):
    arguments = "correct", *counted("a", x=1, y=3), *counted("b", x=1, y=1)
    assert answer(*arguments)["pooled"]
    assert answer(*arguments, "--organism", "human", "--organism", "yeast")["pooled"] is None


@pytest.mark.parametrize(
    ("first", "second"),
    [(("in", "out_side"), ("IN", "OutSide")), (("NUC", "EXC", "MIT"), ("nuclear", "secreted", "mito"))],
)
def test_a_class_is_the_same_under_another_spelling_or_a_synonym(counted, first, second):
    a, b = dict.fromkeys(first, 10) | {first[0]: 30}, dict.fromkeys(second[::-1], 10) | {second[0]: 30}
    comparison = answer("correct", *counted("a", **a), *counted("b", **b), "--method", "ratio")
    assert comparison["classes"] == list(comparison["pooled"]) == list(first)
    assert comparison["distances"][0]["value"] == pytest.approx(0)
    assert set(comparison["results"][1]["estimates"]["raw"]) == set(second)


@pytest.mark.parametrize(
    "second", [{"membrane": 1, "other": 2}, {"SP": 1, "mTP": 1, "other": 2}, {"SP": 1, "LIPO": 1, "NO_SP": 2}]
)
def test_different_questions_are_not_compared(counted, second):
    comparison = answer("correct", *counted("a", SP=1, other=3), *counted("b", **second))
    assert (comparison["pooled"], comparison["distances"], codes(comparison)) == (None, [], {"different-schemes"})


def test_a_pair_that_lacks_a_matrix_is_compared_raw(counted):
    first, second = counted("a", x=1, y=3), counted("b", x=1, y=1)
    comparison = answer("correct", *first, second[0], "--matrix", "auto")
    (pair,) = comparison["distances"]
    assert (pair["method"], pair["value"], comparison["pooled"]) == ("raw", pytest.approx(math.sqrt(0.125)), None)


def test_files_of_one_name_are_told_apart(calls):
    files = calls("x/out.csv", range(9), 5), calls("y/out.csv", range(9), 3)
    assert [one["name"] for one in answer("correct", *files)["results"]] == list(map(str, files))
