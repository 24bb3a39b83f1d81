"""`protcensus upload`: send a batch to a running service, follow it, and print what came of it."""

import json
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
from tqdm import tqdm
from tqdm.utils import CallbackIOWrapper

from config.terminal import print_json, print_table, print_text
from distributions.analysis.answers import Result
from distributions.cli.client import Client, Refusal, Unreachable
from distributions.cli.packing import named_files, packed
from distributions.cli.results import count, print_result
from predictors.domain.errors import InputError
from predictors.formats.source import naming

ENDED = ("done", "duplicate", "failed")
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 1.0
# Seconds for which the service may be away, as in a restart, before we stop following the batch.
PATIENCE = 60
NO_RESULT = (404, 409)


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The API token is read from PROTCENSUS_TOKEN."
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file, an archive or a folder")
    parser.add_argument("--url", required=True, help="the service, such as http://127.0.0.1:8000")
    target = parser.add_argument_group("whose proteins they are (give one)")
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
    parser.add_argument("--existing", choices=["add", "replace"], help="what to do with earlier calls of that version")
    parser.add_argument("--notes", action="store_true", help="also print the minor notes")
    parser.add_argument("--json", action="store_true", help="print the batch and its results as one JSON document")


def run(options: Namespace) -> int:
    if not (options.proteome or options.manifest or options.one_per_file):
        raise InputError("say whose proteins these are, with --proteome, --manifest or --one-per-file")
    fields = {
        name: getattr(options, name) for name in ("proteome", "version", "mode", "organism", "format", "existing")
    }
    fields |= {"columns": _columns(options.columns), "proteome_per_file": options.one_per_file and "true"}
    with naming(str(options.manifest)):
        manifest = options.manifest and (options.manifest.name, options.manifest.read_bytes())
    files = named_files(options.files, skipped=options.manifest)
    with Client(options.url) as client:
        # A wrong address or token should fail now, not after the last byte.
        client.call("GET", "batches/", params={"page_size": 1})
        with tempfile.TemporaryDirectory(prefix="protcensus-") as scratch:
            number = _send(client, packed(files, Path(scratch)), fields, manifest)
        batch = _follow(client, number)
        sets = {id: upload["proteome"] for upload in batch["uploads"] for id in upload["prediction_sets"]}
        results = [{"prediction_set": id, "proteome": slug, **_result(client, id)} for id, slug in sets.items()]
    if options.json:
        print_json({**batch, "results": results})
    else:
        _print(batch, results, options.notes)
    if failed := [upload for upload in batch["uploads"] if upload["status"] == "failed"]:
        first = _error(failed[0])
        raise InputError(f"{len(failed):,} of {count(len(batch['uploads']), 'file')} failed. The first: {first}")
    return 0


def _columns(given: list[str] | None) -> str | None:
    if not given or (len(given) == 1 and given[0].lstrip().startswith("{")):
        return given[0] if given else None
    if malformed := [pair for pair in given if "=" not in pair]:
        raise InputError(f"--columns takes COLUMN=VERSION, not '{malformed[0]}'")
    return json.dumps(dict(pair.rsplit("=", 1) for pair in given))


def _send(client: Client, files: Mapping[str, Path], fields: Mapping[str, Any], manifest: Any) -> int:
    size = sum(path.stat().st_size for path in files.values())
    with ExitStack() as stack:
        bar = stack.enter_context(tqdm(desc="Sending", total=size, unit="B", unit_scale=True, disable=None))
        parts = [("manifest", manifest)] if manifest else []
        for name, path in files.items():
            with naming(name):
                parts.append(("files", (name, CallbackIOWrapper(bar.update, stack.enter_context(path.open("rb"))))))
        data = {name: value for name, value in fields.items() if value}
        return client.call("POST", "batches/", data=data, files=parts)["id"]


def _follow(client: Client, number: int) -> dict[str, Any]:
    pause, answered = FIRST_PAUSE, time.monotonic()
    with tqdm(desc=f"Batch {number}", total=1.0, bar_format="{l_bar}{bar}| {elapsed}{postfix}", disable=None) as bar:
        while True:
            try:
                batch = client.call("GET", f"batches/{number}/")
            except Unreachable as error:
                if time.monotonic() - answered > PATIENCE:
                    raise InputError(f"{error}. Batch {number} was accepted and needs no second upload") from error
            else:
                answered, uploads = time.monotonic(), batch["uploads"]
                ended = sum(upload["status"] in ENDED for upload in uploads)
                bar.n = sum(1 if one["status"] in ENDED else one["progress"] for one in uploads) / (len(uploads) or 1)
                bar.set_postfix_str(f"{ended:,} of {count(len(uploads), 'file')}, {batch['status']}")
                if batch["status"] in ENDED:
                    return batch
            time.sleep(pause)
            pause = min(1.5 * pause, LONGEST_PAUSE)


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
    for result in results:
        print()
        title = f"Prediction set {result['prediction_set']} of {result['proteome']}"
        if "detail" in result:
            print_text(f"{title} has no result yet: {result['detail']}")
        else:
            print_result(msgspec.convert(result | {"name": f"{title}, {result['name']}"}, Result), all_notes)
