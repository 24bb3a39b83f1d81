import sys
from typing import Any

from config.terminal import printable
from distributions.models import StoredFile
from distributions.stored_files import faulty_files
from predictors.domain.errors import InputError
from predictors.management.base import RegistryCommand


class Command(RegistryCommand):
    help = "Checks every stored file against its checksum, and ends with status 1 if one is missing or damaged."

    def handle(self, **_: Any) -> None:
        total, faults = StoredFile.objects.count(), 0
        try:
            for fault in faulty_files():
                self.stdout.write(printable(fault))
                faults += 1
        except OSError as error:
            raise InputError(f"the stored files cannot be read: {error}") from error
        self.stdout.write(f"{total - faults:,} of {total:,} stored files are whole.")
        if faults:
            sys.exit(1)
