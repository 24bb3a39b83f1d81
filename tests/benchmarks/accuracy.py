"""Prints the accuracy table of docs/methods.md: `python -m tests.benchmarks.accuracy`."""

from collections import defaultdict

import numpy as np

from distributions.stats.estimate import Estimate
from distributions.stats.places import Places
from distributions.stats.pooled import pool
from tests.benchmarks import accuracy_cases, accuracy_deeploc
from tests.shared_data import SHARED

GROUPS = {"DeepLoc 2": accuracy_cases.deeploc}
if SHARED.is_dir():
    GROUPS |= {
        "The same, proteins left out": accuracy_deeploc.left_out,
        "DeepLoc 2, other sets": accuracy_deeploc.others,
    }
GROUPS |= {
    "Older tools": accuracy_cases.real_shifts,
    "Catalogue pairs": accuracy_cases.catalogue_pairs,
    "Simulated": accuracy_cases.simulations,
}

SLACK = 0.001  # a share within a tenth of a point of its interval counts as covered
MISS_COST = 40  # 2 / 0.05, at which honest 95% intervals score best


def score(estimate, truth, total=None):
    """Euclidean error, coverage, mean width and interval score."""
    shares = estimate.to_json()
    fraction, low, high = (np.array([share[key] for share in shares.values()]) for key in ("fraction", "low", "high"))
    true = np.array([truth.get(name, 0) for name in shares]) / (total or sum(truth.values()))
    miss = np.maximum(low - true, true - high).clip(0)
    width = (high - low).mean()
    return np.linalg.norm(fraction - true), (miss <= SLACK).mean(), width, width + MISS_COST * miss.mean()


def measure(settings):
    """Each method's figures, averaged within a setting and then across settings."""
    scores = defaultdict(lambda: defaultdict(list))
    for setting, proteomes in settings.items():
        for cases in proteomes:
            corrections = [case.corrected() for case in cases]
            for case, correction in zip(cases, corrections, strict=True):
                for method, estimate in correction.estimates.items():
                    scores[method][setting].append(score(estimate, case.truth))
                if case.anywhere:
                    for method, estimate in anywhere(case, correction.estimates["robust"]).items():
                        scores[method][setting].append(score(estimate, case.anywhere["found"], 1))
            if len(cases) > 1:
                fullest = max(cases, key=lambda case: sum(case.truth.values()))
                scores["pooled"][setting].append(score(pool(corrections), fullest.truth))
    return {method: np.mean([np.mean(rows, axis=0) for rows in by.values()], axis=0) for method, by in scores.items()}


def anywhere(case, shares):
    called = np.array([case.anywhere["called"][name] for name in shares.classes])
    corrected = Places.of((), case.matrix, shares).corrected(shares)
    return {"anywhere, raw": Estimate(shares.classes, called, called[None]), "anywhere": corrected}


def row(cases, method, figures):
    error, coverage, width, interval_score = figures
    intervals = " | | " if method.endswith("raw") else f" {coverage:.0%} | {width:.2f} | {interval_score:.2f} "
    return f"| {cases} | `{method}` | {error:.3f} |{intervals}|"


def main():
    print("| Cases | Estimate | Error | Coverage | Width | Interval score |\n|---|---|---|---|---|---|")
    for group, build in GROUPS.items():
        settings = build()
        count = sum(len(cases) for proteomes in settings.values() for cases in proteomes)
        for method, figures in measure(settings).items():
            print(row(f"{group} ({count})" if method == "raw" else "", method, figures))


if __name__ == "__main__":
    main()
