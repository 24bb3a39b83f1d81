"""Ensembles, and the choice of their members."""

from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.api.jobs import JobSerializer, accepted
from distributions.api.shapes import NoteSerializer, SpreadSerializer
from distributions.api.studies import (
    STUDY_FIELDS,
    Measurements,
    OnProteomeRequest,
    Studies,
    StudyFilter,
    StudySerializer,
    a_set,
    independence,
    reported,
)
from distributions.api.study_shapes import (
    CandidateSerializer,
    MemberScoreSerializer,
    RuleSerializer,
    SubsetSerializer,
    TallySerializer,
)
from distributions.models import Application, Ensemble, MemberChoice, Proteome
from distributions.services.studies.ensembles import (
    applications_of,
    request_ensemble,
    request_member_choice,
    retire_ensemble,
)
from distributions.stats.ensembles.tree import rules
from predictors.api.base import BySlug, Reason
from predictors.models import EVER, Version


class EnsembleRequest(OnProteomeRequest):
    slug = serializers.SlugField(max_length=100)
    name = serializers.CharField(max_length=200)
    method = serializers.ChoiceField(Ensemble.Method.choices)
    members = BySlug(Version, many=True)
    reference = a_set(required=False, allow_null=True, help_text="A vote can do without, and then has no matrix.")
    independent = independence()


class MemberChoiceRequest(OnProteomeRequest):
    members = BySlug(Version, many=True, required=False, help_text="By default, each predictor's newest version.")


class EnsembleSerializer(StudySerializer):
    version = BySlug(Version, read_only=True, allow_null=True)
    members = BySlug(Version, source="member_versions", many=True, read_only=True)
    tally = reported(TallySerializer, "tally")
    right = reported(SpreadSerializer, "right", help_text="The share of training proteins called right, out of fold.")
    member_scores = reported(MemberScoreSerializer, "members", many=True)
    guessing = reported(SpreadSerializer, "guessing", help_text="That of always calling the commonest class.")
    best_member = reported(serializers.CharField, "best_member")
    gain = reported(SpreadSerializer, "gain", help_text="`right`, less the best member's.")
    notes = reported(NoteSerializer, "notes", many=True)
    retirement = serializers.SerializerMethodField(help_text="The event that retired it.")

    class Meta:
        model = Ensemble
        fields = [
            *(*STUDY_FIELDS, "slug", "name", "method", "members", "version", "matrix", "independent", "retirement"),
            *("tally", "right", "member_scores", "guessing", "best_member", "gain", "notes"),
        ]

    def get_retirement(self, ensemble: Ensemble) -> int | None:
        event = ensemble.retirement
        return event.pk if event and event.at <= (self.context["view"].as_of or EVER) else None


class ApplicationSerializer(serializers.ModelSerializer):
    proteome = BySlug(Proteome, read_only=True)

    class Meta:
        model = Application
        fields = ["proteome", "prediction_set", "problem"]


class EnsembleDetailSerializer(EnsembleSerializer):
    rules = serializers.SerializerMethodField(help_text="A tree's; empty for the other methods.")
    applied = serializers.SerializerMethodField()

    class Meta(EnsembleSerializer.Meta):
        fields = [*EnsembleSerializer.Meta.fields, "trained", "rules", "applied"]

    @extend_schema_field(RuleSerializer(many=True))
    def get_rules(self, ensemble: Ensemble) -> list[dict[str, Any]]:
        if not ensemble.trained or ensemble.method != Ensemble.Method.TREE:
            return []
        return rules(ensemble.trained["fitted"], [version.ref for version in ensemble.member_versions])

    @extend_schema_field(ApplicationSerializer(many=True))
    def get_applied(self, ensemble: Ensemble) -> Any:
        return ApplicationSerializer(applications_of(ensemble, self.context["view"].as_of), many=True).data


class MemberChoiceSerializer(StudySerializer):
    tally = reported(TallySerializer, "tally")
    members = reported(CandidateSerializer, "members", many=True)
    correlation = reported(
        serializers.ListField,
        "correlation",
        child=serializers.ListField(child=serializers.FloatField(allow_null=True)),
        help_text="Of each pair's errors, in the order of `members`.",
    )
    subsets = reported(SubsetSerializer, "subsets", many=True)
    suggested = reported(serializers.ListField, "suggested", child=serializers.CharField())
    notes = reported(NoteSerializer, "notes", many=True)

    class Meta:
        model = MemberChoice
        fields = [*STUDY_FIELDS, "tally", "members", "correlation", "subsets", "suggested", "notes"]


class EnsembleFilter(StudyFilter):
    slug = django_filters.CharFilter()
    method = django_filters.CharFilter()
    member = django_filters.CharFilter("members__version__ref")


class EnsembleViewSet(Measurements):
    queryset = Ensemble.objects.select_related("version", "retirement").prefetch_related("members__version")
    filterset_class = EnsembleFilter

    def get_serializer_class(self) -> type[EnsembleSerializer]:
        return EnsembleSerializer if self.action == "list" else EnsembleDetailSerializer

    @extend_schema(request=EnsembleRequest, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Trains an ensemble and applies it. The job's result has `version`, `matrix` and `prediction_set`."""
        return accepted(request_ensemble(**self.requested(EnsembleRequest)).job)

    @extend_schema(request=Reason)
    @action(detail=True, methods=["post"])
    def retire(self, request: Request, pk: str) -> Response:
        """Withdraws its calls everywhere, and makes no more. Contributors may retire their own."""
        retire_ensemble(self.get_object(), actor=self.actor, **self.body(Reason))
        return Response(self.get_serializer(self.get_object()).data)


class MemberChoiceViewSet(Studies):
    queryset = MemberChoice.objects.all()
    serializer_class = MemberChoiceSerializer

    @extend_schema(request=MemberChoiceRequest, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Compares candidates on a reference. The job's result has `members`, `correlation` and `suggested`."""
        return accepted(request_member_choice(**self.requested(MemberChoiceRequest)).job)
