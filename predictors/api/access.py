"""Who is calling, and whether their role allows it."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from predictors.accounts.access import find_token
from predictors.models import ApiToken, Role, User


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = find_token(key)
        if token is None:
            raise exceptions.AuthenticationFailed("This token is not valid; it may have been revoked.")
        return token.user, token


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Token`, a space, the token"}


class HasRole(permissions.BasePermission):
    """Refuses a call before its body is read. The services enforce the same rules, for the admin too.

    A view's `roles` names, by action, the calls that need another role than their method does.
    """

    BY_METHOD = {"POST": Role.CONTRIBUTOR, "PUT": Role.CURATOR, "PATCH": Role.CURATOR, "DELETE": Role.CURATOR}

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.user, User):
            return False
        usual = self.BY_METHOD.get(request.method or "", Role.VIEWER)
        role = getattr(view, "roles", {}).get(getattr(view, "action", None), usual)
        self.message = f"Only a {role} can do this."
        return request.user.has_role(role)
