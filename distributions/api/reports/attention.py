"""What is waiting for a person."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.models import Upload
from distributions.services.attention import Attention, attention
from distributions.services.uploads.failures import dismiss_failure
from predictors.api.base import AsOf, Base
from predictors.api.fields import id_field


class AttentionQuery(AsOf):
    limit = serializers.IntegerField(default=100, min_value=0, max_value=10_000)


class DismissalSerializer(serializers.Serializer):
    upload = id_field()


class AttentionViewSet(Base):
    pagination_class = None
    filter_backends = ()

    @extend_schema(parameters=[AttentionQuery], responses=extend_schema_serializer(many=False)(Attention))
    def list(self, request: Request) -> Response:
        """A `count` and the `first` few of each kind of thing that is waiting."""
        return Response(attention(**self.query(AttentionQuery)))

    @extend_schema(request=DismissalSerializer, responses={204: None})
    @action(detail=False, methods=["post"])
    def dismiss(self, request: Request) -> Response:
        """Takes a failed upload off the list."""
        dismiss_failure(get_object_or_404(Upload, pk=self.body(DismissalSerializer)["upload"]), actor=self.actor)
        return Response(status=204)
