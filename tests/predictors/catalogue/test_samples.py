"""For every real tool output: the organism that a user would state, and the matrix that it gets or why none."""

import json

import pytest

from tests.config.running import answer, codes
from tests.shared_data import SHARED, needs_shared

pytestmark = needs_shared

NO_MATRIX, ASK, REFERENCE = "no-matrix", "organism-needed", "evidence"
SAMPLES = [
    ("cello/*", "human", "cello2.5-human-swissprot"),
    ("deeploc2/v2.0-human*", "human", "deeploc2-accurate-animals"),
    ("deeploc2/v2.0-standalone*", None, ASK),
    ("deeploc2/v2.0-standalone*", "protists", "deeploc2-fast-eukaryotes"),
    ("deeploc2/v2.1-arabidopsis*", "arabidopsis", "deeploc2-accurate-plants"),
    ("deeploc2/v2.1-human*", "human", "deeploc2-accurate-animals"),
    ("deeploc2/v2.1-yeast*", "fungi", "deeploc2-accurate-fungi"),
    ("deeploc2/v2.1-yeast*", None, ASK),
    ("deeptmhmm-*/*", None, "deeptmhmm-crossvalidation"),
    ("hpa/*", "human", REFERENCE),
    ("loctree2/*", "human", "loctree2-human-swissprot"),
    ("loctree3/arch*", "archaea", NO_MATRIX),
    ("loctree3/bact*", "bacteria", NO_MATRIX),
    ("loctree3/euka*", None, ASK),
    ("loctree3/yeast*", "yeast", "loctree3-yeast-swissprot"),
    ("mulocdeep/*", None, NO_MATRIX),
    ("multiloc2/*", "human", "multiloc2-human-swissprot"),
    ("phobius-*/*", None, NO_MATRIX),  # its matrices are for signal peptides, not for membranes
    ("psortb-*/*gramneg*", "e-coli", "psortb3-gram-negative"),
    ("psortb-*/*grampos*", "s-pyogenes", "psortb3-gram-positive"),
    ("psortb-terse/galaxy-hash*", None, ASK),
    ("sherloc2/*", "human", "sherloc2-human-swissprot"),
    ("signalp4/v4.0*", "s-pyogenes", NO_MATRIX),
    ("signalp4/v4.1*", None, "signalp4.1-eukaryotes"),
    ("signalp5/*", None, "signalp5-eukaryotes"),
    ("signalp6/euk*", None, "signalp6-eukaryotes"),
    ("signalp6/other*", "plants", "signalp6-eukaryotes"),
    ("targetp1/*", None, NO_MATRIX),
    ("targetp2/*diatom*", "diatoms", "targetp2-yeast-peptides"),
    ("targetp2/*yeast*", "yeast", "targetp2-yeast-peptides"),
    ("tmbed/*", None, "tmbed-crossvalidation"),
    ("tmhmm2-long/s-pyogenes*", "s-pyogenes", NO_MATRIX),  # its one matrix is from another domain of life
    ("tmhmm2-long/single*", None, ASK),
    ("tmhmm2-short/*", None, ASK),
    ("tmhmm2-short/trinotate*", "eukaryotes", "tmhmm2-human"),
    ("uniprot/human*", "human", REFERENCE),
    ("uniprot/yeast*", "yeast", REFERENCE),
    ("wolfpsort/standalone-fungi*", "fungi", "wolfpsort-yeast-swissprot"),
    ("wolfpsort/galaxy*", None, ASK),
    ("wolfpsort/web*", None, ASK),
]


def files(pattern):
    return sorted((SHARED / "outputs").glob(pattern))


def corrected(pattern, organism, *more):
    return answer("correct", *files(pattern), "--organism", organism or "auto", *more)["results"]


def shares(pattern, organism, *more):
    (result,) = corrected(pattern, organism, *more)
    return {name: share["fraction"] for name, share in result["estimates"][result["default"]].items()}


def test_every_sample_is_listed():
    expected = json.loads((SHARED / "outputs/expected.json").read_text())
    readable = {SHARED / "outputs" / name for name, facts in expected.items() if "refused" not in facts}
    assert {file for pattern, _, _ in SAMPLES for file in files(pattern)} == readable


