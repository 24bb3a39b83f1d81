"""The arguments that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from distributions.analysis.files import Reading
from distributions.analysis.inputs import AUTO, Options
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


def add_option_arguments(parser: ArgumentParser) -> None:
    each = parser.add_argument_group(
        "for each file", f"Give one for all files, or one per file, in order. '{AUTO}' leaves it open for that file."
    )
    each.add_argument("--matrix", action="append", help="a confusion matrix: a file, or a name from the catalogue")
    each.add_argument("--organism", action="append", help="such as human, fungi or gram-negative")
    each.add_argument("--version", action="append", help="such as loctree@2, for a file that does not say")
    each.add_argument("--mode", action="append", help="such as accurate or plant, for a file that does not say")
    each.add_argument(
        "--independent",
        action="append",
        choices=["yes", "no", AUTO],
        help="whether the proteins of a --matrix file are free of the tool's training set",
    )
    parser.add_argument(
        "--rows", choices=["predicted", "observed"], help="what a matrix's rows are, if it does not say"
    )
    parser.add_argument(
        "--scheme", help="the question to answer, such as signal-peptide (default: the tool's main one)"
    )
    group = parser.add_argument_group("a rule across tools", "Any --matrix and true labels are then the rule's.")
    group.add_argument("--rule", help="such as 'Extracellular if signalp = Signal peptide and not tmhmm = membrane'")
    group.add_argument(
        "--id-map", metavar="FILE", help="a table whose rows hold the ids of one protein; it also joins true labels"
    )


def add_proteome_arguments(parser: ArgumentParser) -> None:
    """For files that are all of one proteome."""
    parser.add_argument("--merge", action="store_true", help="read the files as chunks of one run")
    parser.add_argument("--shared", action="store_true", help="take only the proteins that all files have")
    labels = parser.add_argument_group("true labels of some of these proteins", "Repeat either for more files.")
    each: dict[str, Any] = {"action": "append", "metavar": "FILE"}
    labels.add_argument("--sample", **each, help="proteins drawn at random and checked, as by `choose-sample`")
    labels.add_argument("--known", **each, help="labels from a database, such as UniProt; they count as they are")


def options_of(arguments: Namespace) -> Options:
    """Each of the options that the command has an argument for."""
    given = {name: value for name, value in vars(arguments).items() if name in Options.__dataclass_fields__}
    return Options(**given, reading=reading_of(arguments))


def reading_of(arguments: Namespace) -> Reading:
    if malformed := [option for option in arguments.option if "=" not in option]:
        raise InputError(f"--option takes NAME=VALUE, not '{malformed[0]}'")
    options = dict(option.split("=", 1) for option in arguments.option)
    return Reading(arguments.format, arguments.column, options, arguments.proteins)
