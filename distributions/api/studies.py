"""Benchmarks and validations, and what they share with ensembles."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response

from distributions.analysis.reference import Tally
from distributions.analysis.validation import Skipped, ValidationRow
from distributions.api.jobs import JobSerializer, accepted
from distributions.models import Benchmark, PredictionSet, Proteome, Validation
from distributions.models.studies import Study
from distributions.services.studies.benchmarks import request_benchmark
from distributions.services.studies.id_lists import exclusions, proteins_csv
from distributions.services.studies.validations import request_validation
from distributions.stats.distances import METRICS
from predictors.api.actions import Call, get
from predictors.api.base import AsOf, BySlug, NamingSerializer, Readable, path_of
from predictors.api.fields import id_field
from predictors.api.filters import filters
from predictors.api.structs import StructField
from predictors.models import Version

STUDY_FIELDS = ("id", "status", "error", "job", "reference", "proteome", "scheme", "flags", "finished")


def a_set(**options: Any) -> serializers.PrimaryKeyRelatedField:
    return serializers.PrimaryKeyRelatedField(
        queryset=PredictionSet.objects.all(),
        pk_field=id_field(),
        error_messages={"does_not_exist": "There is no prediction set {pk_value}."},
        **options,
    )


def independence() -> serializers.BooleanField:
    return serializers.BooleanField(
        required=False, allow_null=True, help_text="Say true only if no tool was trained on the proteins that are used."
    )


def reported(kind: Any, name: str, **options: Any) -> StructField:
    """A part of the report, which is absent until the job is done."""
    return StructField(kind, source=f"report.{name}", required=False, **options)


class StudyRequest(serializers.Serializer):
    reference = a_set(help_text="A set from an experimental source.")
    scheme = serializers.CharField(required=False, help_text="A slug. By default, the finest that both sides answer.")
    exclude = serializers.ListField(
        child=serializers.CharField(max_length=1000), required=False, help_text="Ids to leave out."
    )
    exclude_file = serializers.FileField(required=False, help_text="The same, as a list, a table or FASTA.")


class OnProteomeRequest(StudyRequest):
    proteome = BySlug(Proteome, required=False, help_text="The one with the predictions, if not the reference's.")


class BenchmarkRequest(StudyRequest):
    name = serializers.CharField(max_length=200)
    predictions = a_set()
    independent = independence()


class ValidationRequest(OnProteomeRequest):
    versions = BySlug(Version, many=True, required=False, help_text="By default, each predictor's newest.")
    metric = serializers.ChoiceField(list(METRICS), required=False)


class StudySerializer(NamingSerializer):
    status = serializers.CharField(help_text="As its job's.")
    error = serializers.CharField(source="job.error")
    finished = serializers.DateTimeField(source="job.finished", allow_null=True)
    proteome = BySlug(Proteome, read_only=True, allow_null=True)
    flags = serializers.ListField(
        child=serializers.CharField(), help_text="What it was built from that has been taken back or changed since."
    )


class BenchmarkSerializer(StudySerializer):
    tally = reported(Tally, "tally")

    class Meta:
        model = Benchmark
        fields = [*STUDY_FIELDS, "name", "predictions", "independent", "matrix", "tally"]


class ValidationSerializer(StudySerializer):
    rows = reported(list[ValidationRow], "rows", default=list)
    skipped = reported(list[Skipped], "skipped")

    class Meta:
        model = Validation
        fields = [*STUDY_FIELDS, "metric", "rows", "skipped"]


def starting(service: Callable[..., Study], request: type[StudyRequest], text: str) -> Call:
    """The call that gives its fields to the service, and answers with the study's job."""

    def answer(view: Studies) -> Response:
        fields = view.body(request)
        ids, file = fields.pop("exclude", ()), fields.pop("exclude_file", None)
        excluded = exclusions(ids, file and path_of(file), file and file.name)
        return accepted(service(**fields, excluded=excluded, actor=view.actor).job)

    return Call(answer, text, {"request": request, "responses": {202: JobSerializer}})


class Studies(Readable):
    filterset_class = filters(None, "proteome", "scheme", status="job__status")

    def get_queryset(self) -> QuerySet:
        return self.queryset.detailed(self.as_of)


class Measurements(Studies):
    proteins = get(
        lambda study, **_: proteins_csv(study),
        AsOf,
        "The proteins behind the matrix, each with its call and its observed class.",
        "text/csv",
    )


class BenchmarkViewSet(Measurements):
    queryset = Benchmark.objects.all()
    serializer_class = BenchmarkSerializer
    create = starting(
        request_benchmark,
        BenchmarkRequest,
        "Measures a matrix. The job's result has `matrix`, `benchmark` and `tally`.",
    )


class ValidationViewSet(Studies):
    queryset = Validation.objects.all()
    serializer_class = ValidationSerializer
    create = starting(
        request_validation,
        ValidationRequest,
        "Each method's distance to the reference. The job's result has `rows`, `skipped` and `validation`.",
    )
