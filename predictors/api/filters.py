"""What a list can be narrowed by."""

from typing import Any

from django.db.models import QuerySet
from django_filters import CharFilter, ChoiceFilter, Filter, FilterSet

# As everywhere in REST, these rows go by their slug or ref.
PATHS = {
    "proteome": "proteome__slug",
    "version": "version__ref",
    "predictor": "version__predictor__slug",
    "scheme": "scheme__slug",
}


def filters(model: Any, *names: str, **others: str | Filter) -> type[FilterSet]:
    """Filters by these `PATHS` or fields of the model, and by `others`: each the path to a text, or a filter."""
    given = {name: PATHS[name] for name in names if name in PATHS} | others
    declared = {name: CharFilter(one) if isinstance(one, str) else one for name, one in given.items()}
    meta = type("Meta", (), {"model": model, "fields": [name for name in names if name not in PATHS]})
    return type("Filters", (FilterSet,), {**declared, "Meta": meta})


class StatusFilter(ChoiceFilter):
    def filter(self, rows: QuerySet, value: str) -> QuerySet:
        dated = value and "status_then" in rows.query.annotations
        return rows.filter(status_then=value) if dated else super().filter(rows, value)
