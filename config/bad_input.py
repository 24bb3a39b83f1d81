"""Values that no view could look up or store, refused in one place for the admin and REST alike."""

from django.db import DataError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from predictors.domain.documents import check_document
from predictors.domain.errors import InputError


class BadValues(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        try:
            check_document([request.path, dict(request.GET.lists())])
        except InputError as error:
            return JsonResponse({"detail": f"the address is not valid: {error}"}, status=400)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        # Django keeps most numbers that are out of range from the database, but not those that name a row.
        if isinstance(error, DataError) or (isinstance(error, OverflowError) and "SQLite" in str(error)):
            return JsonResponse({"detail": "a value is too large, or of a kind that cannot be stored"}, status=400)
        return None
