"""Results and comparisons as the terminal shows them."""

from collections.abc import Iterable

from config.terminal import print_table, print_text
from distributions.analysis.answers import Comparison, Distance, Result, Share
from predictors.domain.notes import Note


def print_result(result: Result) -> None:
    facts = [count(result.proteins, "protein")]
    if result.uncalled:
        facts.append(f"{result.uncalled:,} with no call")
    if result.version not in (None, result.name):
        facts.insert(0, result.version)
    print_text(f"{result.name}: {', '.join(facts)}")
    print()
    estimates, default = result.estimates, result.default
    header, rows = ["Class", "Raw"], [[name, _percent(share.fraction)] for name, share in estimates["raw"].items()]
    for method in sorted(estimates.keys() - {"raw"}, key=lambda name: (name != default, name != "ratio", name)):
        header += [f"Corrected ({method})" if method == default else method.capitalize(), "95% interval"]
        for row in rows:
            row += _with_interval(estimates[method][row[0]])
    print_table(header, rows, numbers=range(1, len(header)))
    print()
    if used := result.matrix_used:
        about = [f"{used.benchmark}; {used.origin}"] if used.origin else []
        print_text(" ".join([str(used.id), *(f"({text})" for text in about)]), "Matrix: ")
        for label, text in (("Chosen: ", used.reason), ("About:  ", used.note)):
            if text:
                print_text(text, label)
    print_notes(result.notes)


def print_comparison(comparison: Comparison) -> None:
    if comparison.pooled:
        print()
        print_text(f"Pooled from {', '.join(comparison.pooled_from)}")
        print()
        rows = [[name, *_with_interval(share)] for name, share in comparison.pooled.items()]
        print_table(["Class", "Pooled", "95% interval"], rows, numbers=(1, 2))
    if distances := comparison.distances:
        print()
        header = ["Between", "and", "Shares", f"Distance ({distances[0].metric})", "95% interval", "Same call"]
        print_table(header, map(_distance_row, distances), numbers=(3, 4, 5))
    if comparison.notes:
        print()
        print_notes(comparison.notes)


def print_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        print_text(note.message, "Note:   ")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _distance_row(pair: Distance) -> list[str]:
    agreement = pair.agreement
    return [
        pair.a,
        pair.b,
        pair.method,
        f"{pair.value:.3f}",
        "" if pair.method == "raw" else f"{pair.low:.3f}-{pair.high:.3f}",
        f"{agreement.fraction:.1%} of {agreement.proteins:,}" if agreement else "",
    ]


def _percent(fraction: float) -> str:
    return f"{fraction:.2%}"


def _with_interval(share: Share) -> list[str]:
    return [_percent(share.fraction), f"{100 * share.low:.1f}-{share.high:.1%}"]
