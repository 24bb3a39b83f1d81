import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand
from django.utils import timezone

from distributions.services.backups.saving import back_up


class Command(BaseCommand):
    help = "Writes the database and the stored files to one archive. The service may keep running."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", nargs="?", type=Path, default=Path(), help="A new file, or a folder for one named after the time."
        )

    def handle(self, *, file: Path, **_: Any) -> None:
        if file.is_dir():
            file /= f"protcensus-{timezone.now():%Y-%m-%d-%H%M%S}.zip"
        faults = back_up(file)
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 10**6:,.1f} MB).")
        if faults:
            sys.exit("\n".join(["It lacks these files, so keep the earlier backups:", *faults]))
