"""One shape for every error: `detail` gives the cause, and `fields` the cause per field where there is one."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_errors
from rest_framework import exceptions, views
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error

from predictors.domain.errors import InputError

log = logging.getLogger(__name__)

ERROR = {
    "type": "object",
    "properties": {"detail": {"type": "string"}, "fields": {"type": "object"}},
    "required": ["detail"],
}
STATUSES = {
    "400": "Bad input.",
    "401": "No or bad credentials.",
    "403": "Too small a role.",
    "404": "There is no such thing, or there was none at `as_of`.",
    "409": "There are no numbers yet, as with an unmapped label.",
}


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, error.http_status)
    if isinstance(error, django_errors.TooManyFilesSent):
        return Response({"detail": "a request takes at most 1,000 files; send more as a zip or tar.gz archive"}, 400)
    if isinstance(error, django_errors.SuspiciousOperation):
        return Response({"detail": str(error)}, 400)
    if isinstance(error, django_errors.ValidationError | exceptions.ValidationError):
        fields = as_serializer_error(error)
        return Response({"detail": " ".join(causes_in(fields)), "fields": fields}, 400)
    if isinstance(error, OSError):
        log.exception("could not store or read a file")
        return Response({"detail": f"the server could not store or read a file: {error.strerror or error}"}, 507)
    return views.exception_handler(error, context)


def causes_in(errors: Any, place: str = "") -> Iterator[str]:
    if isinstance(errors, dict):
        for field, inner in errors.items():
            yield from causes_in(inner, place if field in ("non_field_errors", "__all__") else f"{place}{field}: ")
    elif isinstance(errors, list):
        for inner in errors:
            yield from causes_in(inner, place)
    else:
        yield f"{place}{errors}"


def document_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Adds the errors to every call of the OpenAPI schema."""
    result["components"]["schemas"]["Error"] = ERROR
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            for status, description in STATUSES.items():
                operation["responses"].setdefault(status, {"description": description, "content": content})
    return result
