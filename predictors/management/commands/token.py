from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError

from predictors.accounts.access import issue_token
from predictors.accounts.people import ensure_user
from predictors.domain.errors import InputError
from predictors.management.base import RegistryCommand
from predictors.models import Role


class Command(RegistryCommand):
    help = "Prints a new API token, and creates the user if needed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")
        parser.add_argument(
            "--role", choices=Role.values, help="A new user is a contributor unless this says otherwise."
        )

    def handle(self, *, user: str, role: str | None, **_: Any) -> None:
        try:
            owner = ensure_user(user, Role(role) if role else None)
        except ValidationError as error:
            raise InputError(" ".join(error.messages)) from error
        self.stdout.write(issue_token(owner, name="command line", actor=None)[1])
