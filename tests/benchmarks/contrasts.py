"""Prints the accuracy table of docs/comparing-groups.md: `python -m tests.benchmarks.contrasts`."""

from itertools import combinations

import numpy as np
import pandas as pd

import protcensus
from tests.shared_data import SHARED


def older_tools():
    """Kind, case, each side's calls and true shares, and the options. A matrix is from other proteins than either."""
    panels = {path.name.split(".")[0]: pd.read_csv(path, index_col="id") for path in SHARED.glob("panels/human*.gz")}
    targets = {name: table[table.part == "target"] for name, table in sorted(panels.items())}
    pairs = [("Two species or experiments", a, targets[a], targets[b]) for a, b in combinations(targets, 2)]
    for name, whole in targets.items():
        if len(whole) > 1000:
            enriched = whole.groupby(whole.truth == "MIT").sample(100, random_state=0).index
            parts = {
                "Accessions from P, and the rest": whole.index[whole.index.str.startswith("P")],
                "A half-mitochondrial list": enriched,
                "A random list": whole.sample(300, random_state=0).index,
            }
            pairs += [(kind, name, whole.loc[ids], whole.drop(ids)) for kind, ids in parts.items()]
    for case, (kind, name, a, b) in enumerate(pairs):
        benchmark = panels[name][panels[name].part == "benchmark"]
        truths = [side.truth.value_counts(normalize=True) for side in (a, b)]
        for tool in a.columns.intersection(b.columns).drop(["part", "truth"]):
            matrix = pd.crosstab(benchmark[tool].rename("predicted"), benchmark.truth)
            yield f"Older tools: {kind}", case, a[tool], b[tool], truths, {"matrix": matrix}


def deeploc():
    """The same for DeepLoc 2 on human proteins, with the catalogue's matrix."""
    calls, labels = protcensus.read(SHARED / "deeploc/human-proteome.csv.gz"), {}
    for source in ("uniprot", "atlas", "opencell"):
        table = pd.read_csv(SHARED / f"deeploc/labels/human-{source}.csv.gz", index_col=0)
        places = table.location[table.index.isin(calls.index)].str.get_dummies("|")
        labels[source] = places.div(places.sum(axis=1), axis=0)
    pairs = [("Two experiments", a, b) for a, b in combinations(labels.values(), 2)]
    for whole in labels.values():
        for name in ("Mitochondrion", "Nucleus"):
            part = whole.sample(200, weights=1 + 3 * (whole[name] > 0), random_state=0)
            pairs.append(("An enriched list", part, whole.drop(part.index)))
        part = whole.sample(200, random_state=0)
        pairs.append(("A random list", part, whole.drop(part.index)))
    options = {"version": "deeploc@2.0", "organism": "human"}
    for case, (kind, a, b) in enumerate(pairs):
        yield f"DeepLoc 2: {kind}", case, calls.loc[a.index], calls.loc[b.index], [a.mean(), b.mean()], options


def scored(kind, case, a, b, truths, options):
    answer = protcensus.contrast(a, b, **options)
    found = answer.to_frame().set_index("class").loc[answer.classes]
    truth = truths[0].sub(truths[1], fill_value=0).reindex(found.index, fill_value=0)
    raw = pd.Series(answer.a.proteomes[0].counted) - pd.Series(answer.b.proteomes[0].counted)
    return {
        "Sides": kind,
        "case": case,
        "Raw error": np.linalg.norm(raw[found.index] - truth),
        "Error": np.linalg.norm(found.difference - truth),
        "Width": (found.high - found.low).mean(),
        "Coverage": truth.between(found.low - 0.001, found.high + 0.001).mean(),
        "Found": found.differs[truth.abs() > 0.05].mean(),
    }


if __name__ == "__main__":
    scores = pd.DataFrame(scored(*case) for cases in (older_tools(), deeploc()) for case in cases)
    print(scores.groupby(["Sides", "case"]).mean().groupby("Sides").mean().round(3).to_string())
