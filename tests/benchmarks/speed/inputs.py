"""Seeded, simulated inputs in which every record is drawn afresh, so that no reader's cache is flattered."""

import random

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tests.predictors.formats.simulated import DEEPLOC21_HEADER, LAYOUTS, LOCATIONS, protein_id

BLOCK = 200_000
# DeepLoc rounds a score to four places, and then prints its single-precision value in full.
SCORES = pa.array([repr(score) for score in (np.arange(10_001, dtype=np.float32) / 10_000).tolist()])
SHARES = np.array([30, 28, 10, 12, 8, 1, 5, 2, 3, 1]) / 100


def any_layout(layout, path, proteins):
    simulated, rng = LAYOUTS[layout], random.Random(1)
    with path.open("w", newline="") as file:
        file.write(simulated.header)
        file.writelines(simulated.record(rng)[0].replace("@", protein_id(number)) for number in range(proteins))
        file.write(simulated.footer)
    return path


def deeploc(path, proteins, seed=0):
    """As DeepLoc 2.1 writes it, about 310 bytes a protein. A quarter of the proteins have two locations."""
    rng = np.random.default_rng(seed)
    pairs = ["|".join(dict.fromkeys([first, second])) for first in LOCATIONS for second in LOCATIONS]

    def columns(count):
        first, second = rng.choice(len(LOCATIONS), (2, count), p=SHARES)
        yield pa.array(pairs).take(first * len(LOCATIONS) + np.where(rng.random(count) < 0.3, second, first))
        for words in (["", "Signal peptide", "Nuclear localization signal"], ["Soluble", "Transmembrane"]):
            yield pa.array(words).take(rng.integers(len(words), size=count))
        yield from (SCORES.take(rng.integers(len(SCORES), size=count)) for _ in range(len(LOCATIONS) + 4))

    return _write(path, DEEPLOC21_HEADER, proteins, columns)


def table(path, proteins, seed=0, right=1.0, first=0):
    """Of `id,location`. Tables of any seed share one truth, and have a share of their calls `right` by design."""
    truths, rng = np.random.default_rng(0), np.random.default_rng([1, seed])

    def columns(count):
        truth, guess = (source.choice(len(LOCATIONS), count, p=SHARES) for source in (truths, rng))
        yield pa.array(LOCATIONS).take(np.where(rng.random(count) < right, truth, guess))

    return _write(path, "id,location\n", proteins, columns, first)


def _write(path, header, proteins, columns, first=0):
    # Ids in a scrambled order, since a plain count would compress far better than real ids do.
    numbers = np.arange(first, first + proteins) * 6_180_339_887 % 10**10 + 10**10
    with path.open("wb") as file:
        file.write(header.encode())
        for start in range(0, proteins, BLOCK):
            ids = pc.binary_join_element_wise("SIMP", pa.array(numbers[start : start + BLOCK]).cast(pa.string()), "")
            block = pa.table({str(place): cells for place, cells in enumerate([ids, *columns(len(ids))])})
            csv.write_csv(block, file, csv.WriteOptions(include_header=False, quoting_style="none"))
    return path
