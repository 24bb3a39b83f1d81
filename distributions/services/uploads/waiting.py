"""Chunks that an earlier batch held back for a failed file, and whether new files are the mend that they wait for."""

from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

from distributions.models import Batch, Part, Upload
from distributions.services.uploads.failures import failed_run, open_failures, question, same_name
from distributions.services.uploads.joining import share_ids

Step, Asks = Upload.Step, Upload.Asks


class Waiting:
    """The earlier failures of these uploads' senders on their proteome.

    `mended` are those that the uploads stand for, by saying so or by their names, and `chunks` waited for those.
    """

    def __init__(self, batch: Batch, uploads: Sequence[Upload], earlier: Iterable[Upload]) -> None:
        self.batch, first = batch, uploads[0]
        # A preview leaves failures open, so only its copies of them, read or not, show that they were brought along.
        self.sent = list(batch.uploads.filter(proteome=first.proteome)) if batch.previews_id else uploads
        self.open = [one for one in earlier if (one.proteome, one.owner_id) == (first.proteome, first.owner_id)]
        self.mended: list[Upload] = []
        self.chunks: list[Upload] = []
        for upload in uploads if self.open else ():
            said = upload.mends if upload.mends and upload.mends.step == Step.FAILED else None
            # A file may have failed more than once, and its chunks may wait with any of those tries.
            for failed in dict.fromkeys([*filter(None, [said]), *self._of_the_name(said or upload)]):
                run = [one for one in failed_run(failed) if one != failed and not self._sent_again(one, upload)]
                held = [one for one in run if one.asks == Asks.CHUNK]
                if held and not _of_one_run(upload, held[0]):
                    continue
                self.mended.append(failed)
                if held or (failed == said and (failed.version or failed.format)):
                    known = {one.filename for one in self.chunks}
                    self.chunks += [one for one in run if one.filename not in known]
        self.chunks = [one for one in self.chunks if one not in self.mended]

    def check(self, parts: Sequence[Part]) -> None:
        """Asks about a file that may be a mend under another name, which alone would pass for the whole run."""
        if self.batch.existing or self.mended or not (parts and parts[0].has_ids):
            return
        for failed in (one for one in self.open if one.asks != Asks.CHUNK):
            held = Part.objects.filter(upload__in=failed_run(failed), version=parts[0].version)
            chunks = list(held.select_related("file", "upload"))
            if chunks and not any(share_ids(part, chunks) for part in parts):
                cause = f"{chunks[0].upload} is waiting for a mended {failed} (upload {failed.pk}), which this may be"
                raise question(cause, Asks.MENDS)

    def _of_the_name(self, upload: Upload) -> list[Upload]:
        """The broken files of that name, the latest first."""
        return [one for one in reversed(self.open) if not one.asks and same_name(one.filename, upload.filename)]

    def _sent_again(self, failed: Upload, mend: Upload) -> bool:
        checksums = {one.file.sha256 for one in self.sent if one.file}
        by_name = any(same_name(failed.filename, one.filename) for one in self.sent if one != mend)
        return by_name or bool(failed.file and failed.file.sha256 in checksums)


def failures_before(batch: Batch, proteomes: Collection[str]) -> list[Upload]:
    """The open failures of earlier batches for these proteomes."""
    earlier = {"proteome__in": proteomes, "batch__lt": batch.pk}
    any_failed = Upload.objects.filter(step=Step.FAILED, retried_in=None, **earlier).exists()
    return list(open_failures().filter(**earlier).select_related("batch", "file")) if any_failed else []


def mendable_by(upload: Upload) -> list[Upload]:
    """Its sender's earlier failures on its proteome that hold other chunks back."""
    earlier = Waiting(upload.batch, [upload], failures_before(upload.batch, [upload.proteome])).open
    return [one for one in earlier if one.asks != Asks.CHUNK and any(o.asks == Asks.CHUNK for o in failed_run(one))]


def _of_one_run(upload: Upload, chunk: Upload) -> bool:
    """Whether the files have a version in common, and were read with the same settings."""
    settings = attrgetter("format", "options", "columns")
    return bool(upload.detected_versions & chunk.detected_versions) and settings(upload.batch) == settings(chunk.batch)
