"""The shapes of results and comparisons, for the OpenAPI schema. The services build the answers themselves."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers as s


@extend_schema_serializer(component_name="ReportShare")
class ShareSerializer(s.Serializer):
    fraction = s.FloatField()
    low = s.FloatField()
    high = s.FloatField()


@extend_schema_serializer(component_name="ReportSpread")
class SpreadSerializer(s.Serializer):
    value = s.FloatField()
    low = s.FloatField()
    high = s.FloatField()


@extend_schema_serializer(component_name="ReportNote")
class NoteSerializer(s.Serializer):
    code = s.CharField()
    message = s.CharField()


def distribution(**options: Any) -> s.DictField:
    return s.DictField(child=ShareSerializer(), help_text="Each class's share, with its 95% interval.", **options)


class CorrectionSerializer(s.Serializer):
    name = s.CharField()
    proteins = s.IntegerField()
    uncalled = s.IntegerField()
    matrix = s.IntegerField(allow_null=True)
    default = s.CharField(help_text="The estimate to report.")
    estimates = s.DictField(child=distribution())
    notes = NoteSerializer(many=True)


@extend_schema_serializer(component_name="ReportMatrixUsed")
class MatrixUsedSerializer(s.Serializer):
    id = s.IntegerField()
    version = s.CharField()
    benchmark = s.CharField()
    source = s.CharField()  # type: ignore[assignment]
    origin = s.CharField()
    organisms = s.ListField(child=s.CharField())
    other_organisms = s.BooleanField()
    independent = s.BooleanField(allow_null=True)
    note = s.CharField(required=False)
    reason = s.CharField(help_text="Why it was chosen.")


class ResultSerializer(CorrectionSerializer):
    id = s.IntegerField(allow_null=True, help_text="Permanent. Null for figures on shared proteins.")
    kind = s.CharField()
    prediction_set = s.IntegerField()
    scheme = s.CharField()
    proteome_size = s.IntegerField(allow_null=True, help_text="As it was stated when this was computed.")
    coverage = s.FloatField(allow_null=True, help_text="Its proteins over that size.")
    matrix_used = MatrixUsedSerializer(allow_null=True)
    created = s.DateTimeField()
    software = s.DictField()
    partial = s.BooleanField(help_text="A partial set stays out of `pooled` and the distances.")  # type: ignore[assignment]


@extend_schema_serializer(component_name="ReportWaiting")
class WaitingSerializer(s.Serializer):
    name = s.CharField()
    prediction_set = s.IntegerField()
    problem = s.CharField()
