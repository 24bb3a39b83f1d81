import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from predictors.catalogue import document_of
from predictors.domain.errors import InputError
from predictors.management.base import RegistryCommand
from predictors.services.exporting import export_registry


class Command(RegistryCommand):
    help = "Writes the organisms, schemes, predictors and approved matrices as JSON, for another lab to import."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="A new file. Without one, standard output.")

    def handle(self, *, file: Path | None, **_: Any) -> None:
        catalogue, left_out = export_registry()
        text = json.dumps(document_of(catalogue), indent=1) + "\n"
        for what in left_out:
            self.stderr.write(f"Left out {what}.")
        if file is None:
            return self.stdout.write(text)
        try:
            with file.open("x") as target:
                target.write(text)
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}", file=str(file)) from error
        self.stdout.write(
            f"Wrote {len(catalogue.predictors)} predictors and {len(catalogue.matrices)} matrices to {file}."
        )
