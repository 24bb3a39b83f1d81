"""Tables and files as downloads."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from distributions.charts import Chart, Table
from distributions.charts.exports import Files
from distributions.charts.tables import csv_text
from distributions.models import PredictionSet, Upload
from distributions.services.results.stored import ResultInScheme, answer_for
from distributions.services.uploads.sets import calls_held
from predictors.domain.errors import InputError, NotFound
from predictors.domain.matrix import NO_CALL

OWN_COLUMNS = ("id", "key", "label", "labels", "aliases", "placeholder")
MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
}


def chart_response(chart: Chart, suffix: str, stem: str) -> HttpResponseBase:
    """A figure or a table as a file, whose name starts with `stem`."""
    name = chart.filename(suffix, stem)
    if isinstance(chart, Table):
        return csv_response(chart.csv_rows(), name)
    return HttpResponse(chart.to_bytes(suffix), headers=_headers(name))


def file_response(files: Files, name: str) -> HttpResponseBase:
    """The one of these files that has this name."""
    if name not in files:
        raise NotFound(f"there is no file '{name}' here; choose from {', '.join(files)}")
    return HttpResponse(files[name](), headers=_headers(name))


def csv_response(rows: Iterable[Sequence[Any]], filename: str) -> StreamingHttpResponse:
    remaining = iter(rows)
    blocks = iter(lambda: csv_text(islice(remaining, 10_000)), "")
    # The first block is made now, so that a failure is an error and not a download that stops short.
    return StreamingHttpResponse(chain([next(blocks, "")], blocks), headers=_headers(filename))


def _headers(name: str) -> dict[str, str]:
    disposition = content_disposition_header(True, name) or ""
    return {"Content-Type": MEDIA_TYPES[name.rpartition(".")[2]], "Content-Disposition": disposition}


def calls_csv(row: PredictionSet, *, scheme: str = "", as_of: datetime | None = None) -> StreamingHttpResponse:
    answer = answer_for(row, scheme=scheme, as_of=as_of)
    if not row.has_ids:
        raise InputError("this set was uploaded as a table of counts, so it has no proteins to list")
    return csv_response(_calls(answer), f"{row.proteome.slug}-{row.version.ref}-calls.csv")


def original_file(upload: Upload) -> FileResponse:
    if upload.file is None:
        raise InputError("this file never arrived")
    name = upload.filename.rpartition("/")[2]
    content = default_storage.open(upload.file.name)
    return FileResponse(content, as_attachment=True, filename=name, content_type="application/octet-stream")


def _calls(answer: ResultInScheme) -> Iterator[Sequence[Any]]:
    """An ensemble's further columns, such as its confidence, follow the tool's own labels."""
    classes = {label: name for label, name in answer.classes_of_labels().items() if name != NO_CALL}
    for number, batch in enumerate(calls_held(answer.result.prediction_set).answering(answer.scheme).batches()):
        further = [name for name in batch.schema.names if name not in OWN_COLUMNS and ".label" not in name]
        if not number:
            yield ["id", "label", "tool_label", "all_tool_labels", *further]
        ids, labels, *rest = (batch[name].to_pylist() for name in ("id", "label", "labels", *further))
        yield from zip(ids, map(classes.get, labels), labels, *rest, strict=True)
