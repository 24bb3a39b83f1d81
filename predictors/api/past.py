"""Listing and filtering rows as they were at `as_of`."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework import serializers

from predictors.api.base import Readable
from predictors.history.past import Past

LOOKUPS: dict[str, Callable[[str, str], bool]] = {
    "exact": operator.eq,
    "iexact": lambda value, asked: value.lower() == asked.lower(),
    "icontains": lambda value, asked: asked.lower() in value.lower(),
}


class StatusField(serializers.ChoiceField):
    def get_attribute(self, row: Any) -> str:
        return getattr(row, "status_then", row.status)


class ReadableWithHistory(Readable):
    """Entries as they are, or as they were at `as_of`."""

    # A `KeepsHistory` model's past rows are not in its table, so they are filtered here.

    def past_rows(self, past: Past) -> list[Any]:
        return past.rows(self.queryset.model)

    def filter_queryset(self, queryset: QuerySet) -> Any:
        current = super().filter_queryset(queryset)  # This also refuses a bad filter.
        if self.detail or not self.as_of:
            return current
        rows = self.past_rows(Past(self.as_of))
        filters = DjangoFilterBackend().get_filterset(self.request, queryset, self)
        filters.form.full_clean()
        for name, asked in filters.form.cleaned_data.items():
            if asked:
                path, matches = filters.filters[name].field_name, LOOKUPS[filters.filters[name].lookup_expr]
                rows = [row for row in rows if matches(_follow(row, path), asked)]
        return rows

    def get_object(self) -> Any:
        if not (self.as_of and self.action == "retrieve"):
            return super().get_object()
        for row in self.past_rows(Past(self.as_of)):
            if _follow(row, self.lookup_field) == self.kwargs[self.lookup_field]:
                return row
        raise Http404("The registry did not hold this then.")


def _follow(row: Any, path: str) -> str:
    return str(reduce(lambda found, name: found and getattr(found, name), path.split("__"), row) or "")
