"""Guards for every form of the admin: it takes effect once, and only on what its sender saw."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.admin.utils import NestedObjects
from django.core import serializers
from django.db import router
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from predictors.domain.errors import InputError
from predictors.history.locking import writing
from predictors.models import SentForm

Rows = Model | QuerySet[Any] | list[QuerySet[Any]]
WAIT_SECONDS = 30


class StaleForm(InputError):
    http_status = 409


def state_of(about: Rows) -> str:
    """A digest of what the database holds of these rows now. A form carries it in its field `opened`."""
    if isinstance(about, list):
        return _digest("state", " ".join(map(state_of, about)))
    rows = type(about)._base_manager.filter(pk=about.pk) if isinstance(about, Model) else about.all()
    # Logging in changes nothing that a form could undo.
    fields = [field.name for field in rows.model._meta.get_fields() if field.name != "last_login"]
    return _digest("state", serializers.serialize("json", rows.order_by("pk"), fields=fields))


def deleted_with(row: Model) -> Rows:
    """A row, and all that its deletion would take."""
    found = NestedObjects(using=router.db_for_write(type(row)))
    found.collect([row])
    kinds = sorted(found.data, key=lambda model: model._meta.label)
    return [model._base_manager.filter(pk__in=[one.pk for one in found.data[model]]) for model in kinds]


def opened_at(request: HttpRequest, about: Rows) -> str:
    """The value of a form's field `opened`. A form that comes back with errors keeps the one that it had."""
    return request.POST.get("opened") or state_of(about)


def check_unchanged(request: HttpRequest, about: Rows) -> None:
    """Refuses a form that was opened before these rows last changed."""
    if "opened" in request.POST and request.POST["opened"] != state_of(about):
        raise StaleForm(
            "nothing was saved, because this was changed after you opened the form. Open it again to see how it stands"
        )


@contextmanager
def unchanged(request: HttpRequest, about: Rows) -> Iterator[None]:
    """Holds the write lock, once `check_unchanged` has passed under it."""
    with writing():
        check_unchanged(request, about)
        yield


def submission_key(request: HttpRequest) -> str | None:
    """A key that a form keeps if it is sent again unchanged. Each showing of a form has a CSRF token of its own."""
    if request.method != "POST" or not request.user.is_authenticated or "csrfmiddlewaretoken" not in request.POST:
        return None
    files = [(file.name, file.size) for _, chosen in request.FILES.lists() for file in chosen]
    return _digest("form", repr([request.user.pk, request.get_full_path(), sorted(request.POST.lists()), files]))


def once(request: HttpRequest, view: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    """Runs a view, unless this very form was accepted before. Then it leads where that one led."""
    if not (key := submission_key(request)):
        return view()
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        sent, first = SentForm.objects.get_or_create(key=key)
        if first:
            break
        if sent.led_to:
            messages.info(request, "The form was sent twice, and took effect once.")
            return HttpResponseRedirect(sent.led_to)
        if time.monotonic() > deadline:
            raise StaleForm("this form was sent before, and may still be being saved. Check before you send it anew")
        time.sleep(0.1)
    try:
        response = view()
        # Only an accepted form leads on. One that is shown again may be sent again.
        sent.led_to = response.get("Location") or ""
    finally:
        if sent.led_to:
            sent.save()
            SentForm.objects.filter(at__lt=timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
        else:
            sent.delete()
    return response


def _digest(purpose: str, text: str) -> str:
    # Keyed, because rows and forms may hold passwords.
    return salted_hmac(f"protcensus.{purpose}", text, algorithm="sha256").hexdigest()
