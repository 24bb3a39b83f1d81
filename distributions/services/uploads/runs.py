"""A run is its files. Every upload and repair takes parts out of runs or puts them in, and the sets follow here."""

from bisect import bisect
from collections.abc import Collection, Sequence
from typing import Any

import msgspec
from django.db.models import Max

from distributions.analysis.overlap import overlaps_among
from distributions.analysis.parts import is_oversize
from distributions.models import Batch, Part, PredictionSet, Proteome, Upload
from distributions.models.sets import SetQuerySet
from distributions.models.uploads import PartQuerySet
from distributions.queue.enqueuing import enqueue
from distributions.services.results.staleness import runs_changed
from distributions.services.uploads.joining import joined, share_ids
from distributions.services.uploads.reading import needs_other_mode
from distributions.services.uploads.sets import accept_sets, calls_held, calls_of, retire_set
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.domain.notes import ASSUMED_VERSION, Note
from predictors.formats.changes import reads_differently
from predictors.models import Event, Predictor, Version

Status = PredictionSet.Status
# A new release of a reference or a proteome may change a few proteins. More than this share is a correction.
REVISED = 0.05


class Holding(msgspec.Struct):
    """The calls of one version that a proteome has, and will have."""

    proteome: str
    proteome_name: str
    version: str
    proteins_before: int
    proteins: int
    files: list[str]
    prediction_set: int | None


