"""A viewset's calls that only pass their checked input to a service."""

from collections.abc import Callable
from inspect import signature
from typing import Any, get_args

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from predictors.api.base import AsOf


class Call:
    """Becomes a documented call, named as the attribute that holds it. `options` are those of DRF's `action`."""

    def __init__(self, answer: Callable[[Any], object], text: str, schema: dict[str, Any], **options: Any) -> None:
        self.answer, self.text, self.schema, self.options = answer, text, schema, options

    def __set_name__(self, viewset: type, name: str) -> None:
        def call(view: Any, request: Request, **_: str) -> HttpResponseBase:
            found = self.answer(view)
            return found if isinstance(found, HttpResponseBase) else Response(found)

        call.__name__, call.__doc__ = name, self.text
        routed = call if name in ("list", "retrieve", "create") else action(detail=True, **self.options)(call)
        setattr(viewset, name, extend_schema(**self.schema)(routed))


def get(service: Callable[..., Any], query: type[Serializer], text: str, kind: Any = None, **options: Any) -> Any:
    """Answers with `service(row, **query)`, of the type that it declares.

    For a file, `kind` is its media type. For a list, it is the Struct whose one field holds it.
    """

    def answer(view: Any) -> object:
        found = service(view.get_object(), **view.query(query))
        return kind(found) if isinstance(found, list) else found

    responses = {(200, kind): str if kind == "text/csv" else bytes} if isinstance(kind, str) else kind
    schema = {"parameters": [query], "responses": responses or signature(service).return_annotation}
    return Call(answer, text, schema, **options)


def paged(service: Callable[..., Any], text: str) -> Call:
    """Answers with a page of the list that `service(as_of)` gives."""

    def answer(view: Any) -> object:
        return view.get_paginated_response(view.paginate_queryset(service(view.as_of)))

    (item,) = get_args(signature(service).return_annotation)
    return Call(answer, text, {"parameters": [AsOf], "responses": item})


def post(service: Callable[..., Any], body: type[Serializer], text: str, **options: Any) -> Call:
    """Answers with `service(row, actor=actor, **body)` or, if that returns nothing, with the row as it then is."""

    def answer(view: Any) -> object:
        found = service(view.get_object(), actor=view.actor, **view.body(body))
        return found or view.get_serializer(view.get_object()).data

    schema = {"request": body, "responses": signature(service).return_annotation or empty}
    return Call(answer, text, schema, methods=["post"], **options)
