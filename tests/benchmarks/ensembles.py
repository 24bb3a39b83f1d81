"""Prints the figures of docs/ensembles.md, from a real service: `python -m tests.benchmarks.ensembles`."""

import csv
import io
import json
import tempfile
import time
from pathlib import Path
from statistics import fmean

import numpy as np

from tests.service import Service
from tests.shared_data import SHARED

HUMAN = SHARED / "human"
METHODS = ("vote", "tree", "stack")
LARGE = 500_000


def column(text, name):
    return {row["id"]: row[name] for row in csv.DictReader(io.StringIO(text))}


def register(api, slug, **fields):
    api.create("predictors/", slug=slug, name=slug, scheme="localization", **fields)
    return api.create("versions/", predictor=slug, version="1")["ref"]


def upload(api, text, proteome, ref):
    return api.upload({"calls.csv": text}, proteome=proteome, version=ref)[0]["prediction_sets"][0]


def timed(api, path, **fields):
    """The job's result, and the seconds until all that follows from it could be read."""
    started = time.monotonic()
    job = api.finish(f"jobs/{api.create(path, **fields)['id']}/", 600)
    assert job["status"] == "done", job["error"]
    return job["result"], time.monotonic() - started


def human(api):
    api.create("proteomes/", slug="human", name="Human", organism="human")
    text = (HUMAN / "predictions.csv").read_text()
    refs = {name: register(api, f"member-{n}") for n, name in enumerate(text.partition("\n")[0].split(",")[1:])}
    sets = api.upload({"calls.csv": text}, proteome="human", columns=json.dumps(refs))[0]["prediction_sets"]
    train, swissprot, atlas = (
        upload(api, (HUMAN / f"{name}.csv").read_text(), "human", register(api, f"of-{name}", kind="experimental"))
        for name in ("train", "swissprot", "hpa")
    )
    seconds = [timed(api, "benchmarks/", name="Swiss-Prot", predictions=one, reference=swissprot)[1] for one in sets]
    result, validating = timed(api, "validations/", reference=atlas)
    distances = [row["distance"] for row in result["rows"]]
    print(
        f"Benchmark {fmean(seconds):.1f} s, validation {validating:.1f} s on {result['rows'][0]['proteins']} proteins"
    )
    print({name: round(fmean(row[name] for row in distances), 3) for name in distances[0]})

    golden = column((HUMAN / "golden.csv").read_text(), "location")
    (scheme,) = api.read("schemes/", name="Eukaryotic localization")["results"]
    named = {word: one["name"] for one in scheme["classes"] for word in (one["name"], *one["synonyms"])}

    def on_golden(calls):
        return fmean(named.get(calls[protein]) == named[label] for protein, label in golden.items())

    print(f"| Best member | | {max(on_golden(column(text, name)) for name in refs):.3f} | |")
    print(f"| SubCons | | {on_golden(column((HUMAN / 'subcons.csv').read_text(), 'location')):.3f} | |")
    for method in METHODS:
        fields = {"slug": method, "name": method, "method": method, "members": list(refs.values())}
        made, seconds = timed(api, "ensembles/", **fields, reference=train)
        calls = column(api.get(f"prediction-sets/{made['prediction_set']}/calls/").text, "label")
        right, gain = made["right"]["value"], made["gain"]["value"]
        print(f"| `{method}` | {right:.3f} ({gain:+.3f}) | {on_golden(calls):.3f} | {seconds:.1f} s |")


def large(api):
    api.create("proteomes/", slug="large", name="Simulated")
    random, classes = np.random.default_rng(0), ["NUC", "CYT", "MEM", "EXC", "MIT", "ERE", "GLG", "LYS", "PEX"]
    truth, sets = random.choice(classes, LARGE), {}

    def table(labels):
        return "id,location\n" + "".join(f"P{number},{label}\n" for number, label in enumerate(labels))

    for number in range(6):
        ref = register(api, f"simulated-{number}")
        calls = np.where(random.random(LARGE) < 0.6, truth, random.choice(classes, LARGE))
        sets[ref] = upload(api, table(calls), "large", ref)
    reference = upload(api, table(truth[: LARGE // 5]), "large", register(api, "truth", kind="experimental"))
    seconds = {"benchmark": timed(api, "benchmarks/", name="x", predictions=sets[ref], reference=reference)[1]}
    for method in METHODS:
        fields = {"slug": f"large-{method}", "name": method, "method": method, "members": list(sets)}
        seconds[method] = timed(api, "ensembles/", **fields, reference=reference)[1]
    print(f"{LARGE:,} simulated proteins:", ", ".join(f"{name} {value:.1f} s" for name, value in seconds.items()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), "--no-example") as service:
        human(api := service.client())
        large(api)
