"""`protcensus choose-sample`: a sheet of the proteins most worth checking, and what checking them would gain."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from config.terminal import print_json, print_table, print_text
from distributions.analysis.answers import ChosenSample
from distributions.analysis.correcting import choose_among
from distributions.charts.sheets import forecast_table, sheet_text
from distributions.cli.arguments import add_option_arguments, add_proteome_arguments, options_of
from distributions.cli.reading import add_reading_arguments
from distributions.cli.results import print_notes
from predictors.domain.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    parser.add_argument("-n", type=int, default=100, help="how many proteins; 0 gives only the forecast (default: 100)")
    parser.add_argument("--out", type=Path, metavar="SHEET", help="the CSV file to write (default: standard output)")
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same sheet (default: 0)")
    add_proteome_arguments(parser)
    add_option_arguments(parser)


def run(arguments: Namespace) -> int:
    if arguments.out and arguments.out.suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv"):
        raise InputError("a sheet is written as CSV, which any spreadsheet opens; end its name in .csv")
    chosen = choose_among(arguments.files, options_of(arguments), arguments.n, arguments.seed)
    if arguments.out and chosen.ids:
        _write(arguments.out, sheet_text(chosen.ids))
    if arguments.json:
        print_json(chosen.to_json())
    elif arguments.out or not chosen.ids:
        _print_forecast(chosen)
    else:
        print(sheet_text(chosen.ids), end="")
        with redirect_stdout(sys.stderr):
            _print_forecast(chosen)
    return 0


def _write(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8-sig", newline="") as file:
            file.write(text)
    except FileExistsError:
        raise InputError("it exists, and may be filled in; name another file", file=str(path)) from None
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", file=str(path)) from error


def _print_forecast(chosen: ChosenSample) -> None:
    table = forecast_table(chosen.forecast)
    print_text(table.title)
    print()
    rows = [[name, *(f"{100 * width:.1f}" for width in widths)] for name, *widths in table.rows]
    print_table(["Class", *(one.title for one in chosen.forecast)], rows, numbers=range(1, len(rows[0])))
    print()
    print_text(table.caption)
    print_notes(chosen.notes)
    if chosen.ids:
        print()
        print_text(
            f"The sheet lists {len(chosen.ids):,} proteins. Work from the top, and write in 'class' one of "
            f"{', '.join(chosen.forecast[0].widths)}; several as a|b; or ? if a protein cannot be settled. "
            "At any point, give it to `protcensus correct` as --sample."
        )
