"""The shapes of the reports, for the OpenAPI schema. The services build the answers themselves."""

from rest_framework import serializers as s

from distributions.api.shapes import ResultSerializer, ShareSerializer, WaitingSerializer, distribution
from predictors.api.matrices import HistoryRowSerializer, PerformanceSerializer


def texts(help_text: str | None = None) -> s.ListField:
    return s.ListField(child=s.CharField(), help_text=help_text)


class CauseSerializer(s.Serializer):
    event = s.IntegerField()
    at = s.DateTimeField()
    author = s.CharField(allow_null=True, help_text="Null for protcensus itself.")
    summary = s.CharField()
    reason = s.CharField()


class UploadedFileSerializer(s.Serializer):
    filename = s.CharField()
    sha256 = s.CharField()
    bytes = s.IntegerField()


class ResultRecordSerializer(ResultSerializer):
    proteome = s.CharField()
    classes = texts()
    cause = CauseSerializer()
    ended = s.DateTimeField(allow_null=True, help_text="Null while it is in force.")
    ended_by = CauseSerializer(allow_null=True)
    successor = s.IntegerField(allow_null=True, help_text="The result that is in force in its place.")
    inputs = s.DictField(help_text="All that the numbers depend on.")
    calls_digest = s.CharField()
    files = UploadedFileSerializer(many=True)
    methods = s.CharField(help_text="A paragraph for a paper.")


class AnsweringVersionSerializer(s.Serializer):
    name = s.CharField()
    kind = s.CharField()


class QuestionSerializer(s.Serializer):
    scheme = s.CharField()
    name = s.CharField()
    classes = texts()
    derived = s.BooleanField(help_text="Its shares only add up those of a finer scheme.")
    versions = AnsweringVersionSerializer(many=True)


class QuestionsSerializer(s.Serializer):
    schemes = QuestionSerializer(many=True)


class ShownResultSerializer(s.Serializer):
    id = s.IntegerField()
    name = s.CharField()
    partial = s.BooleanField()  # type: ignore[assignment]
    method = s.CharField(help_text="The estimate asked for, or raw where there is no matrix.")


class ClassShareSerializer(ShownResultSerializer):
    kind = s.CharField()
    proteins = s.IntegerField()
    raw = s.FloatField()
    share = ShareSerializer()


class OneClassSerializer(s.Serializer):
    proteome = s.CharField()
    name = s.CharField()
    scheme = s.CharField()
    results = ClassShareSerializer(many=True)
    waiting = WaitingSerializer(many=True)
    blind = texts("Versions that answer the scheme but cannot see this class.")
    left_out = s.IntegerField(help_text="Predictors past the most that are shown.")
    pooled = ShareSerializer(allow_null=True)
    pooled_from = texts()


class StepResultSerializer(ShownResultSerializer):
    predictor = s.CharField()
    shares = distribution()


class StepDistanceSerializer(s.Serializer):
    a = s.CharField()
    b = s.CharField()
    method = s.CharField()
    value = s.FloatField()


class LargestMoveSerializer(s.Serializer):
    name = s.CharField()
    value = s.FloatField()


class StepChangeSerializer(s.Serializer):
    name = s.CharField()
    change = s.CharField(help_text="added, removed, version, calls, matrix or settings.")
    before = s.IntegerField(allow_null=True)
    after = s.IntegerField(allow_null=True)
    largest_move = LargestMoveSerializer(allow_null=True)


class StepSerializer(s.Serializer):
    at = s.DateTimeField(help_text="As `as_of`, it gives the whole comparison after this step.")
    cause = CauseSerializer()
    changes = StepChangeSerializer(many=True)
    results = StepResultSerializer(many=True)
    distances = StepDistanceSerializer(many=True)


class TimelineSerializer(s.Serializer):
    proteome = s.CharField()
    scheme = s.CharField(allow_null=True)
    classes = texts()
    metric = s.CharField()
    left_out = s.IntegerField(help_text="Predictors past the most that are followed.")
    earlier = s.DateTimeField(allow_null=True, help_text="The `as_of` that gives the steps before these.")
    steps = StepSerializer(many=True)


class ClassPairSerializer(s.Serializer):
    a = s.CharField()
    b = s.CharField()
    proteins = s.IntegerField()


class ChangedProteinSerializer(s.Serializer):
    id = s.CharField()
    a = s.CharField()
    b = s.CharField()


class ChangedCallsSerializer(s.Serializer):
    proteome = s.CharField()
    scheme = s.CharField()
    a = s.CharField()
    b = s.CharField()
    shared = s.IntegerField()
    changed = s.IntegerField()
    only_a = s.IntegerField()
    only_b = s.IntegerField()
    moves = ClassPairSerializer(many=True)
    proteins = ChangedProteinSerializer(many=True, help_text="One page of those whose class changed.")
    next = s.CharField(allow_null=True)


class MeasuredMatrixSerializer(PerformanceSerializer, HistoryRowSerializer):  # type: ignore[misc]
    mode = s.CharField()
    organisms = texts()


class PredictorPerformanceSerializer(s.Serializer):
    matrices = MeasuredMatrixSerializer(many=True)


class BoardSerializer(s.Serializer):
    id = s.IntegerField(help_text="One of its matrices.")
    benchmark = s.CharField()
    scheme = s.CharField()
    organisms = texts()
    entries = s.IntegerField()


class ListedBoardSerializer(BoardSerializer):
    best = s.CharField()
    accuracy = s.FloatField(allow_null=True)


class LeaderboardSerializer(BoardSerializer):
    same_sizes = s.BooleanField(help_text="Whether all its matrices count as many proteins of each class.")
    matrices = MeasuredMatrixSerializer(many=True)


class VersionInUseSerializer(s.Serializer):
    version = s.CharField()
    proteomes = s.IntegerField()


class ProteomeSharesSerializer(s.Serializer):
    proteome = s.CharField()
    name = s.CharField()
    organism = s.CharField(allow_null=True)
    result = s.IntegerField()
    matrix = s.IntegerField(allow_null=True)
    proteins = s.IntegerField()
    partial = s.BooleanField()  # type: ignore[assignment]
    method = s.CharField()
    shares = distribution()


class ClusterSerializer(s.Serializer):
    proteomes = texts("The most typical first.")
    mean = s.DictField(child=s.FloatField())


class BranchSerializer(s.Serializer):
    places = s.ListField(child=s.FloatField(), help_text="Where its two ends are, counted in groups.")
    heights = s.ListField(child=s.FloatField())
    height = s.FloatField()


class AcrossProteomesSerializer(s.Serializer):
    version = s.CharField()
    scheme = s.CharField()
    schemes = texts()
    method = s.CharField()
    classes = texts()
    proteomes = ProteomeSharesSerializer(many=True)
    groups = ClusterSerializer(many=True, help_text="Of the whole sets that have this estimate, in the tree's order.")
    branches = BranchSerializer(many=True)
