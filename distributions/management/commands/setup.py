import secrets
from typing import Any

from django.core.management import BaseCommand, call_command
from django.db import OperationalError

from distributions.services.upgrades import follow_estimators
from predictors.catalogue import shipped
from predictors.domain.errors import InputError
from predictors.models import Role, User
from predictors.services.accounts import ensure_user
from predictors.services.ledger import writing
from predictors.services.loading import load_catalogue

FIRST_CURATOR = "curator"


class Command(BaseCommand):
    help = "Migrates the database, loads the catalogue and, the first time, creates a curator. Safe to run again."
    requires_system_checks: list[str] = []

    def handle(self, **_: Any) -> None:
        try:
            call_command("migrate", verbosity=0, skip_checks=True)
        except OperationalError as error:
            raise InputError(f"the database cannot be reached: {error}") from error
        load_catalogue(shipped())
        follow_estimators()
        with writing():
            if User.objects.exists():
                return
            curator, password = ensure_user(FIRST_CURATOR, Role.CURATOR), secrets.token_urlsafe(12)
            curator.set_password(password)
            curator.save()
        self.stdout.write(f"Log in as '{curator}' with the password {password}")
        self.stdout.write(f"It is shown only now; `protcensus changepassword {curator}` sets another.\n\n")
        self.stdout.flush()