class Place:
    """One version's runs on one proteome, and a change to them.

    Fill `leaving` and `arriving`, `plan` outside the write lock, and `commit_places` under it if the place
    `is_unchanged`. The proteome need not be saved until then.
    """

    def __init__(self, proteome: Proteome, version: Version) -> None:
        self.proteome, self.version = proteome, version
        self.before = self.after = self._sets().current().first() if proteome.pk else None
        self.held = list(self._parts().standing().select_related("file", "upload__file")) if proteome.pk else []
        for part in self.held:
            part.version = version
        self.leaving: list[Part] = []
        self.arriving: list[Part] = []
        self._spoilt: list[PredictionSet] = []

    @property
    def run_before(self) -> list[Part]:
        return _runs(self.held)[-1]

    @property
    def run_after(self) -> list[Part]:
        return _runs(self._held_after())[-1]

    def not_held(self, parts: Sequence[Part]) -> list[Part]:
        """Those of these parts that are not in the current run already."""
        there = {part.identity for part in self.run_before}
        return [part for part in parts if part.identity not in there]

    def add(self, parts: Sequence[Part], existing: str = "") -> None:
        """Makes new parts arrive: in a run of their own if they replace, and else in the one that is left current."""
        if existing == Batch.Existing.REPLACE:
            self.put(parts, self._new_run())
        elif self.run_after:
            *earlier, current = _runs(self._held_after())
            for part in parts:
                part.added = part.has_ids and (not earlier or _fits(part, earlier[-1]))
            self.put(parts, min(part.run for part in current))
        else:
            self.put(parts, self._first_run(parts, existing))

    def put(self, parts: Sequence[Part], run: int) -> None:
        for part in parts:
            part.version, part.run = self.version, run
        self.arriving += parts

    def is_known(self) -> bool:
        """Whether a curator counts these calls as the proteome's true labels."""
        is_reference = self.version.predictor.kind == Predictor.Kind.EXPERIMENTAL and bool(self.proteome.pk)
        return is_reference and self.proteome.known_references.filter(version=self.version).exists()

    def owners(self) -> set[int | None]:
        """The people whose runs the change adds to, takes from or replaces. Known labels are the whole lab's."""
        if self.is_known():
            return {None}
        before, after = _runs(self.held), _runs(self._held_after())
        touched = [run for run in before if run not in after] + [run for run in after if run not in before]
        replaced = before[-1] if after[-1] != before[-1] else []
        return {part.upload.owner_id for run in (*touched, replaced) for part in run}

    def plan(self) -> None:
        """Finds the set that will be current `after`: one that is there, or a new one. It may read files."""
        kept, wanted = self.before, self.run_after
        if gone := {part.pk for part in self.leaving}:
            standing = list(self._sets().exclude(status=Status.WITHDRAWN).order_by("pk"))
            self._spoilt = [row for row in standing if gone.intersection(row.part_ids)]
            kept = next((row for row in reversed(standing) if row not in self._spoilt), None)
        ids = {part.pk for part in wanted}
        if not wanted:
            self.after = None
        elif kept and set(kept.part_ids) == ids:
            self.after = _brought_up_to_date(kept, wanted)
        elif merged := self._merged_set(wanted):
            self.after = PredictionSet(**merged.calls_fields() | {"notes": _flagged(merged, wanted)})
        else:
            base = kept if kept and ids.issuperset(kept.part_ids) else None
            self.after = made = joined(wanted, base)
            self._check_size(made)
            made.version, made.extends, made.notes = self.version, base, _flagged(made, wanted)
            made.revises = bool(kept and not base and _contradicts(made, wanted, kept))

    def holding(self) -> Holding:
        return Holding(
            proteome=self.proteome.slug,
            proteome_name=self.proteome.name,
            version=self.version.ref,
            proteins_before=self.before.proteins if self.before else 0,
            proteins=self.after.proteins if self.after else 0,
            files=sorted(part.upload.filename for part in self.run_after),
            prediction_set=self.after.pk if self.after else None,
        )

    def is_unchanged(self) -> bool:
        now = set(self._parts().standing().values_list("pk", flat=True))
        return now == {part.pk for part in self.held} and self._sets().current().first() == self.before

    def move_parts(self, event: Event, repair: Event | None) -> None:
        """Stores where the parts now are, and withdraws the sets that held one that left."""
        if self.leaving:
            Part.objects.filter(pk__in=[part.pk for part in self.leaving]).update(withdrawal=repair or event)
        for part in self.arriving:
            part.proteome, part.arrival, part.withdrawal = self.proteome, repair or part.arrival, None
            part.save(update_fields=["proteome", "run", "added", "arrival", "withdrawal"] if part.pk else None)
        # Oldest first, so that none becomes current on the way.
        for row in self._spoilt:
            retire_set(row, repair or event)

    def new_files(self, made: PredictionSet) -> list[int]:
        """The ids of the uploads that the new set has beyond the one that it extends."""
        earlier = set(made.extends.part_ids if made.extends else ())
        return sorted({part.upload_id for part in self.run_after if part.pk not in earlier})

    def _held_after(self) -> list[Part]:
        return [*(part for part in self.held if part not in self.leaving), *self.arriving]

    def _new_run(self) -> int:
        return (self._parts().aggregate(last=Max("run"))["last"] or 0) + 1

    def _first_run(self, parts: Sequence[Part], existing: str) -> int:
        """The run for parts where no file stands.

        There, chunks join the withdrawn ones, which may yet be restored beside them.
        """
        if not (self.proteome.pk and self._parts().exists()):
            return 1
        withdrawn = list(self._parts().order_by("run").select_related("file", "upload__file"))
        same = {part.identity for part in parts}
        first = [one for one in withdrawn if one.run == withdrawn[0].run and one.file and one.identity not in same]
        apart = all(part.has_ids and not share_ids(part, first) for part in parts)
        return withdrawn[0].run if existing or apart else self._new_run()

    def _merged_set(self, parts: Sequence[Part]) -> PredictionSet | None:
        """The set in which 0.1.0 merged just these parts, if some have no other record. Any other set lacks those."""
        if not any(part.is_lost for part in parts):
            return None
        return self._sets().filter(part_ids=sorted(part.pk or 0 for part in parts)).last()

    def _check_size(self, made: PredictionSet) -> None:
        size = self.proteome.size
        if size and self.arriving and len(self.run_after) > 1 and is_oversize(made.proteins, size):
            raise InputError(
                f"together the files hold {made.proteins:,} proteins, but the proteome has {size:,}; are they for "
                "different proteomes?"
            )

    def _parts(self) -> PartQuerySet:
        return Part.objects.filter(proteome=self.proteome.pk or 0, version=self.version)

    def _sets(self) -> SetQuerySet:
        return PredictionSet.objects.filter(proteome=self.proteome.pk or 0, version=self.version)


