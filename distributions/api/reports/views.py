"""Proteomes and predictors over time, and side by side."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from msgspec import Struct, structs
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from distributions.api.reports.queries import AcrossQuery, ChangedCallsQuery, DistancesQuery, OneClassQuery, ReviewQuery
from distributions.api.sets import ResultQuery
from distributions.models import Proteome
from distributions.services.labels import sheets
from distributions.services.reports.across import across_proteomes, versions_in_use
from distributions.services.reports.changed_calls import ChangedCalls, changed_calls
from distributions.services.reports.one_class import one_class
from distributions.services.reports.performance import (
    Leaderboard,
    MeasuredMatrix,
    leaderboard,
    leaderboards,
    predictor_performance,
)
from distributions.services.reports.timeline import timeline
from distributions.services.results.best import BestHistory
from distributions.services.results.best_of_results import best_history
from distributions.services.results.review import review
from distributions.services.results.selection import Question, questions
from predictors.api.actions import get, paged
from predictors.api.base import AsOf, Base
from predictors.models import ConfusionMatrix, Predictor, Version

PAGING = [OpenApiParameter("page", int), OpenApiParameter("page_size", int)]


class Questions(Struct):
    schemes: list[Question]


class PredictorPerformance(Struct):
    matrices: list[MeasuredMatrix]


class ChangedProtein(Struct):
    id: str
    a: str
    b: str


class ChangedCallsPage(ChangedCalls):
    """The totals, with one page of the `proteins` whose class changed."""

    proteins: list[ChangedProtein]
    next: str | None


class ProteomeReportViewSet(Base):
    queryset = Proteome.objects.all()
    lookup_field = "slug"
    schemes = get(
        questions, AsOf, "The schemes in which it can be compared, each with the versions that answer it.", Questions
    )
    best = get(best_history, ResultQuery, "Every best estimate that the proteome has had, oldest first.", BestHistory)
    forecast = get(
        sheets.forecast, ResultQuery, "How wide the intervals would be after 50, 100, 200 and 400 more checks."
    )
    timeline = get(
        timeline, DistancesQuery, "Shares and distances after each of the last changes, with its cause and author."
    )
    one_class = get(
        one_class,
        OneClassQuery,
        "One class's share by every tool that can speak to it, whatever its scheme.",
        url_path="class",
    )

    @extend_schema(parameters=[ChangedCallsQuery, *PAGING], responses=ChangedCallsPage)
    @action(detail=True, url_path="changed-calls")
    def changed_calls(self, request: Request, slug: str) -> Response:
        """The proteins that two versions, or two results, put in different classes."""
        totals, rows = changed_calls(self.get_object(), **self.query(ChangedCallsQuery))
        page: Any = self.paginate_queryset(rows)
        following = self.get_paginated_response([]).data["next"]
        proteins = [ChangedProtein(*row) for row in page]
        return Response(ChangedCallsPage(**structs.asdict(totals), proteins=proteins, next=following))


class PredictorReportViewSet(Base):
    queryset = Predictor.objects.all()
    lookup_field = "slug"
    performance = get(
        predictor_performance,
        AsOf,
        "Every figure of each of its matrices, from the oldest version to the newest.",
        PredictorPerformance,
    )


class MatrixReviewViewSet(Base):
    queryset = ConfusionMatrix.objects.all()
    review = get(
        review,
        ReviewQuery,
        "How it differs from the matrix that it supersedes, and the results that would move if it were approved\n"
        "(a draft) or retracted (any other).",
    )


class LeaderboardViewSet(Base):
    queryset = ConfusionMatrix.objects.all()
    filter_backends = []
    list = paged(leaderboards, "The benchmarks that have approved matrices.")
    retrieve = get(
        lambda matrix, **query: leaderboard(matrix.pk, **query),
        AsOf,
        "The approved matrices on the same benchmark as this matrix, the most accurate first.",
        Leaderboard,
    )


class AcrossProteomesViewSet(Base):
    queryset = Version.objects.all()
    filter_backends = []
    lookup_field = "ref"
    list = paged(versions_in_use, "The versions that have results, each with the number of its proteomes.")
    retrieve = get(across_proteomes, AcrossQuery, "One version's shares on every proteome, and their clusters.")
