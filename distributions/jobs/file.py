"""Puts one batch's parts for some proteomes into their runs: the chunks of each version, all or none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import msgspec
from django.db.models import Prefetch, Q

from distributions.models import Batch, Job, Part, Proteome, Upload
from distributions.queue.enqueuing import enqueue_many
from distributions.queue.kinds import Commit, Outdated
from distributions.services.proteomes import add_proteome, regroup, stated_organism
from distributions.services.uploads import failures
from distributions.services.uploads.batches import queue
from distributions.services.uploads.filing import file_parts
from distributions.services.uploads.filing_order import release
from distributions.services.uploads.resending import copy_of
from distributions.services.uploads.runs import Place, commit_places
from distributions.services.uploads.waiting import Waiting, failures_before
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.formats.hits import UNLISTED_NOTE
from predictors.history.change_log import record
from predictors.models import Version

Step, Asks = Upload.Step, Upload.Asks
STAYS = "The {} of {} stays as it was; a curator can change it."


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


class Filing:
    """The batch's files for one proteome, and what comes of them."""

    def __init__(
        self, batch: Batch, files: Sequence[Upload], proteome: Proteome | None, earlier: Sequence[Upload]
    ) -> None:
        self.batch = batch
        self.uploads = [upload for upload in files if upload.step == Step.FILING]
        self.first = first = self.uploads[0]
        self.proteome = proteome or Proteome(slug=first.proteome, name=first.proteome_name, group=first.group)
        self.organism = stated_organism(self.proteome, [upload.organism for upload in self.uploads])
        if proteome is None:
            self.proteome.organism_id = self.organism
        self.waiting = Waiting(batch, self.uploads, earlier)
        self.runs = [] if self.waiting.chunks else self._planned([one for one in files if one.step == Step.FAILED])
        self.errors = _failing_together(self.runs)
        self.accepted = [one for one in self.runs if not one.error]

    def _planned(self, failed: Sequence[Upload]) -> list[Chunks]:
        runs: dict[Version, Chunks] = {}
        for part in sorted((part for upload in self.uploads for part in upload.parts.all()), key=attrgetter("pk")):
            if part.version not in runs:
                runs[part.version] = Chunks(Place(self.proteome, part.version))
            runs[part.version].parts.append(part)
        for one in runs.values():
            try:
                _check_complete(one, failed, self.batch)
                self.waiting.check(one.place.not_held(one.parts))
                one.notice = file_parts(one.place, one.parts, self.batch)
            except InputError as error:
                one.error = error
        return list(runs.values())

    def is_unchanged(self, ids: Mapping[str, int]) -> bool:
        now = ids.get(self.proteome.slug)
        return now == self.proteome.pk and (not now or all(one.place.is_unchanged() for one in self.runs))

    def bring_along(self) -> None:
        """The chunks that waited for these files join their batch, which is filed once they are read."""
        if not self.batch.previews_id:
            if failures.close(self.waiting.chunks, self.first) < len(self.waiting.chunks):
                raise Outdated
            failures.close(self.waiting.mended, self.first)
        Upload.objects.filter(pk__in=[upload.pk for upload in self.uploads]).update(step=Step.READ)
        queue(self.batch, [copy_of(one, self.batch.event.actor) for one in self.waiting.chunks])

    def end_preview(self) -> None:
        """Notes what the proteome would hold, and keeps no calls."""
        places = [Place(self.proteome, one.place.version) if one.error else one.place for one in self.runs]
        self.batch.refresh_from_db(fields=["holdings"])
        self.batch.holdings += [msgspec.to_builtins(place.holding()) for place in places]
        self.batch.save(update_fields=["holdings"])
        Part.objects.filter(upload__in=self.uploads).delete()
        for upload in self.uploads:
            self._end(upload, Step.PREVIEWED)

    def end(self) -> None:
        """Tells each file what came of it, once the runs are stored."""
        notices = defaultdict(list)  # for each file that changed a run
        for one in self.accepted:
            arrived = {part.upload for part in one.place.arriving}
            for upload in arrived:
                notices[upload].append(one.notice)
            if (repeats := one.uploads - arrived) and (row := one.place.after if arrived else one.place.before):
                row.uploads.add(*repeats)
        regrouped = not self.accepted or regroup(self.proteome, self.first.group, self.batch.event.actor)
        for upload in self.uploads:
            kept = {"organism": upload.organism and self.organism != self.proteome.organism_id, "group": not regrouped}
            stays = [STAYS.format(fact, self.proteome) for fact in kept if kept[fact] and upload not in self.errors]
            upload.notice = " ".join(filter(None, notices.get(upload, []) + stays))
            self._end(upload, Step.DONE if upload in notices else Step.DUPLICATE)
        if self.waiting.mended:
            failures.close(self.waiting.mended, self.first)

    def _end(self, upload: Upload, step: str) -> None:
        if error := self.errors.get(upload):
            upload.end(Step.FAILED, str(error), error.asks)
        else:
            upload.end(step)


