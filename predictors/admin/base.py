"""What every admin page is built on. The pages of a model are in `model_admins`.

- Decorate a view with `@page` or `@row_page`. Return `render_page`, or `form_page` for a form that does one thing.
- A form that would overwrite rows names them in `form_page(about=...)`, and is refused if they change meanwhile.
- A plain Django form in a template: `{% include "admin/form.html" %}`, or `"admin/field.html" with field=form.name`.
- Classes for templates are listed at the top of static/protcensus/admin.css.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from functools import partial, wraps
from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from predictors.accounts.access import require
from predictors.admin.submissions import Rows, once, opened_at, unchanged
from predictors.domain.documents import check_document
from predictors.domain.errors import InputError
from predictors.models import Role, User

View = Callable[..., HttpResponseBase]
Crumbs = Sequence[tuple[str, str]]
REFUSALS = (InputError, ValidationError, PermissionDenied)

_pages: list[URLPattern] = []
admin.site.extra_urls = lambda: _pages  # type: ignore[attr-defined]


def actor(request: HttpRequest) -> User:
    return cast(User, request.user)


def allowed(request: HttpRequest, role: Role | None) -> bool:
    return role is not None and isinstance(request.user, User) and request.user.has_role(role)


def address(name: str, *arguments: Any, **query: Any) -> str:
    """The page "admin:`name`", with those of the `query` that are stated."""
    stated = urlencode({key: value for key, value in query.items() if value}, doseq=True)
    return reverse(f"admin:{name}", args=arguments) + (f"?{stated}" if stated else "")


def url_of(model: type[models.Model], pk: Any = None, **query: Any) -> str:
    """A row's page, or without `pk` the model's list, filtered by `query`."""
    name = f"{model._meta.app_label}_{model._meta.model_name}"
    return address(f"{name}_changelist", **query) if pk is None else address(f"{name}_change", pk, **query)


def crumbs_to(row: models.Model) -> Crumbs:
    """The way to a row's page, through its model's list."""
    plural = capfirst(str(row._meta.verbose_name_plural))
    return [(plural, url_of(type(row))), (getattr(row, "name", str(row)), url_of(type(row), row.pk))]


def row_id(text: str) -> int:
    """The id in an address, where Django's admin lets any text through."""
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise Http404(f"There is nothing with the id '{text}'.")
    return int(text)


def link(url: str, text: object) -> SafeString:
    return format_html('<a class="pc-link" href="{}">{}</a>', url, text)


def badge(status: str) -> SafeString:
    """A status, coloured by its word: done, failed, draft and so on."""
    return format_html('<span class="pc-badge" data-status="{0}">{0}</span>', status)


def utc(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def cause_of(error: Exception) -> str:
    text = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
    starts_with_file = isinstance(error, InputError) and error.file
    return text if starts_with_file else text[:1].upper() + text[1:]


def add_refusal(form: forms.BaseForm, error: Exception) -> None:
    """Shows a refusal on the form, beside the field that it is about if the form has that field."""
    if hasattr(error, "error_dict"):
        for name, causes in error.error_dict.items():
            form.add_error(name if name in form.fields else None, causes)
    else:
        form.add_error(None, cause_of(error))


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Ends the block if a service refuses, and shows the cause on the validated form."""
    try:
        yield
    except REFUSALS as error:
        add_refusal(form, error)


def page(route: str, name: str, role: Role = Role.VIEWER, *, writes: bool = True) -> Callable[[View], View]:
    """Serves a view at /admin/`route` as "admin:`name`", ahead of the models' own pages.

    One whose form never `writes` takes it as often as it is sent.
    """

    def register(view: View) -> View:
        @wraps(view)
        def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            require(actor(request), role, "do this")
            return view(request, *args, **kwargs)

        _pages.append(path(route, admin.site.admin_view(explained(checked, writes)), name=name))
        return view

    return register


def row_page(rows: Any, path: str, name: str, role: Role = Role.VIEWER) -> Callable[[View], View]:
    """A `page` at `path` below that of one of these rows, which are a model or a query. The view gets the row."""
    meta = (rows.model if isinstance(rows, models.QuerySet) else rows)._meta

    def register(view: View) -> View:
        @page(f"{meta.app_label}/{meta.model_name}/<int:pk>/{path}/", name, role)
        def with_row(request: HttpRequest, pk: int, **more: Any) -> HttpResponseBase:
            return view(request, get_object_or_404(rows, pk=pk), **more)

        return view

    return register


def explained(view: View, writes: bool = True) -> Callable[..., Any]:
    """The view, with its forms taking effect once, and a page that gives the cause of any refusal."""

    @wraps(view)
    def explaining(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        answer = partial(view, request, *args, **kwargs)
        try:
            check_document(dict(request.POST.lists()))
            return once(request, answer) if writes else answer()
        except PermissionDenied as error:
            title, cause, status = "Not allowed", cause_of(error) or "Your role does not allow this.", 403
        except Http404 as error:
            title, cause, status = "Not found", cause_of(error), 404
        except (InputError, ValidationError) as error:
            title, cause, status = "That did not work", cause_of(error), getattr(error, "http_status", 400)
        return render_page(request, "admin/refused.html", title, {"cause": cause}, status=status)

    return explaining


def render_page(
    request: HttpRequest,
    template: str,
    title: str,
    context: Mapping[str, Any] | None = None,
    *,
    crumbs: Crumbs = (),
    status: int = 200,
) -> TemplateResponse:
    """Renders a template that extends "admin/page.html". `crumbs` are the (text, address) of the pages above it."""
    # Unfold renders the header with nothing but the request.
    request.crumbs = crumbs  # type: ignore[attr-defined]
    request.current_app = admin.site.name
    roles = {"is_contributor": allowed(request, Role.CONTRIBUTOR), "is_curator": allowed(request, Role.CURATOR)}
    context = admin.site.each_context(request) | roles | {"title": title, **(context or {})}
    return TemplateResponse(request, template, context, status=status)


def bound(form: type[forms.Form], request: HttpRequest, **options: Any) -> Any:
    """The form with what was posted, or else with first values from the query string."""
    if request.method == "POST":
        return form(request.POST, request.FILES, **options)
    return form(**options | {"initial": options.get("initial", {}) | request.GET.dict()})


def form_page(
    request: HttpRequest,
    title: str,
    service: Callable[..., models.Model | str | None],
    form: forms.BaseForm | type[forms.Form] = forms.Form,
    *,
    crumbs: Crumbs = (),
    done: str = "",
    bar: str = "",
    about: Rows | None = None,
    template: str = "admin/form_page.html",
    **context: Any,
) -> HttpResponse:
    """A page with one form, whose valid values go to `service` with the `actor`. `context` has its `button`'s text.

    It says `done` at the address, or on the page of the row, that the service returns, or else on the page `back`.
    `bar` says why it cannot be done now. The form then does not open, and one that is sent is left to the service.
    With rows that it is `about`, the service runs under the write lock, if they are as when the form was opened.
    """
    if bar and request.method != "POST":
        raise InputError(bar)
    form = form if isinstance(form, forms.BaseForm) else bound(form, request)
    back = context.setdefault("back", crumbs[-1][1] if crumbs else address("index"))
    if form.is_valid():
        with refusals_on(form):
            with nullcontext() if about is None else unchanged(request, about):
                made = service(**form.cleaned_data, actor=actor(request))
            if done:
                messages.success(request, done)
            return redirect(url_of(type(made), made.pk) if isinstance(made, models.Model) else made or back)
    opened = "" if about is None else opened_at(request, about)
    return render_page(request, template, title, {"form": form, "opened": opened, **context}, crumbs=crumbs)
