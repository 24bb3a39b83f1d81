"""Rules across tools, offline. All calls here are simulated."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import protcensus
from distributions.stats.ensembles.rule import Condition, Joined, Rule, parse_rule

SECRETED = "Extracellular if signalp = SP and not tmhmm = TM"
VERSIONS = ["signalp@4.1", "tmhmm@2.0"]
CALLS = pd.DataFrame(
    [("SP", "other")] * 20 + [("SP", "TM")] * 10 + [("other", "TM")] * 25 + [("other", "other")] * 45,
    index=[f"P{number}" for number in range(100)],
    columns=["first", "second"],
)


def steps(answer):
    return [(one.step, one.removed, one.left) for one in answer.rule.steps]


def test_a_secretome_from_tools_that_answer_different_questions():
    answer = protcensus.correct(CALLS, version=VERSIONS, rule=SECRETED)
    assert steps(answer) == [("signalp = Signal peptide", 70, 30), ("not tmhmm = membrane", 10, 20)]
    assert answer.rule.ids == [f"P{number}" for number in range(20)]
    assert [one.name for one in answer.results] == ["first", "second", "rule"]
    assert (answer.best["Extracellular"].fraction, answer.results[-1].default) == (0.2, "raw")
    assert "not corrected" in answer.methods_text() and "not corrected" in answer.figure().title


@pytest.mark.parametrize(
    ("rule", "ids"),
    [
        ("not b = x", ["P1"]),
        ("a = x and not b = x", ["P1"]),
        ("a = x or b = x", ["P0", "P1"]),
        ("not (a = y and b = y)", ["P0", "P1"]),
    ],
)
def test_a_protein_that_a_member_lacks_has_no_call(rule, ids):
    a = pd.Series({"P0": "x", "P1": "x", "P2": "x", "P3": "y", "P4": "x"}, name="a")
    b = pd.Series({"P0": "x", "P1": "y", "P4": None}, name="b")
    answer = protcensus.correct([a, b], rule=rule)
    assert answer.rule.ids == ids
    assert answer.results[-1].proteins - answer.results[-1].uncalled == 2
    assert steps(answer)[0] == ("has a call from b", answer.rule.proteins - 2, 2)


def test_any_of_a_proteins_labels_meets_a_condition():
    calls = pd.Series({"P0": "Cytoplasm|Nucleus", "P1": "Nucleus", "P2": "Cytoplasm"}, name="tool")
    assert protcensus.correct(calls, rule="tool = nucleus").rule.ids == ["P0", "P1"]
    assert protcensus.correct(calls, rule="tool is Nucleus and tool is not Cytoplasm").rule.ids == ["P1"]


def test_a_word_means_the_class_that_it_names_not_one_that_holds_it():
    calls = pd.Series({"P0": "SP", "P1": "mTP", "P2": "noTP"})
    answer = protcensus.correct(calls, version="targetp@2.0", organism="yeast", rule="targetp = SP or targetp = mTP")
    assert answer.rule.text == "targetp = Signal peptide or targetp = Mitochondrial transit peptide"
    assert answer.rule.ids == ["P0", "P1"]


def test_a_matrix_or_true_labels_correct_the_rule():
    matrix = pd.DataFrame([[500, 0], [500, 9000]], pd.Index(["yes", "no"], name="predicted"), ["yes", "no"])
    corrected = protcensus.correct(CALLS, version=VERSIONS, rule=SECRETED, matrix=matrix).results[-1]
    assert corrected.estimates["inverse"]["Extracellular"].fraction == pytest.approx(0.4, abs=0.02)
    truth = pd.Series(["Secreted"] * 30 + ["Nucleus"] * 70, CALLS.index)
    for labels in ("sample", "known"):
        best = protcensus.correct(CALLS, version=VERSIONS, rule=SECRETED, **{labels: truth}).best
        assert best["Extracellular"].fraction == pytest.approx(0.3)
    measured = protcensus.benchmark(CALLS, truth, version=VERSIONS, rule=SECRETED)
    assert measured.matrix.counts[:2] == ((20, 0), (10, 70))
    again = protcensus.correct(CALLS, version=VERSIONS, rule=SECRETED, matrix=measured).results[-1]
    assert again.estimates["ratio"]["Extracellular"].fraction == pytest.approx(0.3)
    assert len(protcensus.choose_sample(CALLS, 10, version=VERSIONS, rule=SECRETED)) == 10


def test_a_rule_can_be_contrasted():
    answer = protcensus.contrast(CALLS[:50], CALLS[10:], version=VERSIONS * 2, rule=SECRETED)
    assert (answer.differences["Extracellular"].value, answer.corrected) == (pytest.approx(20 / 50 - 10 / 90), False)


def test_an_id_map_joins_tools_that_name_proteins_differently(tmp_path):
    (tmp_path / "map.csv").write_text("id,orf\n" + "".join(f"P{n},Y{n}\n" for n in range(100)))
    calls = [CALLS["first"], CALLS["second"].rename(lambda id: id.replace("P", "Y"))]
    with pytest.raises(protcensus.InputError, match="the ids barely match"):
        protcensus.correct(calls, version=VERSIONS, rule=SECRETED)
    assert len(protcensus.correct(calls, version=VERSIONS, rule=SECRETED, id_map=tmp_path / "map.csv").rule.ids) == 20


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("", "needs a tool at its end"),
        ("signalp", "needs '=' and a class after 'signalp'"),
        ("signalp = SP and", "needs a tool at its end"),
        ("(signalp = SP", r"needs '\)'"),
        ("signalp = SP) ", "needs 'and' or 'or'"),
        ("signalp = SP and tmhmm = TM or tmhmm = other", "mixes 'and' with 'or'"),
        ("phobius = SP", "names 'phobius', and the calls are from 'signalp', 'deeptmhmm'"),
        ("signalp = Nucleus", "has no class 'Nucleus' here; it has 'Signal peptide', 'other'"),
        ("deeptmhmm = TM", "could be any of 'membrane', 'Helices only'"),
        ("other if signalp = SP", "cannot predict 'other'"),
        ("print('x') = 1", "needs '=' and a class"),
        ("not " * 30 + "signalp = SP", "nested more than 20 deep"),
        ("x" * 2001, "the limit is 2,000"),
    ],
)
def test_a_bad_rule_names_its_cause(rule, cause):
    calls = CALLS.replace({"second": {"other": "GLOB"}})
    with pytest.raises(protcensus.InputError, match=cause):
        protcensus.correct(calls, version=["signalp@4.1", "deeptmhmm"], rule=rule)


NAMES = st.sampled_from(["a", "a@1.0", "Signal peptide", "SP(Sec/SPI)", "this and that", "5' end", "not", "x=y"])
PARTS = st.recursive(
    st.builds(Condition, NAMES, NAMES),
    lambda parts: (
        st.builds(Joined, st.just("not"), st.tuples(parts))
        | st.builds(Joined, st.sampled_from(["and", "or"]), st.lists(parts, min_size=2, max_size=3).map(tuple))
    ),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.builds(Rule, NAMES, PARTS))
def test_a_rule_reads_back_from_its_text(rule):
    assert parse_rule(str(rule)) == rule


def test_an_empty_rule_is_refused_and_not_passed_over():
    with pytest.raises(protcensus.InputError, match="rule"):
        protcensus.contrast(CALLS["first"], CALLS["first"][:50], rule="")
