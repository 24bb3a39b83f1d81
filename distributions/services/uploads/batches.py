"""Accepting batches of files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from django.conf import settings
from django.db.models.functions import Lower

from distributions.models import Batch, Proteome, Upload
from distributions.queue.enqueuing import enqueue_many
from distributions.queue.running import storable
from distributions.services.files import discarding_unused, store
from distributions.services.uploads.routing import Routing, slug_for
from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.formats.archives import is_archive
from predictors.formats.limits import Limits
from predictors.formats.reading import reader_names
from predictors.history.change_log import name_subject, record, writing
from predictors.models import Role, User
from predictors.services.snapshot import Registry, load_registry

Step = Upload.Step
MAX_FILES = 200


def limits() -> Limits:
    return Limits(**settings.UPLOAD_LIMITS)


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
) -> Batch:
    """Takes over the named temporary files and queues them. A bad file fails its own upload later, not this call."""
    require(actor, Role.CONTRIBUTOR, "upload files")
    if not 1 <= len(files) <= MAX_FILES:
        raise InputError(f"a request takes 1 to {MAX_FILES} files; send more as a zip or tar.gz archive")
    batch = Batch(existing=existing, format=format.lower(), options=options or {}, columns=columns or {})
    routing = checked(routing, batch)
    uploads = [
        Upload(filename=storable(name), is_archive=is_archive(path), file=store(path, temporary=True))
        for name, path in files
    ]
    with writing():
        accept(batch, routing, uploads, "Uploaded", actor)
    return batch


def admit(batch: Batch, uploads: Sequence[Upload]) -> None:
    """Routes, saves and queues files that are in storage: a request's own, or an archive's members."""
    routing = Routing.from_json(batch.routing)
    names = dict(batch.uploads.values_list("proteome", "proteome_name"))
    for upload in uploads:
        upload.batch = batch
        if upload.file and upload.file.pk is None:
            upload.file.save()
        try:
            routing.route(upload)
            if (other := names.setdefault(upload.proteome, upload.proteome_name)) != upload.proteome_name:
                raise InputError(f"'{upload.proteome_name}' and '{other}' would name the same proteome; rename one")
        except InputError as error:
            upload.end(Step.FAILED, str(error))
    Upload.objects.bulk_create(uploads)
    for kind, archives in (("unpack", True), ("read", False)):
        waiting = [upload for upload in uploads if upload.step == Step.UNREAD and upload.is_archive == archives]
        jobs = enqueue_many(kind, batch.event, [{"upload": upload.pk} for upload in waiting])
        for upload, job in zip(waiting, jobs, strict=True):
            upload.job = job
        Upload.objects.bulk_update(waiting, ["job"], batch_size=200)
    if routing.manifest and not batch.uploads.filter(is_archive=True, step=Step.UNREAD).exists():
        _report_missing(batch, routing)


def checked(routing: Routing, batch: Batch) -> Routing:
    """Refuses what is wrong with the request as a whole, and spells its proteomes and versions as the registry does."""
    if not (routing.proteome or routing.manifest or routing.proteome_per_file):
        raise InputError("say which proteome the files are for, or send a manifest, or ask for one proteome per file")
    if routing.proteome and routing.proteome_per_file:
        raise InputError("name a proteome or ask for one proteome per file, not both")
    if routing.version and batch.columns:
        raise InputError("give a version or columns, not both")
    if batch.format and batch.format not in reader_names():
        raise InputError(f"there is no format '{batch.format}'; the formats are {', '.join(reader_names())}")
    registry = load_registry()
    batch.columns = {column: registry.find_version(ref).ref for column, ref in batch.columns.items()}
    if len(set(batch.columns.values())) < len(batch.columns):
        raise InputError("two columns are given the same version")
    routing = _spelled_once(routing, registry)
    if routing.organism:
        registry.find_organism(routing.organism)
    elif routing.proteome and not Proteome.objects.filter(slug=slug_for(routing.proteome)).exists():
        raise InputError(f"there is no proteome '{routing.proteome}'; register it, or give its organism to create it")
    for row in routing.manifest:
        try:
            slug_for(row.proteome)
            if max(len(row.version or ""), len(row.organism or "")) > 200 or len(row.mode or "") > 50:
                raise InputError("its version, organism or mode is too long")
        except InputError as error:
            raise InputError(error.cause, file=routing.manifest_name, line=row.line) from error
    return routing


def _spelled_once(routing: Routing, registry: Registry) -> Routing:
    """'Yeast' must not become a second proteome beside 'yeast', nor 'SignalP@6' a second run beside 'signalp@6.0'."""
    names = {name.lower() for name in (routing.proteome, *(row.proteome for row in routing.manifest))}
    slugs = set(Proteome.objects.alias(lower=Lower("slug")).filter(lower__in=names).values_list("slug", flat=True))
    usual = {slug.lower(): slug for slug in sorted(slugs)}

    def proteome(name: str) -> str:
        return name if name in slugs else usual.setdefault(name.lower(), name)

    @cache
    def version(ref: str | None) -> str | None:
        try:
            return ref and registry.find_version(ref).ref
        except InputError:
            return ref  # It fails its own files only.

    return replace(
        routing,
        proteome=proteome(routing.proteome),
        version=routing.version and registry.find_version(routing.version).ref,
        manifest=[
            replace(row, proteome=proteome(row.proteome), version=version(row.version)) for row in routing.manifest
        ],
    )


def accept(batch: Batch, routing: Routing, uploads: Sequence[Upload], verb: str, actor: User | None) -> None:
    """Saves a new batch with its files. Call it under the write lock."""
    more = f" and {len(uploads) - 1} more" if len(uploads) > 1 else ""
    batch.routing = routing.to_json()
    batch.event = record("uploaded", None, f"{verb} {uploads[0].filename}{more}", actor=actor)
    batch.save()
    name_subject(batch.event, batch)
    admit(batch, uploads)


def _report_missing(batch: Batch, routing: Routing) -> None:
    """A file that the manifest lists but nobody sent fails like any other, and takes its run's other chunks along."""
    missing = []
    for row in routing.unmet_rows(batch.uploads.values_list("filename", flat=True)):
        error = f"line {row.line} of the manifest lists this file, but the batch does not hold it"
        upload = Upload(batch=batch, filename=row.file)
        upload.end(Step.FAILED, error)
        routing.apply(upload, row)
        missing.append(upload)
    Upload.objects.bulk_create(missing)
