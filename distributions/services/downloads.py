"""Tables and files as downloads."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from distributions.models import Upload
from distributions.services.results.stored import ResultInScheme
from distributions.services.uploads.sets import opened
from predictors.domain.errors import InputError
from predictors.domain.matrix import NO_CALL

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
OWN_COLUMNS = ("id", "key", "label", "labels", "aliases", "placeholder")


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers are written in full."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def csv_response(rows: Iterable[Sequence[Any]], filename: str) -> StreamingHttpResponse:
    remaining = iter(rows)
    blocks = iter(lambda: csv_text(islice(remaining, 10_000)), "")
    # The first block is made now, so that a failure is an error and not a download that stops short.
    content = chain([next(blocks, "")], blocks)
    disposition = content_disposition_header(True, filename) or ""
    return StreamingHttpResponse(
        content, content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition}
    )


def calls_csv(answer: ResultInScheme) -> StreamingHttpResponse:
    row = answer.result.prediction_set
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
    with opened(answer.result.prediction_set) as calls:
        for number, batch in enumerate(calls.batches()):
            further = [name for name in batch.schema.names if name not in OWN_COLUMNS]
            if not number:
                yield ["id", "label", "tool_label", "all_tool_labels", *further]
            ids, labels, *rest = (batch[name].to_pylist() for name in ("id", "label", "labels", *further))
            yield from zip(ids, map(classes.get, labels), labels, *rest, strict=True)
