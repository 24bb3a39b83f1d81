"""The pages of a model. Permissions come from roles, and every write goes through a service.

- A model that people edit: subclass `RoleAdmin`, and override `save` if it has a service of its own.
- A model that they only read: `ReadOnlyAdmin`. With a method `show(request, row)`, that is a row's page.
"""

from collections.abc import Callable, Mapping
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, reverse
from django.utils.http import urlencode
from django.utils.text import capfirst
from unfold.admin import ModelAdmin

from predictors.admin.base import REFUSALS, actor, add_refusal, allowed, explained, row_id
from predictors.admin.submissions import deleted_with, opened_at, unchanged
from predictors.models import Role, User
from predictors.services.entries import delete_entry, rows_listing, save_entry


def column(heading: str, cell: Callable[[Any], object], order: str | None = None) -> Any:
    """A column of a model's list, for an attribute of its admin. `order` is the field that sorts it."""
    return staticmethod(admin.display(cell, description=heading, ordering=order))


def filter_by(name: str, choices: Mapping[str, tuple[str, Q]]) -> Any:
    """A filter of a model's list. Each value of the parameter `name` has its text and its condition."""

    class Filter(admin.SimpleListFilter):
        title = parameter_name = name

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return [(value, text) for value, (text, _) in choices.items()]

        def queryset(self, request: HttpRequest, rows: QuerySet[Any]) -> QuerySet[Any]:
            return rows.filter(choices.get(self.value() or "", ("", Q()))[1])

    return Filter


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
    rows: QuerySet[Any] | None = None  # In place of the model's plain query.

    def save(self, row: Any, relations: Mapping[str, Any], user: User, reason: str) -> None:
        """Saves a row through its service. `relations` holds the form's many-to-many values."""
        save_entry(row, actor=user, relations=relations, reason=reason)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request) if self.rows is None else self.rows.all()

    def shown_rows(self) -> QuerySet[Any]:
        """Where `show` finds its row."""
        return self.model._default_manager.all()

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return allowed(request, self.view_role)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return allowed(request, self.add_role)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return allowed(request, self.change_role)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return allowed(request, self.delete_role)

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
        return self.show(request, get_object_or_404(self.shown_rows(), pk=row_id(object_id)))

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
            delete_entry(obj, actor=actor(request))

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
