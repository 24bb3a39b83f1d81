"""Puts one batch's parts for one proteome into its runs: the chunks of each version, all or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec
from django.db.models import Q, QuerySet

from distributions.models import Batch, Job, Part, Proteome, Upload
from distributions.queue.kinds import Commit, Outdated
from distributions.services.proteomes import add_proteome, regroup, stated_organism
from distributions.services.uploads import failures
from distributions.services.uploads.batches import queue
from distributions.services.uploads.filing import file_parts
from distributions.services.uploads.filing_order import release
from distributions.services.uploads.resending import copy_of
from distributions.services.uploads.runs import Place
from distributions.services.uploads.waiting import Waiting
from predictors.domain.errors import InputError
from predictors.formats.hits import UNLISTED_NOTE
from predictors.history.change_log import record
from predictors.models import Version

Step, Asks = Upload.Step, Upload.Asks


@dataclass
class Chunks:
    """The batch's parts for one version, and what comes of them."""

    place: Place
    parts: list[Part] = field(default_factory=list)
    notice: str = ""
    error: InputError | None = None

    @property
    def uploads(self) -> set[Upload]:
        return {part.upload for part in self.parts}


def run(job: Job) -> Commit:
    batch = Batch.objects.select_related("event__actor").defer("routing").get(pk=job.arguments["batch"])
    uploads = _uploads(job).select_related("file").in_bulk()
    slug, first = job.arguments["proteome"], uploads[min(uploads)]
    waiting = Waiting(batch, list(uploads.values()))
    if waiting.chunks:
        return lambda: _bring_along(batch, first, waiting, job)
    proteome = Proteome.objects.filter(slug=slug).first() or Proteome(
        slug=slug, name=first.proteome_name, group=first.group
    )
    organism = stated_organism(proteome, [upload.organism for upload in uploads.values()])
    if proteome.pk is None:
        proteome.organism_id = organism
    runs: dict[Version, Chunks] = {}
    for part in Part.objects.filter(upload__in=_uploads(job)).select_related("version__predictor", "file"):
        part.upload = uploads[part.upload_id]
        if part.version not in runs:
            runs[part.version] = Chunks(Place(proteome, part.version))
        runs[part.version].parts.append(part)
    failed = list(batch.uploads.filter(proteome=slug, step=Step.FAILED))
    for one in runs.values():
        try:
            _check_complete(one, failed, batch)
            waiting.check(one.place.not_held(one.parts))
            one.notice = file_parts(one.place, one.parts, batch)
        except InputError as error:
            one.error = error
    errors = _failing_together(list(runs.values()))
    if batch.previews_id:
        return lambda: _end_preview(job, list(runs.values()), errors)

    def commit() -> None:
        now = Proteome.objects.filter(slug=slug).values_list("pk", flat=True).first()
        if now != proteome.pk or (now and not all(one.place.is_unchanged() for one in runs.values())):
            raise Outdated
        accepted = [one for one in runs.values() if not one.error]
        if accepted and proteome.pk is None:
            add_proteome(proteome, batch.event.actor)
        regrouped = not accepted or regroup(proteome, first.group, batch.event.actor)
        stored = _store(accepted, batch)
        for upload in uploads.values():
            if error := errors.get(upload):
                upload.end(Step.FAILED, str(error), error.asks)
                continue
            if upload.organism and organism != proteome.organism_id:
                upload.notice += f" The organism of {proteome} stays as it was; a curator can change it."
            if not regrouped:
                upload.notice += f" The group of {proteome} stays as it was; a curator can change it."
            upload.notice = upload.notice.strip()
            upload.end(Step.DONE if upload in stored else Step.DUPLICATE)
        failures.close(waiting.mended, first)
        _end(job, list(uploads.values()))

    return commit


def fail(job: Job, error: str) -> None:
    uploads = list(_uploads(job))
    for upload in uploads:
        upload.end(Step.FAILED, error)
    _end(job, uploads)


def _uploads(job: Job) -> QuerySet[Upload]:
    return Upload.objects.filter(batch=job.arguments["batch"], proteome=job.arguments["proteome"], step=Step.FILING)


