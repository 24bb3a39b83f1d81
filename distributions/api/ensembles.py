"""Ensembles, and the choice of their members."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request

from distributions.analysis.ensembles.answers import MemberCandidate, MemberSubset, RuleStep
from distributions.analysis.reference import Tally
from distributions.api.studies import (
    STUDY_FIELDS,
    Measurements,
    OnProteomeRequest,
    Studies,
    StudySerializer,
    a_set,
    independence,
    reported,
    starting,
)
from distributions.models import Application, Ensemble, MemberChoice
from distributions.services.studies.ensembles import (
    applications_of,
    request_ensemble,
    request_member_choice,
    retire_ensemble,
)
from distributions.services.studies.rules import meeting_csv, request_rule
from distributions.stats.ensembles.training import MemberScore
from distributions.stats.ensembles.tree import TreeRule, rules
from predictors.api.actions import post
from predictors.api.base import AsOf, BySlug, NamingSerializer, Reason
from predictors.api.filters import filters
from predictors.api.structs import StructField
from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.domain.performance import Spread
from predictors.models import EVER, Version


class EnsembleRequest(OnProteomeRequest):
    slug = serializers.SlugField(max_length=100)
    name = serializers.CharField(max_length=200)
    method = serializers.ChoiceField(Ensemble.Method.choices)
    members = BySlug(Version, many=True, required=False, help_text="A rule needs none, since it names its own.")
    rule = serializers.CharField(
        required=False, help_text="Such as `signalp = Signal peptide and not tmhmm = membrane`."
    )
    reference = a_set(required=False, allow_null=True, help_text="A vote can do without, and then has no matrix.")
    independent = independence()


class MemberChoiceRequest(OnProteomeRequest):
    members = BySlug(Version, many=True, required=False, help_text="By default, each predictor's newest version.")


class EnsembleSerializer(StudySerializer):
    version = BySlug(Version, read_only=True, allow_null=True)
    members = serializers.ListField(source="member_refs", child=serializers.CharField())
    tally = reported(Tally, "tally")
    rule = serializers.CharField(allow_null=True, help_text="A rule's text; null for the other methods.")
    right = reported(Spread, "right", help_text="The share of training proteins called right, out of fold.")
    member_scores = reported(list[MemberScore], "members")
    guessing = reported(Spread, "guessing", help_text="That of always calling the commonest class.")
    best_member = reported(str, "best_member")
    gain = reported(Spread, "gain", help_text="`right`, less the best member's.")
    notes = reported(list[Note], "notes")
    retirement = serializers.SerializerMethodField(help_text="The event that retired it.")

    class Meta:
        model = Ensemble
        fields = [
            *(*STUDY_FIELDS, "slug", "name", "method", "members", "version", "matrix", "independent", "retirement"),
            *("rule", "tally", "right", "member_scores", "guessing", "best_member", "gain", "notes"),
        ]

    def get_retirement(self, ensemble: Ensemble) -> int | None:
        event = ensemble.retirement
        return event.pk if event and event.at <= (self.as_of or EVER) else None


class ApplicationSerializer(NamingSerializer):
    steps = StructField(list[RuleStep])

    class Meta:
        model = Application
        fields = ["proteome", "prediction_set", "problem", "steps"]


def _tree_rules(ensemble: Ensemble, as_of: object) -> list[TreeRule]:
    model = ensemble.model
    return rules(model.fitted, ensemble.member_refs) if model and model.method == Ensemble.Method.TREE else []


class EnsembleDetailSerializer(EnsembleSerializer):
    rules = StructField(list[TreeRule], _tree_rules, help_text="A tree's; empty for the other methods.")
    applied = serializers.SerializerMethodField()

    class Meta(EnsembleSerializer.Meta):
        fields = [*EnsembleSerializer.Meta.fields, "trained", "rules", "applied"]

    @extend_schema_field(ApplicationSerializer(many=True))
    def get_applied(self, ensemble: Ensemble) -> Any:
        return ApplicationSerializer(applications_of(ensemble, self.as_of), many=True).data


class MemberChoiceSerializer(StudySerializer):
    tally = reported(Tally, "tally")
    members = reported(list[MemberCandidate], "members")
    correlation = reported(list[list[float | None]], "correlation")
    subsets = reported(list[MemberSubset], "subsets")
    suggested = reported(list[str], "suggested")
    notes = reported(list[Note], "notes")

    class Meta:
        model = MemberChoice
        fields = [*STUDY_FIELDS, "tally", "members", "correlation", "subsets", "suggested", "notes"]


def _request(*, method: str, rule: str | None = None, members: Sequence[Version] = (), **fields: Any) -> Ensemble:
    if (method == Ensemble.Method.RULE) != (rule is not None):
        raise InputError("the method 'rule' needs a `rule`, and no other method takes one")
    if rule is None:
        return request_ensemble(method=method, members=members, **fields)
    own = {name: fields.pop(name) for name in ("slug", "name", "actor")}
    if others := [name for name, value in fields.items() if value]:
        raise InputError(f"a rule is not trained, so it takes no `{others[0]}`; benchmark its calls afterwards")
    return request_rule(rule=rule, members=members, **own)


class EnsembleViewSet(Measurements):
    queryset = Ensemble.objects.select_related("version", "retirement").prefetch_related("members__version")
    filterset_class = filters(
        Ensemble, "proteome", "scheme", "slug", status="job__status", method="method", member="members__version__ref"
    )
    retire = post(
        retire_ensemble, Reason, "Withdraws its calls everywhere, and makes no more. Contributors may retire their own."
    )
    create = starting(
        _request,
        EnsembleRequest,
        "Trains an ensemble and applies it. The job's result has `version`, `matrix` and `prediction_set`.",
    )

    def get_serializer_class(self) -> type[EnsembleSerializer]:
        return EnsembleSerializer if self.action == "list" else EnsembleDetailSerializer

    @extend_schema(parameters=[AsOf], responses={(200, "text/csv"): str})
    @action(detail=True, url_path="list/(?P<proteome>[^/]+)")
    def meeting(self, request: Request, pk: str, proteome: str) -> HttpResponseBase:
        """The proteins of one proteome that meet a rule."""
        return meeting_csv(self.get_object(), proteome, self.as_of)


class MemberChoiceViewSet(Studies):
    queryset = MemberChoice.objects.all()
    serializer_class = MemberChoiceSerializer
    create = starting(
        request_member_choice,
        MemberChoiceRequest,
        "Compares candidates on a reference. The job's result has `members`, `correlation` and `suggested`.",
    )
