import numpy as np
import pytest
from sklearn import metrics

from predictors.domain.matrix import NO_CALL, Matrix
from predictors.domain.performance import ClassPerformance, accuracy, label_precision, performance


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    names = list("abcdef"[: random.integers(2, 7)])
    counts = random.integers(1, 20, (len(names) + 1, len(names))) + 30 * np.eye(len(names) + 1, len(names), dtype=int)
    matrix = Matrix.of([*names, NO_CALL], names, counts)
    pairs = [pair for pair, count in matrix.cells().items() for _ in range(count) if pair[0] != NO_CALL]
    predicted, observed = zip(*pairs, strict=True)

    figures = performance(matrix)

    coverage = len(pairs) / counts.sum()
    assert figures.coverage.value == pytest.approx(coverage)
    assert figures.accuracy.value == accuracy(matrix) == pytest.approx(metrics.accuracy_score(observed, predicted))
    assert figures.mcc.value == pytest.approx(metrics.matthews_corrcoef(observed, predicted))
    assert figures.reliability.value == pytest.approx(metrics.cohen_kappa_score(observed, predicted) * coverage)
    theirs = metrics.precision_recall_fscore_support(observed, predicted, labels=names)
    for figure, values in zip(("precision", "recall", "f1"), theirs, strict=False):
        assert [getattr(figures.classes[name], figure).value for name in names] == pytest.approx(values)
    assert [figures.classes[name].proteins for name in names] == counts.sum(axis=0).tolist()


def test_intervals_cover_the_truth_about_as_often_as_they_say():
    def flat(figures):
        return [getattr(figures, name) for name in ("accuracy", "mcc", "coverage", "reliability")] + [
            getattr(figures.classes["b"], name) for name in ("precision", "recall", "f1")
        ]

    cells = np.array([[40, 4, 2], [6, 20, 3], [1, 2, 12], [4, 4, 2]])
    rows, random = ["a", "b", "c", NO_CALL], np.random.default_rng(1)
    truth = flat(performance(Matrix.of(rows, "abc", cells)))
    samples = random.multinomial(200, cells.ravel() / 100, 200).reshape(-1, 4, 3)
    covered = [
        [
            figure.low <= true.value <= figure.high
            for figure, true in zip(flat(performance(Matrix.of(rows, "abc", sample))), truth, strict=True)
        ]
        for sample in samples
    ]
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.045)


def test_one_of_several_counts_as_a_guess_among_them():
    matrix = Matrix.of(["a", "b|c"], "abc", [[10, 0, 0], [2, 6, 2]])
    assert accuracy(matrix) == (10 + 8 / 2) / 20
    assert performance(matrix).classes["b"].recall.value == 0.5
    assert label_precision(matrix)["b|c"].value == 0.8


def test_a_small_faultless_benchmark_is_not_certain():
    figures = performance(Matrix.of("ab", "ab", [[3, 0], [0, 3]]))
    for name in ("accuracy", "mcc", "reliability"):
        assert getattr(figures, name).value == getattr(figures, name).high == 1
        assert getattr(figures, name).low < 0.7


def test_undefined_figures_are_none():
    figures = performance(Matrix.of("abx", "abc", [[5, 1, 1], [0, 0, 0], [0, 0, 0]]))
    assert figures.mcc is None
    assert figures.classes["b"].precision is None
    assert figures.classes["b"].recall.value == 0
    assert figures.classes["x"] == ClassPerformance(None, None, None, 0)

    silent = performance(Matrix.of(["a", "b", NO_CALL], "ab", [[0, 0], [0, 0], [4, 4]]))
    assert (silent.accuracy, silent.reliability, silent.coverage.value) == (None, None, 0)


def test_rest_gives_the_figures_and_the_history_the_same_accuracy(lab):
    figures = lab.read(f"matrices/{lab.add_matrix('tool@1')['id']}/performance/")
    assert figures["accuracy"]["value"] == 18450 / 20000
    assert figures["classes"]["membrane"]["recall"]["value"] == 0.99
    assert lab.read("predictors/tool/history/")["matrices"][0]["accuracy"] == 18450 / 20000