def run(job: Job) -> Commit:
    batch = Batch.objects.select_related("event__actor").defer("routing").get(pk=job.arguments["batch"])
    slugs = job.proteomes
    uploads = batch.uploads.filter(proteome__in=slugs, step__in=[Step.FILING, Step.FAILED]).select_related("file")
    parts = Prefetch("parts", Part.objects.select_related("version__predictor", "file"))
    files = by_key((upload.proteome, upload) for upload in uploads.prefetch_related(parts))
    proteomes, earlier = Proteome.objects.in_bulk(slugs, field_name="slug"), failures_before(batch, slugs)
    filings = [Filing(batch, files[slug], proteomes.get(slug), earlier) for slug in slugs]

    def commit() -> None:
        for filing in filings:
            if filing.waiting.chunks:
                filing.bring_along()
            elif batch.previews_id:
                filing.end_preview()
        if not batch.previews_id:
            _store([filing for filing in filings if not filing.waiting.chunks], batch)
        _finish(job, [upload for filing in filings for upload in filing.uploads])

    return commit


def fail(job: Job, error: str) -> None:
    """Several proteomes are tried again one by one, so that the one at fault takes no other along."""
    batch, slugs = job.arguments["batch"], job.proteomes
    if len(slugs) > 1:
        enqueue_many("file", job.event, [{"batch": batch, "proteomes": [slug]} for slug in slugs])
        return
    uploads = list(Upload.objects.filter(batch=batch, proteome__in=slugs, step=Step.FILING))
    for upload in uploads:
        upload.end(Step.FAILED, error)
    _finish(job, uploads)


def _store(filings: Sequence[Filing], batch: Batch) -> None:
    ids = dict(Proteome.objects.filter(slug__in=[one.proteome.slug for one in filings]).values_list("slug", "pk"))
    if not all(filing.is_unchanged(ids) for filing in filings):
        raise Outdated
    for filing in filings:
        if filing.accepted and filing.proteome.pk is None:
            add_proteome(filing.proteome, batch.event.actor)
    places, mend = [one.place for filing in filings for one in filing.accepted if one.place.arriving], None
    if new := next((part.upload for place in places for part in place.arriving if part.upload.mends), None):
        old = new.mends
        mend = record("mended", old, f"Mended {old} with {new}", actor=batch.event.actor, reason=batch.event.reason)
    commit_places(places, batch.event, mend)
    for filing in filings:
        filing.end()


def _finish(job: Job, uploads: Sequence[Upload]) -> None:
    """Parts that joined no run go, but for those of chunks that wait for a failed file."""
    ended = [one for one in uploads if one.ended and one.asks != Asks.CHUNK]
    Part.objects.filter(upload__in=ended, proteome=None).delete()
    release(job.proteomes)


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
