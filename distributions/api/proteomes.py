"""Proteomes, their comparisons and their pinned matrices."""

from collections.abc import Mapping
from typing import Any

from django_filters import CharFilter
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.api.reports.queries import DistancesQuery
from distributions.api.sets import download
from distributions.charts.exports import Files, files_of
from distributions.models import Pin, Proteome
from distributions.services.proteomes import delete_proteome, pin_matrix, save_proteome, set_id_map, unpin
from distributions.services.results.comparisons import compare_proteome
from distributions.services.results.stored import Waiting
from predictors.api.actions import get
from predictors.api.base import BySlug, NamingSerializer, path_of
from predictors.api.editable import Editable
from predictors.api.filters import filters
from predictors.api.past import ReadableWithHistory
from predictors.api.structs import StructField
from predictors.domain.errors import NotFound
from predictors.history.past import Past
from predictors.models import Organism, Role, Version
from predictors.services.snapshot import load_registry


class OrganismField(BySlug):
    def to_internal_value(self, data: Any) -> Organism:
        return Organism.objects.get(pk=load_registry().find_organism(serializers.CharField().run_validation(data)))


class ProteomeSerializer(serializers.ModelSerializer):
    organism = OrganismField(Organism, required=False, allow_null=True, help_text="Its slug, name or a synonym.")
    has_id_map = StructField(bool, lambda proteome, _: bool(proteome.id_map_id), read_only=True)

    class Meta:
        model = Proteome
        fields = ["slug", "name", "organism", "size", "group", "has_id_map", "example"]


class ComparisonQuery(DistancesQuery):
    versions = serializers.ListField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="Refs, repeated or joined by commas."
    )
    shared = serializers.BooleanField(default=False, help_text="Count only the proteins that all the sets have.")

    def validate_versions(self, given: list[str]) -> list[str]:
        return [ref.strip() for refs in given for ref in refs.split(",") if ref.strip()]


class IdMapSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A table in which each row holds the ids of one protein.")


def _files(proteome: Proteome, **choices: Any) -> Files:
    compared = compare_proteome(proteome, **choices)
    if compared.waiting and not compared.results:
        raise Waiting(compared.waiting[0].problem)
    if not compared.results:
        raise NotFound("no predictor has such a result here; to have a reference's, name it in `versions`")
    return files_of(compared, choices["method"], proteome.name)


class ProteomeViewSet(Editable):
    queryset = Proteome.objects.select_related("organism")
    serializer_class = ProteomeSerializer
    filterset_class = filters(Proteome, organism="organism__slug", name=CharFilter(lookup_expr="icontains"))
    lookup_field = "slug"
    roles = {"destroy": Role.CONTRIBUTOR}
    comparison = get(
        compare_proteome, ComparisonQuery, "Methods side by side: by default, each predictor's newest version."
    )
    download = download(_files, ComparisonQuery, "the comparison")

    def past_rows(self, past: Past) -> list[Proteome]:
        return [row for row in super().past_rows(past) if not row.removed]

    def save(self, instance: Proteome, relations: Mapping[str, Any]) -> None:
        save_proteome(instance, actor=self.actor)

    def perform_destroy(self, instance: Proteome) -> None:
        delete_proteome(instance, actor=self.actor)

    @extend_schema(request=IdMapSerializer)
    @action(detail=True, methods=["post"], url_path="id-map", parser_classes=[MultiPartParser])
    def id_map(self, request: Request, slug: str) -> Response:
        """Says which ids name the same protein, so that files with different ids can be joined."""
        proteome, file = self.get_object(), self.body(IdMapSerializer)["file"]
        set_id_map(proteome, path_of(file), name=file.name, actor=self.actor)
        return Response(self.get_serializer(proteome).data)


class PinSerializer(NamingSerializer):
    version = BySlug(Version, required=False, help_text="Whose calls it corrects. By default, the matrix's version.")
    reason = serializers.CharField(required=False, allow_blank=True, write_only=True)

    class Meta:
        model = Pin
        fields = ["id", "proteome", "version", "matrix", "reason"]


class PinViewSet(ReadableWithHistory):
    queryset = Pin.objects.select_related("proteome", "version")
    serializer_class = PinSerializer
    filterset_class = filters(Pin, "proteome", "version")
    roles = {"create": Role.CURATOR}

    def create(self, request: Request) -> Response:
        """Makes a proteome use this matrix, whichever would be chosen otherwise."""
        return Response(PinSerializer(pin_matrix(**self.body(PinSerializer), actor=self.actor)).data, 201)

    def destroy(self, request: Request, pk: str) -> Response:
        unpin(self.get_object(), actor=self.actor)
        return Response(status=204)
