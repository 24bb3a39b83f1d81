"""Results by their permanent ids."""

from typing import Any

from django.db.models import QuerySet
from django_filters import NumberFilter
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers

from distributions.analysis.answers import Numbers
from distributions.analysis.parts import is_part
from distributions.api.sets import ResultQuery
from distributions.models import Result
from distributions.services.reports.archive import result_archive
from distributions.services.reports.record import result_record
from distributions.services.results.selection import whole_sizes
from predictors.api.actions import get
from predictors.api.base import AsOf, NamingSerializer, Readable
from predictors.api.filters import filters
from predictors.api.structs import StructField


class ListedResultSerializer(NamingSerializer):
    summary = StructField(Numbers | None, help_text="Null while `problem` says why there are no numbers.")
    partial = serializers.BooleanField(source="is_partial", help_text="If so, these are not the proteome's shares.")  # type: ignore[assignment]

    class Meta:
        model = Result
        fields = [
            *("id", "proteome", "version", "scheme", "prediction_set", "matrix"),
            *("event", "created", "ended", "problem", "partial", "summary"),
        ]

    def to_representation(self, result: Result) -> dict[str, Any]:
        ended = result.ended_as_of(self.as_of)
        return super().to_representation(result) | ({} if ended else {"ended": None})


class ResultsQuery(AsOf):
    past = serializers.BooleanField(default=False, help_text="Also those that were no longer in force.")


@extend_schema_view(list=extend_schema(parameters=[ResultsQuery], description="The results in force, newest first."))
class ResultViewSet(Readable):
    queryset = Result.objects.select_related("proteome", "version", "scheme")
    serializer_class = ListedResultSerializer
    filterset_class = filters(Result, "proteome", "version", "predictor", "scheme", matrix=NumberFilter())
    retrieve = get(
        result_record, ResultQuery, "A result with its inputs and a methods paragraph. Its numbers never change."
    )
    archive = get(
        result_archive,
        AsOf,
        "The result with its inputs, checksums and a script that computes it again.",
        "application/zip",
    )

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        results: Any = super().filter_queryset(queryset)
        return results if self.detail or self.query(ResultsQuery)["past"] else results.in_force(self.as_of)

    def paginate_queryset(self, queryset: Any) -> Any:
        page: Any = super().paginate_queryset(queryset)
        largest = whole_sizes(self.as_of, proteome__in={result.proteome_id for result in page})
        for result in page:
            whole = (result.inputs and result.inputs.size) or largest.get(result.proteome_id, 0)
            result.is_partial = bool(result.summary) and is_part(result.summary.proteins, whole)
        return page
