"""The words, figures and tables of a comparison of simulated methods."""

from functools import partial

import numpy as np
import pandas as pd

import protcensus
from distributions.analysis.methods_text import comparison_methods
from distributions.analysis.summary import summarise_comparison
from distributions.charts.exports import charts_of
from tests.benchmarks.speed.timing import medians, under

CLASSES, PROTEINS = 10, 5000


def rows(folder):
    rng = np.random.default_rng(0)
    truth, matrix = rng.choice(CLASSES, PROTEINS), np.eye(CLASSES, dtype=int) * 210 + 9
    for methods in (2, 16):
        right = rng.random((methods, PROTEINS)) < 0.7
        calls = np.where(right, truth, rng.choice(CLASSES, right.shape))
        frame = pd.DataFrame(calls.T, [f"P{n}" for n in range(PROTEINS)], [f"method {n}" for n in range(methods)])
        compared = protcensus.correct(frame, matrix=[matrix] * methods, rows="predicted")
        figure, *_, table = charts_of(compared)
        figure.to_bytes("svg")  # starts the drawing engine
        works = {
            "the summary": (partial(summarise_comparison, compared), 0.05),
            "the methods text": (partial(comparison_methods, compared), 0.05),
            "the differences as CSV": (partial(table.to_bytes, "csv"), 0.05),
            **{f"the figure as {suffix.upper()}": (partial(figure.to_bytes, suffix), 3) for suffix in figure.formats},
        }
        for name, (work, limit) in works.items():
            yield under(f"{methods} methods in {CLASSES} classes: {name}", *medians(work, rounds=3), limit)
