"""`protcensus upload`: send a batch to a running service, follow it, and print what came of it."""

import json
import os
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from tqdm import tqdm

from config.terminal import print_json, print_table, print_text
from distributions.analysis.answers import Result
from distributions.analysis.wording import plural
from distributions.cli.client import Client, Refusal, Unreachable
from distributions.cli.packing import named_files, packed
from distributions.cli.reading import add_proteins_argument
from distributions.cli.results import print_result
from predictors.domain.errors import InputError
from predictors.formats.manifests import find_manifest
from predictors.formats.source import naming

ENDED = ("done", "duplicate", "failed")
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1.0
# Seconds for which the service may be away, as in a restart, before we stop following the batch.
PATIENCE = 60
NO_RESULT = (404, 409)
SETS_PER_CALL = 100
BLOCK = 2**20


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The API token is read from PROTCENSUS_TOKEN."
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file, an archive or a folder")
    parser.add_argument("--url", required=True, help="the service, such as http://127.0.0.1:8000")
    target = parser.add_argument_group("whose proteins they are (give one, unless a manifest is among the files)")
    target.add_argument("--proteome", help="the slug of the proteome that all files are of")
    target.add_argument("--manifest", type=Path, help="a table of file, proteome and optionally version and organism")
    target.add_argument("--one-per-file", action="store_true", help="each file is a proteome, named after it")
    parser.add_argument("--version", help="such as loctree@2, for files that do not say")
    parser.add_argument("--mode", help="such as accurate or plant, for files that do not say")
    parser.add_argument("--organism", help="such as human or fungi, for proteomes that the batch creates")
    parser.add_argument(
        "--columns",
        action="append",
        metavar="COLUMN=VERSION",
        help="for a table of several methods; repeat, or give JSON",
    )
    parser.add_argument("--format", help="the reader to use (default: told from the content)")
    add_proteins_argument(parser)
    parser.add_argument("--existing", choices=["add", "replace"], help="what to do with earlier calls of that version")
    parser.add_argument("--notes", action="store_true", help="also print the minor notes")
    parser.add_argument("--json", action="store_true", help="print the batch and its results as one JSON document")


def run(options: Namespace) -> int:
    files = named_files(
        options.files, skipped=[path for path in (options.manifest, options.proteins) if isinstance(path, Path)]
    )
    if not (options.proteome or options.manifest or options.one_per_file or find_manifest(files.items())):
        raise InputError("say whose proteins these are, with --proteome, --manifest or --one-per-file")
    names = ("proteome", "version", "mode", "organism", "format", "existing", "proteins")
    fields = {name: getattr(options, name) for name in names}
    fields |= {"columns": _columns(options.columns), "proteome_per_file": options.one_per_file and "true"}
    beside = {"manifest": options.manifest, "fasta": isinstance(options.proteins, Path) and fields.pop("proteins")}
    with Client(options.url) as client:
        # A wrong address or token should fail now, not after the last byte.
        client.call("GET", "batches/", params={"page_size": 1})
        with tempfile.TemporaryDirectory(prefix="protcensus-") as scratch:
            sent = [(field, path.name, path) for field, path in beside.items() if path]
            sent += [("files", name, path) for name, path in packed(files, Path(scratch)).items()]
            number = _send(client, sent, fields)
        batch = _follow(client, number)
        sets = {id: upload["proteome"] for upload in batch["uploads"] for id in upload["prediction_sets"]}
        ready = _ready_results(client, list(sets))
        results = [
            {"prediction_set": id, "proteome": sets[id], **(ready.get(id) or _result(client, id))} for id in sets
        ]
    if options.json:
        print_json({**batch, "results": results})
    else:
        _print(batch, results, options.notes)
    if failed := [upload for upload in batch["uploads"] if upload["status"] == "failed"]:
        first = _error(failed[0])
        raise InputError(f"{len(failed):,} of {plural(len(batch['uploads']), 'file')} failed. The first: {first}")
    return 0


def _columns(given: list[str] | None) -> str | None:
    if not given or (len(given) == 1 and given[0].lstrip().startswith("{")):
        return given[0] if given else None
    if malformed := [pair for pair in given if "=" not in pair]:
        raise InputError(f"--columns takes COLUMN=VERSION, not '{malformed[0]}'")
    return json.dumps(dict(pair.rsplit("=", 1) for pair in given))


