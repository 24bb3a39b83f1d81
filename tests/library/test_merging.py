"""Chunks of one run come to the same in Python, the command and REST."""

import pandas as pd
import pytest

import protcensus
from tests.config.running import answer, refusal, write

MEMBRANE = "Protein_ID,Localizations,Signals,Membrane types"


def typed(folder, name, *types):
    return write(folder, name, MEMBRANE, *(f"P{number},Nucleus,,{one}" for number, one in enumerate(types)))


def merged(*arguments):
    (result,) = answer("correct", *arguments, "--merge")["results"]
    return result


def statuses(curator, *paths, **fields):
    uploads = curator.upload({path.name: path.read_bytes() for path in paths}, proteome="cell", **fields)
    return [upload["status"] for upload in uploads]


def served(curator):
    (result,) = curator.read("proteomes/cell/comparison/")["results"]
    return result


@pytest.fixture
def cell(curator):
    curator.create("proteomes/", slug="cell", name="A cell", organism="human")


def test_chunks_that_differ_in_a_membrane_type_are_refused(curator, cell, tmp_path):
    paths = typed(tmp_path, "a.csv", "Soluble", "Soluble"), typed(tmp_path, "b.csv", "Soluble", "Transmembrane")
    assert "'P1' has one call in" in refusal("correct", *paths, "--merge", "--scheme", "membrane")
    assert statuses(curator, *paths) == ["failed", "failed"]
    with pytest.raises(protcensus.InputError, match="'P1' is listed twice, with different calls"):
        protcensus.correct(pd.concat(map(protcensus.read, paths)), scheme="membrane")


def test_a_file_that_gives_a_protein_two_membrane_types_is_refused(tmp_path):
    path = write(tmp_path, "a.csv", MEMBRANE, "P1,Nucleus,,Soluble", "P1,Nucleus,,Transmembrane")
    assert "with different values" in refusal("correct", path)


def test_part_of_a_run_is_a_duplicate_only_with_the_same_membrane_types(curator, cell, tmp_path):
    assert statuses(curator, typed(tmp_path, "a.csv", *["Soluble"] * 10)) == ["done"]
    assert statuses(curator, typed(tmp_path, "b.csv", *["Soluble"] * 9)) == ["duplicate"]
    assert statuses(curator, typed(tmp_path, "c.csv", *["Transmembrane"] * 9)) == ["done"]


def test_a_frames_repeats_are_compared_by_all_their_labels():
    def twice(*labels):
        return pd.DataFrame({"label": "a", "labels": labels}, index=["P1", "P1"])

    with pytest.raises(protcensus.InputError, match="'P1' is listed twice"):
        protcensus.correct(twice("a|b", "a|c"))
    for same in twice("a|b|c", "a|c|b"), twice("a", None):
        assert protcensus.correct(same).results[0].proteins == 1
