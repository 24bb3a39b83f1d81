"""Typed answers in REST: a view returns `Response(a_struct)` and declares `extend_schema(responses=TheStruct)`."""

from collections.abc import Callable
from typing import Any

import msgspec
from drf_spectacular.extensions import OpenApiSerializerExtension, OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentIdentity, ResolvedComponent
from rest_framework import serializers
from rest_framework.renderers import JSONRenderer
from rest_framework.utils.encoders import JSONEncoder

NULL = {"type": "null"}


class _Encoder(JSONEncoder):
    def default(self, obj: Any) -> Any:
        return msgspec.to_builtins(obj) if isinstance(obj, msgspec.Struct) else super().default(obj)


class StructRenderer(JSONRenderer):
    encoder_class = _Encoder


class StructSchema(OpenApiSerializerExtension):
    """Describes a Struct wherever drf-spectacular takes a serializer. Defining the class registers it."""

    target_class = "msgspec.Struct"
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        return self.target.__name__

    def get_identity(self, auto_schema: AutoSchema, direction: str) -> ComponentIdentity:
        return ComponentIdentity(self.target.__name__)

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
        return _registered(self.target, auto_schema)[1][self.target.__name__]


class StructField(serializers.Field):
    """Within a model's serializer, a value of a type such as `list[Note]`, or stored JSON of that shape.

    It is the row's attribute, or else what `find` makes of the row and the request's `as_of`.
    """

    def __init__(self, kind: Any, find: Callable[[Any, Any], object] | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.kind, self.find = kind, find

    def get_attribute(self, row: Any) -> Any:
        return self.find(row, self.context["view"].as_of) if self.find else super().get_attribute(row)

    def to_representation(self, value: Any) -> Any:
        return msgspec.to_builtins(value)


class StructFieldSchema(OpenApiSerializerFieldExtension):
    target_class = StructField

    def map_serializer_field(self, auto_schema: AutoSchema, direction: str) -> dict[str, Any]:
        return _registered(self.target.kind, auto_schema)[0]


def _registered(kind: Any, auto_schema: AutoSchema) -> tuple[dict[str, Any], dict[str, Any]]:
    """A type's schema, and by name those of the Structs in it, which become components of the document."""
    (own,), parts = _in_openapi(msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}"))
    for name, schema in parts.items():
        part = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, ComponentIdentity(name))
        auto_schema.registry.register_on_missing(part)
    return own, parts


def _in_openapi(schema: Any) -> Any:
    """A JSON Schema in the dialect of OpenAPI 3.0, which has `nullable` in place of a null type, and no tuples."""
    if isinstance(schema, list | tuple):
        return list(map(_in_openapi, schema))
    if not isinstance(schema, dict):
        return schema
    if NULL in schema.get("anyOf", ()):
        first, *others = kinds = [one for one in schema["anyOf"] if one != NULL]
        kind = {"anyOf": kinds} if others else {"allOf": kinds} if "$ref" in first else first
        schema = {key: value for key, value in schema.items() if key != "anyOf"} | kind | {"nullable": True}
    if members := schema.get("prefixItems"):
        schema = {key: value for key, value in schema.items() if key != "prefixItems"} | {"items": {"anyOf": members}}
    return {key: _in_openapi(value) for key, value in schema.items() if (key, value) != ("required", [])}
