"""The examples in the manual and in the docstrings, on a simulated DeepLoc file."""

import doctest
from pathlib import Path

import pytest

import protcensus
from tests.predictors.formats import simulated


@pytest.fixture(autouse=True)
def beside_a_deeploc_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulated.write("deeploc2.1", tmp_path / "deeploc.csv", 2000)


def test_the_page():
    failed, tried = doctest.testfile(str(Path(__file__).parents[2] / "docs" / "python.md"), module_relative=False)
    assert tried and not failed
    assert Path("shares.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "public",
    [
        protcensus,
        protcensus.read,
        protcensus.correct,
        protcensus.benchmark,
        protcensus.contrast,
        protcensus.choose_sample,
    ],
)
def test_the_docstrings(public):
    (examples,) = doctest.DocTestFinder(recurse=False).find(public, globs={"protcensus": protcensus})
    failed, tried = doctest.DocTestRunner().run(examples)
    assert tried and not failed
