import json
import zlib
from dataclasses import replace

import numpy as np
import pytest

from distributions.stats.correction import correct
from distributions.stats.pooled import pool
from distributions.stats.stored import DRAWN_AGAIN, from_bytes, to_bytes
from predictors.domain.matrix import Matrix

COUNTS = {"a": 500, "b": 300, "c": 200}
MATRIX = Matrix.of("abc", "abc", [[80, 10, 5], [15, 85, 5], [5, 5, 91]])


@pytest.mark.parametrize("groups", [{}, {"b": "a"}])
@pytest.mark.parametrize("matrix", [MATRIX, None])
def test_the_estimates_that_are_kept_come_back_exactly(matrix, groups):
    result = correct({**COUNTS, 'é\n"': np.int64(7)}, matrix, uncalled=3, classes=["unseen"])
    result = result.regroup(groups, [name for name in result.classes if name not in groups])
    kept = {name: estimate for name, estimate in result.estimates.items() if name not in DRAWN_AGAIN}
    assert from_bytes(memoryview(to_bytes(result))) == replace(result, matrix=None, estimates=kept)


def test_a_draw_of_the_default_takes_about_a_byte():
    result = correct(COUNTS, MATRIX)
    assert len(to_bytes(result)) < 1.3 * result.estimates["robust"].draws.size


def test_the_first_format_is_read_and_a_later_one_refused():
    head = {"format": 1, "classes": ["a", "b"], "counts": {"a": 1, "b": 3}, "uncalled": 0, "matrix": None}
    head |= {"estimates": [["ratio", [0.25, 0.75], 2]], "default": "ratio", "notes": [], "unseen": []}
    draws = np.array([[0.125, 0.875], [0.5, 0.5]], "<f4").tobytes()
    shares = from_bytes(json.dumps(head).encode() + b"\n" + draws).to_json()["estimates"]["ratio"]
    assert shares["a"] == {"fraction": 0.25, "low": 0.125, "high": 0.5}
    with pytest.raises(ValueError, match="format 3"):
        from_bytes(zlib.compress(json.dumps(head | {"format": 3}).encode()))


def test_the_estimates_that_are_drawn_again_give_what_the_first_release_gave():
    """If this fails, stored results would change: store their draws in a migration before changing the estimator."""
    estimates = correct(COUNTS, MATRIX).to_json()["estimates"]
    found = [estimates[name]["a"][end] for name in DRAWN_AGAIN for end in ("low", "high")]
    assert found == pytest.approx([0.4262301, 0.5213915, 0.5121105, 0.6506373], abs=1e-6)


def test_results_of_the_first_release_are_pooled_as_it_pooled_them():
    def stored(low, high):
        head = {"format": 1, "classes": ["a", "b"], "counts": {"a": 1, "b": 3}, "uncalled": 0, "matrix": None}
        head |= {"estimates": [["robust", [0.5, 0.5], 100]], "default": "robust", "notes": [], "unseen": []}
        draws = np.repeat([[low, 1 - low], [high, 1 - high]], 50, axis=0).astype("<f4")
        return from_bytes(json.dumps(head).encode() + b"\n" + draws.tobytes())

    first = [stored(0.125, 0.625), stored(0.375, 0.875)]
    assert pool(first).to_json()["a"] == {"fraction": 0.5, "low": 0.125, "high": 0.875}
    assert pool([from_bytes(to_bytes(one)) for one in first]).to_json()["a"]["low"] > 0.15
