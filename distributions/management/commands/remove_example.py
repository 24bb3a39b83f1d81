from typing import Any

from django.core.management import BaseCommand

from distributions.services.example import remove_example
from predictors.services.database import require_migrated


class Command(BaseCommand):
    help = "Removes the example that a new registry starts with."

    def handle(self, **_: Any) -> None:
        require_migrated()
        remove_example(actor=None)
        self.stdout.write("The example is removed.")
