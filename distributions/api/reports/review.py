"""What approving or retracting a matrix would change."""

from django.core.paginator import Paginator
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.services.results.review import DECISIONS, SETS_PER_PAGE, changed_cells, moves, sets_at_stake
from predictors.api.base import AsOf, Base
from predictors.models import ConfusionMatrix
from predictors.services.snapshot import load_registry


class ReviewQuery(AsOf):
    page = serializers.IntegerField(default=1, min_value=1, help_text=f"Each checks {SETS_PER_PAGE} prediction sets.")


class ChangedCellSerializer(serializers.Serializer):
    predicted = serializers.CharField()
    observed = serializers.CharField()
    before = serializers.IntegerField()
    after = serializers.IntegerField()


class MovedShareSerializer(serializers.Serializer):
    name = serializers.CharField()
    before = serializers.FloatField(allow_null=True)
    after = serializers.FloatField(allow_null=True)


class MovedResultSerializer(serializers.Serializer):
    prediction_set = serializers.IntegerField()
    proteome = serializers.CharField()
    version = serializers.CharField()
    scheme = serializers.CharField()
    matrix_before = serializers.IntegerField(allow_null=True)
    matrix_after = serializers.IntegerField(allow_null=True)
    problem = serializers.CharField(allow_blank=True, help_text="Why there would be no numbers.")
    shares = MovedShareSerializer(many=True)


class ReviewSerializer(serializers.Serializer):
    decision = serializers.CharField(allow_null=True, help_text="What `moves` follow from: approve or retract.")
    supersedes = serializers.IntegerField(allow_null=True)
    changed_cells = ChangedCellSerializer(many=True)
    sets = serializers.IntegerField(help_text="How many prediction sets could be affected.")
    page = serializers.IntegerField()
    pages = serializers.IntegerField()
    moves = MovedResultSerializer(many=True)


class MatrixReviewViewSet(Base):
    queryset = ConfusionMatrix.objects.all()

    @extend_schema(parameters=[ReviewQuery], responses=ReviewSerializer)
    @action(detail=True)
    def review(self, request: Request, pk: str) -> Response:
        """How it differs from the matrix that it supersedes, and the results that would move if it were approved
        (a draft) or retracted (any other)."""
        number, query = self.get_object().pk, self.query(ReviewQuery)
        registry = load_registry(self.as_of)
        if not (row := registry.matrices.get(number)):
            raise Http404("The registry did not hold this matrix then.")
        sets = Paginator(sets_at_stake(row, self.as_of), SETS_PER_PAGE).get_page(query["page"])
        pair = row.supersedes_id and [registry.in_classes(number) for number in (row.supersedes_id, row.pk)]
        return Response(
            {
                "decision": DECISIONS.get(row.status),
                "supersedes": row.supersedes_id,
                "changed_cells": changed_cells(*pair) if pair else [],
                "sets": sets.paginator.count,
                "page": sets.number,
                "pages": sets.paginator.num_pages,
                "moves": moves(row, list(sets), as_of=self.as_of),
            }
        )
