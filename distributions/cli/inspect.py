"""`protcensus inspect`: what a file holds, in the tool's own labels."""

from argparse import Namespace

from config.terminal import print_json, print_table, print_text
from distributions.analysis.files import Named, read_paths
from distributions.analysis.wording import plural
from distributions.cli.reading import add_reading_arguments as add_arguments
from distributions.cli.reading import reading_of
from distributions.cli.results import print_notes

__all__ = ["add_arguments", "run"]


def run(options: Namespace) -> int:
    with read_paths(options.files, reading_of(options)) as sets:
        if options.json:
            print_json({"sets": [{"file": one.calls.file, **one.calls.to_json()} for one in sets]})
        else:
            for place, one in enumerate(sets):
                print(end="\n" if place else "")
                _print_set(one)
    return 0


def _print_set(one: Named) -> None:
    calls = one.calls
    facts = [
        f"{calls.name} {calls.version or ''}".strip() if calls.predictor else calls.format,
        calls.mode and f"{calls.mode} mode",
        plural(calls.proteins, "protein"),
        calls.uncalled and f"{calls.uncalled:,} with no call",
    ]
    print_text(f"{one.name}: {', '.join(str(fact) for fact in facts if fact)}")
    print()
    called = calls.proteins - calls.uncalled
    rows = [
        [label, f"{number:,}", f"{number / (called or 1):.2%}"] for label, number in calls.combination_counts.items()
    ]
    print_table(["Label", "Proteins", "Share"], rows, numbers=(1, 2))
    if calls.notes:
        print()
        print_notes(calls.notes)
