"""When the files that have been read may become prediction sets."""

from collections.abc import Iterable

from distributions.models import Batch, Upload
from distributions.queue.enqueuing import enqueue_many
from distributions.services.uploads.routing import Routing

Step = Upload.Step


def release(proteomes: Iterable[str] | None = None) -> None:
    """Queues the filing of the files that wait for nothing more, for these proteomes or, with None, for all.

    A batch's files for a proteome wait for each other, since they may be chunks of one run. They also wait for earlier
    batches that may hold the same version, so that the order of acceptance decides which set is current.
    """
    read = Upload.objects.filter(step=Step.READ)
    if proteomes is not None:
        read = read.filter(proteome__in=list(proteomes))
    ready: dict[int, list[str]] = {}
    for batch, proteome in read.order_by("batch", "proteome").values_list("batch", "proteome").distinct():
        if not _must_wait(batch, proteome):
            Upload.objects.filter(step=Step.READ, batch=batch, proteome=proteome).update(step=Step.FILING)
            ready.setdefault(batch, []).append(proteome)
    for row in Batch.objects.filter(pk__in=ready).select_related("event"):
        enqueue_many("file", row.event, [{"batch": row.pk, "proteome": proteome} for proteome in ready[row.pk]])


def _must_wait(batch: int, proteome: str) -> bool:
    pending = Upload.objects.filter(step__in=Upload.PENDING, proteome__in=[proteome, ""])
    if pending.filter(batch=batch, step=Step.UNREAD).exists():
        return True
    earlier = list(pending.filter(batch__lt=batch).select_related("batch"))
    if not earlier:
        return False
    ours = {ref for upload in pending.filter(batch=batch) for ref in _versions(upload)}
    for upload in earlier:
        if not upload.proteome:
            if Routing.from_json(upload.batch.routing).lists(proteome):
                return True
        elif not _versions(upload) or ours & _versions(upload):
            return True
    return False


def _versions(upload: Upload) -> set[str]:
    """The refs of the versions in an upload, or none until they are known."""
    found = {method["version"] for method in upload.detected}
    return found or set(upload.batch.columns.values()) or ({upload.version} if "@" in upload.version else set())
