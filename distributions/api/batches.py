"""Sending files, and following what becomes of them."""

from datetime import datetime
from typing import Any

from django.db.models import Prefetch, Q, QuerySet
from django.shortcuts import get_object_or_404
from django_filters import CharFilter, NumberFilter
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.api.repairs import Destination, Previewed, repairing
from distributions.models import Batch, PredictionSet, Status, Upload
from distributions.services.downloads import original_file
from distributions.services.uploads import repairs
from distributions.services.uploads.batches import create_batch
from distributions.services.uploads.repairs import restoration, undoing, withdrawal
from distributions.services.uploads.resending import mend_upload, retry_upload
from distributions.services.uploads.routing import Routing
from distributions.services.uploads.runs import Holding
from predictors.api.actions import get, post
from predictors.api.base import AsOf, Readable, TextMap, path_of
from predictors.api.fields import MAX_ID, id_field
from predictors.api.filters import StatusFilter, filters
from predictors.api.structs import StructField
from predictors.domain.errors import InputError
from predictors.formats.manifests import read_manifest
from predictors.models import EVER

# All that is known of an upload that had not ended at `as_of`.
UNDER_WAY = {"status": "running", "progress": 0.0, "error": "", "prediction_sets": [], "format": "", "detected": []}
UNDER_WAY |= {"asks": "", "notice": ""}
# How many of its uploads a batch shows in a list of batches.
LISTED_UPLOADS = 20


def uploads(as_of: datetime | None = None) -> QuerySet[Upload]:
    sets = PredictionSet.objects.only("pk").order_by("pk").filter(created__lte=as_of or EVER)
    rows = (Upload.objects.held_at(as_of) if as_of else Upload.objects).exclude(step=Upload.Step.UNPACKED)
    return rows.select_related("job", "file").prefetch_related(Prefetch("prediction_sets", sets))


def batches(as_of: datetime | None = None, shown: int | None = None) -> QuerySet[Batch]:
    """Each with the counts of its uploads, and the first of them that are `shown`."""
    ended = Q(ended__lte=as_of or EVER)
    queued = Q(pk=0) if as_of else Q(step=Upload.Step.UNREAD, job__status=Status.QUEUED)
    rows = Batch.objects.with_busy(as_of).with_counts(
        files=Q(), files_queued=queued, files_ended=ended, files_failed=ended & Q(step=Upload.Step.FAILED)
    )
    first = Prefetch("uploads", uploads(as_of)[:shown], "shown")
    return rows.select_related("event__actor").defer("routing").prefetch_related(first)


def text(help_text: str, length: int = 200) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, max_length=length, help_text=help_text)


class UploadSerializer(serializers.ModelSerializer):
    status = serializers.CharField(help_text="queued, running, done, duplicate, failed or previewed.")
    progress = serializers.FloatField(help_text="The share of the file that has been read.")
    sha256 = serializers.CharField(source="file.sha256", default=None, allow_null=True)

    class Meta:
        model = Upload
        fields = [
            *("id", "batch", "filename", "status", "progress", "error", "prediction_sets"),
            *("proteome", "format", "detected", "sha256", "asks", "notice", "mends"),
        ]

    def to_representation(self, upload: Upload) -> dict[str, Any]:
        under_way = getattr(upload, "status_then", None) == Upload.Step.UNREAD
        return super().to_representation(upload) | (UNDER_WAY if under_way else {})


class BatchSerializer(serializers.ModelSerializer):
    status = serializers.SerializerMethodField()
    created = serializers.DateTimeField(source="event.at")
    actor = serializers.CharField(source="event.actor", allow_null=True)
    files = serializers.IntegerField(help_text="How many uploads it has.")
    files_ended = serializers.IntegerField()
    files_failed = serializers.IntegerField()
    uploads = UploadSerializer(many=True, source="shown", help_text=f"In a list, only the first {LISTED_UPLOADS}.")
    holdings = StructField(list[Holding], help_text="For the preview of a mend: what each proteome would hold.")

    class Meta:
        model = Batch
        fields = ["id", "status", "created", "actor", "files", "files_ended", "files_failed", "uploads", "holdings"]

    def to_representation(self, batch: Any) -> dict[str, Any]:
        return super().to_representation(batch) | ({"holdings": []} if batch.busy else {})

    def get_status(self, batch: Any) -> str:
        """`done` once every upload has ended, well or not, and all that follows from them can be read."""
        if batch.files_queued == batch.files > 0:
            return Status.QUEUED
        return Status.RUNNING if batch.busy else Status.DONE


