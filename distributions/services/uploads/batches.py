"""Accepting batches of files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import msgspec

from distributions.models import Batch, Proteome, StoredFile, Upload
from distributions.queue.enqueuing import enqueue_many
from distributions.queue.running import storable
from distributions.services.uploads.reading import limits
from distributions.services.uploads.routing import Routing
from distributions.stored_files import discarding_unused, store
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.formats.archives import is_archive
from predictors.formats.manifests import find_manifest
from predictors.formats.reading import reader_names
from predictors.history.change_log import name_subject, record
from predictors.history.locking import writing
from predictors.models import Role, User
from predictors.services.snapshot import load_registry

Step = Upload.Step
MAX_FILES = 1000


@discarding_unused()
def create_batch(
    files: Sequence[tuple[str, Path]],
    *,
    actor: User | None,
    routing: Routing,
    existing: str = "",
    format: str = "",
    options: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    proteins: int | Path | None = None,
) -> Batch:
    """Takes over the named temporary files and queues them. A bad file fails its own upload later, not this call.

    If `routing` does not say where they go, there must be a manifest among them or in one of their archives.
    """
    require(actor, Role.CONTRIBUTOR, "upload files")
    if not 1 <= len(files) <= MAX_FILES:
        raise InputError(f"a request takes 1 to {MAX_FILES:,} files; send more as a zip or tar.gz archive")
    if not (routing.proteome or routing.manifest or routing.proteome_per_file):
        if not (found := find_manifest(files, limits())):
            raise InputError(
                "say which proteome the files are for, or send a manifest, or ask for one proteome per file"
            )
        routing = replace(routing, manifest_name=found[0], manifest=found[1])
    if not (files := [(name, path) for name, path in files if name != routing.manifest_name]):
        raise InputError("there is no file to upload besides the manifest")
    batch = Batch(existing=existing, format=format, options=options or {}, columns=columns or {})
    routing = checked(routing, batch)
    set_proteins(batch, proteins)
    uploads = [new_upload(name, path, actor) for name, path in files]
    with writing():
        accept(batch, routing, uploads, "Uploaded", actor)
    return batch


def new_upload(name: str, path: Path, owner: User | None) -> Upload:
    """An unsaved upload of a temporary file, which is put in storage."""
    return Upload(filename=storable(name), is_archive=is_archive(path), file=store(path, temporary=True), owner=owner)


def set_proteins(batch: Batch, proteins: int | Path | None) -> None:
    """Says which proteins were run: their number, or a temporary FASTA file."""
    if isinstance(proteins, Path):
        batch.proteins, batch.fasta = None, store(proteins, temporary=True)
    elif proteins:
        batch.proteins, batch.fasta = proteins, None


def checked(routing: Routing, batch: Batch) -> Routing:
    """Refuses what is wrong with the request as a whole, and spells its versions as the registry does."""
    if routing.proteome and routing.proteome_per_file:
        raise InputError("name a proteome or ask for one proteome per file, not both")
    if routing.version and batch.columns:
        raise InputError("give a version or columns, not both")
    batch.format = batch.format.lower()
    if batch.format and batch.format not in reader_names():
        raise InputError(f"there is no format '{batch.format}'; the formats are {', '.join(reader_names())}")
    registry = load_registry()
    batch.columns = {column: registry.find_version(ref).ref for column, ref in batch.columns.items()}
    if len(set(batch.columns.values())) < len(batch.columns):
        raise InputError("two columns are given the same version")
    slug = routing.proteome and routing.directory.slug_of(routing.proteome)
    if routing.organism:
        registry.find_organism(routing.organism)
    elif slug and not Proteome.objects.filter(slug=slug).exists():
        raise InputError(f"there is no proteome '{routing.proteome}'; register it, or give its organism to create it")
    for row in routing.manifest:
        try:
            routing.directory.slug_of(row.proteome)
            if max(len(row.version or ""), len(row.organism or "")) > 200 or len(row.mode or "") > 50:
                raise InputError("its version, organism or mode is too long")
            if len(row.group or "") > 100:
                raise InputError("its group is too long")
        except InputError as error:
            raise InputError(error.cause, file=routing.manifest_name, line=row.line) from error

    @cache
    def spelled(ref: str | None) -> str | None:
        try:
            return ref and registry.find_version(ref).ref
        except InputError:
            return ref  # It fails its own files only.

    manifest = [replace(row, version=spelled(row.version)) for row in routing.manifest]
    return replace(routing, version=routing.version and registry.find_version(routing.version).ref, manifest=manifest)


def accept(
    batch: Batch, routing: Routing, uploads: Sequence[Upload], verb: str, actor: User | None, reason: str = ""
) -> None:
    """Saves a new batch with its files. Call it under the write lock."""
    more = f" and {len(uploads) - 1} more" if len(uploads) > 1 else ""
    if batch.fasta and batch.fasta.pk is None:
        batch.fasta.save()
    batch.routing = asdict(routing)
    action = "previewed" if batch.previews else "uploaded"
    batch.event = record(action, None, f"{verb} {uploads[0].filename}{more}", actor=actor, reason=reason)
    batch.save()
    name_subject(batch.event, batch)
    admit(batch, uploads)


def admit(batch: Batch, uploads: Sequence[Upload]) -> None:
    """Routes and queues files that are in storage: a request's own, or an archive's members."""
    routing = msgspec.convert(batch.routing, Routing)
    for upload in uploads:
        try:
            if not upload.proteome:
                routing.route(upload)
        except InputError as error:
            upload.end(Step.FAILED, str(error))
    queue(batch, uploads)
    if routing.manifest and not batch.uploads.filter(is_archive=True, step=Step.UNREAD).exists():
        _report_missing(batch, routing)


def queue(batch: Batch, uploads: Sequence[Upload]) -> None:
    """Saves routed uploads in the batch, each with the job that reads or unpacks it."""
    for upload in uploads:
        upload.batch = batch
    StoredFile.objects.bulk_create(file for file in filter(None, (one.file for one in uploads)) if file.pk is None)
    Upload.objects.bulk_create(uploads)
    for kind, archives in (("unpack", True), ("read", False)):
        waiting = [upload for upload in uploads if upload.step == Step.UNREAD and upload.is_archive == archives]
        jobs = enqueue_many(kind, batch.event, [{"upload": upload.pk} for upload in waiting])
        for upload, job in zip(waiting, jobs, strict=True):
            upload.job = job
        Upload.objects.bulk_update(waiting, ["job"], batch_size=200)


def _report_missing(batch: Batch, routing: Routing) -> None:
    """A file that the manifest lists but nobody sent fails like any other, and takes its run's other chunks along."""
    missing = []
    for row in routing.unmet_rows(batch.uploads.values_list("filename", flat=True)):
        upload = Upload(batch=batch, filename=row.file, owner_id=batch.event.actor_id)
        upload.end(Step.FAILED, f"line {row.line} of the manifest lists this file, but the batch does not hold it")
        with suppress(InputError):
            routing.apply(upload, row)
        missing.append(upload)
    Upload.objects.bulk_create(missing)
