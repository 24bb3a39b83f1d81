"""What every request passes through before it reaches a view."""

import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core.files.uploadhandler import StopUpload, TemporaryFileUploadHandler
from django.db import DataError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.http.request import split_domain_port, validate_host
from django.template import loader
from django.utils.deprecation import MiddlewareMixin

from predictors.domain.documents import check_document
from predictors.domain.errors import InputError
from predictors.history.locking import DATABASE_FAULTS, was_locked_out

log = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponseBase]

# Room for a form's other fields, beside its files.
FORM_BYTES = 2**20
# The admin's and the charts' libraries need inline code and eval. Nothing may come from, or go to, another site.
CONTENT_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; object-src 'none'; base-uri 'self'; "
    "form-action 'self'"
)


def known_hosts(view: View) -> View:
    """Another site can point a name of its own at this server, but not an IP address, so those are always served."""
    machine = socket.gethostname().lower()
    short = machine.partition(".")[0]
    full_name = cache(lambda: socket.getfqdn().lower())

    def guarded(request: HttpRequest) -> HttpResponseBase:
        name, _ = split_domain_port(request.META.get("HTTP_HOST") or request.META["SERVER_NAME"])
        listed = name and validate_host(name, [*settings.HOST_NAMES, machine, short, f"{short}.local"])
        if listed or _ip(name.strip("[]")) or (name.startswith(f"{short}.") and name == full_name()):
            return view(request)
        advice = "add it to PROTCENSUS_HOSTS where the server is started, or use the server's IP address"
        return JsonResponse({"detail": f"protcensus does not answer to the name '{name}'; {advice}"}, status=400)

    return guarded


class Guards(MiddlewareMixin):
    """Refuses what no view could take, and explains the database's failures, to pages and REST calls alike."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # Before the body is read. Django never reads more than the length that a request states.
        limit, length = settings.UPLOAD_LIMITS["unpacked_bytes"], str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and int(length) > limit + FORM_BYTES:
            cause = f"the upload has {int(length):,} bytes, over the limit of {limit:,}"
            return JsonResponse({"detail": f"{cause}; send less at once, or raise PROTCENSUS_MAX_BYTES"}, status=413)
        try:
            check_document([request.path, dict(request.GET.lists())])
        except InputError as error:
            return JsonResponse({"detail": f"the address is not valid: {error}"}, status=400)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        # Django keeps most numbers that are out of range from the database, but not those that name a row.
        if isinstance(error, DataError) or (isinstance(error, OverflowError) and "SQLite" in str(error)):
            return JsonResponse({"detail": "a value is too large, or of a kind that cannot be stored"}, status=400)
        if not isinstance(error, DATABASE_FAULTS):
            return None
        log.warning("the database failed: %s", error)
        state = "is busy with another change" if was_locked_out(error) else "cannot be reached or is full"
        cause = f"the database {state}; try again shortly"
        if request.path.startswith("/api/"):
            return JsonResponse({"detail": cause}, status=503)
        return HttpResponse(loader.render_to_string("503.html", {"cause": cause}), status=503)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        # Django leaves a file that was cut short, as by a full disk, on that disk until the garbage is next collected.
        for handler in request.upload_handlers:
            with suppress(OSError):
                handler.upload_interrupted()
        response.setdefault("Content-Security-Policy", CONTENT_POLICY)
        return response


class MembersUploads(TemporaryFileUploadHandler):
    """A form is read before its view asks for a login, so without this a stranger could fill the disk."""

    chunk_size = 2**20  # gunicorn receives this much at a time, and copies what is left over at each smaller read
    received = 0

    def new_file(self, *arguments: Any, **options: Any) -> None:
        user = getattr(self.request, "user", None)
        if user and user.is_anonymous:
            raise StopUpload(connection_reset=True)
        super().new_file(*arguments, **options)

    def file_complete(self, file_size: int) -> Any:
        """A process may hold as few as 256 files open, so those past the first few are left to be opened by path."""
        upload: Any = super().file_complete(file_size)
        self.received += 1
        if self.received > 20:
            upload.file.file.close()
        return upload


def client_address(request: HttpRequest) -> str | None:
    """Each proxy appends the address that it was called from. Whatever comes before those, the caller wrote."""
    hops = [*request.META.get("HTTP_X_FORWARDED_FOR", "").split(","), request.META.get("REMOTE_ADDR", "")]
    return _ip(hops[-settings.PROXIES - 1 :][0].strip()) or _ip(hops[-1])


def _ip(text: str) -> str | None:
    with suppress(ValueError):
        return str(ip_address(text))
    return None
