"""Figure 1 of the 2018 paper: how far a method's raw and corrected shares are from the observed ones."""

from typing import Any

import numpy as np

from distributions.analysis.reference import Sample
from distributions.stats.correction import Correction
from distributions.stats.distances import distance
from distributions.stats.estimate import Estimate
from distributions.stats.estimators import estimators


def validate(correction: Correction, sample: Sample, metric: str) -> dict[str, Any]:
    """`correction` is of the calls on the sample's proteins. Without a matrix, every distance but `raw` is None."""
    shares = np.bincount(sample.truth, minlength=len(sample.classes)) / len(sample.truth)
    observed = Estimate(sample.classes, shares, shares[None])
    distances = {name: distance(estimate, observed, metric) for name, estimate in correction.estimates.items()}
    return {
        "proteins": len(sample.truth),
        "uncalled": correction.uncalled,
        "distance": dict.fromkeys(estimators()) | {name: figure["value"] for name, figure in distances.items()},
        "intervals": distances,
        "observed": observed.to_json(),
        "estimates": correction.to_json()["estimates"],
        "tally": sample.tally,
    }
