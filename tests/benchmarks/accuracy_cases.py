"""Proteomes whose true class mix is known: real ones, and seeded simulations."""

import tomllib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import numpy as np

from distributions.stats.correction import correct
from predictors.catalogue import shipped
from predictors.domain.matrix import NO_CALL, Matrix


@dataclass(frozen=True)
class Case:
    """`anywhere` has the shares of proteins that are `called` and that are `found` in each class at all."""

    matrix: Matrix
    counts: dict[str, int]
    truth: dict[str, float]
    ruled_out: tuple[str, ...] = ()
    overlaps_training: bool = False
    anywhere: dict[str, dict[str, float]] | None = None

    def corrected(self):
        return correct(self.counts, self.matrix, ruled_out=self.ruled_out, overlaps_training=self.overlaps_training)


# Each function below gives settings: a name, and the proteomes under it, each a list of its predictors' cases.


def deeploc():
    return {name: [[deeploc_case(**one)]] for name, one in stored("accuracy_deeploc.toml").items()}


def deeploc_case(matrix, calls, truth, called, found):
    """From counts in the order of the classes. `matrix` may be a catalogue name."""
    matrix = shipped().matrices[matrix].matrix if isinstance(matrix, str) else matrix
    proteins = sum(calls)
    calls, truth, called, found = (
        dict(zip(matrix.observed, row, strict=True)) for row in (calls, truth, called, found)
    )
    anywhere = {"called": called, "found": found}
    shares = {kind: {name: count / proteins for name, count in row.items()} for kind, row in anywhere.items()}
    absent = tuple(
        name for name, column in zip(matrix.observed, np.sum(matrix.counts, axis=0), strict=True) if not column
    )
    return Case(matrix, calls, truth, absent, anywhere=shares)


def stored(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text())


def real_shifts():
    document = stored("accuracy_shifts.toml")
    settings = {}
    for shift in document["shifts"]:
        benchmark = document["benchmarks"][shift["benchmark"]]
        classes = benchmark["classes"]
        cases = [
            Case(
                Matrix.of(classes, classes, benchmark["matrices"][predictor]),
                dict(zip(classes, run["calls"], strict=True)),
                dict(zip(classes, run["truth"], strict=True)),
            )
            for predictor, run in shift["runs"].items()
        ]
        settings[shift["name"]] = [cases]
    return settings


def catalogue_pairs():
    """Of two benchmarks of one tool's major version, each stands in for a proteome under the other's matrix."""
    tools = defaultdict(list)
    for entry in shipped().matrices.values():
        if not entry.name.startswith("deeploc2-"):  # those are of the same proteins, and have their own cases
            tools[entry.version.partition(".")[0], entry.scheme.slug].append(entry)
    settings = defaultdict(list)
    for (tool, _), entries in tools.items():
        for source, target in permutations(entries, 2):
            if (source.benchmark, source.organisms) != (target.benchmark, target.organisms):
                case = stand_in(in_classes(source), in_classes(target))
                settings[tool].append([replace(case, overlaps_training=source.independent is False)])
    return dict(settings)


def in_classes(entry):
    return entry.matrix.renamed(str, entry.scheme.find)


def stand_in(source, target):
    """Both are cut down to the classes that the source has proteins of: no method can correct the others."""
    classes = {observed for (_, observed), count in source.cells().items() if count}
    labels = {*classes, NO_CALL} & set(source.predicted)
    known, unknown = (
        {(label, name): count for (label, name), count in matrix.cells().items() if label in labels and name in classes}
        for matrix in (source, target)
    )
    counts, truth = Counter(), Counter()
    for (label, name), count in unknown.items():
        counts[label] += count
        truth[name] += count
    return Case(Matrix.from_cells(known), dict(counts), dict(truth))


def simulations():
    random = np.random.default_rng(2018)
    return {
        f"simulated, accuracy {accuracy:.0%}": [
            [simulated(random, classes, accuracy, benchmark)]
            for classes in (2, 3, 5, 8, 12)
            for benchmark in (300, 1500, 6000)
        ]
        for accuracy in (0.6, 0.75, 0.9, 0.97)
    }


def simulated(random, classes, accuracy, benchmark, proteins=20_000, shift=1.0):
    """A predictor whose error rates hold, on a proteome whose mix is the benchmark's times log-normal factors."""
    recalls = random.beta(20 * accuracy, 20 * (1 - accuracy), classes)
    rates = np.column_stack(
        [
            np.insert((1 - recall) * random.dirichlet(np.full(classes - 1, 0.6)), place, recall)
            for place, recall in enumerate(recalls)
        ]
    )
    mix = random.dirichlet(np.full(classes, 2.0))
    moved = mix * random.lognormal(0, shift, classes)
    known, unknown = (
        random.multinomial(size, (rates * shares / shares.sum()).ravel()).reshape(classes, classes)
        for size, shares in ((benchmark, mix), (proteins, moved))
    )
    names = [f"class {number}" for number in range(classes)]
    counts, truth = (dict(zip(names, unknown.sum(axis=axis).tolist(), strict=True)) for axis in (1, 0))
    return Case(Matrix.of(names, names, known), counts, truth)
