"""Small simulated inputs for benchmarks, validations and ensembles."""

import csv
import io

import numpy as np

from tests.lab import ok, work

CLASSES = ("Nucleus", "Cytoplasm", "Mitochondrion")
MEMBERS = ["good@1", "fair@1", "weak@1"]


def table(calls):
    return "id,location\n" + "".join(f"{protein},{label}\n" for protein, label in calls.items())


def simulated(proteins=300, seed=0):
    """The truth, and the calls of three members that err independently."""
    random = np.random.default_rng(seed)
    truth = {f"P{number}": CLASSES[number % 3] for number in range(proteins)}
    calls = {
        ref: {protein: label if random.random() < skill else random.choice(CLASSES) for protein, label in truth.items()}
        for ref, skill in zip(MEMBERS, (0.75, 0.65, 0.55), strict=True)
    }
    return truth, calls


def add(lab, ref, calls, proteome="cell", **fields):
    """Registers the version and the proteome if need be. Refs that start with `ref` are experimental."""
    if lab.get(f"versions/{ref}/").status_code == 404:
        lab.add_version(ref, "localization", kind="experimental" if ref.startswith("ref") else "computational")
    if lab.get(f"proteomes/{proteome}/").status_code == 404:
        lab.create("proteomes/", slug=proteome, name=proteome)
    return lab.add_set(table(calls), proteome=proteome, version=ref, **fields)


def ended(lab, path, **fields):
    return lab.read(f"jobs/{lab.create(path, **fields)['id']}/")


def done(lab, path, **fields):
    job = ended(lab, path, **fields)
    assert job["status"] == "done", job["error"]
    return job["result"]


def refusal(lab, path, **fields):
    response = lab.post(path, **fields)
    assert response.status_code == 400, response.content
    return response.json()["detail"]


def edit(lab, path, **fields):
    ok(lab.patch(path, **fields))
    work()


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode())))


def cells(lab, matrix):
    row = lab.read(f"matrices/{matrix}/")
    rows = zip(row["predicted"], row["counts"], strict=True)
    return {(p, o): n for p, counts in rows for o, n in zip(row["observed"], counts, strict=True) if n}
