"""Files that were not stored: what each waits for, and which of them belong together."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from distributions.models import Part, Upload
from predictors.accounts.access import may_move_numbers, require_own_numbers
from predictors.domain.errors import InputError
from predictors.history.change_log import record
from predictors.history.locking import writing
from predictors.models import EVER, Event, User

Step, Asks = Upload.Step, Upload.Asks

# How a script answers. The admin has a form for that, and leaves these out.
HINTS: dict[str, str] = {
    Asks.VERSION: "; give its version, such as signalp@6.0",
    Asks.COLUMNS: "; give `columns` to say which version each is",
    Asks.EXISTING: ". Say `add` to join them to it, or `replace` to put them in its place",
    Asks.MENDS: ". Retry it with `mends` if so, and otherwise say `add` or `replace`",
}


def question(cause: str, asks: str) -> InputError:
    """A refusal that an answer would settle."""
    return InputError(cause + HINTS.get(asks, ""), asks=asks)


def cause_for_people(upload: Upload) -> str:
    """Its error as a sentence, without the file's name or the hint for scripts."""
    cause = re.sub(rf"^{re.escape(upload.filename)}(: |, (?=line))", "", upload.error)
    cause = cause.removesuffix(HINTS.get(upload.asks, ""))
    cause = cause if "@" in cause.partition(" ")[0] else cause[:1].upper() + cause[1:]
    return cause if not cause or cause.endswith((".", "?")) else f"{cause}."


def open_failures(as_of: datetime | None = None) -> QuerySet[Upload]:
    """Failed uploads that nobody has tried again, mended, sent again under the same name, or dismissed."""
    moment = as_of or EVER
    ended = Upload.objects.filter(ended__lte=moment)
    stored = ended.filter(
        step__in=[Step.DONE, Step.DUPLICATE],
        proteome=OuterRef("proteome"),
        filename=OuterRef("filename"),
        batch__gt=OuterRef("batch"),
    )
    dismissed = Event.objects.filter(subject_type="upload", subject_id=OuterRef("pk"), action="dismissed")
    failed = ended.filter(~Exists(stored), ~Exists(dismissed.filter(at__lte=moment)), step=Step.FAILED)
    return failed.filter(batch__previews=None).exclude(retried_in__event__at__lte=moment)


def is_own(upload: Upload, actor: User | None) -> bool:
    """Whether the actor sent it, or is a curator."""
    return may_move_numbers(actor, [upload.owner_id])


def dismiss_failure(upload: Upload, *, actor: User) -> None:
    """Takes a failed upload off the list of what needs attention. The file and its error stay."""
    require_own_numbers(actor, [upload.owner_id], "dismiss someone else's upload")
    with writing():
        if not open_failures().filter(pk=upload.pk).exists():
            raise InputError("this upload does not need attention", file=upload.filename)
        record("dismissed", upload, f"Dismissed the failed upload {upload}", actor=actor)


def failed_run(upload: Upload) -> list[Upload]:
    """A failed upload, and the others of its batch that wait and may be chunks of the same run."""
    if not upload.proteome:
        return [upload]
    others = list(open_failures().filter(batch=upload.batch_id, proteome=upload.proteome).exclude(pk=upload.pk))
    chunks = [one for one in (upload, *others) if one.asks == Asks.CHUNK]

    def alike(one: Upload) -> bool:
        same = one.version == upload.version and bool(upload.version or one.format == upload.format)
        return same or (upload in chunks and holds_back(one, [upload])) or (one in chunks and holds_back(upload, [one]))

    return sorted([upload, *filter(alike, others)], key=lambda one: one.pk)


def surely_one_run(upload: Upload) -> bool:
    """Plain tables that were sent with no version may well be from different predictors."""
    return bool(upload.version or upload.batch.columns) or upload.format not in ("table", "counts", "")


def holds_back(failed: Upload, chunks: Collection[Upload]) -> bool:
    """Whether a failed file may be of these chunks' run: by the version it was sent as, or its tool, or its name."""
    if failed.batch.columns:
        return True
    if "@" in failed.version:
        return any(failed.version in one.detected_versions for one in chunks)
    if failed.format:
        return failed.format in {one.format for one in chunks}
    names = {name for one in chunks for name in (one.filename, str(one.archive or ""))}
    return any(same_name(_unnumbered(failed.filename), _unnumbered(name)) for name in names)


def same_name(first: str, second: str) -> bool:
    """A file that is sent again alone loses the folder that it had in an archive."""
    return f"/{first}".endswith(f"/{second}") or f"/{second}".endswith(f"/{first}")


def close(failures: Sequence[Upload], by: Upload) -> int:
    """Marks the failures as dealt with in that upload's batch, and says how many had not been already."""
    Part.objects.filter(upload__in=failures).delete()
    waiting = Upload.objects.filter(pk__in=[one.pk for one in failures], step=Step.FAILED, retried_in=None)
    return waiting.update(retried_in=by.batch_id)


def _unnumbered(filename: str) -> str:
    return re.sub(r"\d+", "", filename)
