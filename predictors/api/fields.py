"""Fields that refuse bad input briefly. Lists and maps stop at their first bad item, of perhaps 200,000."""

from collections.abc import Iterable, Iterator
from typing import Any

from rest_framework import serializers

MAX_ID = 2**63 - 1  # SQLite cannot even look a larger one up


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=MAX_ID, **options)


class Items(serializers.ListField):
    def run_child_validation(self, data: Any) -> list[Any]:
        return [value for _, value in _checked(self.child, enumerate(data))]


class ItemsByName(serializers.DictField):
    def run_child_validation(self, data: Any) -> dict[str, Any]:
        return dict(_checked(self.child, ((str(key), value) for key, value in data.items())))


def _checked(child: serializers.Field, items: Iterable[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
    for key, value in items:
        try:
            yield key, child.run_validation(value)
        except serializers.ValidationError as error:
            raise serializers.ValidationError({str(key)[:80]: error.detail}) from None
