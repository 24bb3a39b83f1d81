"""Prediction sets, with their results and their calls."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.analysis.answers import Comparison, StoredResult
from distributions.api.repairs import Destination, Repaired, carried_out
from distributions.charts.exports import Files, files_of
from distributions.models import PredictionSet, Upload
from distributions.services.downloads import calls_csv, file_response
from distributions.services.results.selection import main_results, result_of
from distributions.services.uploads import repairs
from predictors.api.actions import Call, get
from predictors.api.base import AsOf, NamingSerializer, Readable, Reason
from predictors.api.fields import id_field
from predictors.api.filters import StatusFilter, filters
from predictors.api.past import StatusField
from predictors.api.structs import StructField
from predictors.domain.notes import Note

A_FILE = {(200, "*/*"): bytes}


class Results(msgspec.Struct):
    results: list[StoredResult]


class ResultQuery(AsOf):
    scheme = serializers.CharField(required=False, help_text="A scheme's slug. By default, the main one.")


class SetsQuery(AsOf):
    ids = serializers.ListField(child=id_field(), max_length=100, help_text="Repeat it for each set.")


class FileQuery(serializers.Serializer):
    file = serializers.CharField(help_text="Such as shares.svg, shares.pdf, shares.csv or methods.txt.")


def download(files: Callable[..., Files], query: type[serializers.Serializer], of: str) -> Call:
    """The call that answers with one of `files(row, **query)`."""

    def answer(view: Any) -> object:
        return file_response(files(view.get_object(), **view.query(query)), view.query(FileQuery)["file"])

    text = f"One of the files that `protcensus correct --out` writes, for {of}."
    return Call(answer, text, {"parameters": [query, FileQuery], "responses": A_FILE})


def _files(row: PredictionSet, **query: Any) -> Files:
    result = result_of(row, **query)
    return files_of(Comparison(classes=list(result.shares), results=[result]), proteome=row.proteome.name)


class PredictionSetSerializer(NamingSerializer):
    status = StatusField(PredictionSet.Status.choices, read_only=True)
    labels = serializers.DictField(source="label_counts", child=serializers.IntegerField())
    notes = StructField(list[Note])

    class Meta:
        model = PredictionSet
        fields = [
            *("id", "status", "proteome", "version", "mode", "format", "proteins", "uncalled", "labels"),
            *("has_ids", "notes", "extends", "uploads", "event", "created"),
        ]


class MoveSerializer(Destination):
    replace = serializers.BooleanField(default=False, help_text="The same as `existing=replace`.")

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        return fields | {"existing": "replace"} if fields.pop("replace") else fields


class PredictionSetViewSet(Readable):
    queryset = PredictionSet.objects.select_related("proteome", "version").prefetch_related("uploads")
    serializer_class = PredictionSetSerializer
    filterset_class = filters(
        PredictionSet, "proteome", "version", "predictor", status=StatusFilter(choices=PredictionSet.Status.choices)
    )
    result = get(result_of, ResultQuery, "Raw and corrected shares, with the matrix that was used.")
    calls = get(calls_csv, ResultQuery, "Every protein with its class, and then the tool's own labels.", "text/csv")
    download = download(_files, ResultQuery, "this set's result")

    def held_at(self, moment: datetime) -> QuerySet:
        uploads = Prefetch("uploads", Upload.objects.filter(ended__lte=moment))
        return self.queryset.held_at(moment).prefetch_related(None).prefetch_related(uploads)

    @extend_schema(parameters=[SetsQuery], responses=Results)
    @action(detail=False)
    def results(self, request: Request) -> Response:
        """The `result` of several sets at once. Those that are not current, or have none yet, are left out."""
        return Response(Results(main_results(self.query(SetsQuery)["ids"], self.as_of)))

    @extend_schema(request=Reason)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraws the files that it added, so that the set before it is current again."""
        carried_out(repairs.withdrawal, self.get_object(), actor=self.actor, **self.body(Reason))
        return Response(PredictionSetSerializer(self.get_object()).data)

    @extend_schema(request=MoveSerializer, responses={200: Repaired, 201: PredictionSetSerializer})
    @action(detail=True, methods=["post"])
    def move(self, request: Request, pk: str) -> Response:
        """Moves all its files, and answers with their set on the other proteome or version."""
        repair = carried_out(repairs.move, self.get_object(), actor=self.actor, **self.body(MoveSerializer))
        if not repair.done:
            return Response(Repaired.of(repair))
        (moved,) = (place.after for place in repair.places.values() if place.arriving)
        return Response(PredictionSetSerializer(moved).data, 201)
