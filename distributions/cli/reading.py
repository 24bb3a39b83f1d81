"""The arguments that say how to read files. They are apart from the rest, so that `inspect` loads no estimator."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from distributions.analysis.files import Reading
from predictors.domain.errors import InputError
from predictors.formats.hits import proteins_given


def add_reading_arguments(parser: ArgumentParser, files: str = "+") -> None:
    parser.add_argument("files", nargs=files, type=Path, metavar="FILE", help="a file, an archive or a folder")
    parser.add_argument("--format", help="the reader to use, such as signalp or table (default: told from the content)")
    parser.add_argument("--column", action="append", help="a column of labels to read from a table; repeat for more")
    parser.add_argument(
        "--option", action="append", default=[], metavar="NAME=VALUE", help="a reader's option, such as sheet=Calls"
    )
    add_proteins_argument(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def add_proteins_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--proteins",
        type=proteins_given,
        metavar="FASTA|N",
        help="the proteins that were run, if a file lists only hits",
    )


def reading_of(arguments: Namespace) -> Reading:
    if malformed := [option for option in arguments.option if "=" not in option]:
        raise InputError(f"--option takes NAME=VALUE, not '{malformed[0]}'")
    options = dict(option.split("=", 1) for option in arguments.option)
    return Reading(arguments.format, arguments.column, options, arguments.proteins)
