"""Sending a file again: the same bytes with the answer that they waited for, or mended bytes in their place."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from django.db.models import Q

from distributions.models import Batch, Part, Upload
from distributions.services.uploads import failures
from distributions.services.uploads.batches import accept, checked, new_upload, set_proteins
from distributions.services.uploads.filing import ONE_MEND
from distributions.services.uploads.reading import limits
from distributions.services.uploads.repairs import withdrawal
from distributions.services.uploads.routing import Routing
from distributions.stored_files import discarding_unused, local_copy
from predictors.accounts.access import require, require_own_numbers
from predictors.domain.errors import InputError
from predictors.formats.source import Source
from predictors.formats.tables import calls as calls_table
from predictors.history.locking import writing
from predictors.models import Event, Role, User

Step = Upload.Step
SETTINGS = ("existing", "format", "options", "columns", "proteins", "fasta")


def retry_upload(
    upload: Upload, *, actor: User | None, options: Mapping[str, str] | None = None, **given: Any
) -> Batch:
    """Resends a failed file with the other chunks of its run. All that is not given stays as it was."""
    run = failures.failed_run(upload) if failures.surely_one_run(upload) else [upload]
    changes = {name: value for name, value in given.items() if value}
    if "proteome" in changes:
        changes.setdefault("organism", "")
    if "version" in changes or "columns" in changes:  # each takes the place of the other
        changes = {"version": "", "columns": {}} | changes
    uploads = [one for one in run if one.file_id or one == upload]
    return resend(uploads, actor=actor, options=upload.batch.options | dict(options or {}), **changes)


@discarding_unused()
def resend(
    uploads: Sequence[Upload],
    *,
    actor: User | None,
    proteins: int | Path | None = None,
    mends: Upload | None = None,
    **changes: Any,
) -> Batch:
    """Exactly these failed files, in a new batch. `changes` are to their batch's settings, or to where they go.

    A file that was only previewed is previewed again.
    """
    require(actor, Role.CONTRIBUTOR, "upload files")
    if mends and not (mends.step == Step.FAILED and mends.proteome == uploads[0].proteome and mends not in uploads):
        raise InputError("`mends` must be another failed upload for the same proteome")
    batch = _like(mends or uploads[0], **{name: changes.pop(name) for name in SETTINGS if name in changes})
    batch.previews = uploads[0].batch.previews
    if batch.previews and list(uploads) != [uploads[0].batch.uploads.earliest("pk")]:
        raise InputError("this is only a preview's copy, so try the file itself again", file=uploads[0].filename)
    routing = checked(replace(_routing_left(uploads[0], changes), **changes), batch)
    set_proteins(batch, proteins)
    stated = {"organism": routing.organism, "version": routing.version, "mode": routing.mode.lower()}
    place = {name: value for name, value in stated.items() if name in changes}
    if routing.proteome:
        slug = routing.directory.slug_of(routing.proteome)
        place |= {"proteome": slug, "proteome_name": routing.proteome, "group": ""}
    again = [copy_of(one, actor) for one in uploads]
    for one in again:
        vars(one).update(place)
        one.mends = _first_mended(mends, actor) if mends else one.mends
    verb = "Uploaded" if uploads[0].asks else "Retried"
    if batch.previews:
        verb = f"Previewed mending {batch.previews} with"
    with writing():
        if not all(one.file_id for one in uploads):
            raise InputError("this file never arrived, so send it as a mend")
        accept(batch, routing, again, verb, actor)
        _close([*uploads, *filter(None, [mends])], again[0])
    return batch


@discarding_unused()
def mend_upload(upload: Upload, name: str, path: Path, *, actor: User | None, preview: bool = False) -> Batch:
    """Takes over a temporary file that is to stand for the upload, whether that failed or is stored.

    A `preview` is read and planned like any batch, but ends with its `holdings` in place of a change.
    """
    require(actor, Role.CONTRIBUTOR, "upload files")
    mended = new_upload(name, path, None)
    vars(mended).update(upload.destination())
    return _mend(upload, mended, _like(upload, previews=upload if preview else None), actor)


def confirm_mend(preview: Batch, *, actor: User | None, reason: str) -> Batch:
    """Carries out the mend that was previewed. If what it showed may no longer hold, it is previewed again instead."""
    assert preview.previews
    sent = preview.uploads.earliest("pk")
    # The preview's own settings, since they hold any answer that the file needed.
    batch = Batch(**{name: getattr(preview, name) for name in SETTINGS})
    with writing():
        batch.previews = preview.previews if _is_outdated(preview) else None
        return _mend(preview.previews, copy_of(sent, actor), batch, actor, reason)


def _mend(upload: Upload, mended: Upload, batch: Batch, actor: User | None, reason: str = "") -> Batch:
    """Accepts the batch of the mended file. For an upload that is stored, the file goes where that is now."""
    preview = batch.previews is not None
    mended.owner_id, mended.mends = upload.owner_id, _first_mended(upload, actor)
    if upload.step != Step.FAILED:
        parts = withdrawal(upload, actor, planned=False).leaving
        if mended.is_archive or len({part.proteome_id for part in parts}) > 1:
            raise InputError(ONE_MEND)
        assert parts[0].proteome
        mended.proteome, mended.organism, mended.group = parts[0].proteome.slug, "", ""
        if len(upload.detected) == 1 and not (batch.columns or parts[0].is_assumed):
            mended.version = parts[0].version.ref
    verb = f"{'Previewed mending' if preview else 'Mended'} {upload} with"
    with writing():
        accept(batch, _routing_left(upload, {}), [mended], verb, actor, reason)
        if upload.step == Step.FAILED and not preview:
            _close([upload], mended)
    return batch


def _is_outdated(preview: Batch) -> bool:
    """Whether a file of its proteomes has been sent, repaired or given up on since."""
    slugs, since = preview.uploads.values("proteome"), preview.event_id
    uploads = Upload.objects.filter(proteome__in=slugs, batch__previews=None)
    repaired = Part.objects.filter(Q(arrival__gt=since) | Q(withdrawal__gt=since), proteome__slug__in=slugs)
    events = Event.objects.filter(pk__gt=since, subject_type="upload", subject_id__in=uploads.values("pk"))
    return uploads.filter(batch__gt=preview).exists() or repaired.exists() or events.exists()


def copy_of(upload: Upload, actor: User | None) -> Upload:
    """An unsaved upload of the same bytes. A file that a curator sends on is still its sender's."""
    owner = upload.owner_id if actor is None or failures.is_own(upload, actor) else actor.pk
    same = {name: getattr(upload, name) for name in ("filename", "file", "is_archive", "mends")}
    copy = Upload(**same, **upload.destination(), owner_id=owner)
    if upload.file is None:
        copy.end(Step.FAILED, upload.error)
    return copy


