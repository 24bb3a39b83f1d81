"""`--rule`: its arguments, and how its answer is printed."""

from argparse import ArgumentParser

from config.terminal import print_table, print_text
from distributions.analysis.answers import Comparison
from distributions.cli.results import print_comparison, print_result


def add_rule_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a rule across tools", "Any --matrix and true labels are then the rule's.")
    group.add_argument("--rule", help="such as 'Extracellular if signalp = Signal peptide and not tmhmm = membrane'")
    group.add_argument(
        "--id-map", metavar="FILE", help="a table whose rows hold the ids of one protein; it also joins true labels"
    )


def print_ruled(comparison: Comparison, all_notes: bool) -> None:
    """The rule's steps and its answer, and then each member's own result."""
    assert comparison.rule
    rule = comparison.rule
    print_text(f"{len(rule.ids):,} proteins meet the rule; --out lists them.")
    print()
    rows = [[one.step, f"{one.removed:,}", f"{one.left:,}"] for one in rule.steps]
    print_table(["Step", "Removed", "Left"], [["all proteins", "", f"{rule.proteins:,}"], *rows], numbers=(1, 2))
    print()
    print_comparison(comparison.answered, all_notes)
    for result in comparison.results[:-1]:
        print()
        print_result(result, all_notes)
