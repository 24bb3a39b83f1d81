"""A correction that stores nothing."""

from drf_spectacular.utils import extend_schema
from msgspec.structs import replace
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.analysis.answers import Result
from distributions.services.results.calculator import correct_counts
from predictors.api.base import Base
from predictors.api.fields import ItemsByName
from predictors.api.matrices import MatrixValueSerializer
from predictors.domain.matrix import Matrix
from predictors.formats.matrices.totals import without_totals
from predictors.models import Role


class CalculationSerializer(serializers.Serializer):
    matrix = MatrixValueSerializer()
    counts = ItemsByName(child=serializers.IntegerField(), help_text="Proteins per predicted label.")


class CalculatorViewSet(Base):
    roles = {"create": Role.VIEWER}

    @extend_schema(request=CalculationSerializer, responses=Result)
    def create(self, request: Request) -> Response:
        """Corrects counts with a matrix, and stores nothing."""
        fields = self.body(CalculationSerializer)
        result = correct_counts(fields["counts"], without_totals(Matrix.of(**fields["matrix"]))).result
        return Response(replace(result, matrix=None, matrix_used=None))
