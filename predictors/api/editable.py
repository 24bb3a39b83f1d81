"""Viewsets of rows that people add, edit and delete."""

from collections.abc import Mapping
from typing import Any

from rest_framework import mixins
from rest_framework.request import Request
from rest_framework.response import Response

from predictors.api.base import OptionalReason, refuse_misspelt
from predictors.api.past import ReadableWithHistory
from predictors.history.locking import writing
from predictors.services.entries import delete_entry, save_entry


class Editable(mixins.CreateModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, ReadableWithHistory):
    """Entries that people add, edit and delete. Each change is checked and logged, and results follow it."""

    reason = ""

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        # The row is read under the lock, so that saving it cannot undo an edit beside this one. The body comes first.
        self.reason = self.body(OptionalReason).get("reason", "")
        with writing():
            return super().update(request, *args, **kwargs)

    def perform_create(self, serializer: Any) -> None:
        self.perform_update(serializer)

    def perform_update(self, serializer: Any) -> None:
        refuse_misspelt(serializer)
        model, values = serializer.Meta.model, dict(serializer.validated_data)
        relations = {field.name: values.pop(field.name) for field in model._meta.many_to_many if field.name in values}
        serializer.instance = serializer.instance or model()
        for name, value in values.items():
            setattr(serializer.instance, name, value)
        self.save(serializer.instance, relations)

    def save(self, instance: Any, relations: Mapping[str, Any]) -> None:
        save_entry(instance, actor=self.actor, relations=relations, reason=self.reason)

    def perform_destroy(self, instance: Any) -> None:
        delete_entry(instance, actor=self.actor)
