"""What is waiting for a person."""

from dataclasses import asdict

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.models import Upload
from distributions.services.attention import attention
from distributions.services.uploads.failures import dismiss_failure
from predictors.api.base import AsOf, Base


class AttentionQuery(AsOf):
    limit = serializers.IntegerField(default=100, min_value=0, max_value=10_000)


class QueueSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    first = serializers.ListField(child=serializers.DictField())


@extend_schema_serializer(many=False)
class AttentionSerializer(serializers.Serializer):
    drafts = QueueSerializer()
    doubts = QueueSerializer(help_text="Benchmarks, validations and ensembles whose inputs no longer stand.")
    outdated_pins = QueueSerializer(help_text="Pins of matrices that have been corrected since.")
    failed_uploads = QueueSerializer()
    misread_sets = QueueSerializer(help_text="Those with a file that an earlier release took and this one refuses.")
    unmapped_labels = QueueSerializer()
    other_problems = QueueSerializer()
    need_organism = QueueSerializer()
    need_matrix = QueueSerializer()


class DismissalSerializer(serializers.Serializer):
    upload = serializers.IntegerField(min_value=1, max_value=2**62)


class AttentionViewSet(Base):
    pagination_class = None
    filter_backends = ()

    @extend_schema(parameters=[AttentionQuery], responses=AttentionSerializer)
    def list(self, request: Request) -> Response:
        """A `count` and the `first` few of each kind of thing that is waiting."""
        return Response({name: asdict(queue) for name, queue in attention(**self.query(AttentionQuery)).items()})

    @extend_schema(request=DismissalSerializer, responses={204: None})
    @action(detail=False, methods=["post"])
    def dismiss(self, request: Request) -> Response:
        """Takes a failed upload off the list."""
        dismiss_failure(get_object_or_404(Upload, pk=self.body(DismissalSerializer)["upload"]), actor=self.actor)
        return Response(status=204)
