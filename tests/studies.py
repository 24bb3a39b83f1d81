"""Small simulated inputs for benchmarks, validations and ensembles."""

import csv
import io

import numpy as np

from distributions.models import Proteome
from predictors.models import Version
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
    return add_all(lab, {ref: calls}, proteome, **fields)[ref]


def add_all(lab, tools, proteome="cell", **fields):
    """Each ref's new set. It registers versions and the proteome if need be; refs with `ref` first are experimental."""
    for ref in tools:
        if not Version.objects.filter(ref=ref).exists():
            lab.add_version(ref, "localization", kind="experimental" if ref.startswith("ref") else "computational")
    if not Proteome.objects.filter(slug=proteome).exists():
        lab.create("proteomes/", slug=proteome, name=proteome)
    sent = {
        ref: ok(lab.send({"calls.csv": table(calls)}, proteome=proteome, version=ref, **fields))["id"]
        for ref, calls in tools.items()
    }
    work()
    uploads = {ref: lab.read(f"batches/{number}/")["uploads"][0] for ref, number in sent.items()}
    assert all(upload["status"] == "done" for upload in uploads.values()), uploads
    return {ref: upload["prediction_sets"][0] for ref, upload in uploads.items()}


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
