"""What the calls that withdraw, restore and move files share."""

from collections.abc import Callable
from typing import Any

import msgspec
from rest_framework import serializers

from distributions.models import Batch, PredictionSet, Proteome, Upload
from distributions.services.labels.moving import SheetMove
from distributions.services.uploads.repairs import Repair
from distributions.services.uploads.runs import Holding
from predictors.api.base import BySlug
from predictors.models import Version


class Repaired(msgspec.Struct):
    """What each proteome that it touches holds afterwards. With `preview`, it is not `done`."""

    done: bool
    holdings: list[Holding]
    sheets: list[SheetMove]

    @classmethod
    def of(cls, repair: Repair) -> "Repaired":
        return cls(repair.done, repair.holdings(), repair.sheets)


class Previewed(serializers.Serializer):
    reason = serializers.CharField(default="", help_text="For the change log. A preview needs none.")
    preview = serializers.BooleanField(default=False, help_text="Say what each proteome would hold, and do nothing.")


class Destination(Previewed):
    proteome = BySlug(Proteome, required=False)
    version = BySlug(Version, required=False)
    existing = serializers.ChoiceField(Batch.Existing.choices, required=False, help_text="If calls are there already.")


def carried_out(
    plan: Callable[..., Repair], subject: Upload | PredictionSet, *, reason: str, preview: bool = False, **asked: Any
) -> Repair:
    repair = plan(subject, **asked)
    if not preview:
        repair.apply(reason)
    return repair


def repairing(plan: Callable[..., Repair]) -> Callable[..., Repaired]:
    """The service that previews or carries out a repair of this kind."""

    def repaired(subject: Upload, **asked: Any) -> Repaired:
        return Repaired.of(carried_out(plan, subject, **asked))

    return repaired
