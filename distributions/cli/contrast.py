"""`protcensus contrast`: is a class's share larger here than there?"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from config.terminal import print_json, print_table, print_text
from distributions.analysis.contrasts.answers import Contrast
from distributions.analysis.contrasts.requests import Given, contrast_given, contrast_manifest, contrast_subset
from distributions.analysis.wording import percent
from distributions.charts.contrasts import P_VALUE, RATIO, contrast_files, has_intervals
from distributions.cli.arguments import add_option_arguments, options_of
from distributions.cli.out import write_files
from distributions.cli.reading import add_reading_arguments
from distributions.cli.results import print_notes
from predictors.domain.errors import InputError
from predictors.formats.id_files import read_id_list


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s (A B | FILE --subset IDS | --manifest FILE) [options]"
    add_reading_arguments(parser, files="*")
    design = parser.add_mutually_exclusive_group()
    design.add_argument("--subset", type=Path, metavar="IDS", help="a list, table or FASTA file, against the rest")
    design.add_argument("--manifest", type=Path, help="a table with the columns file, proteome and group")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="also write the tables, figure and methods text")
    add_option_arguments(parser)


def run(arguments: Namespace) -> int:
    options, files = options_of(arguments), arguments.files
    if arguments.manifest and not files:
        contrast = contrast_manifest(arguments.manifest, options)
    elif arguments.subset and files:
        contrast = contrast_subset(files, read_id_list(arguments.subset, name=str(arguments.subset)), options)
    elif len(files) == 2 and not arguments.manifest:
        names = [path.name for path in files] if files[0].name != files[1].name else map(str, files)
        contrast = contrast_given([Given(path, name=name) for path, name in zip(files, names, strict=True)], options)
    else:
        raise InputError("give two files or folders, or a proteome's files with --subset, or only a --manifest")
    if arguments.out:
        write_files(contrast_files(contrast), arguments, "contrast")
    if arguments.json:
        print_json(contrast.to_json())
    else:
        _print(contrast)
    return 0


def _print(contrast: Contrast) -> None:
    print_text(contrast.verdict)
    print()
    a, b, rows = contrast.a, contrast.b, []
    for name in contrast.classes:
        one, ratio = contrast.differences[name], contrast.ratios[name]
        ends = f"{percent(one.low, '+')} to {percent(one.high, '+')}" * (one.low != one.high)
        shares = [f"{percent(side.shares[name].fraction)}%" for side in (a, b)]
        verdict = [P_VALUE.show(one.p), "yes" if one.differs else "no"]
        rows.append([name, *shares, percent(one.value, "+"), ends, RATIO.show(ratio.value) if ratio else "", *verdict])
    interval = "95% interval" * has_intervals(contrast)
    print_table(["Class", "A", "B", "Points", interval, "Ratio", "p", "Differs"], rows, numbers=range(1, 7))
    print()
    for letter, side in (("A", a), ("B", b)):
        proteomes = f"{len(side.proteomes):,} proteomes, " * (contrast.design == "groups")
        print_text(
            f"{side.name} ({proteomes}{sum(one.proteins for one in side.proteomes):,} proteins)", f"{letter}:      "
        )
    for tool in contrast.tools:
        print_text(
            f"{tool.title}, corrected with {tool.matrix_used.id}" if tool.matrix_used else tool.title, "Calls:  "
        )
    print_notes(contrast.notes)
