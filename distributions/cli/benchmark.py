"""`protcensus benchmark`: a confusion matrix from calls and true labels, with no database."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from config.terminal import print_json, printable
from distributions.analysis.benchmarking import measure
from distributions.analysis.files import Reading
from distributions.charts.matrices import matrix_csv
from distributions.cli.arguments import options_of
from distributions.cli.reading import add_reading_arguments
from distributions.cli.results import print_notes


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    parser.add_argument("--truth", type=Path, required=True, metavar="FILE", help="the proteins' true labels")
    parser.add_argument("--truth-column", metavar="NAME", help="the column that holds them, if there are several")
    parser.add_argument("--id-map", type=Path, metavar="FILE", help="a table with one protein's ids in each row")
    parser.add_argument("--rule", help="measure a rule over the files' tools, as for `protcensus correct`")
    for name in ("version", "mode"):
        parser.add_argument(f"--{name}", action="append", help="as for `protcensus correct`; with --rule, one per file")
    for name in ("organism", "scheme"):
        parser.add_argument(f"--{name}", help="as for `protcensus correct`")


def run(arguments: Namespace) -> int:
    """Prints the matrix as a file for `--matrix`, and what there is to say of it on standard error."""
    options = options_of(arguments)
    labelled = Reading(columns=[arguments.truth_column] if arguments.truth_column else None)
    measured = measure(arguments.files, arguments.truth, options, labelled)
    if arguments.json:
        print_json(measured.to_json())
        return 0
    print(*map(printable, matrix_csv(measured.matrix).splitlines()), sep="\n")
    with redirect_stdout(sys.stderr):
        print_notes(measured.notes)
    return 0
