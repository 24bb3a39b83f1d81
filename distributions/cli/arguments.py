"""The arguments that several commands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

from distributions.analysis.inputs import AUTO, Options
from distributions.cli.reading import reading_of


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
    parser.add_argument("--id-map", metavar="FILE", help="a table with one protein's ids in each row")
    group = parser.add_argument_group("a rule across tools", "Any --matrix and true labels are then the rule's.")
    group.add_argument("--rule", help="such as 'Extracellular if signalp = Signal peptide and not tmhmm = membrane'")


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
