"""What every admin page is built on. Permissions come from roles, and every write goes through a service.

- A model that people edit: subclass `RoleAdmin`, and override `save` and `remove` if it has services of its own.
- A model that they only read: `ReadOnlyAdmin`. With a method `show(request, pk)`, that is a row's page.
- Any other page: decorate a view with `@page`, and return `render_page`, or `form_page` for a form that does one thing.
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
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString
from django.utils.text import capfirst
from unfold.admin import ModelAdmin

from predictors.accounts.access import require
from predictors.admin.submissions import Rows, deleted_with, once, opened_at, unchanged
from predictors.domain.documents import check_document
from predictors.domain.errors import InputError
from predictors.models import Role, User
from predictors.services.entries import delete_entry, rows_listing, save_entry

View = Callable[..., HttpResponseBase]
Crumbs = Sequence[tuple[str, str]]
REFUSALS = (InputError, ValidationError, PermissionDenied)

_pages: list[URLPattern] = []
admin.site.extra_urls = lambda: _pages  # type: ignore[attr-defined]


def actor(request: HttpRequest) -> User:
    return cast(User, request.user)


def allowed(request: HttpRequest, role: Role) -> bool:
    return isinstance(request.user, User) and request.user.has_role(role)


def url_of(model: type[models.Model], pk: Any = None, **query: Any) -> str:
    """A row's page, or without `pk` the model's list, filtered by `query`."""
    name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
    address = reverse(f"{name}_changelist") if pk is None else reverse(f"{name}_change", args=[pk])
    return f"{address}?{urlencode(query)}" if query else address


def row_id(text: str) -> int:
    """The id in an address, where Django's admin lets any text through."""
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise Http404(f"There is nothing with the id '{text}'.")
    return int(text)


def link(address: str, text: object) -> SafeString:
    return format_html('<a class="pc-link" href="{}">{}</a>', address, text)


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
    form: forms.BaseForm,
    act: Callable[..., str],
    *,
    button: str,
    intro: str = "",
    done: str = "",
    crumbs: Crumbs = (),
    template: str = "admin/form_page.html",
    context: Mapping[str, Any] | None = None,
    about: Rows | None = None,
) -> HttpResponse:
    """A page with one form. `act` gets its valid values as keywords, and returns where to go and say `done`.

    With rows that it is `about`, `act` runs under the write lock, and only if they are as when the form was opened.
    """
    if form.is_valid():
        with refusals_on(form):
            with nullcontext() if about is None else unchanged(request, about):
                address = act(**form.cleaned_data)
            if done:
                messages.success(request, done)
            return redirect(address)
    opened = "" if about is None else opened_at(request, about)
    shown = {
        "form": form,
        "button": button,
        "intro": intro,
        "back": _above(crumbs),
        "opened": opened,
        **(context or {}),
    }
    return render_page(request, template, title, shown, crumbs=crumbs)


def confirm_page(
    request: HttpRequest,
    title: str,
    service: Callable[..., object],
    form: type[forms.Form] = forms.Form,
    *,
    crumbs: Crumbs = (),
    **options: Any,
) -> HttpResponse:
    """A `form_page` that calls a service with the form's values and the `actor`, and leads back to the page above."""

    def act(**values: Any) -> str:
        service(**values, actor=actor(request))
        return _above(crumbs)

    return form_page(request, title, bound(form, request), act, crumbs=crumbs, **options)


def _above(crumbs: Crumbs) -> str:
    return crumbs[-1][1] if crumbs else reverse("admin:index")


class RoleAdmin(ModelAdmin):
    """A model's pages.

    As in REST, viewers read, contributors add, and curators edit and delete. A role of None means nobody.
    """

    view_role: Role | None = Role.VIEWER
    add_role: Role | None = Role.CONTRIBUTOR
    change_role: Role | None = Role.CURATOR
    delete_role: Role | None = Role.CURATOR
    # Django's bulk delete would go round the services.
    actions = None
    list_per_page = 50
    show_add_link = False  # Lists have a button in words instead.
    list_before_template = "admin/list_intro.html"
    change_form_after_template = "admin/change_form_end.html"
    intro = ""  # What the list holds, in a sentence.
    list_title = ""  # In place of the model's name.

    def save(self, row: Any, relations: Mapping[str, Any], user: User, reason: str) -> None:
        """Saves a row through its service. `relations` holds the form's many-to-many values."""
        save_entry(row, actor=user, relations=relations, reason=reason)

    def remove(self, row: Any, user: User) -> None:
        delete_entry(row, actor=user)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.view_role is not None and allowed(request, self.view_role)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.add_role is not None and allowed(request, self.add_role)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.change_role is not None and allowed(request, self.change_role)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.delete_role is not None and allowed(request, self.delete_role)

    def get_urls(self) -> list[URLPattern]:
        patterns = super().get_urls()
        for pattern in patterns:
            pattern.callback = explained(pattern.callback)
        return patterns

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        request.heading = self.list_title  # type: ignore[attr-defined]
        title = self.list_title or capfirst(self.opts.verbose_name_plural)
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        request.heading = f"Add {self.opts.verbose_name}"  # type: ignore[attr-defined]
        return super().add_view(request, *args, **kwargs)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        if not hasattr(self, "show"):
            return super().change_view(request, object_id, *args, **kwargs)
        if not self.has_view_permission(request):
            raise PermissionDenied
        return self.show(request, row_id(object_id))

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except REFUSALS as error:
            # The attempt was rolled back. On a second pass the form fails with this cause and keeps what was typed.
            request.refusal = error  # type: ignore[attr-defined]
            return super().changeform_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> type[forms.ModelForm]:
        form = super().get_form(request, *args, **kwargs)
        if not (refusal := getattr(request, "refusal", None)):
            return form

        def full_clean(self: forms.ModelForm) -> None:
            form.full_clean(self)
            if self.is_bound:
                add_refusal(self, refusal)

        return type(form.__name__, (form,), {"full_clean": full_clean})

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        if (row := kwargs.get("obj")) and self.has_change_permission(request, row):
            context["opened"] = opened_at(request, row)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: forms.ModelForm, change: bool) -> None:
        names = [field.name for field in self.opts.many_to_many if field.name in form.cleaned_data]
        reason = request.POST.get("reason", "").strip()
        with unchanged(request, obj):
            self.save(obj, {name: form.cleaned_data[name] for name in names}, actor(request), reason)

    def save_related(self, *args: Any) -> None:
        """Does nothing: `save` has set the lists, so that one event covers the whole edit."""

    def render_delete_form(self, request: HttpRequest, context: Any) -> HttpResponse:
        context["opened"] = opened_at(request, deleted_with(context["object"]))
        return super().render_delete_form(request, context)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        with unchanged(request, deleted_with(obj)):
            self.remove(obj, actor(request))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, ...]:
        """What a deletion takes and what forbids it. Whoever may delete a row may delete what belongs to it."""
        deleted, counts, _, protected = super().get_deleted_objects(objs, request)
        listing = [f"{capfirst(one._meta.verbose_name)}: {one}" for row in objs for one in rows_listing(row)]
        return deleted, counts, set(), [*protected, *sorted(listing)]

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        subject = urlencode({"subject_type": self.opts.model_name, "subject_id": object_id})
        return redirect(f"{reverse('admin:predictors_event_changelist')}?{subject}")

    def _leave_logging_to_services(self, *args: Any) -> None:
        pass

    log_addition = log_change = log_deletions = _leave_logging_to_services


class ReadOnlyAdmin(RoleAdmin):
    add_role: Role | None = None
    change_role: Role | None = None
    delete_role: Role | None = None
