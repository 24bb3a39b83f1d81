"""Sheets of proteins to check: a curator starts one, and any contributors fill it in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from secrets import randbits

import msgspec
from django.http import HttpResponseBase

from distributions.analysis.answers import Answer, ChosenSample
from distributions.analysis.sheets import UNSETTLED, class_reader, mangling, reached, refuse_absent, tidied
from distributions.analysis.wording import plural
from distributions.charts.sheets import sheet_text
from distributions.models import Proteome, Sheet, SheetLabel
from distributions.services.downloads import file_response
from distributions.services.labels.estimating import Holdings, latest, written
from distributions.services.results.staleness import labels_changed
from predictors.accounts.access import may_move_numbers, require, require_own_numbers
from predictors.domain.errors import InputError
from predictors.domain.labels import listed
from predictors.formats.sheets import SheetRow
from predictors.history.change_log import record
from predictors.history.locking import writing
from predictors.models import EVER, Event, Role, User
from predictors.services.snapshot import load_registry

MAX_SHEET = 5000
CONFLICTS_NAMED = 5


class Conflict(InputError):
    """Someone else has written in these rows."""

    http_status = 409


class Progress(msgspec.Struct):
    """How many of a sheet's rows have a class, are unsettled (`?`, or blank above a filled row), or are not reached."""

    checked: int
    unsettled: int
    left: int


class Saved(Answer, kw_only=True):
    """How many rows a save or an undo `changed`. It left alone the `kept` ids, which were changed in the meantime."""

    event: int | None
    changed: int
    kept: list[str]


class Save(msgspec.Struct):
    """An event that changed so many `rows` of a sheet. It can be undone."""

    event: int
    at: datetime
    author: str | None
    summary: str
    rows: int


def forecast(proteome: Proteome, scheme: str = "", as_of: datetime | None = None) -> ChosenSample:
    """How wide the intervals would be after further checks."""
    held = Holdings(proteome, as_of)
    return held.evidence(held.question(scheme)).sample(0, 0)


def start_sheet(proteome: Proteome, size: int, *, scheme: str = "", actor: User | None) -> Sheet:
    """Draws proteins that are neither known nor on another sheet."""
    require(actor, Role.CURATOR, "start a sheet")
    if not 1 <= size <= MAX_SHEET:
        raise InputError(f"a sheet has 1 to {MAX_SHEET:,} proteins")
    held = Holdings(proteome)
    question = held.question(scheme)
    taken = {id for sheet in held.sheets_in(question) for id in sheet.ids}
    ids = held.evidence(question).choose(size, randbits(64), taken)
    with writing():
        sheet = Sheet.objects.create(proteome=proteome, scheme_id=held.registry.scheme_ids[question.slug], ids=ids)
        labels_changed(proteome, record("added", sheet, f"Started {sheet}, with {size:,} proteins", actor=actor))
    return sheet


def set_withdrawn(sheet: Sheet, withdrawn: bool, *, actor: User | None, reason: str = "") -> None:
    """Stops a sheet's labels from counting, or lets them count again."""
    require(actor, Role.CURATOR, "withdraw or restore a sheet")
    action, verb = ("withdrawn", "Withdrew") if withdrawn else ("restored", "Restored")
    with writing():
        sheet.refresh_from_db()
        if sheet.withdrawn != withdrawn:
            sheet.withdrawn = withdrawn
            sheet.save()
            labels_changed(sheet.proteome, record(action, sheet, f"{verb} {sheet}", actor=actor, reason=reason))


def fill_in(sheet: Sheet, rows: Sequence[SheetRow], *, actor: User | None) -> Saved:
    """Stores the rows that differ from what their sender saw `before`: all of them, or none."""
    require(actor, Role.CONTRIBUTOR, "fill in a sheet")
    scheme, places = load_registry().schemes[sheet.scheme_id], {id: row for row, id in enumerate(sheet.ids)}
    if strangers := [row.id for row in rows if row.id not in places]:
        raise InputError(f"{sheet} has no protein {listed(strangers)}{mangling(strangers)}")
    rows = tidied(rows, class_reader(scheme.names, scheme, load_registry().schemes.values()), classes_for(sheet))
    with writing():
        _require_open(sheet)
        current = written(sheet)
        differing = [row for row in rows if row.label != _label(current, places[row.id])]
        edited = [row for row in differing if row.label != row.before]
        refuse_absent(edited, scheme.ruled_out(load_registry().organism(sheet.proteome.organism_id)))
        _refuse_overwriting([(row, current[places[row.id]]) for row in edited if places[row.id] in current], actor)
        new = [SheetLabel(row=places[row.id], label=row.label, author=actor) for row in edited]
        kept = [row.id for row in differing if row.label and row.label == row.before]
        return _save(sheet, new, current, kept, "filled in", "Filled in", actor)


