"""What the commands that use the registry share."""

from typing import Any

from django.core.management import BaseCommand

from predictors.services.database import require_migrated


class RegistryCommand(BaseCommand):
    """A command that refuses a database which is not set up for this release."""

    requires_system_checks: list[str] = []

    def execute(self, *arguments: Any, **options: Any) -> str | None:
        require_migrated()
        return super().execute(*arguments, **options)