class PlaceMap(dict[tuple[Any, Version], Place]):
    """The places of one change, each read when it is first asked for."""

    def __missing__(self, key: tuple[Proteome, Version]) -> Place:
        return self.setdefault(key, Place(*key))


def commit_places(places: Collection[Place], event: Event, repair: Event | None = None) -> None:
    """Stores the places' plans. `repair` is the event by which that can be undone, which a plain upload lacks."""
    for place in places:
        place.move_parts(event, repair)
    current = {place: place.after for place in places if place.after}
    made = {place: row for place, row in current.items() if row.pk is None}
    for place, row in made.items():
        row.proteome, row.part_ids = place.proteome, sorted(part.pk for part in place.run_after)
    accept_sets(list(made.values()), event)
    Link = Upload.prediction_sets.through
    Link.objects.bulk_create(
        Link(upload_id=upload, predictionset=row) for place, row in made.items() for upload in place.new_files(row)
    )
    for place in places:
        if repair or place.leaving:
            runs_changed([place.proteome.pk], place.version.pk, event)  # The files of a replaced run change no set.
        if repair and any(_is_outdated(part, place.proteome) for part in place.run_after):
            enqueue("reread", event, proteome=place.proteome.pk)


def named(parts: Sequence[Part]) -> str:
    """The parts' files, in a few words."""
    return f"{parts[0].upload}" + (f" and {len(parts) - 1:,} more" if len(parts) > 1 else "")


def _is_outdated(part: Part, proteome: Proteome) -> bool:
    return reads_differently(part.format, part.read_with) or needs_other_mode(part, proteome)


def _runs(parts: Sequence[Part]) -> list[list[Part]]:
    """Standing parts by run, the current one last. With no parts, that one is empty."""
    starts = sorted({part.run for part in parts if not part.added})
    runs = by_key((bisect(starts, part.run), part) for part in parts)
    return [runs[number] for number in sorted(runs)] or [[]]


def _fits(part: Part, run: Sequence[Part]) -> bool:
    """Whether it could be a further chunk of that run: it is of the same kind, and calls none of its proteins anew."""
    others = [one for one in run if one.identity != part.identity]
    alike = all(one.file and one.has_ids and one.format == part.format for one in others)
    return alike and len({one.mode for one in (part, *others)} - {""}) < 2 and not share_ids(part, others)


def _brought_up_to_date(row: PredictionSet, parts: Sequence[Part]) -> PredictionSet:
    """The set of these parts, or a new one if they have been read again and are refused or say more."""
    if (notes := _flagged(row, parts)) != row.notes:
        return PredictionSet(**row.calls_fields() | {"notes": notes}, revises=True)
    further = all(part.further for part in parts) and not row.further
    mode = any(part.mode for part in parts) and not row.mode
    return joined(parts) if all(part.file and not part.refusal for part in parts) and (further or mode) else row


def _flagged(row: PredictionSet, parts: Sequence[Part]) -> list[dict[str, str]]:
    """A set's notes, led by one for each of its files that is now refused."""
    causes = [f"{part.upload} was misread, and is now refused ({part.refusal})" for part in parts if part.refusal]
    flags = [Note("misread", f"Do not use these shares: {cause}. Mend or withdraw the file.") for cause in causes]
    # A part's stored calls keep their doubt about the version after a move has stated it.
    stale = {"misread"} if any(part.is_assumed for part in parts) else {"misread", ASSUMED_VERSION}
    return [flag.to_json() for flag in flags] + [note for note in row.notes if note["code"] not in stale]


def _contradicts(new: PredictionSet, parts: Sequence[Part], earlier: PredictionSet) -> bool:
    """Whether what was measured on the earlier set is in doubt once the new one replaces it."""
    if not (new.is_joinable and earlier.is_joinable):
        return True
    (pairs,) = overlaps_among({"now": calls_of(parts), "earlier": calls_held(earlier)}, {}).values()
    changed = sum(count for (label, before), count in pairs.items() if before and label != before)
    called = sum(count for (_, before), count in pairs.items() if before)
    return pairs.total() < earlier.proteins / 2 or changed > REVISED * called