def undo(sheet: Sheet, event: int, *, actor: User | None) -> Saved:
    """Puts back what a save replaced, in the rows that have not been changed since."""
    require(actor, Role.CONTRIBUTOR, "undo labels")
    with writing():
        _require_open(sheet)
        if not (saved := list(sheet.labels.filter(event=event).select_related("event"))):
            raise InputError(f"no save of {sheet} has the event {event}")
        require_own_numbers(actor, [saved[0].event.actor_id], "undo someone else's labels")
        current, earlier = written(sheet), {one.row: one for one in sheet.labels.filter(pk__lt=saved[0].pk)}
        standing = [one for one in saved if one.label == _label(current, one.row)]
        if not standing:
            raise Conflict("there is nothing to undo: all those rows have been changed since")
        blank = SheetLabel(author=actor)
        before = {one.row: earlier.get(one.row, blank) for one in standing}
        # A row that was cleared and filled in alike by someone else is theirs now.
        owners = [
            current[one.row].author_id for one in standing if one.label and current[one.row].author_id != one.author_id
        ]
        require_own_numbers(actor, owners, "undo someone else's labels")
        new = [SheetLabel(row=row, label=one.label, author_id=one.author_id) for row, one in before.items()]
        kept = [sheet.ids[one.row] for one in saved if one.row not in before]
        return _save(sheet, new, current, kept, "undone", "Undid", actor)


def sheet_file(sheet: Sheet, as_of: datetime | None = None) -> HttpResponseBase:
    """The sheet as a CSV download. The mark at its start tells Excel that it is UTF-8."""
    name, text = f"{sheet.proteome.slug}-sheet-{sheet.pk}.csv", sheet_text(sheet.ids, labels_of(sheet, as_of))
    return file_response({name: lambda: text.encode("utf-8-sig")}, name)


def classes_for(sheet: Sheet) -> list[str]:
    """The classes of a sheet's scheme that the organism can have."""
    registry = load_registry()
    scheme = registry.schemes[sheet.scheme_id]
    return [
        name for name in scheme.names if name not in scheme.ruled_out(registry.organism(sheet.proteome.organism_id))
    ]


def labels_of(sheet: Sheet, as_of: datetime | None = None) -> list[str]:
    """One for each row, blank where there is none."""
    current = latest(sheet.labels.all(), as_of)
    return [_label(current, row) for row in range(len(sheet.ids))]


def progress(labels: Sequence[str]) -> Progress:
    checked = sum(label not in ("", UNSETTLED) for label in labels)
    return Progress(checked, reached(labels) - checked, len(labels) - reached(labels))


def saves_of(sheet: Sheet, as_of: datetime | None = None) -> list[Save]:
    """The latest first."""
    rows = Counter(sheet.labels.values_list("event", flat=True))
    events = Event.objects.filter(pk__in=rows, at__lte=as_of or EVER).select_related("actor").order_by("-pk")
    return [
        Save(one.pk, one.at, one.actor.username if one.actor else None, one.summary, rows[one.pk]) for one in events
    ]


def may_change(label: SheetLabel, actor: User | None) -> bool:
    """A class is its finder's to change, or a curator's. Anyone may settle a protein that another could not."""
    return may_move_numbers(actor, [] if label.label == UNSETTLED else [label.author_id])


def _label(current: Mapping[int, SheetLabel], row: int) -> str:
    return current[row].label if row in current else ""


def _require_open(sheet: Sheet) -> None:
    if Sheet.objects.filter(pk=sheet.pk, withdrawn=True).exists():
        raise InputError(f"{sheet} is withdrawn; a curator can restore it")


def _refuse_overwriting(replacing: Sequence[tuple[SheetRow, SheetLabel]], actor: User | None) -> None:
    """Refuses rows that others have filled in. Not even a curator replaces someone else's class unseen."""
    clashes = [
        f"{listed([row.id])} is {old.label} by {old.author or 'protcensus'}"
        for row, old in replacing
        if old.author != actor and old.label != UNSETTLED and not (may_change(old, actor) and row.before == old.label)
    ]
    if clashes:
        more = f" and {len(clashes) - CONFLICTS_NAMED} more" * (len(clashes) > CONFLICTS_NAMED)
        raise Conflict(
            f"nothing was saved, because others have filled in rows differently: {'; '.join(clashes[:CONFLICTS_NAMED])}"
            f"{more}. Leave those rows out. A curator who has seen a class can change it"
        )


def _save(
    sheet: Sheet,
    new: Sequence[SheetLabel],
    current: Mapping[int, SheetLabel],
    kept: list[str],
    action: str,
    verb: str,
    actor: User | None,
) -> Saved:
    if not new:
        return Saved(event=None, changed=0, kept=kept)
    changes = {sheet.ids[one.row]: [_label(current, one.row), one.label] for one in new}
    event = record(action, sheet, f"{verb} {plural(len(new), 'row')} of {sheet}", actor=actor, changes=changes)
    for one in new:
        one.sheet, one.event, one.created = sheet, event, event.at
    SheetLabel.objects.bulk_create(new)
    labels_changed(sheet.proteome, event)
    return Saved(event=event.pk, changed=len(new), kept=kept)
