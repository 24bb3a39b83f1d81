"""The shapes of what benchmarks and validations report, for the OpenAPI schema."""

from rest_framework import serializers as s

from distributions.analysis.reference import REASONS
from distributions.api.shapes import NoteSerializer, SpreadSerializer, distribution


class TallySerializer(s.Serializer):
    reference = s.IntegerField(help_text="Its proteins: those used, and those left out.")
    predictions = s.IntegerField()
    matched = s.IntegerField(help_text="The reference's proteins that are among the predictions.")
    used = s.IntegerField()
    left_out = s.DictField(child=s.IntegerField(), help_text=f"By reason: {', '.join(REASONS)}.")


class ValidationRowSerializer(s.Serializer):
    name = s.CharField()
    prediction_set = s.IntegerField()
    matrix = s.IntegerField(allow_null=True)
    proteins = s.IntegerField()
    uncalled = s.IntegerField()
    distance = s.DictField(child=s.FloatField(allow_null=True), help_text="By estimate. Null without a matrix.")
    intervals = s.DictField(child=SpreadSerializer())
    gain = SpreadSerializer(required=False, allow_null=True)
    observed = distribution()
    estimates = s.DictField(child=distribution())
    tally = TallySerializer()
    notes = NoteSerializer(many=True)


class SkippedSerializer(s.Serializer):
    name = s.CharField()
    problem = s.CharField()
