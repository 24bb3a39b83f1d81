"""Answering what a failed file left open, such as which predictor made it, without sending its bytes again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from distributions.models import Batch, Upload
from distributions.services.files import local_copy
from distributions.services.uploads.batches import accept, checked, limits
from distributions.services.uploads.routing import Routing
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.formats.manifests import ManifestRow
from predictors.formats.reader import Run
from predictors.formats.source import Source
from predictors.formats.tables import calls as calls_table
from predictors.history.change_log import writing
from predictors.models import Role, User


def resend(
    uploads: Sequence[Upload],
    *,
    actor: User | None,
    routing: Routing,
    existing: str = "",
    format: str = "",
    columns: Mapping[str, str] | None = None,
    options: Mapping[str, str],
) -> Batch:
    """Exactly these files, in a new batch."""
    require(actor, Role.CONTRIBUTOR, "upload files")
    batch = Batch(existing=existing, format=format, options=options, columns=columns or {})
    routing = checked(routing, batch)
    with writing():
        failed = Upload.objects.filter(step=Upload.Step.FAILED, retried_in=None, file__isnull=False)
        again = [Upload(filename=one.filename, file=one.file, is_archive=one.is_archive) for one in uploads]
        accept(batch, routing, again, "Retried", actor)
        if failed.filter(pk__in=[upload.pk for upload in uploads]).update(retried_in=batch) < len(uploads):
            raise InputError("a file can be tried again only if it arrived, failed and has not been tried again yet")
    return batch


def retry_upload(
    upload: Upload,
    *,
    actor: User | None,
    existing: str = "",
    format: str = "",
    options: Mapping[str, str] | None = None,
    **place: Any,
) -> Batch:
    """Resends a failed file with the other chunks of its run, so that they still merge.

    `place` may give another proteome, version, organism or mode. All that is not given stays as it was.
    """
    uploads = failed_run(upload) if surely_one_run(upload) else [upload]
    earlier, changes = upload.batch, {name: value for name, value in place.items() if value}
    routing = Routing.from_json(earlier.routing)
    if "proteome" in changes:
        routing = replace(Routing(version=upload.version, mode=upload.mode), **changes)
    else:
        routing = replace(routing, manifest=_rows_of(uploads, routing, changes), **changes)
    return resend(
        uploads,
        actor=actor,
        routing=routing,
        existing=existing or earlier.existing,
        format=format or earlier.format,
        columns=None if "version" in changes else earlier.columns,
        options=earlier.options | dict(options or {}),
    )


def failed_run(upload: Upload) -> list[Upload]:
    """A failed upload, and the others of its batch that were for the same proteome, version and format."""
    if not upload.proteome:
        return [upload]
    alike = upload.batch.uploads.filter(step=Upload.Step.FAILED, proteome=upload.proteome, version=upload.version)
    alike = alike if upload.version else alike.filter(format=upload.format)
    others = alike.filter(retried_in=None, file__isnull=False).exclude(pk=upload.pk).select_related("archive")
    return sorted([upload, *others], key=lambda one: one.pk)


def surely_one_run(upload: Upload) -> bool:
    """Plain tables that were sent with no version may well be from different predictors."""
    return bool(upload.version or upload.batch.columns) or upload.format not in ("table", "counts", "")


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


def _rows_of(uploads: Sequence[Upload], routing: Routing, changes: Mapping[str, Any]) -> list[ManifestRow]:
    """The manifest's rows for these files alone, less the cells that `changes` replaces."""
    cleared: dict[str, Any] = dict.fromkeys(changes.keys() & {"version", "organism", "mode"})
    if any(upload.is_archive and not upload.proteome for upload in uploads):
        arrived = uploads[0].batch.uploads.exclude(step=Upload.Step.FAILED)
        rows = routing.unmet_rows(arrived.values_list("filename", flat=True))
    else:
        found = (routing.row_for(upload.filename) or routing.row_for(str(upload.archive)) for upload in uploads)
        rows = [replace(row, file=upload.filename) for upload, row in zip(uploads, found, strict=True) if row]
    return [replace(row, **cleared) for row in rows]
