from typing import Any

from django.contrib.auth.management.commands import changepassword

from predictors.accounts.people import password_changed
from predictors.models import User


class Command(changepassword.Command):
    help = "Sets a person's password, and unlocks their name."

    def add_arguments(self, parser: Any) -> None:
        parser.add_argument("username")
        parser.set_defaults(database="default")

    def handle(self, *arguments: Any, **options: Any) -> str | None:
        said = super().handle(*arguments, **options)
        password_changed(User.objects.get(username=options["username"]), actor=None)
        return said
