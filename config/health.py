"""Whether the service works. These need no login, and so tell nothing but that: the causes go to the log."""

import logging
from collections.abc import Callable

from django.core.files.storage import default_storage
from django.http import HttpRequest, JsonResponse

from config.celery import app
from distributions.queue.sweeper import living_workers
from predictors.models import WriteLock

log = logging.getLogger(__name__)


def healthz(request: HttpRequest, **further: Callable[[], object]) -> JsonResponse:
    """Uploads need only the database and storage: they wait in the job table for a broker and a worker."""
    probes = {"database": WriteLock.objects.exists, "storage": _storage, **further}
    parts = dict.fromkeys(probes, "ok")
    for name, probe in probes.items():
        try:
            probe()
        except Exception as error:
            log.warning("not ready: %s: %s", name, error)
            parts[name] = "down"
    well = "down" not in parts.values()
    return JsonResponse({"status": "ok" if well else "down", **parts}, status=200 if well else 503)


def readyz(request: HttpRequest) -> JsonResponse:
    return healthz(request, broker=_broker, workers=_workers)


def _storage() -> None:
    default_storage.probe()  # type: ignore[attr-defined]


def _broker() -> None:
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)


def _workers() -> None:
    if not living_workers().exists():
        raise LookupError("none is running")
