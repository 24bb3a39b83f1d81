"""What approving or retracting a matrix would change."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.services.results.review import SETS_PER_PAGE, Review, review
from predictors.api.base import AsOf, Base
from predictors.models import ConfusionMatrix


class ReviewQuery(AsOf):
    page = serializers.IntegerField(default=1, min_value=1, help_text=f"Each checks {SETS_PER_PAGE} prediction sets.")


class MatrixReviewViewSet(Base):
    queryset = ConfusionMatrix.objects.all()

    @extend_schema(parameters=[ReviewQuery], responses=Review)
    @action(detail=True)
    def review(self, request: Request, pk: str) -> Response:
        """How it differs from the matrix that it supersedes, and the results that would move if it were approved
        (a draft) or retracted (any other)."""
        return Response(review(self.get_object().pk, **self.query(ReviewQuery)))
