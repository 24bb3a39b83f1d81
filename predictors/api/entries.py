"""Organisms, schemes, predictors, versions and label rules."""

from typing import Any

from django_filters import CharFilter
from rest_framework import serializers

from predictors.api.actions import get
from predictors.api.base import AsOf, BySlug, NamingSerializer, TextMap
from predictors.api.editable import Editable
from predictors.api.filters import filters
from predictors.history.past import Past, set_list
from predictors.models import LabelRule, Organism, Predictor, Scheme, Version
from predictors.services.accuracy_history import predictor_history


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


class PredictorViewSet(Editable):
    queryset = Predictor.objects.select_related("scheme").prefetch_related("organisms", "versions")
    serializer_class = PredictorSerializer
    filterset_class = filters(Predictor, "name", "kind", "category", "scheme")
    lookup_field = "slug"
    history = get(predictor_history, AsOf, "The predictor's matrices across versions and benchmarks, oldest first.")

    def past_rows(self, past: Past) -> list[Predictor]:
        predictors, versions = past.rows(Predictor), past.rows(Version)
        for row in predictors:
            set_list(row, "versions", [version for version in versions if version.predictor_id == row.pk])
        return predictors


class VersionSerializer(NamingSerializer):
    class Meta:
        model = Version
        fields = ["ref", "predictor", "version", "released", "citation", "default_mode", "linked_to", "schemes"]


class VersionViewSet(Editable):
    queryset = Version.objects.select_related("predictor", "linked_to").prefetch_related("schemes")
    serializer_class = VersionSerializer
    filterset_class = filters(Version, predictor="predictor__slug")
    lookup_field = "ref"


class LabelRuleSerializer(NamingSerializer):
    classes = serializers.ListField(
        child=serializers.CharField(), help_text="One class, several for 'one of these', or none for no call."
    )

    class Meta:
        model = LabelRule
        fields = ["id", "version", "scheme", "label", "classes", "organism"]


class LabelRuleViewSet(Editable):
    queryset = LabelRule.objects.select_related("version", "scheme", "organism")
    serializer_class = LabelRuleSerializer
    filterset_class = filters(LabelRule, "version", "scheme", label=CharFilter(lookup_expr="iexact"))