class ReadingSerializer(serializers.Serializer):
    proteome = text("A proteome's slug. With `organism`, a new proteome is made.")
    version = text("A ref such as signalp@6.0. A tool's own output needs none.")
    organism = text("The proteome's organism: a slug, name or synonym.")
    mode = text("How the tool was run, such as fast or gram-positive.", 50)
    format = text("A reader's name, to skip detection.", 50)
    options = TextMap(required=False, help_text="For the reader, as JSON.")
    columns = TextMap(required=False, help_text="For a table of several methods: each column's version, as JSON.")
    existing = serializers.ChoiceField(
        Batch.Existing.choices, required=False, allow_blank=True, help_text="What to do with a set that is there."
    )
    proteins = serializers.IntegerField(
        required=False, min_value=1, max_value=10**9, help_text="For a file that lists only hits: how many were run."
    )
    fasta = serializers.FileField(required=False, help_text="Or the FASTA file of the proteins that were run.")

    def validate(self, fields: dict[str, Any]) -> dict[str, Any]:
        if fasta := fields.pop("fasta", None):
            if "proteins" in fields:
                raise InputError("give `proteins` or `fasta`, not both")
            fields["proteins"] = path_of(fasta)
        return fields


class RetrySerializer(ReadingSerializer):
    mends = id_field(required=False, help_text="The failed upload it mends.")


class MendSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    preview = serializers.BooleanField(default=False, help_text="Change nothing, and end with the batch's `holdings`.")


class NewBatchSerializer(ReadingSerializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    manifest = serializers.FileField(required=False, help_text="A table of file, proteome, version, organism, mode.")
    proteome_per_file = serializers.BooleanField(default=False, help_text="Each file's name is its proteome's.")


class BatchQuery(AsOf):
    brief = serializers.BooleanField(default=False, help_text="Give only its first uploads, as a list does.")


@extend_schema_view(retrieve=extend_schema(parameters=[BatchQuery]))
class BatchViewSet(Readable):
    queryset = Batch.objects.all()
    serializer_class = BatchSerializer
    filterset_class = filters(
        Batch, actor="event__actor__username", proteome=CharFilter("uploads__proteome", distinct=True)
    )
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet:
        brief = not self.detail or self.query(BatchQuery)["brief"]
        return batches(self.as_of, LISTED_UPLOADS if brief else None)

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


def _held_by(rows: QuerySet[Upload], name: str, value: int) -> QuerySet[Upload]:
    held = PredictionSet.objects.filter(pk=value).values_list("part_ids", flat=True).first()
    return rows.filter(parts__in=held or ())


class UploadViewSet(Readable):
    queryset = uploads().order_by("-id")
    serializer_class = UploadSerializer
    filterset_class = filters(
        Upload,
        batch=NumberFilter(),
        proteome="proteome",
        status=StatusFilter("step", choices=[(end, end) for end in ("done", "duplicate", "failed")]),
        prediction_set=NumberFilter(method=_held_by, max_value=MAX_ID, help_text="All that it holds."),
    )
    file = get(lambda row, **_: original_file(row), AsOf, "The bytes as they were sent.", "application/octet-stream")
    withdraw = post(
        repairing(withdrawal),
        Previewed,
        "Takes the file out of its run. If that leaves none, the run before it is current again.",
    )
    restore = post(repairing(restoration), Previewed, "Puts a withdrawn file back in its run.")
    move = post(repairing(repairs.move), Destination, "Takes this file alone to another proteome or version.")
    undo = post(repairing(undoing), Previewed, "Reverses the file's last withdrawal, restoring, move, mend or undoing.")

    def held_at(self, moment: datetime) -> QuerySet:
        return uploads(moment).order_by("-id")

    @extend_schema(request=RetrySerializer, responses={202: BatchSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Sends a failed file again, with the other chunks of its run, in a new batch."""
        fields = self.body(RetrySerializer)
        if "mends" in fields:
            fields["mends"] = get_object_or_404(Upload, pk=fields["mends"])
        return accepted(retry_upload(self.get_object(), actor=self.actor, **fields))

    @extend_schema(request=MendSerializer, responses={202: BatchSerializer})
    @action(detail=True, methods=["post"], parser_classes=[MultiPartParser])
    def mend(self, request: Request, pk: str) -> Response:
        """Puts another file in the place of a failed or stored one."""
        fields = self.body(MendSerializer)
        file = fields.pop("file")
        return accepted(mend_upload(self.get_object(), file.name, path_of(file), actor=self.actor, **fields))


def accepted(batch: Batch) -> Response:
    return Response(BatchSerializer(batches().get(pk=batch.pk)).data, 202)
