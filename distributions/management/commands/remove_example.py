from typing import Any

from distributions.services.example import remove_example
from predictors.management.base import RegistryCommand


class Command(RegistryCommand):
    help = "Removes the example that a new registry starts with."

    def handle(self, **_: Any) -> None:
        remove_example(actor=None)
        self.stdout.write("The example is removed.")
