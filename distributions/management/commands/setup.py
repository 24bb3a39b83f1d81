import secrets
from typing import Any

from django.core.management import BaseCommand, call_command

from distributions.services.results.upgrades import follow_release
from predictors.accounts.people import ensure_user
from predictors.catalogue import shipped
from predictors.history.locking import writing
from predictors.models import Role, User
from predictors.services.database import is_migrated

FIRST_CURATOR = "curator"


class Command(BaseCommand):
    help = "Migrates the database, loads the catalogue and, the first time, creates a curator. Safe to run again."
    requires_system_checks: list[str] = []

    def handle(self, **_: Any) -> None:
        if not is_migrated():
            call_command("migrate", verbosity=0, skip_checks=True)
        follow_release(shipped())
        with writing():
            if User.objects.exists():
                return
            curator, password = ensure_user(FIRST_CURATOR, Role.CURATOR), secrets.token_urlsafe(12)
            curator.set_password(password)
            curator.save()
        self.stdout.write(f"Log in as '{curator}' with the password {password}")
        self.stdout.write(f"It is shown only now; `protcensus changepassword {curator}` sets another.\n\n")
        self.stdout.flush()
