"""Viewsets of rows that people add, edit and delete."""

from collections.abc import Mapping
from typing import Any

from rest_framework import mixins

from predictors.api.base import refuse_misspelt
from predictors.api.past import Remembering
from predictors.services.entries import delete_entry, save_entry


class Editable(mixins.CreateModelMixin, mixins.UpdateModelMixin, mixins.DestroyModelMixin, Remembering):
    """Writes through the services, so that each one is checked and logged and results follow it."""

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
        save_entry(instance, actor=self.actor, relations=relations)

    def perform_destroy(self, instance: Any) -> None:
        delete_entry(instance, actor=self.actor)
