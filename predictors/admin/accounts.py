"""People and their roles, for curators, and everyone's own API tokens."""

from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import Group
from django.contrib.auth.password_validation import validate_password
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from unfold.widgets import UnfoldAdminPasswordWidget

from predictors.accounts.access import issue_token, revoke_token
from predictors.accounts.people import DETAILS, is_locked, password_changed, save_user, unlock
from predictors.admin.base import actor, address, badge, bound, form_page, link, page, render_page, row_page, url_of
from predictors.admin.model_admins import ReadOnlyAdmin, RoleAdmin, column
from predictors.admin.submissions import submission_key
from predictors.models import ApiToken, Role, User

# Roles take the place of Django's groups, which importing its own admin module registers.
import_module("django.contrib.auth.admin")
admin.site.unregister(Group)


class UserForm(forms.ModelForm):
    new_password = forms.CharField(
        required=False,
        strip=False,
        validators=[validate_password],
        widget=UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
        help_text="They need one to log in, and can change it afterwards. Leave it empty to keep the one they have.",
    )

    class Meta:
        model = User
        fields = DETAILS
        help_texts = {"is_active": "Switch this off when someone leaves: their login and tokens stop working."}

    def save(self, commit: bool = True) -> User:
        if password := self.cleaned_data["new_password"]:
            self.instance.set_password(password)
        elif self.instance.pk is None:
            self.instance.set_unusable_password()
        return super().save(commit)


@admin.register(User)
class UserAdmin(RoleAdmin):
    intro = "Viewers read. Contributors also add and upload. Curators also edit, approve, retract and pin."
    list_title = "People"
    view_role = add_role = Role.CURATOR
    delete_role = None  # The change log names them.
    form = UserForm
    fields = [*DETAILS, "new_password"]
    list_display = ["username", "first_name", "last_name", "role", "is_active", "last_login", "lock"]
    list_filter = ["role", "is_active"]
    search_fields = ["username", "first_name", "last_name", "email"]
    ordering = ["username"]
    lock = column("", lambda user: link(address("unlock", user.pk), "Locked: unlock") if is_locked(user) else "")

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> User | None:
        user = super().get_object(request, object_id, from_field)
        if user and user.is_superuser:
            user.role = Role.CURATOR  # which is what they are in effect
        return user

    def save(self, row: User, relations: Mapping[str, Any], user: User, reason: str) -> None:
        save_user(row, actor=user, reason=reason)

    def response_change(self, request: HttpRequest, obj: User) -> HttpResponse:
        if obj == request.user:
            update_session_auth_hash(request, obj)
        return super().response_change(request, obj)


@row_page(User, "unlock", "unlock", Role.CURATOR)
def unlock_name(request: HttpRequest, user: User) -> HttpResponse:
    return form_page(
        request,
        f"Unlock {user}",
        partial(unlock, user),
        button="Unlock",
        bar="" if is_locked(user) else f"the name {user} is not locked",
        intro="Too many wrong passwords were tried for this name. If it was not its owner, set a new password too.",
        done=f"{user} can log in again.",
        crumbs=[(UserAdmin.list_title, url_of(User))],
    )


@page("password_change/", "change_own_password")
def change_own_password(request: HttpRequest) -> HttpResponse:
    response = admin.site.password_change(request)
    if "Location" in response:
        password_changed(actor(request), actor=actor(request))
    return response


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100, help_text="Such as: pipeline on the cluster.")


@admin.register(ApiToken)
class TokenAdmin(ReadOnlyAdmin):
    intro = "A token lets a script, or the upload command, act as you. Nobody else sees yours."
    list_title = "My API tokens"
    add_role = Role.VIEWER
    list_display = ["name", "start", "created", "status", "action"]
    list_display_links = None
    fields = ["name", "start", "created", "revoked"]
    status = column("Status", lambda token: badge("revoked" if token.revoked else "active"))
    action = column("", lambda token: "" if token.revoked else link(address("revoke_token", token.pk), "Revoke"))

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiToken]:
        return actor(request).tokens.all()

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form, crumbs = bound(TokenForm, request), [(self.list_title, url_of(ApiToken))]
        if not form.is_valid():
            return form_page(request, "New API token", str, form, button="Make the token", crumbs=crumbs)
        # Shown in the answer itself, since a redirect would have to keep the secret somewhere.
        user, name = actor(request), form.cleaned_data["name"]
        _, secret = issue_token(user, name=name, actor=user, seed=submission_key(request))
        context = {"secret": secret, "address": request.build_absolute_uri("/").rstrip("/")}
        return render_page(request, "admin/new_token.html", "Your new token", context, crumbs=crumbs)


@page("predictors/apitoken/<int:pk>/revoke/", "revoke_token")
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(actor(request).tokens, pk=pk)

    return form_page(
        request,
        f"Revoke {token.name or token}",
        partial(revoke_token, token),
        button="Revoke",
        bar="this token is already revoked" if token.revoked else "",
        intro="Scripts that use this token will stop working at once.",
        done="The token is revoked.",
        crumbs=[(TokenAdmin.list_title, url_of(ApiToken))],
    )
