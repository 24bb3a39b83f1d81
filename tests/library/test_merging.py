"""Chunks of one run come to the same in Python, the command and REST."""

import pandas as pd
import pytest

import protcensus
from tests.config.running import answer, codes, refusal, write
from tests.predictors.formats import simulated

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


def test_a_copy_of_a_file_of_totals_counts_once_with_a_note(curator, cell, tmp_path):
    first, copy = (write(tmp_path, name, "class,count", "nucleus,30", "cytoplasm,70") for name in ("a.csv", "b.csv"))
    alike = write(tmp_path, "c.csv", "class,count", "cytoplasm,70", "nucleus,30")
    assert statuses(curator, first, copy, alike, version="loctree@2") == ["done", "duplicate", "done"]
    result = merged(first, copy, alike)
    assert result["proteins"] == served(curator)["proteins"] == 200
    (note,) = (note["message"] for note in result["notes"] if note["code"] == "repeated-file")
    assert note.startswith("b.csv is a copy of a.csv")
    (alone,) = protcensus.correct([first, copy], merge=True).results
    assert alone.proteins == 100 and "repeated-file" in codes(merged(first, copy))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("start", [100, 90, None])
def test_a_chunk_of_only_none_has_calls_beside_one_of_topologies(tmp_path, start, order):
    def chunk(name, first, **counts):
        if start is None:
            return write(tmp_path, name, "class,count", *(f"{label},{count}" for label, count in counts.items()))
        labels = [label for label, count in counts.items() for _ in range(count)]
        return write(tmp_path, name, "id,label", *(f"P{n},{label}" for n, label in enumerate(labels, first)))

    chunks = chunk("a.csv", 0, TM=30, SP=10, none=60), chunk("b.csv", start, none=150 - (start or 100))
    result = merged(*chunks[::order])
    assert (result["proteins"], result["uncalled"]) == (150, 0)
    assert result["estimates"]["raw"]["TM"]["fraction"] == pytest.approx(0.2)
    assert "no-call-words" not in codes(result)


@pytest.mark.parametrize("order", [1, -1])
def test_an_assumed_version_yields_to_a_stated_one(curator, cell, tmp_path, order):
    stated, bare = tmp_path / "stated.txt", tmp_path / "bare.txt"
    simulated.write("signalp4-short", stated, 100)
    simulated.write("signalp4-short", bare, 100, first=100)
    stated.write_text(stated.read_text().replace("SignalP-4.1", "SignalP-4.0"))
    bare.write_text("".join(line for line in bare.read_text().splitlines(keepends=True) if line[0] != "#"))
    paths = [stated, bare][::order]
    assert statuses(curator, *paths, version="signalp@4.0") == ["done", "done"]
    for result in merged(*paths, "--version", "signalp@4.0"), merged(*paths), served(curator):
        assert (result["version"], result["proteins"]) == ("signalp@4.0", 200)
        assert "assumed-version" not in codes(result)
    assert "assumed-version" in codes(merged(bare, write(tmp_path, "again.txt", bare.read_text())))
