"""Proteins in several places: in benchmarks, in an experiment's own shares, and in the shares 'anywhere'."""

import numpy as np
import pytest

from distributions.analysis.reference import Sample
from distributions.stats.correction import correct
from predictors.domain.errors import InputError
from predictors.domain.labels import UnmappedLabels
from predictors.domain.matrix import Matrix
from tests.distributions.stats.test_census import plan

# A faultless tool's benchmark of 30,000 proteins: 6,000 are in both a and b, and 3,000 in all three classes.
BENCHMARK = Matrix.of("abc", "abc", np.diag([15_000, 10_000, 5000]), {"a|b": 6000, "a|b|c": 3000})
CALLED = [(("a",), 400), (("a", "b"), 300), (("b",), 200), (("c",), 300)]


def corrected(matrix=BENCHMARK, **counts):
    return correct(counts or {"a": 600, "b": 400, "c": 200}, matrix).in_several_places(CALLED)


def fractions(shares):
    return {name: share["fraction"] for name, share in shares.items() if share["fraction"]}


def test_a_benchmark_shares_a_protein_among_its_places_and_keeps_each_class_total():
    places = np.array([[1, 1, 1]] * 6 + [[1, 1, 0]] * 2 + [[0, 0, 1]], dtype=bool)
    matrix = Sample(tuple("abc"), np.arange(9), places, [], {}).matrix(np.eye(3, dtype=bool)[[0, 1, 2] * 3])
    assert np.sum(matrix.counts, axis=0).tolist() == [3, 3, 3]
    assert matrix.several == {"a|b|c": 6, "a|b": 2}


@pytest.mark.parametrize("several", [{"a": 1}, {"a|a": 1}, {"a|z": 1}, {"a|b": 0}, {"a|b": 40}])
def test_a_matrix_refuses_proteins_in_several_places_that_it_cannot_hold(several):
    with pytest.raises(InputError, match="several"):
        Matrix.of("ab", "ab", [[9, 1], [1, 9]], several)


def test_a_proteome_like_the_benchmark_gets_its_shares_anywhere():
    answer = corrected().to_json()
    assert answer["several"] == 300
    assert fractions(answer["anywhere"]["raw"]) == pytest.approx({"a": 700 / 1200, "b": 500 / 1200, "c": 0.25})
    shares = answer["anywhere"]["corrected"]
    assert fractions(shares) == pytest.approx({"a": 2 / 3, "b": 0.5, "c": 7 / 30}, abs=0.003)
    assert all(share["low"] < share["fraction"] - 0.02 < share["high"] - 0.04 for share in shares.values())


def test_a_group_counts_a_protein_once():
    answer = corrected().regroup({"a": "ab", "b": "ab"}, ["ab", "c"]).to_json()
    assert answer["several"] == 0
    assert fractions(answer["anywhere"]["raw"]) == pytest.approx({"ab": 0.75, "c": 0.25})
    assert fractions(answer["anywhere"]["corrected"]) == pytest.approx({"ab": 26 / 30, "c": 7 / 30}, abs=0.003)


def test_an_absent_class_is_nowhere():
    assert corrected(a=9000, c=1000).to_json()["anywhere"]["corrected"]["b"]["high"] < 0.01


@pytest.mark.parametrize("matrix", [None, Matrix.of("abc", "abc", BENCHMARK.counts)])
def test_anywhere_stays_raw_unless_the_benchmark_counted_such_proteins(matrix):
    assert corrected(matrix).to_json()["anywhere"]["corrected"] is None


def test_single_labels_have_no_anywhere():
    answer = correct({"a": 5, "b": 5}, BENCHMARK).in_several_places([(["a"], 5), (["b"], 5)]).to_json()
    assert (answer["several"], answer["anywhere"]) == (0, None)


ATLAS = {
    "Cytosol|Nucleoplasm": 4,
    "Nucleoli|Nucleoplasm": 2,
    "Cytosol|Mitochondria|Nucleoli": 3,
    "Golgi apparatus|Vesicles": 1,
    "Vesicles": 5,
}
MAIN = {"Cytosol": 7, "Nucleoli": 2, "Vesicles": 6}


def test_an_experiments_protein_counts_evenly_in_each_of_its_classes():
    answer = plan("hpa@unversioned", MAIN, "human", combination_counts=ATLAS).run().to_json()
    expected = {"Cytoplasm": 0.3, "Nucleus": 0.5, "Mitochondrion": 0.1, "Golgi apparatus": 0.1}
    assert fractions(answer["estimates"]["raw"]) == pytest.approx(expected)
    assert (answer["proteins"], answer["uncalled"], answer["several"]) == (15, 5, 7)
    assert [note["code"] for note in answer["notes"]] == ["uncalled-left-out"]
    coarse = plan("hpa@unversioned", MAIN, "human", "nucleus-or-not", combination_counts=ATLAS).run().to_json()
    assert fractions(coarse["estimates"]["raw"]) == pytest.approx({"Nucleus": 0.5, "other": 0.5})
    assert fractions(coarse["anywhere"]["raw"]) == pytest.approx({"Nucleus": 0.9, "other": 0.8})


def test_an_unknown_second_label_is_asked_about():
    with pytest.raises(UnmappedLabels, match="Attic"):
        plan("hpa@unversioned", {"Cytosol": 1}, "human", combination_counts={"Attic|Cytosol": 1})
