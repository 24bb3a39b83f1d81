"""The shapes of what benchmarks, validations, ensembles and member choices report, for the OpenAPI schema."""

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


class CandidateSerializer(s.Serializer):
    name = s.CharField()
    category = s.CharField()
    accuracy = SpreadSerializer(allow_null=True)
    coverage = SpreadSerializer()
    reliability = SpreadSerializer(allow_null=True)
    beats_chance = s.BooleanField()
    label_precision = s.DictField(child=SpreadSerializer())


class SubsetSerializer(s.Serializer):
    members = s.ListField(child=s.CharField())
    member_error = s.FloatField(help_text="The members' mean.")
    binomial_error = s.FloatField(help_text="How often half or more would be wrong, if they erred independently.")
    majority_error = s.FloatField(help_text="How often half or more are wrong.")
    vote_error = s.FloatField(help_text="How often their weighted vote is wrong.")


class MemberScoreSerializer(s.Serializer):
    name = s.CharField()
    right = SpreadSerializer()


class RuleSerializer(s.Serializer):
    conditions = s.ListField(child=s.CharField())
    call = s.CharField()
    proteins = s.IntegerField()
    confidence = s.FloatField()
