"""Answering what a failed file left open, such as which predictor made it, without sending its bytes again."""

from collections.abc import Mapping, Sequence

from distributions.models import Batch, Upload
from distributions.services.batches import _accept, _checked, _named, admit, limits
from distributions.services.files import local_copy
from distributions.services.routing import Routing
from predictors.domain.errors import InputError
from predictors.formats import calls_table
from predictors.formats.reader import Run
from predictors.formats.source import Source
from predictors.models import Role, User
from predictors.services.accounts import require
from predictors.services.ledger import writing


def resend(
    uploads: Sequence[Upload],
    *,
    actor: User | None,
    routing: Routing,
    existing: str = "",
    format: str = "",
    columns: Mapping[str, str] | None = None,
) -> Batch:
    """Exactly these files, as one run. Plain tables that failed together may well be from different predictors."""
    require(actor, Role.CONTRIBUTOR, "upload files")
    batch = Batch(existing=existing, format=format, options=uploads[0].batch.options, columns=columns or {})
    routing = _checked(routing, batch)
    with writing():
        failed = Upload.objects.filter(step=Upload.Step.FAILED, retried_in=None, file__isnull=False)
        _accept(batch, routing, f"Tried {_named(uploads)} again", actor)
        if failed.filter(pk__in=[upload.pk for upload in uploads]).update(retried_in=batch) < len(uploads):
            raise InputError("a file can be tried again only if it arrived, failed and has not been tried again yet")
        admit(batch, [Upload(filename=one.filename, file=one.file, is_archive=one.is_archive) for one in uploads])
    return batch


def label_columns(upload: Upload) -> Sequence[str]:
    """The headings of a plain table's columns of labels. Any other file has none."""
    if upload.format != "table" or upload.file is None:
        return ()
    run = Run(options=upload.batch.options)
    try:
        with local_copy(upload.file) as path:
            next(calls_table.reader.read(Source(path, limits=limits(), sheet=run.options.get("sheet")), run), None)
    except InputError:
        pass  # The upload's own error says what is wrong.
    return run.methods
