"""Withdrawing, restoring and moving files, and undoing any of that. Each can be looked at before it is done."""

from collections.abc import Iterable, Sequence
from itertools import product

import msgspec
from django.db.models import Max, Model

from distributions.models import Part, PredictionSet, Proteome, Sheet, Upload
from distributions.services.labels.moving import SheetMove, move_sheet, parts_behind
from distributions.services.proteomes import add_proteome
from distributions.services.uploads.failures import question
from distributions.services.uploads.joining import outline
from distributions.services.uploads.reading import check_made_by, needs_other_mode
from distributions.services.uploads.runs import Holding, Place, PlaceMap, commit_places, named
from distributions.services.uploads.sets import file_of
from predictors.accounts.access import require, require_own_numbers
from predictors.domain.digests import json_digest
from predictors.domain.errors import InputError
from predictors.history.change_log import record
from predictors.history.locking import writing
from predictors.models import Event, Role, User, Version

PARTS = Part.objects.placed().select_related("file", "upload__file", "proteome", "version__predictor")


class Repair:
    """Parts that leave their runs and parts that arrive in runs, as one event."""

    def __init__(self, action: str, summary: str, subject: Model, actor: User | None) -> None:
        self.action, self.summary, self.subject, self.actor = action, summary, subject, actor
        self.places = PlaceMap()
        self.sheets: list[SheetMove] = []
        self.done = False

    @property
    def leaving(self) -> list[Part]:
        return [part for place in self.places.values() for part in place.leaving]

    def take_out(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self.places[part.proteome, part.version].leaving.append(part)

    def put_back(self, parts: Iterable[Part]) -> None:
        """Returns parts to their old runs. A file and its mend never stand in one run together."""
        for part in parts:
            place, first = self.places[part.proteome, part.version], _unmended(part.upload)
            rivals = [one for one in place.held if one.run == part.run and _unmended(one.upload) == first]
            place.leaving += [one for one in rivals if one not in place.leaving]
            place.put([part], part.run)

    def permitted(self) -> "Repair":
        owners = {owner for place in self.places.values() for owner in place.owners()}
        change = "withdraw from, add to or replace someone else's run, or one that counts as known"
        require_own_numbers(self.actor, owners, change)
        return self

    def planned(self) -> "Repair":
        for place in self.permitted().places.values():
            place.plan()
        self.sheets = self._sheet_moves()
        if any(one.follows for one in self.sheets):
            require(self.actor, Role.CURATOR, "move calls that take a sheet of checked proteins with them")
        return self

    def _sheet_moves(self) -> list[SheetMove]:
        """If files change proteome, a sheet goes with the last of those that it was drawn from."""
        destinations = {place.proteome for place in self.places.values() if place.arriving}
        moves, leaving = [], self.leaving
        for proteome, to in product({part.proteome for part in leaving} - destinations, destinations or [None]):
            staying = PARTS.standing().filter(proteome=proteome).exclude(pk__in=[part.pk for part in leaving])
            for sheet in Sheet.objects.filter(proteome=proteome):
                drawn_from = _files(parts_behind(sheet))
                loses_all = bool(drawn_from & _files(leaving)) and not drawn_from & _files(staying)
                if to:
                    moves.append(SheetMove.of(sheet, to, follows=loses_all))
                elif loses_all and not sheet.withdrawn:
                    moves.append(SheetMove.left_behind(sheet))
        return moves

    def holdings(self) -> list[Holding]:
        return [place.holding() for place in self.places.values()]

    def fingerprint(self) -> str:
        """Changes with anything that a preview shows, so that a form can insist on what was seen."""
        return json_digest(msgspec.to_builtins([self.holdings(), self.sheets, self.summary]))

    def apply(self, reason: str) -> None:
        if not reason.strip():
            raise InputError("give a reason, for the change log")
        with writing():
            if not all(place.is_unchanged() for place in self.places.values()) or self.sheets != self._sheet_moves():
                raise InputError("these runs have changed meanwhile; look at them again")
            event = record(self.action, self.subject, self.summary, actor=self.actor, reason=reason)
            for place in self.places.values():
                place.proteome.refresh_from_db(fields=["removed"])
                if place.proteome.removed:
                    add_proteome(place.proteome, self.actor)
            commit_places(self.places.values(), event, event)
            for one in self.sheets:
                if one.follows:
                    move_sheet(one, event)
        self.done = True


def withdrawal(
    subject: Upload | PredictionSet, actor: User | None, *, whole: bool = False, planned: bool = True
) -> Repair:
    """Takes out a file, or the files that a set added to the one before it, or the `whole` set."""
    parts = _standing(subject)
    if isinstance(subject, PredictionSet) and subject.extends and not whole:
        parts = [part for part in parts if part.pk not in subject.extends.part_ids]
    repair = Repair("withdrew", f"Withdrew {_described(parts)}", subject, actor)
    repair.take_out(parts)
    return repair.planned() if planned else repair.permitted()


def restoration(upload: Upload, actor: User | None) -> Repair:
    """Puts a withdrawn file back in its run, in the place of any mend of it."""
    last = last_repair(upload)
    parts = list(PARTS.filter(upload=upload, withdrawal=last or 0))
    if not parts or upload.parts.filter(arrival=last, withdrawal=None).exists():
        raise InputError("this file is not withdrawn", file=upload.filename)
    repair = Repair("restored", f"Restored {_described(parts)}", upload, actor)
    repair.put_back(parts)
    return repair.planned()


def move(
    subject: Upload | PredictionSet,
    actor: User | None,
    *,
    proteome: Proteome | None = None,
    version: Version | None = None,
    existing: str = "",
) -> Repair:
    """Takes a file, or all of a set's files, to another proteome or version, or from one run to the current one."""
    parts = _standing(subject)
    if version and len({part.version for part in parts}) > 1:
        raise InputError("this file holds several methods; to give one another version, move its prediction set")
    target = " on ".join(str(one) for one in (version, proteome) if one)
    repair = Repair("moved", f"Moved {_described(parts)} to {target}", subject, actor)
    repair.take_out(parts)
    moving: dict[Place, list[Part]] = {}
    for part in parts:
        file_of(part)  # A part without one has no calls to take along.
        if version and version != part.version:
            check_made_by(outline(part).totals.as_version(version.version), version)
        if proteome and needs_other_mode(part, proteome):
            raise InputError(
                f"{part.upload} was read for {part.version} in the mode '{part.mode}', which is not for {proteome}; "
                "withdraw it, and upload it there"
            )
        moving.setdefault(repair.places[proteome or part.proteome, version or part.version], []).append(part)
    for place, some in moving.items():
        if place.leaving and not (existing and place.run_after):
            raise InputError("name another proteome or another version to move it to")
        if place.run_after and not existing:
            cause = f"{place.proteome} already has calls of {place.version}, from {named(place.run_after)}"
            raise question(cause, Upload.Asks.EXISTING)
        kept = ("upload", "read_with", "refusal")
        copies = [Part(**one.calls_fields(), **{name: getattr(one, name) for name in kept}) for one in some]
        for copy in copies if version else ():
            copy.state_version(place.version)
        place.add(copies, existing)
    return repair.planned()


def undoing(upload: Upload, actor: User | None) -> Repair:
    """Reverses the file's last repair, for all the files of that repair that have had none since."""
    if not (last := last_repair(upload)):
        raise InputError("this file has not been withdrawn, restored, moved or mended", file=upload.filename)
    repair = Repair("undid", f"Undid: {Event.objects.get(pk=last).summary}", upload, actor)
    parts = [*PARTS.filter(arrival=last, withdrawal=None), *PARTS.filter(withdrawal=last)]
    parts = [part for part in parts if last_repair(part.upload) == last]
    repair.take_out(part for part in parts if not part.withdrawal_id)
    repair.put_back(part for part in parts if part.withdrawal_id)
    return repair.planned()


def last_repair(upload: Upload) -> int | None:
    """The id of its event."""
    last = upload.parts.placed().aggregate(Max("arrival"), Max("withdrawal"))
    return max(filter(None, last.values()), default=None)


def _standing(subject: Upload | PredictionSet) -> list[Part]:
    if isinstance(subject, Upload):
        if parts := list(PARTS.standing().filter(upload=subject)):
            return parts
        raise InputError("this file is in no run: it failed, was a duplicate or is withdrawn", file=subject.filename)
    if subject.status == PredictionSet.Status.WITHDRAWN:
        raise InputError(f"{subject} is already withdrawn")
    if not subject.part_ids:
        raise InputError("an ensemble's calls follow its members' sets, so withdraw or move those")
    return list(PARTS.filter(pk__in=subject.part_ids))


def _described(parts: Sequence[Part]) -> str:
    files = list({part.upload: part for part in parts}.values())
    return f"{named(files)} ({', '.join(dict.fromkeys(str(part.version) for part in parts))} on {parts[0].proteome})"


def _files(parts: Iterable[Part]) -> set[int]:
    return {_unmended(part.upload) for part in parts}


def _unmended(upload: Upload) -> int:
    """The first stored file that this one stands for. A failed one may be an archive, which many stand for."""
    return _unmended(earlier) if (earlier := upload.replaces) else upload.pk