def _bring_along(batch: Batch, first: Upload, waiting: Waiting, job: Job) -> None:
    """The chunks that waited for these files join their batch, which is filed once they are read."""
    if not batch.previews_id:
        if failures.close(waiting.chunks, first) < len(waiting.chunks):
            raise Outdated
        failures.close(waiting.mended, first)
    _uploads(job).update(step=Step.READ)
    queue(batch, [copy_of(one, batch.event.actor) for one in waiting.chunks])
    release([first.proteome])


def _end_preview(job: Job, runs: Sequence[Chunks], errors: Mapping[Upload, InputError]) -> None:
    """Notes what the proteome would hold, and keeps no calls."""
    places = [Place(one.place.proteome, one.place.version) if one.error else one.place for one in runs]
    batch = Batch.objects.only("holdings").get(pk=job.arguments["batch"])
    batch.holdings += [msgspec.to_builtins(place.holding()) for place in places]
    batch.save(update_fields=["holdings"])
    Part.objects.filter(upload__in=_uploads(job)).delete()
    for upload in _uploads(job):
        if error := errors.get(upload):
            upload.end(Step.FAILED, str(error), error.asks)
        else:
            upload.end(Step.PREVIEWED)
    release([job.arguments["proteome"]])


def _store(accepted: Sequence[Chunks], batch: Batch) -> set[Upload]:
    """Commits the runs, and returns the uploads that changed a run."""
    mend, stored = None, set()
    for one in accepted:
        place = one.place
        if place.leaving and not mend:
            old, new = place.leaving[0].upload, place.arriving[0].upload
            mend = record("mended", old, f"Mended {old} with {new}", actor=batch.event.actor, reason=batch.event.reason)
        if place.arriving:
            place.commit(batch.event, mend)
        arrived = {part.upload for part in place.arriving}
        for upload in arrived:
            upload.notice = f"{upload.notice} {one.notice}"
        if (repeats := one.uploads - arrived) and (row := place.after if arrived else place.before):
            row.uploads.add(*repeats)
        stored |= arrived
    return stored


def _end(job: Job, uploads: Sequence[Upload]) -> None:
    """Parts that joined no run go, but for those of chunks that wait for a failed file."""
    Part.objects.filter(upload__in=[one for one in uploads if one.asks != Asks.CHUNK], proteome=None).delete()
    release([job.arguments["proteome"]])


def _check_complete(one: Chunks, failed: Sequence[Upload], batch: Batch) -> None:
    for upload in failed:
        if failures.holds_back(upload, one.uploads):
            cause = f"not stored, because {upload.filename} may be a chunk of the same run and has failed"
            raise failures.question(cause, Asks.CHUNK)
    part = one.parts[0]
    by_number = batch.proteins and not part.has_ids and part.format != "counts"
    if by_number and batch.uploads.filter(Q(format=part.format) | Q(step=Step.UNREAD)).count() > 1:
        cause = f"several files list only hits, and {batch.proteins:,} proteins cannot be the number for each of them"
        raise failures.question(f"{cause}; give each its own number, or join the chunks of a run", Asks.PROTEINS)
    if any(note["code"] == UNLISTED_NOTE for note in part.notes):
        elsewhere = batch.uploads.filter(is_archive=False, file__isnull=False).exclude(proteome=one.place.proteome.slug)
        if elsewhere.exclude(proteome="").exists():
            cause = "the batch is for several proteomes, and the proteins that were run cannot be the same for each"
            raise failures.question(f"{cause}; give each file of hits its own", Asks.PROTEINS)


def _failing_together(runs: Sequence[Chunks]) -> dict[Upload, InputError]:
    """A table of several methods is stored whole or not at all, so one run's failure can spread to others."""
    errors: dict[Upload, InputError] = {}
    while spreading := [(one, one.error) for one in runs if one.error and not one.uploads <= errors.keys()]:
        for one, error in spreading:
            errors = dict.fromkeys(one.uploads, InputError(f"{one.place.version}: {error}", asks=error.asks)) | errors
        for one in runs:
            if not one.error and (shared := one.uploads & errors.keys()):
                one.error = failures.question(f"not stored, because {shared.pop()} has failed", Asks.CHUNK)
    return errors
