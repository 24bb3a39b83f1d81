"""Whether the service works. These need no login, and so tell nothing but that."""

from django.db import Error
from django.http import HttpRequest, JsonResponse

from predictors.models import Ledger


def healthz(request: HttpRequest) -> JsonResponse:
    """Uploads need only the database and storage: they wait in the job table for a broker and a worker."""
    try:
        Ledger.objects.exists()
    except Error:
        return JsonResponse({"status": "the database cannot be reached"}, status=503)
    return JsonResponse({"status": "ok"})
