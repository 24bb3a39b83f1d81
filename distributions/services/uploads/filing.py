"""What a batch's files for one proteome and version do to its run: start it, join it, replace it or repeat it."""

from collections.abc import Sequence
from contextlib import suppress

from distributions.analysis.parts import is_part
from distributions.models import Batch, Part, PredictionSet, Upload
from distributions.services.uploads.failures import question
from distributions.services.uploads.joining import joined, share_ids
from distributions.services.uploads.runs import Place, named
from distributions.services.uploads.sets import calls_held, calls_of
from predictors.accounts.access import may_move_numbers
from predictors.domain.errors import InputError
from predictors.formats.merge import merge, shared_keys

Asks, Existing = Upload.Asks, Batch.Existing
ONE_MEND = "a stored file is mended by one file, on one proteome; withdraw it, and add the new ones"


def file_parts(place: Place, parts: Sequence[Part], batch: Batch) -> str:
    """Plans their arrival, unless they only repeat what is there, and says what they replace."""
    parts = list({part.identity: part for part in reversed(parts)}.values())[::-1]
    mends = [part for part in parts if part.upload.replaces]
    fresh = place.not_held(parts)
    notice = ""
    if mends:
        notice = _mend(place, mends)
    elif not place.before:
        place.add(parts, batch.existing)
    elif batch.existing == Existing.ADD:
        place.add(fresh)
    elif not _repeats(place, parts, fresh, whole=batch.existing == Existing.REPLACE):
        place.add(parts, Existing.REPLACE)
        notice = f"It replaced the {place.before.proteins:,} proteins of {named(place.run_before)}."
    if not place.arriving:
        return ""
    if not may_move_numbers(batch.event.actor, place.owners()):
        whose = (
            f"this reference counts as known on {place.proteome}"
            if place.is_known()
            else f"{place.proteome} has someone else's run, from {named(place.run_before)}"
        )
        raise question(f"{whose}. Only a curator can add to it or replace it, from the home page", Asks.CURATOR)
    place.plan()
    if place.before and place.after and not mends:
        if not batch.existing:
            _check_succession(place, place.after, place.before)
        elif batch.existing == Existing.ADD and _adds_nothing(place, place.after, place.before):
            place.arriving = []
    return notice


def _mend(place: Place, parts: Sequence[Part]) -> str:
    """A mend takes over all the methods of a table, changed or not, so that it can be mended or withdrawn in turn."""
    part, mended = parts[0], parts[0].upload.replaces
    assert mended
    if len(parts) > 1:
        raise InputError(ONE_MEND)
    old = next((one for one in place.held if one.upload == mended), None)
    if old is None:
        if not place.not_held(parts):
            return ""
        raise InputError(f"{mended} has no calls of this version on {place.proteome}, so there is nothing to mend")
    methods = part.upload.detected_versions
    for other in mended.parts.standing().select_related("version__predictor"):
        if other.version.ref not in methods:
            raise InputError(f"{mended} also holds {other.version}, which this file lacks; withdraw that set first")
    if old.identity != part.identity or old.refusal or len(methods) > 1:
        place.leaving.append(old)
        part.added = old.added
        place.put([part], old.run)
    return f"It replaced the {old.proteins:,} proteins of {mended}."


def _repeats(place: Place, parts: Sequence[Part], fresh: Sequence[Part], *, whole: bool) -> bool:
    """Whether the run has all these calls already, however they were split into files, and if `whole`, no others."""
    assert place.before
    new, old = joined(parts), place.before
    if new.proteins > old.proteins or (whole and new.proteins < old.proteins):
        return False
    if not fresh:
        return True
    if not (new.has_ids and old.has_ids):
        return (new.has_ids, new.uncalled, new.label_counts) == (old.has_ids, old.uncalled, old.label_counts)
    # Calls that differ make the merge fail, and nearly always show in the counts first.
    if new.proteins < old.proteins or sorted(new.label_counts.values()) == sorted(old.label_counts.values()):
        theirs = calls_held(old)
        with suppress(InputError):
            ours = calls_of(parts)
            if new.proteins == old.proteins:
                return ours.digest() == theirs.digest()
            return ours.mode == theirs.mode and merge([theirs, ours]).proteins == old.proteins
    return False


def _adds_nothing(place: Place, new: PredictionSet, old: PredictionSet) -> bool:
    """Whether the run had all these proteins. The sizes cannot tell if the new set lacks a lost part's."""
    return new.proteins == old.proteins and not any(part.is_lost for part in place.run_before)


def _check_succession(place: Place, new: PredictionSet, old: PredictionSet) -> None:
    """A chunk, a table of totals or another proteome's file must not quietly take the place of a whole run."""
    there = f"the {old.proteins:,} proteins of the current set ({old.pk})"
    if is_part(new.proteins, old.proteins):
        raise question(f"these {new.proteins:,} proteins are far fewer than {there}", Asks.EXISTING)
    if old.has_ids and not new.has_ids:
        raise question(f"these are only totals, and {there} each have their call", Asks.EXISTING)
    if not old.has_ids:
        return
    shared = shared_keys(calls_of(place.arriving), calls_held(old))
    if shared < min(new.proteins, old.proteins) / 2:
        few = f"only {shared:,}" if shared else "none"
        raise question(f"{few} of these {new.proteins:,} ids are among {there}", Asks.EXISTING)
    chunks = (
        [part for part in place.run_before if part.file] if shared < old.proteins and len(place.arriving) > 1 else []
    )
    lost = [part for part in chunks if not share_ids(part, place.arriving)]
    # If none matches, the ids are merely written another way.
    if 0 < len(lost) < len(chunks):
        raise question(f"these have none of the proteins of {named(lost)}, which are among {there}", Asks.EXISTING)