@pytest.mark.parametrize(("pattern", "organism", "outcome"), SAMPLES)
def test_each_sample_gets_its_matrix_or_a_reason(pattern, organism, outcome):
    for result in corrected(pattern, organism):
        assert outcome in ({result["matrix"]} if result["matrix"] else codes(result))


def test_all_uniprot_terms_are_mapped_whatever_their_evidence():
    (result,) = corrected("uniprot/human*", "human", "--option", "evidence=any")
    assert result["proteins"] - result["uncalled"] > 50_000


def test_yeast_has_no_plastids_and_about_a_sixth_of_its_proteins_in_mitochondria():
    yeast = shares("loctree3/yeast*", "yeast")
    assert yeast["Plastid"] == shares("deeploc2/v2.1-yeast*", "yeast", "--merge")["Plastid"] == 0
    assert 0.12 < yeast["Mitochondrion"] < 0.22


def test_a_plant_keeps_its_plastids():
    assert shares("deeploc2/v2.1-arabidopsis*", "arabidopsis")["Plastid"] == pytest.approx(0.444, abs=0.05)


def test_gram_positives_have_no_periplasm_or_outer_membrane():
    cell = shares("psortb-long/*grampos*", "s-pyogenes", "--matrix", "psortb3-gram-positive")
    assert cell["Periplasm"] == cell["Outer membrane"] == 0


def test_more_yeast_proteins_are_mitochondrial_than_have_a_transit_peptide():
    peptide = shares("targetp2/*yeast*", "yeast")["Mitochondrial transit peptide"]
    assert shares("targetp2/*yeast*", "yeast", "--scheme", "mitochondrion-or-not")["Mitochondrion"] > 1.5 * peptide


def test_arabidopsis_gets_the_plant_matrix_of_the_mode_that_its_scores_show():
    (result,) = corrected("deeploc2/v2.1-arabidopsis*", "arabidopsis")
    assert (result["mode"], result["matrix_used"]["organisms"]) == ("accurate", ["Plants"])
    assert not {"missing-class", "other-organisms", "assumed-mode", "training-overlap"} & codes(result)
    plastid, anywhere = result["estimates"]["robust"]["Plastid"], result["anywhere"]["corrected"]["Plastid"]
    assert plastid["low"] < result["estimates"]["raw"]["Plastid"]["fraction"] < plastid["high"]
    assert plastid["fraction"] < anywhere["fraction"] < plastid["fraction"] + 0.05


def test_the_matrices_of_metabolic_enzymes_apply_only_when_named():
    (result,) = corrected("deeploc2/v2.1-human*", "human", "--matrix", "deeploc2.1-human-metabolic")
    assert (result["matrix"], result["anywhere"]["corrected"]) == ("deeploc2.1-human-metabolic", None)


def test_a_memorised_benchmark_does_not_vouch_for_surplus_calls():
    """LocTree3 calls 11.5% of yeast extracellular, where TargetP finds a signal peptide in 6.4%."""
    share = corrected("loctree3/yeast*", "yeast")[0]["estimates"]["robust"]["Extracellular"]
    assert share["low"] < 0.02 and share["fraction"] < 0.07


def test_cell_membrane_is_not_any_membrane():
    calls = [SHARED / "human/predictions.csv", "--column", "LocTree2", "--version", "loctree@2", "--organism", "human"]
    assert 0.14 < answer("correct", *calls)["results"][0]["estimates"]["robust"]["Cell membrane"]["fraction"] < 0.21


def test_side_questions_have_independent_matrices():
    (targetp,) = corrected("targetp2/*yeast*", "yeast", "--scheme", "mitochondrion-or-not")
    (deeptmhmm,) = corrected("deeptmhmm-gff3/yeast*", "yeast", "--scheme", "signal-peptide")
    assert (targetp["matrix"], deeptmhmm["matrix"]) == ("targetp2-yeast-gfp", "deeptmhmm-signal-peptides")
