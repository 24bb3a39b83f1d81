"""DeepLoc 2 against real experiments, from each protein's calls and labels, which are not ours to ship.

`python -m tests.benchmarks.accuracy_deeploc` prints the counts that accuracy_deeploc.toml holds.
"""

import json

import numpy as np
import pandas as pd

from tests.benchmarks.accuracy_cases import deeploc_case
from tests.benchmarks.catalogue_matrices import CLASSES, DEEPLOC, deeploc, deeploc_calls, labels, places

RUNS = {
    "human-proteome": ("fast", "animals"),
    "fly-proteome": ("fast", "animals"),
    "yeast-metabolic": ("accurate", "fungi"),
    "atlas-test-accurate": ("accurate", "animals"),
}
# The run, the labels, and whether only the proteins that the tool was not trained on count.
EXPERIMENTS = {
    "human UniProt": ("human-proteome", "human-uniprot", False),
    "human UniProt, unseen": ("human-proteome", "human-uniprot", True),
    "Human Protein Atlas, unseen": ("human-proteome", "human-atlas", True),
    "OpenCell": ("human-proteome", "human-opencell", False),
    "fly Swiss-Prot": ("fly-proteome", "fly-swissprot", False),
    "yeast GFP, metabolic": ("yeast-metabolic", "yeast-gfp", False),
    "the authors' Atlas test set": ("atlas-test-accurate", "atlas-test", False),
}


def counted(calls, known):
    both = calls.index.intersection(known.index)
    scores, found = calls.loc[both], places(known.location[~known.index.duplicated()][both])
    return {
        "calls": np.bincount(scores.to_numpy().argmax(axis=1), minlength=len(CLASSES)).tolist(),
        "truth": found.div(found.sum(axis=1), axis=0).sum().round(2).tolist(),
        "called": (scores > 0).sum().tolist(),
        "found": found.sum().tolist(),
    }


def experiment(run, name, unseen):
    mode, group = RUNS[run]
    known = labels(name)[labels(name).in_training == "no"] if unseen else labels(name)
    return mode, group, deeploc_calls(run, mode), known


def experiments():
    found = {name: experiment(*given) for name, given in EXPERIMENTS.items()}
    return {
        name: {"matrix": f"deeploc2-{mode}-{group}", **counted(calls, known)}
        for name, (mode, group, calls, known) in found.items()
    }


def held_out(mode, group, calls, known):
    """A case whose matrix has none of its proteins."""
    human = pd.read_csv(DEEPLOC / "human-ids.csv.gz", index_col=0).accession
    accessions = {human.get(name, name.split("|")[1] if "|" in name else name).split("-")[0] for name in known.index}
    if known.index.isin(labels("yeast-gfp").index).any():  # named by gene, so the whole collection goes
        accessions = set(labels("yeast-gfp-by-accession").index)
    return [[deeploc_case(deeploc(mode, group, accessions), **counted(calls, known))]]


def left_out():
    return {name: held_out(*experiment(*given)) for name, given in EXPERIMENTS.items()}


def others():
    """Further sets: other parts of those experiments, other kingdoms' matrices, and parts of the cross-validation."""
    training, human = labels("training"), experiment("human-proteome", "human-uniprot", False)
    fast, accurate = (deeploc_calls(f"cross-validation-{mode}", mode) for mode in ("fast", "accurate"))
    animals, fungi, plants, protists = (
        training[training.kingdom == name] for name in ("Metazoa", "Fungi", "Viridiplantae", "Other")
    )
    sets = {
        "Human Protein Atlas": experiment("human-proteome", "human-atlas", False),
        "OpenCell, unseen": experiment("human-proteome", "human-opencell", True),
        "fly Swiss-Prot, unseen": experiment("fly-proteome", "fly-swissprot", True),
        "human UniProt, one place": (*human[:3], human[3][~human[3].location.str.contains("|", regex=False)]),
        "yeast GFP": ("fast", "fungi", fast, labels("yeast-gfp-by-accession")),
        "fungi by the animal matrix": ("fast", "animals", fast, fungi),
        "animals by the fungal matrix": ("accurate", "fungi", accurate, animals),
        "protists": ("fast", "eukaryotes", fast, protists),
        "a fifth of the plants": ("accurate", "plants", accurate, plants[plants.partition == 0]),
        "a fifth of the animals": ("fast", "animals", fast, animals[animals.partition == 1]),
        "fungal membrane proteins": ("accurate", "fungi", accurate, fungi.query("membrane == 1 and partition < 2")),
        "soluble plant proteins": ("fast", "plants", fast, plants.query("membrane == 0 and partition < 2")),
    }
    return {name: held_out(*given) for name, given in sets.items()}


if __name__ == "__main__":
    for name, fields in experiments().items():
        print(f'\n["{name}"]', *(f"{key} = {json.dumps(value)}" for key, value in fields.items()), sep="\n")
