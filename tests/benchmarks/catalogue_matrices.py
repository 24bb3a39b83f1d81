"""Derives shipped matrices from public calls and labels: `python -m tests.benchmarks.catalogue_matrices`.

It prints each as the catalogue writes it. The data is not ours to ship; each matrix's `source` says where it is from.
"""

import json
from functools import cache

import numpy as np
import pandas as pd

from distributions.analysis.reference import Reference, Sample, called_classes
from predictors.catalogue import shipped
from predictors.domain.matrix import NO_CALL, Matrix
from predictors.formats.reading import read_file
from predictors.formats.tools.deeploc_scores import THRESHOLDS
from tests.shared_data import SHARED

CATALOGUE = shipped()
CLASSES = CATALOGUE.schemes["localization"].names
DEEPLOC = SHARED / "deeploc"
KINGDOMS = {"eukaryotes": None, "animals": "Metazoa", "fungi": "Fungi", "plants": "Viridiplantae"}
RAREST = 5  # proteins; leaving out rarer combinations of places halves their list
SUBCONS = {
    "CELLO2.5": "cello2.5",
    "LocTree2": "loctree2",
    "MultiLoc2": "multiloc2",
    "SherLoc2": "sherloc2",
    "WoLFPSORT": "wolfpsort",
    "YLoc": "yloc",
}


@cache
def labels(name):
    return pd.read_csv(DEEPLOC / f"labels/{name}.csv.gz", index_col=0).dropna(subset="location")


def places(cells):
    """Proteins by classes, from cells such as `Cytoplasm|Nucleus`."""
    return cells.str.get_dummies("|").reindex(columns=list(CLASSES), fill_value=0).astype(bool)


@cache
def deeploc_calls(run, mode):
    """Proteins by classes: the score of each class that is called, and 0 for the others."""
    table = pd.read_csv(DEEPLOC / f"{run}.csv.gz", index_col=0).rename(columns={"Lysosome_Vacuole": "Lysosome/Vacuole"})
    scores = table.loc[~table.index.duplicated(), list(CLASSES)]
    margins = scores - THRESHOLDS[mode]
    return scores * ((margins > 0) | margins.eq(margins.max(axis=1), axis=0))


def tabulated(calls, observed):
    """The matrix of the proteins that both tables have, each under its best-scoring call."""
    both = observed.index.intersection(calls.index)
    sample = Sample(tuple(observed.columns), np.arange(len(both)), observed.loc[both].to_numpy(), [], {})
    return sample.matrix(np.eye(calls.shape[1], dtype=bool)[calls.loc[both].to_numpy().argmax(axis=1)])


def deeploc(mode, group, leaving_out=()):
    known = labels("training")
    known = known[~known.index.str.partition("-").get_level_values(0).isin(leaving_out)]
    known = known[known.kingdom == KINGDOMS[group]] if KINGDOMS[group] else known
    matrix = tabulated(deeploc_calls(f"cross-validation-{mode}", mode), places(known.location))
    return _tidy(matrix, {names: count for names, count in matrix.several.items() if count >= RAREST})


def subcons():
    """Each tool's calls on human proteins against UniProtKB, read as a lab's own benchmark would read them."""
    (uniprot,) = read_file(SHARED / "outputs/uniprot/human-reviewed-and-unreviewed.tsv.gz")
    reference = Reference(uniprot.table(), _label_map("uniprot@unversioned", "human"), {})
    for calls in read_file(SHARED / "human/predictions.csv", columns=list(SUBCONS)):
        name, table = f"{SUBCONS[calls.name]}-human-swissprot", calls.table()
        sample = reference.sample(table, name)
        called = called_classes(table["label"], _label_map(CATALOGUE.matrices[name].version, "human"))
        yield name, _tidy(sample.matrix(called[sample.rows]))


def loctree3_yeast():
    (calls,) = read_file(SHARED / "outputs/loctree3/yeast-proteome.lc3")
    table = calls.table()
    called = pd.DataFrame(called_classes(table["label"], _label_map("loctree@3", "yeast")), table["key"].to_pylist())
    return _tidy(tabulated(called, places(labels("training").location)))


def targetp2_yeast():
    """A transit peptide against the mitochondrion, on the proteins that TargetP 2.0 was not trained on."""
    (calls,) = read_file(SHARED / "outputs/targetp2/nonplant-yeast-proteome-crlf-MT-label.targetp2")
    table, seen = calls.table(), labels("yeast-gfp-by-accession")
    label_map = _label_map("targetp@2.0", "yeast", "mitochondrion-or-not")
    called = pd.DataFrame(called_classes(table["label"], label_map), table["key"].to_pylist())
    observed = places(seen.location[seen.in_training == "no"])
    others = observed.drop(columns="Mitochondrion").any(axis=1)
    return _tidy(tabulated(called, pd.DataFrame({"Mitochondrion": observed["Mitochondrion"], "other": others})))


def deeptmhmm_signal_peptides():
    cells = CATALOGUE.matrices["deeptmhmm-crossvalidation"].matrix.cells()
    known = Matrix.from_cells({pair: count for pair, count in cells.items() if "Beta barrel" not in pair})
    names = ["Signal peptide", "other"]
    added = known.renamed(*[lambda name: names[not name.startswith("Signal")]] * 2)
    return Matrix.from_cells(added.cells(), names, names)


def _label_map(ref, organism, scheme="localization"):
    return CATALOGUE.tool(ref).label_map(CATALOGUE.schemes[scheme], CATALOGUE.organisms[organism])


def _tidy(matrix, several=None):
    """Without a row for no call: these sources do not tell a protein that got none from one that was not run."""
    rows = {name: row for name, row in zip(matrix.predicted, matrix.counts, strict=True) if name != NO_CALL}
    return Matrix.of(rows, matrix.observed, rows.values(), several)


def derived():
    return {
        **{f"deeploc2-{mode}-{group}": deeploc(mode, group) for mode in ("accurate", "fast") for group in KINGDOMS},
        **dict(subcons()),
        "loctree3-yeast-swissprot": loctree3_yeast(),
        "targetp2-yeast-gfp": targetp2_yeast(),
        "deeptmhmm-signal-peptides": deeptmhmm_signal_peptides(),
    }


def as_toml(matrix):
    def wrapped(items):
        lines = [""]
        for item in items:
            lines += [""] * (len(lines[-1]) + len(item) > 116)
            lines[-1] += f" {item},"
        return "".join(f" {line}\n" for line in lines)

    width = len(str(max(map(max, matrix.counts))))
    text = "".join(
        f"{axis} = [\n{wrapped(map(json.dumps, getattr(matrix, axis)))}]\n" for axis in ("predicted", "observed")
    )
    text += (
        "counts = [\n" + "".join(f"  [{', '.join(f'{n:{width}}' for n in row)}],\n" for row in matrix.counts) + "]\n"
    )
    several = "".join(f"{json.dumps(names)} = {count}\n" for names, count in matrix.several.items())
    return text + (several and f"\n[matrices.several]\n{several}")


if __name__ == "__main__":
    for name, matrix in derived().items():
        print(f'name = "{name}"\n{as_toml(matrix)}')
