"""What the calls that withdraw, restore and move files share."""

from collections.abc import Callable
from typing import Any

import msgspec
from rest_framework import serializers
from rest_framework.response import Response

from distributions.models import Batch, PredictionSet, Proteome, Upload
from distributions.services.labels.moving import SheetMove
from distributions.services.uploads.repairs import Repair
from distributions.services.uploads.runs import Holding
from predictors.api.base import BySlug
from predictors.models import User, Version


class Repaired(msgspec.Struct):
    """What each proteome that it touches holds afterwards. With `preview`, it is not `done`."""

    done: bool
    holdings: list[Holding]
    sheets: list[SheetMove]


class Previewed(serializers.Serializer):
    reason = serializers.CharField(default="", help_text="For the change log. A preview needs none.")
    preview = serializers.BooleanField(default=False, help_text="Say what each proteome would hold, and do nothing.")


class Destination(Previewed):
    proteome = BySlug(Proteome, required=False)
    version = BySlug(Version, required=False)
    existing = serializers.ChoiceField(Batch.Existing.choices, required=False, help_text="If calls are there already.")


def carried_out(
    plan: Callable[..., Repair], subject: Upload | PredictionSet, actor: User, body: dict[str, Any]
) -> Repair:
    reason, preview = body.pop("reason"), body.pop("preview", False)
    repair = plan(subject, actor, **body)
    if not preview:
        repair.apply(reason)
    return repair


def answer(repair: Repair) -> Response:
    return Response(Repaired(repair.done, repair.holdings(), repair.sheets))
