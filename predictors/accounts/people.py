"""Curators add people, and set their roles and passwords."""

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.history.change_log import changes_between, record
from predictors.history.locking import writing
from predictors.models import Role, User

DETAILS = ("username", "first_name", "last_name", "email", "role", "is_active")


def save_user(user: User, *, actor: User | None, reason: str = "") -> None:
    """Adds or edits a person. The log says that a password was set, and never holds its hash."""
    require(actor, Role.CURATOR, "add or edit people")
    # A superuser may do everything, whatever their role says.
    user.is_superuser = user.is_superuser and user.role == Role.CURATOR
    with writing():
        before = User.objects.filter(pk=user.pk).first()
        user.full_clean()
        user.save()
        if before is None:
            record("added", user, f"Added the {user.role} {user}", actor=actor)
            return
        curators = User.objects.filter(Q(role=Role.CURATOR) | Q(is_superuser=True), is_active=True)
        if before.has_role(Role.CURATOR) and not curators.exists():
            raise InputError(f"{user} is the only curator; make someone else a curator first")
        old, new = ({name: getattr(one, name) for name in (*DETAILS, "is_superuser")} for one in (before, user))
        changes = changes_between(old, new)
        changed = [str(User._meta.get_field(name).verbose_name) for name in changes]  # type: ignore[union-attr]
        if changed := changed + ["password"] * (before.password != user.password):
            summary = f"Changed the account of {user}: {', '.join(changed)}"
            record("edited", user, summary, actor=actor, reason=reason, changes=changes)
        if before.password != user.password:
            _wrong_passwords(user).delete()


def ensure_user(username: str, role: Role | None = None) -> User:
    """The user of this name, who if new is a contributor with no password. A role that is given is set."""
    with writing():
        user = User.objects.filter(username=username).first() or User(username=username, password=make_password(None))
        if role or not user.pk:
            user.role = role or Role.CONTRIBUTOR
            save_user(user, actor=None)
    return user


def password_changed(user: User, *, actor: User | None) -> None:
    """Logs a password that one of Django's own forms has set, and unlocks the name."""
    with writing():
        record("edited", user, f"Changed the account of {user}: password", actor=actor)
        _wrong_passwords(user).delete()


def is_locked(user: User) -> bool:
    """Whether wrong passwords keep this name from logging in from some address."""
    recent = _wrong_passwords(user).filter(attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME)
    by_address = recent.values("ip_address").annotate(failures=Sum("failures_since_start"))
    return by_address.filter(failures__gte=settings.AXES_FAILURE_LIMIT).exists()


def unlock(user: User, *, actor: User | None) -> None:
    require(actor, Role.CURATOR, "unlock a name")
    with writing():
        if _wrong_passwords(user).delete()[0]:
            record("unlocked", user, f"Unlocked the account of {user}", actor=actor)


def _wrong_passwords(user: User) -> QuerySet[AccessAttempt]:
    return AccessAttempt.objects.filter(username=user.username)
