import pytest

from distributions.analysis.census import plan_census
from predictors.catalogue import shipped
from predictors.domain.labels import UnmappedLabels

CATALOGUE = shipped()
LOCTREE = {"cytoplasm": 500, "nucleus": 400, "mitochondrion membrane": 60, "chloroplast": 40}


def plan(ref, counts, organism=None, scheme=None, uncalled=0, **more):
    tool = CATALOGUE.tool(ref)
    return plan_census(
        counts,
        uncalled=uncalled,
        tool=tool,
        scheme=CATALOGUE.schemes[scheme] if scheme else tool.schemes[0],
        organism=CATALOGUE.organisms.get(organism),
        tree=list(CATALOGUE.organisms.values()),
        **more,
    )


def shares(correction, method):
    return {name: share["fraction"] for name, share in correction.estimates[method].to_json().items()}


def codes(planned):
    return {note.code for note in planned.notes}


def test_labels_are_read_for_the_organism():
    assert plan("loctree@3", LOCTREE, "yeast").inputs.counts["Mitochondrion"] == 100
    assert plan("loctree@3", LOCTREE, "arabidopsis").inputs.counts["Plastid"] == 40


def test_ratio_follows_the_chosen_matrix():
    correction = plan("tmhmm@2.0", {"TM": 300, "none": 700}, "human").run()
    assert shares(correction, "ratio")["membrane"] == pytest.approx(0.3 * 147 / 180 + 0.7 * 5 / 576)


def test_a_coarse_scheme_adds_up_the_fine_correction():
    fine = shares(plan("loctree@3", LOCTREE, "yeast").run(), "robust")
    coarse = shares(plan("loctree@3", LOCTREE, "yeast", "nucleus-or-not").run(), "robust")
    assert coarse == pytest.approx({"Nucleus": fine["Nucleus"], "other": 1 - fine["Nucleus"]})


def test_labels_that_mean_no_call_join_the_uncalled():
    planned = plan("psortb@3.0", {"Cytoplasmic": 70, "Unknown": 25}, "e-coli", uncalled=5)
    assert (planned.inputs.counts, planned.inputs.uncalled, planned.run().proteins) == ({"Cytoplasm": 70}, 30, 100)


def test_a_label_of_several_classes_is_shared_among_them():
    planned = plan("multiloc@2", {"secretory pathway": 50, "nuclear": 50}, mode="lowres-animal")
    assert planned.inputs.matrix is None
    assert shares(planned.run(), "raw")["Golgi apparatus"] == pytest.approx(0.1)


def test_an_unmapped_label_stops_the_plan():
    with pytest.raises(UnmappedLabels, match="'spindle'"):
        plan("loctree@3", {**LOCTREE, "spindle": 1}, "yeast")


def test_a_pin_overrides_the_choice_and_is_known_to_be_from_other_organisms():
    planned = plan("loctree@3", LOCTREE, "yeast", pinned=CATALOGUE.matrices["loctree3-arabidopsis-swissprot"])
    assert (planned.candidate.key, planned.inputs.matrix.other_organisms) == ("loctree3-arabidopsis-swissprot", True)
    assert shares(planned.run(), "robust")["Plastid"] == 0


def test_assumptions_are_noted_only_where_there_are_any():
    assert codes(plan("loctree@3", LOCTREE, "yeast")) == set()
    assert codes(plan("loctree@3", LOCTREE)) == {"organism-needed"}
    assert codes(plan("deeploc@2.1", {"Cytoplasm": 9}, "yeast")) == {"assumed-mode", "other-version"}
    assert codes(plan("targetp@2.0", {"SP": 9}, mode="non-plant")) == {"assumed-organism"}
    assert codes(plan("deeploc@2.0", {"Nucleus": 9, "Extracellular": 1}, "human")) == {"assumed-mode"}


def test_a_reference_is_not_told_to_get_a_matrix():
    planned = plan("hpa@unversioned", {"Nucleoplasm": 3, "Vesicles": 1}, "human")
    assert (planned.inputs.counts, planned.inputs.uncalled, planned.notes) == ({"Nucleus": 3}, 1, ())


def test_the_fingerprint_follows_the_inputs_and_not_their_order():
    first = plan("loctree@3", LOCTREE, "yeast").fingerprint()
    assert plan("loctree@3", dict(reversed(LOCTREE.items())), "yeast").fingerprint() == first
    assert plan("loctree@3", {**LOCTREE, "nucleus": 401}, "yeast").fingerprint() != first
    assert plan("loctree@3", LOCTREE, "human").fingerprint() != first
