"""Every estimate with its interval, beside QuaPy's. Both sides start from each protein's call."""

import numpy as np
import numpyro
import pandas as pd
from joblib import parallel_config
from quapy.method.aggregative import ACC
from quapy.method.confidence import AggregativeBootstrap, BayesianCC
from sklearn.dummy import DummyClassifier

import protcensus
from tests.benchmarks.speed.timing import faster, medians

CLASSES, PROTEINS, BENCHMARK = 7, 20_000, 2000


def rows(folder):
    numpyro.enable_validation(False)  # numpyro 0.22's own checks of arguments crash on QuaPy's model
    rng = np.random.default_rng(0)

    def simulated(count):
        truth = rng.choice(CLASSES, count, p=rng.dirichlet([3] * CLASSES))
        return truth, np.where(rng.random(count) < 0.7, truth, rng.choice(CLASSES, count))

    (observed, predicted), (_, calls) = simulated(BENCHMARK), simulated(PROTEINS)
    # The calls are given, so QuaPy's classifier only names the classes.
    given = {
        "classifier": DummyClassifier().fit(observed[:, None], observed),
        "fit_classifier": False,
        "val_split": None,
    }
    bootstrap = AggregativeBootstrap(ACC(**given, solver="exact-cc"), n_test_samples=500, random_state=0)
    bayesian = BayesianCC(**given)

    frame = pd.DataFrame({"calls": calls}, [f"P{number}" for number in range(PROTEINS)])

    def ours():
        cells = np.bincount(predicted * CLASSES + observed, minlength=CLASSES**2).reshape(CLASSES, CLASSES)
        (result,) = protcensus.correct(frame, matrix=cells, rows="predicted").results
        return [share.fraction for share in result.estimates["inverse"].values()]

    def theirs(quantifier):
        # Its draws are so quick that its pool of processes gains nothing.
        with parallel_config("sequential"):
            quantifier.aggregation_fit(predicted, observed)
            return quantifier.aggregate(calls)

    # The first runs warm each side up, and show that all solve the same problem.
    assert np.allclose(ours(), theirs(bootstrap), atol=0.02)
    assert np.allclose(ours(), theirs(bayesian), atol=0.02)
    work = "`protcensus.correct` on a DataFrame of 20,000 proteins in 7 classes"
    mine, peer = medians(ours, lambda: theirs(bootstrap), rounds=9)
    yield faster(work, mine, "QuaPy's ACC, 500 bootstrap draws", peer, 10)
    mine, peer = medians(ours, lambda: theirs(bayesian), rounds=3)
    yield faster("The same", mine, "QuaPy's BayesianCC", peer, 100)
