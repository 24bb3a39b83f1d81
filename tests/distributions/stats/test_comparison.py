import msgspec
import numpy as np
import pytest
from msgspec.structs import astuple
from scipy.spatial.distance import jensenshannon

from distributions.analysis.answers import Result
from distributions.analysis.comparison import compare
from distributions.analysis.corrected import Corrected
from distributions.stats.correction import correct
from distributions.stats.distances import METRICS, differences, distance
from distributions.stats.pooled import pool
from predictors.domain.errors import InputError
from predictors.domain.matrix import Matrix


def corrected(right=900, **counts):
    cells = np.full((len(counts), len(counts)), 10) + right * np.eye(len(counts))
    return correct(counts, Matrix.of(counts, counts, cells))


def member(name, correction, **facts):
    return Corrected(
        result=msgspec.convert({"name": name} | facts | correction.to_json(), Result), correction=correction
    )


def raw(**counts):
    return correct(counts, None).estimates["raw"]


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("euclidean", 0.375**0.5),
        ("rms", 0.125**0.5),
        ("total-variation", 0.5),
        ("hellinger", (1 - 0.125**0.5 - 0.125**0.5) ** 0.5),
        ("jensen-shannon", jensenshannon([0.5, 0.5, 0], [0.25, 0.25, 0.5], base=2)),
    ],
)
def test_distances_between_counts_are_exact_and_match_classes_by_name(metric, expected):
    found = distance(raw(a=1, b=1), raw(c=2, b=1, a=1), metric)
    assert found.low == found.value == found.high == pytest.approx(expected)


@pytest.mark.parametrize("metric", METRICS)
def test_equal_inputs_are_at_distance_zero_but_not_certainly_so(metric):
    first, second = (corrected(a=500, b=300, c=200).estimates["robust"] for _ in range(2))
    found = distance(first, second, metric)
    assert found.low == found.value == 0
    assert found.high > 0.02


def test_the_difference_of_equal_inputs_has_the_spread_of_two_independent_results():
    estimate = corrected(a=500, b=300, c=200).estimates["inverse"]
    alone, apart = estimate.to_json()["a"], differences(estimate, estimate)["a"]
    assert apart.high - apart.low == pytest.approx(2**0.5 * (alone["high"] - alone["low"]), rel=0.2)


def test_swapping_sides_changes_only_signs():
    a, b = (corrected(a=n, b=300, c=200).estimates["robust"] for n in (100, 900))
    assert astuple(distance(a, b)) == pytest.approx(astuple(distance(b, a)))
    assert differences(a, b)["a"].high == pytest.approx(-differences(b, a)["a"].low)
    assert differences(a, b)["a"].high < 0 < distance(a, b).low


def test_pooled_is_the_mean_and_spans_disagreement():
    members = [corrected(a=2000, b=8000), corrected(b=6000, a=4000)]
    share = pool(members).to_json()["a"]
    own = [member.estimates["robust"].to_json()["a"]["fraction"] for member in members]
    assert share["fraction"] == pytest.approx(np.mean(own))
    assert share["low"] < own[0] < own[1] < share["high"]
    assert pool(members[::-1]).to_json()["a"] == pytest.approx(share)


def test_agreement_narrows_the_pool_only_so_far():
    members = [corrected(a=2000 + n, b=8000) for n in range(8)]
    assert 0.65 < pool(members).draws[:, 0].std() / members[0].estimates["robust"].draws[:, 0].std() < 0.85


def test_a_method_that_cannot_see_a_class_has_no_say_on_it():
    seeing = corrected(a=4000, b=4000, c=2000)
    blind = [corrected(a=5000, b=5000), corrected(a=5000, b=5001).regroup({}, "abc")]
    assert pool([seeing, *blind]).to_json()["c"] == pytest.approx(seeing.estimates["robust"].to_json()["c"], abs=0.002)


def test_a_comparison_pools_the_corrected_and_falls_back_to_raw():
    entries = [
        member("one", corrected(a=200, b=800)),
        member("two", corrected(a=300, b=700)),
        member("plain", correct({"a": 1, "c": 1}, None)),
        member("partial", corrected(a=9, b=1), partial=True),
    ]
    comparison = compare(entries, {}, method="ratio", metric="rms").to_json()
    assert (comparison["classes"], comparison["pooled_from"]) == (["a", "b", "c"], ["one", "two"])
    assert [(pair["a"], pair["b"], pair["method"], pair["metric"]) for pair in comparison["distances"]] == [
        ("one", "two", "ratio", "rms"),
        ("one", "plain", "raw", "rms"),
        ("two", "plain", "raw", "rms"),
    ]
    assert comparison["distances"][1]["differences"]["c"] == {"value": -0.5, "low": -0.5, "high": -0.5}
    assert compare(entries[1:], {}).pooled is None


@pytest.mark.parametrize("choice", [{"method": "best"}, {"metric": "best"}])
def test_an_unknown_choice_is_refused_even_with_nothing_to_compare(choice):
    with pytest.raises(InputError, match="'best'; choose from"):
        compare([], {}, **choice)
