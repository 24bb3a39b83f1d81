"""Results and comparisons as the terminal shows them: the answer, its table, how far to trust it, and then notes."""

from collections.abc import Iterable, Mapping

from config.terminal import print_table, print_text
from distributions.analysis.answers import Comparison, Distance, Distribution, Result, Share
from distributions.analysis.ensembles.answers import RuleCount
from distributions.analysis.summary import Summary, reported, summarise, summarise_comparison
from distributions.analysis.wording import plural
from predictors.domain.notes import Note

SHORT_TITLES = {"ratio": "Ratio (2018 paper)"}


def print_comparison(comparison: Comparison, all_notes: bool) -> None:
    if comparison.rule:
        _print_steps(comparison.rule)
        print_comparison(comparison.answered, all_notes)
        for member in comparison.results[:-1]:
            print()
            print_result(member, all_notes)
        return
    if comparison.only_result:
        print_result(comparison.only_result, all_notes)
        return
    summary, (shares, _) = summarise_comparison(comparison), reported(comparison)
    print_text(summary.answer)
    if shares:
        _print_shares({"Best": shares} | (comparison.labels.estimates if comparison.labels else {}))
    for sentence in filter(None, [summary.trust, *summary.agreement]):
        print_text(sentence)
    if distances := comparison.distances:
        print()
        header = ["Between", "and", "Shares", f"Distance ({distances[0].metric})", "95% interval", "Same call"]
        print_table(header, map(_distance_row, distances), numbers=(3, 4, 5))
    for result in comparison.results:
        print()
        _print_heading(result)
        _print_estimates(result)
        _print_matrix(result, all_notes)
    print()
    _print_summary_notes(summary, all_notes)


def print_result(result: Result, all_notes: bool = False) -> None:
    summary = summarise(result)
    _print_heading(result)
    print_text(summary.answer)
    _print_estimates(result)
    print_text(summary.trust)
    _print_matrix(result, all_notes)
    _print_summary_notes(summary, all_notes)


def print_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        print_text(note.message, "Note:   ")


def _print_steps(rule: RuleCount) -> None:
    print_text(f"{len(rule.ids):,} proteins meet the rule; --out lists them.")
    print()
    rows = [[one.step, f"{one.removed:,}", f"{one.left:,}"] for one in rule.steps]
    print_table(["Step", "Removed", "Left"], [["all proteins", "", f"{rule.proteins:,}"], *rows], numbers=(1, 2))
    print()


def _print_heading(result: Result) -> None:
    facts = [
        result.version != result.name and result.version,
        plural(result.proteins, "protein"),
        result.uncalled and f"{result.uncalled:,} with no call",
    ]
    print_text(f"{result.name}: {', '.join(str(fact) for fact in facts if fact)}")


def _print_estimates(result: Result) -> None:
    default = result.default
    names = sorted(result.estimates.keys() - {"raw"}, key=lambda name: (name != default, name != "ratio", name))
    titles = {
        name: f"Corrected ({name})" if name == default else SHORT_TITLES.get(name, name.capitalize()) for name in names
    }
    _print_shares({titles[name]: result.estimates[name] for name in names}, result.estimates["raw"])
    if anywhere := result.anywhere:
        print_text(f"{result.several:,} proteins have several classes. Counting each in all of them:")
        _print_shares({"Corrected": anywhere.corrected} if anywhere.corrected else {}, anywhere.raw)


def _print_shares(estimates: Mapping[str, Distribution], raw: Distribution | None = None) -> None:
    header = ["Class", *["Raw"] * bool(raw), *(text for title in estimates for text in (title, "95% interval"))]
    rows = [
        [
            name,
            *([_percent(raw[name].fraction)] if raw else []),
            *(text for shares in estimates.values() for text in _with_interval(shares.get(name))),
        ]
        for name in dict.fromkeys(name for shares in (raw or {}, *estimates.values()) for name in shares)
        if not raw or name in raw
    ]
    print()
    print_table(header, rows, numbers=range(1, len(header)))
    print()


def _print_matrix(result: Result, all_notes: bool) -> None:
    if used := result.matrix_used:
        about = "; ".join(filter(None, [used.benchmark, used.origin]))
        print_text(f"{used.id} ({about})" if about else str(used.id), "Matrix: ")
        print_text(used.reason, "Chosen: ")
        if used.note and all_notes:
            print_text(used.note, "About:  ")


def _print_summary_notes(summary: Summary, all_notes: bool) -> None:
    for message in [*summary.notes, *summary.folded * all_notes]:
        print_text(message, "Note:   ")
    if summary.folded and not all_notes:
        print_text(f"--notes shows {plural(len(summary.folded), 'minor note')}.")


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


def _with_interval(share: Share | None) -> list[str]:
    return [_percent(share.fraction), f"{100 * share.low:.1f}-{share.high:.1%}"] if share else ["", ""]