class _Sent:
    """A file as httpx reads it. It is open only while it is being sent, since a process may hold only so many."""

    def __init__(self, name: str, path: Path, bar: tqdm) -> None:
        self.name, self.path, self.bar, self.position = name, path, bar, 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = self.path.stat().st_size if whence == os.SEEK_END else offset
        return self.position

    def tell(self) -> int:
        return self.position

    def read(self, _: int = -1) -> bytes:
        with naming(self.name), self.path.open("rb") as file:
            file.seek(self.position)
            block = file.read(BLOCK)
        self.position += len(block)
        self.bar.update(len(block))
        return block


def _send(client: Client, files: Sequence[tuple[str, str, Path]], fields: Mapping[str, Any]) -> int:
    """Posts the fields, and each file under its field and name. Returns the batch's number."""
    size = 0
    for _, name, path in files:
        with naming(name):
            size += path.stat().st_size
    with tqdm(desc="Sending", total=size, unit="B", unit_scale=True, disable=None) as bar:
        parts = [(field, (name, _Sent(name, path, bar))) for field, name, path in files]
        data = {name: value for name, value in fields.items() if value}
        return client.call("POST", "batches/", data=data, files=parts)["id"]


def _follow(client: Client, number: int) -> dict[str, Any]:
    pause, answered = FIRST_PAUSE, time.monotonic()
    with tqdm(desc=f"Batch {number}", total=1.0, bar_format="{l_bar}{bar}| {elapsed}{postfix}", disable=None) as bar:
        while True:
            try:
                batch = client.call("GET", f"batches/{number}/", params={"brief": "true"})
                if batch["status"] in ENDED and len(batch["uploads"]) < batch["files"]:
                    batch = client.call("GET", f"batches/{number}/")
            except Unreachable as error:
                if time.monotonic() - answered > PATIENCE:
                    raise InputError(f"{error}. Batch {number} was accepted and needs no second upload") from error
            else:
                answered, ended = time.monotonic(), batch["files_ended"]
                begun = sum(one["progress"] for one in batch["uploads"] if one["status"] not in ENDED)
                bar.n = (ended + begun) / (batch["files"] or 1)
                bar.set_postfix_str(f"{ended:,} of {plural(batch['files'], 'file')}, {batch['status']}")
                if batch["status"] in ENDED:
                    return batch
            time.sleep(pause)
            pause = min(1.5 * pause, LONGEST_PAUSE)


def _ready_results(client: Client, sets: Sequence[int]) -> dict[int, dict[str, Any]]:
    """By set, the results that can be fetched together."""
    groups = (sets[start : start + SETS_PER_CALL] for start in range(0, len(sets), SETS_PER_CALL))
    pages = (client.call("GET", "prediction-sets/results/", params={"ids": ids}) for ids in groups)
    return {result["prediction_set"]: result for page in pages for result in page["results"]}


def _result(client: Client, prediction_set: int) -> dict[str, Any]:
    """A set that is kept but has no result yet, as when it waits for a label map, gives the cause as `detail`."""
    try:
        return client.call("GET", f"prediction-sets/{prediction_set}/result/")
    except Refusal as refusal:
        if refusal.status not in NO_RESULT:
            raise
        return {"detail": refusal.cause}


def _error(upload: Mapping[str, Any]) -> str:
    name, error = upload["filename"], upload["error"]
    return error if name in error else f"{name}: {error}"


def _print(batch: Mapping[str, Any], results: list[dict[str, Any]], all_notes: bool) -> None:
    uploads = batch["uploads"]
    rows = [[one["filename"], one["status"], ", ".join(map(str, one["prediction_sets"]))] for one in uploads]
    print_table([f"File of batch {batch['id']}", "Outcome", "Prediction sets"], rows)
    for upload in uploads:
        if upload["error"]:
            print_text(_error(upload), "Error:  ")
    for notice in dict.fromkeys(upload["notice"] for upload in uploads if upload["notice"]):
        print_text(notice, "Note:  ")
    for result in results:
        print()
        title = f"Prediction set {result['prediction_set']} of {result['proteome']}"
        if "detail" in result:
            print_text(f"{title} has no result yet: {result['detail']}")
        else:
            print_result(msgspec.convert(result | {"name": title}, Result), all_notes)
