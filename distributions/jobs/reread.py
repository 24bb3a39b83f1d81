"""Reads one proteome's files again: those that a reader got wrong, that 0.1.0 merged, or read for another organism."""

from dataclasses import dataclass, field, replace

from distributions.models import Job, Part, PredictionSet, Proteome, Upload
from distributions.queue.kinds import Commit, Outdated
from distributions.services.results.upgrades import parts_to_read_again
from distributions.services.uploads.reading import fetched, modes_to_choose_again
from distributions.services.uploads.runs import Place, PlaceMap, commit_places, named
from distributions.services.uploads.sets import calls_held, calls_of
from predictors.domain.errors import InputError
from predictors.formats.callset import CallSet
from predictors.history.change_log import record
from predictors.models import Version


@dataclass
class Rereading:
    proteome: Proteome
    places: PlaceMap = field(default_factory=PlaceMap)
    updated: list[Part] = field(default_factory=list)  # those whose calls are as they were, or that are refused


def run(job: Job) -> Commit:
    work = Rereading(Proteome.with_removed.get(pk=job.arguments["proteome"]))
    runs: dict[tuple[Version, int], list[Part]] = {}
    outdated = list(parts_to_read_again().filter(proteome=work.proteome).select_related("version"))
    reason = "This release reads it better." if outdated else "The proteome has another organism."
    for part in dict.fromkeys([*outdated, *modes_to_choose_again(work.proteome)]):
        if part.withdrawal_id:
            work.updated.append(_filled(part, _read(part, work)))
        else:
            runs.setdefault((part.version, part.run), []).append(part)
    for (version, number), stale in runs.items():
        place = work.places[work.proteome, version]
        _follow(work, place, [part for part in place.held if part.run == number], stale)
    for place in work.places.values():
        place.plan()

    def commit() -> None:
        same_organism = Proteome.with_removed.filter(pk=work.proteome.pk, organism=work.proteome.organism_id).exists()
        if not (same_organism and all(place.is_unchanged() for place in work.places.values())):
            raise Outdated
        changed = [place for place in work.places.values() if place.arriving or place.after != place.before]
        for part in (*work.updated, *(part for place in changed for part in place.arriving)):
            if part.file and part.file.pk is None:
                part.file.save()
        for part in work.updated:
            part.save(update_fields=[*part.calls_fields(), "read_with", "refusal"])
        for place in work.places.values():
            if place in changed or place.leaving:
                summary = f"Read {named(place.leaving or place.run_after)} again, for {place.proteome}"
                commit_places([place], record("reread", place.proteome, summary, actor=None, reason=reason))
                # No repair may bring the misread calls back.
                Part.objects.filter(pk__in=[part.pk for part in place.leaving]).update(proteome=None)

    return commit


def _follow(work: Rereading, place: Place, run: list[Part], stale: list[Part]) -> None:
    """Flags the run if a file is refused, and otherwise replaces its parts if they now give other calls."""
    fresh = {part: _read(part, work) for part in run if part in stale}
    pairs = {old: new for old, new in fresh.items() if new}
    if not any(part.refusal for part in run):
        try:
            now = calls_of([pairs.get(part, part) for part in run])
        except InputError as error:
            list(fresh)[-1].refusal = error.cause
    if any(part.refusal for part in run):
        work.updated += [part if part.file else _filled(part, new, verified=False) for part, new in fresh.items()]
        return
    if all(new.version == place.version for new in pairs.values()) and _same_calls(place, run, now):
        work.updated += [_filled(old, new) for old, new in pairs.items()]
        return
    for old, new in pairs.items():
        place.leaving.append(old)
        new.arrival_id, new.added = old.arrival_id, old.added
        work.places[work.proteome, new.version].put([new], old.run)


def _read(part: Part, work: Rereading) -> Part | None:
    """The part as today's readers give it. If they refuse its file, it gets their `refusal` instead."""
    upload = Upload.objects.select_related("batch", "file").get(pk=part.upload_id)
    # It may have been moved since, and is read for the organism of where it is now.
    upload.proteome, part.refusal = work.proteome.slug, ""
    sent_as = [method["version"] for method in upload.detected]
    moved = part.version.ref not in sent_as
    with fetched(upload) as original:
        try:
            read = original.parts(original.format())
        except InputError as error:
            part.refusal = error.cause
            return None
    new = next(
        (one for one in read if one.version == part.version), read[0] if len(read) == len(sent_as) == 1 else None
    )
    if new and moved:
        new.state_version(part.version)
    if new is None or (new.version != part.version and work.places[work.proteome, new.version].held):
        part.refusal = f"it holds calls of {', '.join(one.version.ref for one in read)}, not of {part.version}"
        return None
    return new


def _same_calls(place: Place, run: list[Part], now: CallSet) -> bool:
    """Whether a run's calls are as they were.

    To tell the mode as well, or to answer a further question, corrects nothing.
    """
    ids = sorted(part.pk for part in run)
    standing = place.proteome.sets.filter(version=place.version).exclude(status=PredictionSet.Status.WITHDRAWN)
    row = next((row for row in standing if row.part_ids == ids), None)
    if row is None and not all(part.file for part in run):
        return False
    before = calls_held(row) if row else calls_of(run)
    return before.digest() == replace(now, further=before.further, mode=before.mode and now.mode).digest()


def _filled(part: Part, new: Part | None, *, verified: bool = True) -> Part:
    """Gives a part the new one's file, if it has none or that one says more."""
    if new and (part.file is None or new.further.keys() - part.further.keys() or new.mode != part.mode):
        for name, value in new.calls_fields().items():
            setattr(part, name, part.version if name == "version" else value)
    if new and verified:
        part.read_with = new.read_with
    return part
