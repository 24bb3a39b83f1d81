"""`protcensus correct`: correct and compare files, with no database."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

from config.terminal import print_json
from distributions.analysis.correcting import correct_and_compare
from distributions.analysis.inputs import AUTO, Options, open_calls
from distributions.cli.arguments import add_reading_arguments, reading_of
from distributions.cli.out import write_files
from distributions.cli.results import print_comparison
from distributions.cli.rules import add_rule_arguments, print_ruled
from distributions.stats.distances import METRICS


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    add_option_arguments(parser)
    add_label_arguments(parser)
    add_rule_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="also write tables, figures and the methods text")
    parser.add_argument("--notes", action="store_true", help="also print the minor notes")
    parser.add_argument("--merge", action="store_true", help="read the files as chunks of one run")
    parser.add_argument("--shared", action="store_true", help="count only the proteins that all files have")
    parser.add_argument("--method", default="robust", help="the estimate that distances compare (default: robust)")
    parser.add_argument("--metric", default="euclidean", help=f"{', '.join(METRICS)} (default: euclidean)")


def add_label_arguments(parser: ArgumentParser) -> None:
    labels = parser.add_argument_group("true labels of some of these proteins", "Repeat either for more files.")
    each: dict[str, Any] = {"action": "append", "metavar": "FILE"}
    labels.add_argument("--sample", **each, help="proteins drawn at random and checked, as by `choose-sample`")
    labels.add_argument("--known", **each, help="labels from a database, such as UniProt; they count as they are")


def add_option_arguments(parser: ArgumentParser) -> None:
    """An argument for each field of `Options`."""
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


def options_of(arguments: Namespace) -> Options:
    return Options(**{field.name: getattr(arguments, field.name) for field in fields(Options)})


def run(arguments: Namespace) -> int:
    with open_calls(arguments.files, reading_of(arguments), merge=arguments.merge, shared=arguments.shared) as sets:
        comparison = correct_and_compare(
            sets,
            options_of(arguments),
            known=arguments.known,
            sample=arguments.sample,
            rule=arguments.rule,
            id_map=arguments.id_map,
            method=arguments.method,
            metric=arguments.metric,
        )
    if arguments.out:
        from distributions.charts.exports import files_of

        inputs = [*arguments.files, *(arguments.matrix or ()), *(arguments.known or ()), *(arguments.sample or ())]
        write_files(files_of(comparison, arguments.method.lower()), arguments.out, inputs)
    if arguments.json:
        print_json(comparison.to_json())
    elif comparison.rule:
        print_ruled(comparison, arguments.notes)
    else:
        print_comparison(comparison, arguments.notes)
    return 0
