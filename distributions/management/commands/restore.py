import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, call_command

from distributions.models import Job, Status
from distributions.services.backups.restoring import restore
from distributions.stored_files import scratch_file


class Command(BaseCommand):
    help = "Restores a backup into a registry that holds no data, on SQLite or PostgreSQL."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="What `protcensus backup` wrote, or - for standard input.")

    def handle(self, *, file: str, **_: Any) -> None:
        if file == "-":
            with scratch_file() as path:
                with path.open("wb") as target:
                    shutil.copyfileobj(sys.stdin.buffer, target)
                manifest = restore(path, "standard input")
        else:
            manifest = restore(Path(file), file)
        call_command("setup")
        Job.objects.filter(status=Status.RUNNING).update(status=Status.QUEUED)
        self.stdout.write(f"Restored the registry as it was at {manifest['made']}.")
        if manifest["lost_files"]:
            self.stdout.write("Some stored files were already lost then; `protcensus verify` names them.")
