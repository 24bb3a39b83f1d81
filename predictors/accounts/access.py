"""Roles and API tokens."""

import hashlib
import secrets
from collections.abc import Iterable

from django.core.exceptions import PermissionDenied
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from predictors.domain.errors import InputError
from predictors.history.change_log import record
from predictors.history.locking import writing
from predictors.models import ApiToken, Role, User


def require(actor: User | None, role: Role, to: str) -> None:
    """Refuses an actor who lacks the role. None is protcensus itself, or someone at the server's own command line."""
    if actor and not actor.has_role(role):
        raise PermissionDenied(f"Only a {role} can {to}.")


def may_move_numbers(actor: User | None, owners: Iterable[int | None]) -> bool:
    """Whether the actor may change numbers that belong to these people's ids: a curator anyone's, others their own.

    An owner of None stands for the whole lab.
    """
    if actor is None or actor.has_role(Role.CURATOR):
        return True
    return actor.has_role(Role.CONTRIBUTOR) and all(owner == actor.pk for owner in owners)


def require_own_numbers(actor: User | None, owners: Iterable[int | None], to: str) -> None:
    """Refuses, with the cause, a change that `may_move_numbers` does not allow."""
    if not may_move_numbers(actor, owners):
        raise PermissionDenied(f"Only a curator can {to}, because that can change other people's results.")


def issue_token(user: User, *, name: str = "", actor: User | None, seed: str | None = None) -> tuple[ApiToken, str]:
    """Makes a token, and returns it with its secret, which is not stored. The same `seed` gives the same token."""
    random = salted_hmac("protcensus.token", seed, algorithm="sha256").digest() if seed else secrets.token_bytes(32)
    secret = "pc_" + urlsafe_base64_encode(random)
    with writing():
        facts = {"name": name, "start": secret[:9]}
        token, made = ApiToken.objects.get_or_create(user=user, digest=_digest(secret), defaults=facts)
        if made:
            record("added", token, f"Made an API token for {user}", actor=actor)
    if token.revoked:
        raise InputError("this token has been revoked; make a new one")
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
