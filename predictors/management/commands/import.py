import json
import tomllib
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from config.terminal import printable
from predictors.catalogue import parse
from predictors.domain.documents import check_document
from predictors.domain.errors import InputError
from predictors.domain.registry import Registry
from predictors.formats.source import naming
from predictors.management.base import RegistryCommand
from predictors.services.importing import import_registry


class Command(RegistryCommand):
    help = "Adds what `protcensus export` wrote in another lab. It changes nothing that is here."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="JSON, or TOML if its name ends in .toml.")
        parser.add_argument(
            "--skip-different",
            action="store_true",
            help="Leave out the entries that differ from those of the same name here, and import the rest.",
        )

    def handle(self, *, file: Path, skip_different: bool, **_: Any) -> None:
        outcome = import_registry(_read(file), name=file.name, actor=None, skip_different=skip_different)
        added = ", ".join(f"{kind}: {count}" for kind, count in outcome.added.items())
        lines = [
            f"Added {added}." if added else "Nothing in it is new.",
            *(f"Left out: {difference}." for difference in outcome.differences),
            *(f"Left out: {entry}, which needs one of those." for entry in outcome.left_out),
            *(f"A draft until a curator approves it: {row}." for row in outcome.drafts),
        ]
        self.stdout.write("\n".join(map(printable, lines)))


def _read(file: Path) -> Registry:
    with naming(str(file)):
        try:
            text = file.read_text(encoding="utf-8-sig")
            check_document(document := (tomllib if file.suffix.lower() == ".toml" else json).loads(text))
            return parse(document)
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not an exported registry: {error}") from error
