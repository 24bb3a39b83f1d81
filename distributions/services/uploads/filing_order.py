"""When the files that have been read may become prediction sets."""

from collections.abc import Collection, Sequence

import msgspec
from django.db.models import Exists, OuterRef, Prefetch

from distributions.models import Batch, Upload
from distributions.services.results.staleness import enqueue_in_groups
from distributions.services.uploads.routing import Routing
from predictors.domain.grouping import by_key
from predictors.models import Event

Step = Upload.Step


def release(proteomes: Collection[str] | None = None) -> None:
    """Queues the filing of the files that wait for nothing more, for these proteomes or, with None, for all.

    A batch's files for a proteome wait for each other, since they may be chunks of one run. They also wait for earlier
    batches that may hold the same version, so that the order of acceptance decides which set is current.
    """
    unread = Upload.objects.filter(step=Step.UNREAD, batch=OuterRef("batch"))
    read = Upload.objects.filter(step=Step.READ)
    if proteomes is not None:
        read = read.filter(proteome__in=proteomes)
    whole = read.filter(~Exists(unread.filter(proteome=OuterRef("proteome"))), ~Exists(unread.filter(proteome="")))
    if not (places := sorted(set(whole.values_list("batch", "proteome")))):
        return
    others = Upload.objects.filter(step__in=Upload.PENDING, proteome__in={"", *(slug for _, slug in places)})
    others = others.prefetch_related(Prefetch("batch", Batch.objects.defer("routing")))
    pending = by_key((upload.proteome, upload) for upload in others)
    ready = by_key((batch, slug) for batch, slug in places if not _must_wait(batch, slug, pending[slug] + pending[""]))
    for batch, slugs in ready.items():
        read.filter(batch=batch, proteome__in=slugs).update(step=Step.FILING)
        enqueue_in_groups("file", Event.objects.get(batch=batch), slugs, batch=batch)


def _must_wait(batch: int, proteome: str, pending: Sequence[Upload]) -> bool:
    """Whether an earlier batch may yet have one of this one's versions for the proteome."""
    ours = {ref for upload in pending if upload.batch_id == batch for ref in _versions(upload)}
    for upload in (one for one in pending if one.batch_id < batch):
        if not upload.proteome:
            if msgspec.convert(upload.batch.routing, Routing).lists(proteome):
                return True
        elif not _versions(upload) or ours & _versions(upload):
            return True
    return False


def _versions(upload: Upload) -> set[str]:
    """The refs of the versions in an upload, or none until they are known."""
    stated = set(upload.batch.columns.values()) or ({upload.version} if "@" in upload.version else set())
    return upload.detected_versions or stated
