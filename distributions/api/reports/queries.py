"""What each view can be asked. Its page in the admin takes the same parameters."""

from rest_framework import serializers as s

from distributions.api.sets import ResultQuery
from distributions.services.results.review import SETS_PER_PAGE
from distributions.stats.distances import METRICS
from predictors.api.base import AsOf


def method() -> s.CharField:
    return s.CharField(default="robust", help_text="raw, ratio, inverse, robust, or a plugin's.")


class OneClassQuery(AsOf):
    name = s.CharField(help_text="A class, such as Mitochondrion.")
    method = method()


class AcrossQuery(ResultQuery):
    method = method()


class DistancesQuery(AcrossQuery):
    metric = s.ChoiceField(list(METRICS), default="euclidean")


class ChangedCallsQuery(ResultQuery):
    a = s.CharField(help_text="A version's ref, or a result's id.")
    b = s.CharField(help_text="Another of the same kind.")


class ReviewQuery(AsOf):
    page = s.IntegerField(default=1, min_value=1, help_text=f"Each checks {SETS_PER_PAGE} prediction sets.")
