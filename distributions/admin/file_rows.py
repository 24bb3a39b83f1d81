"""Files as a page lists them: what became of each, where its calls are now, and what may be done about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Prefetch

from distributions.models import Part, PredictionSet, Upload
from distributions.services.uploads.failures import cause_for_people, is_own, open_failures
from predictors.admin.base import address
from predictors.models import Role, User

Step, Asks, Status = Upload.Step, Upload.Asks, PredictionSet.Status
FILES_PER_PAGE = 50


class Button(NamedTuple):
    text: str
    address: str
    primary: bool = False


class Placed(NamedTuple):
    """A part, with the current set if it is in that."""

    part: Part
    status: str
    prediction_set: PredictionSet | None


@dataclass
class FileRow:
    upload: Upload
    status: str
    cause: str
    parts: list[Placed]
    buttons: list[Button] = field(default_factory=list)
    may_dismiss: bool = False


def file_rows(uploads: Iterable[Upload], user: User) -> list[FileRow]:
    """The rows of these files, in a fixed number of queries."""
    ids = [upload.pk for upload in uploads]
    placed = Prefetch("parts", Part.objects.placed().select_related("version__predictor", "proteome", "withdrawal"))
    sets = Prefetch("prediction_sets", PredictionSet.objects.select_related("version__predictor", "proteome"))
    found = Upload.objects.select_related("job").prefetch_related(placed, sets).in_bulk(ids)
    parts = [part for upload in found.values() for part in upload.parts.all()]
    places = {"proteome__in": {part.proteome_id for part in parts}, "version__in": {part.version_id for part in parts}}
    current = {pk: row for row in PredictionSet.objects.current().filter(**places) for pk in row.part_ids}
    waiting = set(open_failures().filter(pk__in=ids).values_list("pk", flat=True))
    return [_row(found[pk], current, pk in waiting, user) for pk in ids]


def failure_buttons(upload: Upload, user: User) -> list[Button]:
    """The ways on from a failure, the likeliest first."""
    own, retry = is_own(upload, user), address("retry_upload", upload.pk)
    if not user.has_role(Role.CURATOR if upload.asks == Asks.CURATOR else Role.CONTRIBUTOR):
        return []
    if upload.asks:
        return [Button(Asks(upload.asks).label, retry, upload.asks != Asks.CHUNK)]
    text = "Upload it again" if upload.file_id else "Upload it"
    mend = [Button(text, address("mend_upload", upload.pk), True)] * (
        own and bool(upload.proteome or upload.is_archive)
    )
    return mend + [Button("Try again", retry)] * bool(upload.file_id)


def _row(upload: Upload, current: dict[int, PredictionSet], is_open: bool, user: User) -> FileRow:
    parts, own = list(upload.parts.all()), is_own(upload, user)
    last = max((event or 0 for part in parts for event in (part.arrival_id, part.withdrawal_id)), default=0)
    standing = [part for part in parts if not part.withdrawal_id]
    shown = standing or [part for part in parts if part.withdrawal_id == last]
    placed = [Placed(part, _status(part, current), current.get(part.pk)) for part in shown]
    row = FileRow(upload, upload.status, cause_for_people(upload), placed)
    if is_open:
        row.status = {"": "failed", Asks.CHUNK: "waiting", Asks.CURATOR: "waiting"}.get(upload.asks, "needs an answer")
        row.buttons, row.may_dismiss = failure_buttons(upload, user), own
    elif upload.step == Step.FAILED:
        row.status = "sent again" if upload.retried_in_id else "closed"
    elif parts and not standing:
        row.status = Status.WITHDRAWN
    if parts and own:
        # To undo the withdrawal of a whole set restores all its files.
        with_others = any(part.withdrawal and part.withdrawal.subject_type != "upload" for part in shown)
        names = ["move", "mend", "withdraw"] if standing else ["restore"]
        names += ["undo"] * bool(last if standing else with_others)
        row.buttons = [Button(name.capitalize(), address(f"{name}_upload", upload.pk)) for name in names]
    return row


def _status(part: Part, current: dict[int, PredictionSet]) -> str:
    return Status.WITHDRAWN if part.withdrawal_id else Status.CURRENT if part.pk in current else Status.SUPERSEDED
