"""A sheet is of the proteins that it was drawn from, so it follows their files to another proteome."""

from collections.abc import Collection

import msgspec
from django.db.models import Q

from distributions.models import Application, Part, PredictionSet, Proteome, Sheet
from distributions.services.labels.estimating import Holdings
from distributions.services.results.staleness import labels_changed
from predictors.history.change_log import record
from predictors.models import Event


class SheetMove(msgspec.Struct):
    """A sheet of a proteome that calls leave, `to` another or by a withdrawal. It `follows` them, or stays."""

    sheet: int
    proteome: str
    to: str | None
    follows: bool
    message: str

    @classmethod
    def of(cls, sheet: Sheet, to: Proteome, *, follows: bool) -> "SheetMove":
        message = (
            f"Sheet {sheet.pk} was drawn from these calls, so it goes with them. Its labels will count on {to.name}."
            if follows
            else f"Sheet {sheet.pk} stays with {sheet.proteome.name}, since not all the calls that it was drawn from "
            f"are moved. Its labels will count only for the proteins that are left there, and not on {to.name}."
        )
        return cls(sheet.pk, sheet.proteome.slug, to.slug, follows, message)

    @classmethod
    def left_behind(cls, sheet: Sheet) -> "SheetMove":
        message = (
            f"Sheet {sheet.pk} was drawn from these calls. Its labels will count for any other calls on "
            f"{sheet.proteome.name} that have the same ids, so if those are other proteins, have it withdrawn too."
        )
        return cls(sheet.pk, sheet.proteome.slug, None, False, message)


def move_sheet(move: SheetMove, event: Event) -> None:
    """Takes a sheet to the proteome that its calls have gone to. Call it under the write lock."""
    sheet, to = Sheet.objects.get(pk=move.sheet), Proteome.objects.get(slug=move.to)
    changes = {"proteome": [move.proteome, move.to]}
    record("moved", sheet, f"Moved {sheet} to {to}, with its calls", actor=event.actor, changes=changes)
    labels_changed(sheet.proteome, event)
    sheet.proteome = to
    sheet.save()
    labels_changed(to, event)


def parts_behind(sheet: Sheet) -> Collection[Part]:
    """The parts of the sets that a sheet was drawn from or, for an ensemble's set, of its members'."""
    own = Holdings.when_drawn(sheet).calls_for(sheet).values()
    members = Application.objects.filter(prediction_set__in=own).values("sources")
    sets = PredictionSet.objects.filter(Q(pk__in=own) | Q(pk__in=members))
    return Part.objects.filter(pk__in=[pk for row in sets for pk in row.part_ids])
