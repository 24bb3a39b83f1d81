"""Sheets of proteins to check, known references, and the best estimates that follow from them."""

from functools import partial
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.api.sets import download
from distributions.charts.exports import Files, files_of
from distributions.models import BestEstimate, KnownReference, Proteome, Sheet
from distributions.services.labels import sheets
from distributions.services.labels.known import add_known, remove_known
from distributions.services.results.best import as_comparison, stored_best
from predictors.api.actions import get, post
from predictors.api.base import AsOf, Base, BySlug, NamingSerializer, OptionalReason, TextMap, path_of
from predictors.api.fields import id_field
from predictors.api.filters import filters
from predictors.api.past import ReadableWithHistory
from predictors.api.structs import StructField
from predictors.formats.sheets import SheetRow, read_sheet
from predictors.models import EVER, Role, Version


def _files(row: BestEstimate, **query: Any) -> Files:
    return files_of(as_comparison(row, **query), proteome=row.proteome.name)


class BestEstimateViewSet(Base):
    queryset = BestEstimate.objects.select_related("event")
    retrieve = get(stored_best, AsOf, "A stored best estimate. Its id is permanent.")
    download = download(_files, AsOf, "this estimate")

    def get_queryset(self) -> QuerySet[BestEstimate]:
        return self.queryset.filter(created__lte=self.as_of or EVER)


class SheetSerializer(NamingSerializer):
    progress = StructField(sheets.Progress, lambda sheet, as_of: sheets.progress(sheets.labels_of(sheet, as_of)))

    class Meta:
        model = Sheet
        fields = ["id", "proteome", "scheme", "created", "withdrawn", "progress"]


class WholeSheetSerializer(SheetSerializer):
    labels = StructField(
        dict[str, str],
        lambda sheet, as_of: dict(zip(sheet.ids, sheets.labels_of(sheet, as_of), strict=True)),
        help_text="By id, in the sheet's order. Blank where there is none.",
    )
    saves = StructField(list[sheets.Save], sheets.saves_of)

    class Meta(SheetSerializer.Meta):
        fields = [*SheetSerializer.Meta.fields, "labels", "saves"]


class NewSheetSerializer(serializers.Serializer):
    proteome = BySlug(Proteome)
    size = serializers.IntegerField(min_value=1, max_value=sheets.MAX_SHEET, default=100)
    scheme = serializers.CharField(required=False, help_text="By default, that of the proteome's comparison.")


class LabelsById(TextMap):
    child = serializers.CharField(allow_blank=True)


class FillingSerializer(serializers.Serializer):
    file = serializers.FileField(required=False, help_text="The sheet, filled in, as CSV or a workbook.")
    labels = LabelsById(required=False, help_text="Or by id: a class, several as a|b, or ? if it cannot be settled.")
    before = LabelsById(required=False, help_text="By id, what you saw. Needed to clear a row, or to change another's.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if ("file" in given) == ("labels" in given):
            raise serializers.ValidationError("Give either a file or labels.")
        return given


class UndoSerializer(serializers.Serializer):
    event = id_field(help_text="That of one of the sheet's saves.")


class SheetViewSet(ReadableWithHistory):
    queryset = Sheet.objects.select_related("proteome", "scheme").prefetch_related("labels")
    filterset_class = filters(Sheet, "proteome")
    roles = dict.fromkeys(["create", "withdraw", "restore"], Role.CURATOR)
    download = get(sheets.sheet_file, AsOf, "The sheet as CSV, to fill in and send back.", "*/*")
    undo = post(sheets.undo, UndoSerializer, "Puts back what one save replaced.")
    withdraw = post(partial(sheets.set_withdrawn, withdrawn=True), OptionalReason, "Stops its labels from counting.")
    restore = post(partial(sheets.set_withdrawn, withdrawn=False), OptionalReason, "Lets its labels count again.")

    def get_serializer_class(self) -> type[SheetSerializer]:
        return SheetSerializer if self.action == "list" else WholeSheetSerializer

    @extend_schema(request=NewSheetSerializer)
    def create(self, request: Request) -> Response:
        """Draws the proteins that are most worth checking."""
        sheet = sheets.start_sheet(**self.body(NewSheetSerializer), actor=self.actor)
        return Response(self.get_serializer(sheet).data, 201)

    @extend_schema(request=FillingSerializer, responses=sheets.Saved)
    @action(detail=True, methods=["post"], parser_classes=[JSONParser, MultiPartParser])
    def labels(self, request: Request, pk: str) -> Response:
        """Stores all these labels, or none. It answers 409 if someone else has filled in a row differently."""
        sheet, given = self.get_object(), self.body(FillingSerializer)
        if "file" in given:
            rows = read_sheet(path_of(given["file"]), name=given["file"].name)
        else:
            rows = [SheetRow(id, label, given.get("before", {}).get(id, "")) for id, label in given["labels"].items()]
        return Response(sheets.fill_in(sheet, rows, actor=self.actor))


class KnownReferenceSerializer(NamingSerializer):
    version = BySlug(Version, help_text="An experimental reference that has a set on the proteome.")
    reason = serializers.CharField(required=False, allow_blank=True, write_only=True)

    class Meta:
        model = KnownReference
        fields = ["id", "proteome", "version", "reason"]
        validators: list[Any] = []  # Saying it twice changes nothing.


class KnownReferenceViewSet(ReadableWithHistory):
    queryset = KnownReference.objects.select_related("proteome", "version")
    serializer_class = KnownReferenceSerializer
    filterset_class = filters(KnownReference, "proteome")
    roles = {"create": Role.CURATOR}

    def create(self, request: Request) -> Response:
        """Counts a reference's labels as they are in the proteome's best estimate."""
        known = add_known(**self.body(KnownReferenceSerializer), actor=self.actor)
        return Response(KnownReferenceSerializer(known).data, 201)

    def destroy(self, request: Request, pk: str) -> Response:
        remove_known(self.get_object(), actor=self.actor)
        return Response(status=204)
