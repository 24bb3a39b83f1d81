"""A correction as it is stored: a line of JSON, then its estimates' draws, compressed.

It leaves out what follows from a result's inputs: the matrix, the places, and the estimates in `DRAWN_AGAIN`.
"""

import io
import json
import zlib

import numpy as np

from distributions.stats.correction import Correction
from distributions.stats.estimate import Estimate, from_steps, to_steps
from predictors.domain.matrix import Matrix
from predictors.domain.notes import Note

FORMAT = 2
# These are fixed formulas, so their draws are left out and drawn again from a result's inputs. To change one of them,
# first store its draws in a migration.
DRAWN_AGAIN = ("ratio", "inverse")


def to_bytes(correction: Correction) -> bytes:
    """Loses nothing of the estimates that it keeps. Draws that lie on even steps take a byte each, and others four."""
    estimates, body = [], b""
    for name, estimate in correction.estimates.items():
        if name not in DRAWN_AGAIN:
            ends, steps = to_steps(estimate.draws)
            stepped = len(steps) > 1 and np.array_equal(from_steps(ends, steps), estimate.draws)
            estimates.append([name, estimate.fraction.tolist(), len(steps), *(["steps"] if stepped else [])])
            body += (
                ends.astype("<f4").tobytes() + steps.tobytes() if stepped else estimate.draws.astype("<f4").tobytes()
            )
    head = {
        "format": FORMAT,
        "classes": correction.classes,
        "counts": correction.counts,
        "uncalled": correction.uncalled,
        "estimates": estimates,
        "default": correction.default,
        "notes": [note.to_json() for note in correction.notes],
        "unseen": correction.unseen,
    }
    return zlib.compress(json.dumps(head, separators=(",", ":")).encode() + b"\n" + body, level=1)


def from_bytes(stored: bytes | memoryview) -> Correction:
    """A stored correction. It also reads format 1, which is not compressed and leaves nothing out."""
    content = io.BytesIO(stored if bytes(stored[:1]) == b"{" else zlib.decompress(stored))
    head = json.loads(content.readline())
    if head["format"] > FORMAT:
        raise ValueError(f"this result is stored in format {head['format']}, which needs a newer protcensus")
    classes = tuple(head["classes"])

    def read(rows: int, kind: str) -> np.ndarray:
        return np.frombuffer(content.read(rows * len(classes) * np.dtype(kind).itemsize), kind).reshape(rows, -1)

    estimates = {
        name: Estimate(
            classes, np.array(fraction), from_steps(read(2, "<f4"), read(rows, "u1")) if stepped else read(rows, "<f4")
        )
        for name, fraction, rows, *stepped in head["estimates"]
    }
    return Correction(
        classes,
        head["counts"],
        head["uncalled"],
        Matrix.of(**head["matrix"]) if head.get("matrix") else None,
        estimates,
        head["default"],
        tuple(Note(**note) for note in head["notes"]),
        tuple(head["unseen"]),
        first_release=head["format"] == 1,
    )
