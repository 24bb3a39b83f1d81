"""Sending files, and following what becomes of them."""

from datetime import datetime
from typing import Any

import django_filters
from django.db.models import Prefetch, QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.models import Batch, PredictionSet, Status, Upload
from distributions.services.downloads import original_file
from distributions.services.uploads.batches import create_batch
from distributions.services.uploads.resending import retry_upload
from distributions.services.uploads.routing import Routing
from predictors.api.base import AsOf, Readable, TextMap, path_of
from predictors.api.past import StatusFilter
from predictors.formats.manifests import read_manifest
from predictors.models import EVER

# All that is known of an upload that had not ended at `as_of`.
UNDER_WAY = {"status": "running", "progress": 0.0, "error": "", "prediction_sets": [], "format": "", "detected": []}


def uploads(as_of: datetime | None = None) -> QuerySet[Upload]:
    sets = PredictionSet.objects.only("pk").order_by("pk").filter(created__lte=as_of or EVER)
    rows = (Upload.objects.held_at(as_of) if as_of else Upload.objects).exclude(step=Upload.Step.UNPACKED)
    return rows.select_related("job", "file").prefetch_related(Prefetch("prediction_sets", sets))


def batches(as_of: datetime | None = None) -> QuerySet[Batch]:
    rows = Batch.objects.held_at(as_of) if as_of else Batch.objects.with_busy()
    return rows.select_related("event__actor").prefetch_related(Prefetch("uploads", uploads(as_of)))


def text(help_text: str, length: int = 200) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=length, help_text=help_text)


class UploadSerializer(serializers.ModelSerializer):
    status = serializers.CharField(help_text="queued, running, done, duplicate or failed.")
    progress = serializers.FloatField(help_text="The share of the file that has been read.")
    sha256 = serializers.CharField(source="file.sha256", default=None, allow_null=True)

    class Meta:
        model = Upload
        fields = [
            *("id", "batch", "filename", "status", "progress", "error", "prediction_sets"),
            *("proteome", "format", "detected", "sha256"),
        ]

    def to_representation(self, upload: Upload) -> dict[str, Any]:
        under_way = getattr(upload, "status_then", None) == Upload.Step.UNREAD
        return super().to_representation(upload) | (UNDER_WAY if under_way else {})


class BatchSerializer(serializers.ModelSerializer):
    status = serializers.SerializerMethodField()
    created = serializers.DateTimeField(source="event.at")
    actor = serializers.CharField(source="event.actor", allow_null=True)
    uploads = UploadSerializer(many=True)

    class Meta:
        model = Batch
        fields = ["id", "status", "created", "actor", "uploads"]

    def get_status(self, batch: Any) -> str:
        """`done` once every upload has ended, well or not, and all that follows from them can be read."""
        statuses = {getattr(upload, "status_then", upload.status) for upload in batch.uploads.all()}
        if statuses == {Status.QUEUED}:
            return Status.QUEUED
        return Status.RUNNING if batch.busy else Status.DONE


class RetrySerializer(serializers.Serializer):
    proteome = text("A proteome's slug. With `organism`, a new proteome is made.")
    version = text("A ref such as signalp@6.0. A tool's own output needs none.")
    organism = text("The proteome's organism: a slug, name or synonym.")
    mode = text("How the tool was run, such as fast or gram-positive.", 50)
    format = text("A reader's name, to skip detection.", 50)
    options = TextMap(required=False, help_text="For the reader, as JSON.")
    existing = serializers.ChoiceField(
        Batch.Existing.choices, required=False, allow_blank=True, help_text="What to do with a set that is there."
    )


class NewBatchSerializer(RetrySerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    manifest = serializers.FileField(required=False, help_text="A table of file, proteome, version, organism, mode.")
    proteome_per_file = serializers.BooleanField(default=False, help_text="Each file's name is its proteome's.")
    columns = TextMap(required=False, help_text="For a table of several methods: each column's version, as JSON.")


class BatchFilter(django_filters.FilterSet):
    actor = django_filters.CharFilter("event__actor__username")
    proteome = django_filters.CharFilter("uploads__proteome", distinct=True)


class BatchViewSet(Readable):
    queryset = batches()
    serializer_class = BatchSerializer
    filterset_class = BatchFilter
    parser_classes = [MultiPartParser]

    def held_at(self, moment: datetime) -> QuerySet:
        return batches(moment)

    @extend_schema(request=NewBatchSerializer, responses={202: BatchSerializer})
    def create(self, request: Request) -> Response:
        """A bad file fails its own upload, not this call."""
        fields = self.body(NewBatchSerializer)
        files = [(file.name, path_of(file)) for file in fields.pop("files")]
        places = ("proteome", "version", "organism", "mode", "proteome_per_file")
        routing = {name: fields.pop(name) for name in places if name in fields}
        if manifest := fields.pop("manifest", None):
            routing |= {
                "manifest": read_manifest(path_of(manifest), name=manifest.name),
                "manifest_name": manifest.name,
            }
        return accepted(create_batch(files, actor=self.actor, routing=Routing(**routing), **fields))


class UploadFilter(django_filters.FilterSet):
    batch = django_filters.NumberFilter()
    proteome = django_filters.CharFilter()
    status = StatusFilter("step", choices=[(end, end) for end in ("done", "duplicate", "failed")])


class UploadViewSet(Readable):
    queryset = uploads().order_by("-id")
    serializer_class = UploadSerializer
    filterset_class = UploadFilter

    def held_at(self, moment: datetime) -> QuerySet:
        return uploads(moment).order_by("-id")

    @extend_schema(parameters=[AsOf], responses={(200, "application/octet-stream"): bytes})
    @action(detail=True)
    def file(self, request: Request, pk: str) -> HttpResponseBase:
        """The bytes as they were sent."""
        return original_file(self.get_object())

    @extend_schema(request=RetrySerializer, responses={202: BatchSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Sends a failed file again, with the other chunks of its run, in a new batch."""
        return accepted(retry_upload(self.get_object(), actor=self.actor, **self.body(RetrySerializer)))


def accepted(batch: Batch) -> Response:
    return Response(BatchSerializer(batches().get(pk=batch.pk)).data, 202)
