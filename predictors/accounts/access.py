"""Roles and API tokens."""

import hashlib
import secrets

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from predictors.history.change_log import record, writing
from predictors.models import ApiToken, Role, User


def require(actor: User | None, role: Role, to: str) -> None:
    """With no actor it is protcensus itself, or someone at the server's own command line."""
    if actor and not actor.has_role(role):
        raise PermissionDenied(f"Only a {role} can {to}.")


def ensure_user(username: str, role: Role | None = None) -> User:
    """A new user is a contributor with no password. An existing user's role changes only if one is given."""
    with writing():
        user = User.objects.filter(username=username).first()
        if user is None:
            user = User(username=username, role=role or Role.CONTRIBUTOR)
            user.set_unusable_password()
            user.full_clean()
            user.save()
            record("added", user, f"Added the {user.role} {user}", actor=None)
        elif role and role != user.role:
            user.role = role
            user.save()
            record("edited", user, f"Made {user} a {role}", actor=None)
    return user


def issue_token(user: User, *, name: str = "", actor: User | None) -> tuple[ApiToken, str]:
    """Returns the secret too, which cannot be shown again."""
    secret = "pc_" + secrets.token_urlsafe(32)
    with writing():
        token = ApiToken.objects.create(user=user, name=name, start=secret[:9], digest=_digest(secret))
        record("added", token, f"Made an API token for {user}", actor=actor)
    return token, secret


def revoke_token(token: ApiToken, *, actor: User | None) -> None:
    if token.user != actor:
        require(actor, Role.CURATOR, "revoke another person's token")
    with writing():
        if ApiToken.objects.filter(pk=token.pk, revoked=None).update(revoked=timezone.now()):
            record("revoked", token, f"Revoked an API token of {token.user}", actor=actor)
    token.refresh_from_db()


def find_token(secret: str) -> ApiToken | None:
    valid = ApiToken.objects.filter(revoked=None, user__is_active=True)
    return valid.select_related("user").filter(digest=_digest(secret)).first()


def _digest(secret: str) -> str:
    # Tokens are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
