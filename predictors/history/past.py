"""Reading rows that keep their history as they were at some moment."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, TypeVar

from django.core import serializers
from django.db.models import Model, QuerySet

from predictors.models import EarlierState, KeepsHistory

Row = TypeVar("Row", bound=KeepsHistory)


def rows_at(rows: QuerySet[Row], moment: datetime) -> dict[int, Row]:
    """The rows as they were, by id. The queryset's filters narrow only those that have not changed since."""
    found = {row.pk: row for row in rows.filter(created__lte=moment)}
    # Newest first, so that each row is left with the first state that ended after the moment.
    found |= {state.row: _restored(state) for state in _states(rows.model, moment).reverse()}
    return dict(sorted(found.items()))


def rows_then(rows: QuerySet[Row], moment: datetime | None) -> Iterable[Row]:
    """The rows as `rows_at` gives them or, with no moment, as they are."""
    return rows_at(rows, moment).values() if moment else rows


def as_it_was(row: Row, moment: datetime | None) -> Row:
    """A row with the fields that it had then. The rows that it names are today's."""
    state = _states(type(row), moment).filter(row=row.pk).first() if moment else None
    return _restored(state) if state else row


class Past:
    """Whole tables at one moment, in which the rows that a row names are of that moment too."""

    def __init__(self, moment: datetime) -> None:
        self.moment = moment
        self._tables: dict[type, dict[int, Any]] = {}

    def rows(self, model: type[Row]) -> list[Row]:
        """A table's rows, in the model's own order."""
        (order,) = model._meta.ordering or ()
        return sorted(self._table(model).values(), key=lambda row: getattr(row, str(order)))

    def _table(self, model: Any) -> dict[int, Any]:
        if model not in self._tables:
            lists = model._meta.many_to_many
            stored = model._base_manager.prefetch_related(*(field.name for field in lists))
            rows = self._tables[model] = rows_at(stored, self.moment)
            for field in (*model._meta.fields, *lists):
                if field.is_relation and issubclass(field.related_model, KeepsHistory):
                    named = self._table(field.related_model)
                    for row in rows.values():
                        if field.many_to_many:
                            set_list(row, field.name, [named[one.pk] for one in getattr(row, field.name).all()])
                        else:
                            setattr(row, field.name, named.get(getattr(row, field.attname)))
        return self._tables[model]


def set_list(row: Model, name: str, related: list[Any]) -> None:
    """Makes `row.name.all()` give these rows, as a prefetch would, and writes nothing."""
    vars(row).setdefault("_prefetched_objects_cache", {})[name] = related


def _states(model: type[KeepsHistory], moment: datetime) -> QuerySet[EarlierState]:
    return EarlierState.objects.filter(table=model._meta.label_lower, created__lte=moment, ended__gt=moment)


def _restored(state: EarlierState) -> Any:
    # A state may be from a release whose table had other fields.
    stored = [{"model": state.table, "pk": state.row, "fields": state.fields}]
    (read,) = serializers.deserialize("python", stored, ignorenonexistent=True)
    row, listed = read.object, read.m2m_data or {}
    for field in row._meta.many_to_many:
        set_list(row, field.name, [field.related_model(pk=pk) for pk in listed.get(field.name, ())])
    return row
