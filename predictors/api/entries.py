"""Organisms, schemes, predictors, versions and label rules."""

from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from predictors.api.base import AsOf, BySlug, NamingSerializer, TextMap
from predictors.api.editable import Editable
from predictors.history.past import Past, set_list
from predictors.models import LabelRule, Organism, Predictor, Scheme, Version
from predictors.services.accuracy_history import AccuracyHistory, predictor_history


def names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=200), required=False, **options)


class OrganismSerializer(NamingSerializer):
    synonyms = names()

    class Meta:
        model = Organism
        fields = ["slug", "name", "synonyms", "parent"]


class OrganismViewSet(Editable):
    queryset = Organism.objects.select_related("parent")
    serializer_class = OrganismSerializer
    lookup_field = "slug"
    filterset_fields = ["name"]


class SchemeClassSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    synonyms = names()
    go_term = serializers.CharField(required=False, allow_blank=True, max_length=50)
    absent_from = names(help_text="The slugs of organisms that cannot have this class.")


class SchemeSerializer(NamingSerializer):
    classes = serializers.ListField(child=SchemeClassSerializer())
    groups = serializers.DictField(child=TextMap(), required=False)

    class Meta:
        model = Scheme
        fields = ["slug", "name", "classes", "groups", "organisms"]

    def validate_classes(self, classes: list[dict[str, Any]]) -> list[dict[str, Any]]:
        # A PATCH makes every nested field optional.
        if not all("name" in member for member in classes):
            raise serializers.ValidationError("Each class needs a name.")
        return classes


class SchemeViewSet(Editable):
    queryset = Scheme.objects.prefetch_related("organisms")
    serializer_class = SchemeSerializer
    lookup_field = "slug"
    filterset_fields = ["name"]


class PredictorSerializer(NamingSerializer):
    mode_organisms = TextMap(required=False)
    versions = BySlug(Version, many=True, read_only=True)

    class Meta:
        model = Predictor
        fields = [
            *("slug", "name", "scheme", "kind", "category", "citation", "organisms"),
            *("default_version", "mode_organisms", "versions", "example"),
        ]


class PredictorFilter(django_filters.FilterSet):
    scheme = django_filters.CharFilter("scheme__slug")

    class Meta:
        model = Predictor
        fields = ["name", "kind", "category"]


class PredictorViewSet(Editable):
    queryset = Predictor.objects.select_related("scheme").prefetch_related("organisms", "versions")
    serializer_class = PredictorSerializer
    filterset_class = PredictorFilter
    lookup_field = "slug"

    def past_rows(self, past: Past) -> list[Predictor]:
        predictors, versions = past.rows(Predictor), past.rows(Version)
        for row in predictors:
            set_list(row, "versions", [version for version in versions if version.predictor_id == row.pk])
        return predictors

    @extend_schema(parameters=[AsOf], responses=AccuracyHistory)
    @action(detail=True)
    def history(self, request: Request, slug: str) -> Response:
        """The predictor's matrices across versions and benchmarks, oldest first."""
        return Response(predictor_history(self.get_object(), **self.query(AsOf)))


class VersionSerializer(NamingSerializer):
    class Meta:
        model = Version
        fields = ["ref", "predictor", "version", "released", "citation", "default_mode", "linked_to", "schemes"]


class VersionFilter(django_filters.FilterSet):
    predictor = django_filters.CharFilter("predictor__slug")


class VersionViewSet(Editable):
    queryset = Version.objects.select_related("predictor", "linked_to").prefetch_related("schemes")
    serializer_class = VersionSerializer
    filterset_class = VersionFilter
    lookup_field = "ref"


class LabelRuleSerializer(NamingSerializer):
    classes = serializers.ListField(
        child=serializers.CharField(), help_text="One class, several for 'one of these', or none for no call."
    )

    class Meta:
        model = LabelRule
        fields = ["id", "version", "scheme", "label", "classes", "organism"]


class LabelRuleFilter(django_filters.FilterSet):
    version = django_filters.CharFilter("version__ref")
    scheme = django_filters.CharFilter("scheme__slug")
    label = django_filters.CharFilter(lookup_expr="iexact")


class LabelRuleViewSet(Editable):
    queryset = LabelRule.objects.select_related("version", "scheme", "organism")
    serializer_class = LabelRuleSerializer
    filterset_class = LabelRuleFilter
