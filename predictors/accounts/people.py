"""Curators add people, and set their roles and passwords."""

from django.db.models import Q

from predictors.accounts.access import require
from predictors.domain.errors import InputError
from predictors.history.change_log import record, writing
from predictors.models import Role, User

DETAILS = ("username", "first_name", "last_name", "email", "role", "is_active")


def save_user(user: User, *, actor: User | None) -> None:
    """The log says that a password was set, and never holds its hash."""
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
        if not User.objects.filter(Q(role=Role.CURATOR) | Q(is_superuser=True), is_active=True).exists():
            raise InputError(f"{user} is the only curator; make someone else a curator first")
        values = {name: [getattr(before, name), getattr(user, name)] for name in (*DETAILS, "is_superuser")}
        changes = {name: pair for name, pair in values.items() if pair[0] != pair[1]}
        changed = [str(User._meta.get_field(name).verbose_name) for name in changes]  # type: ignore[union-attr]
        if changed := changed + ["password"] * (before.password != user.password):
            record("edited", user, f"Changed the account of {user}: {', '.join(changed)}", actor=actor, changes=changes)
