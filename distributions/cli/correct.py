"""`protcensus correct`: correct and compare files, with no database."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from config.terminal import print_json
from distributions.analysis.correcting import correct_and_compare
from distributions.cli.arguments import add_option_arguments, add_proteome_arguments, options_of
from distributions.cli.out import write_files
from distributions.cli.reading import add_reading_arguments
from distributions.cli.results import print_comparison
from distributions.stats.distances import METRICS


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    add_option_arguments(parser)
    add_proteome_arguments(parser)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="also write tables, figures and the methods text")
    parser.add_argument("--notes", action="store_true", help="also print the minor notes")
    parser.add_argument("--method", default="robust", help="the estimate that distances compare (default: robust)")
    parser.add_argument("--metric", default="euclidean", help=f"{', '.join(METRICS)} (default: euclidean)")


def run(arguments: Namespace) -> int:
    comparison = correct_and_compare(arguments.files, options_of(arguments), arguments.method, arguments.metric)
    if arguments.out:
        from distributions.charts.exports import files_of

        write_files(files_of(comparison, arguments.method.lower()), arguments, "correct")
    if arguments.json:
        print_json(comparison.to_json())
    else:
        print_comparison(comparison, arguments.notes)
    return 0