def label_columns(upload: Upload) -> Sequence[str]:
    """The headings of a plain table's columns of labels. Any other file has none."""
    if upload.format != "table" or upload.file is None:
        return ()
    try:
        with local_copy(upload.file) as path:
            return calls_table.label_columns(Source(path, limits=limits(), sheet=upload.batch.options.get("sheet")))
    except InputError:
        return ()  # The upload's own error says what is wrong.


def _like(upload: Upload, **changes: Any) -> Batch:
    """A batch with the settings of the upload's, but for a `replace` that would undo what was sent along with it."""
    settings = {name: getattr(upload.batch, name) for name in SETTINGS}
    others = upload.batch.uploads.filter(proteome=upload.proteome).exclude(pk=upload.pk)
    gone_ahead = others.filter(Q(step__in=[Step.DONE, Step.DUPLICATE]) | Q(retried_in__isnull=False))
    if settings["existing"] == Batch.Existing.REPLACE and gone_ahead.exists():
        settings["existing"] = ""
    return Batch(**settings | changes)


def _first_mended(upload: Upload, actor: User | None) -> Upload:
    """A mend that fails and is mended in turn still stands for the first file."""
    require_own_numbers(actor, [upload.owner_id], "mend someone else's upload")
    return upload.mends if upload.step == Step.FAILED and upload.mends else upload


def _routing_left(upload: Upload, changes: Mapping[str, Any]) -> Routing:
    """For an archive whose members each go their own way: its batch's routing, less what has arrived or changes."""
    if upload.proteome or "proteome" in changes:
        return Routing()
    if not upload.is_archive:
        raise InputError("nothing says which proteome this file is for; try it again with one", file=upload.filename)
    routing = msgspec.convert(upload.batch.routing, Routing)
    cleared: dict[str, Any] = dict.fromkeys(changes.keys() & {"version", "organism", "mode"})
    arrived = upload.batch.uploads.exclude(step=Step.FAILED).values_list("filename", flat=True)
    return replace(routing, manifest=[replace(row, **cleared) for row in routing.unmet_rows(arrived)])


def _close(failed: Sequence[Upload], by: Upload) -> None:
    if failures.close(failed, by) < len(failed):
        raise InputError("a file can be tried again only if it failed and has not been tried again yet")
