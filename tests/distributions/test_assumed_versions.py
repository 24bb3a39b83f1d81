"""A version that was only assumed is a caveat until someone states it. The files are invented."""

import pytest

from tests.distributions.test_repairs import mend
from tests.predictors.formats.simulated import LOCATIONS


def scores(*ids):
    return f"protein_id,{','.join(LOCATIONS)}\n" + "".join(f"{id},0.9{',0.1' * 9}\n" for id in ids)


def is_assumed(lab):
    (result,) = lab.read("proteomes/cell/comparison/")["results"]
    return "assumed-version" in [note["code"] for note in result["notes"]]


@pytest.fixture
def lab(curator):
    curator.create("proteomes/", slug="cell", name="A cell", organism="human")
    return curator


@pytest.mark.parametrize("stated", [False, True])
@pytest.mark.parametrize(
    ("text", "ref"),
    [(scores("P1"), "deeploc@2.1"), ("Name=P1\tSP='NO' D=0.1 D-cutoff=0.450 Networks=SignalP-noTM\n", "signalp@4.1")],
)
def test_the_methods_text_says_whether_the_version_was_assumed(lab, text, ref, stated):
    number = lab.add_set(text, proteome="cell", version=ref * stated)
    methods = lab.get(f"prediction-sets/{number}/download/", file="methods.txt").content.decode()
    assert lab.read(f"prediction-sets/{number}/")["version"] == ref
    assert (is_assumed(lab), "version was assumed" in methods) == (not stated, not stated)


def test_a_move_to_a_version_states_it_and_a_mend_does_not(lab):
    first, second = lab.upload({"a.csv": scores("P1"), "b.csv": scores("P2")}, proteome="cell")
    mend(lab, first["id"], scores("P3"))
    (last,) = mend(lab, second["id"], scores("P4"))
    assert is_assumed(lab)
    lab.create(f"prediction-sets/{last['prediction_sets'][0]}/move/", version="deeploc@2.0", reason="a test")
    assert not is_assumed(lab)
