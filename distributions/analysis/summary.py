"""What to say first of a result or a comparison: the answer, how far to trust it, and the notes that matter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from distributions.analysis.answers import Comparison, Distance, Distribution, Result, Spread
from distributions.analysis.caveats import SMALL, by_sentence, is_serious
from distributions.analysis.wording import is_rest, label_sources, percent, series, share_text, titles_of

LEADING = 3  # classes in an answer's sentence
CHECKING = "checking a random sample of these proteins"
ALL_LABELLED = "Every protein has a true label, so these shares are as right as those labels."
# The first that applies is what would help most, beside a checked sample.
REMEDIES = {
    "missing-class": "a benchmark that has every class",
    "training-overlap": "a benchmark that the tool was not trained on",
    "other-organisms": "a benchmark from this organism",
    "thin-class": "a larger benchmark",
}


@dataclass(frozen=True)
class Summary:
    """An answer in words.

    `notes` could change a conclusion, and `folded` are the others. `agreement` says where several methods differ.
    """

    answer: str
    trust: str
    notes: list[str]
    folded: list[str]
    agreement: list[str] = field(default_factory=list)


def summarise(result: Result) -> Summary:
    if result.kind == "experimental":
        trust = "These are experimental labels as counted, so they describe only the proteins that were studied."
    elif result.default == "raw":
        trust = (
            "Do not take these for the true shares, since they include the tool's mistakes; a confusion matrix, or "
            f"{CHECKING}, would correct them."
        )
    else:
        trust = _trust(result.shares, [result])
    part = ", only part of the proteome" * result.partial
    left_out = any(note.code == "uncalled-left-out" for note in result.notes)
    proteins = f"{result.proteins - result.uncalled:,} called" if left_out else f"{result.proteins:,}"
    return Summary(
        answer=f"Of {proteins} proteins{part}: {_leading(result.shares)}",
        trust=trust,
        notes=[*(note.message for note in result.notes if is_serious(note, result)), *_several(result)],
        folded=[note.message for note in result.notes if not is_serious(note, result)],
    )


def summarise_comparison(comparison: Comparison) -> Summary:
    titles = titles_of(comparison.results)
    shares, names = reported(comparison)
    sources = [result for result in comparison.results if result.name in names]
    if shares is None:
        answer, trust = "There is no one estimate for these results, so report each by itself.", ""
    else:
        named = [*(titles.get(name, name) for name in names), *label_sources(comparison.labels)]
        answer = f"Report the best estimate, from {series(named)}: {_leading(shares)}"
        exact = all(share.low == share.high for share in shares.values())
        if not exact:
            trust = _trust(shares, sources, checked=bool(comparison.labels and comparison.labels.checked))
        else:
            trust = ALL_LABELLED if comparison.labels or not sources else summarise(sources[0]).trust
    own = [(titles[result.name], summarise(result)) for result in comparison.results]
    return Summary(
        answer=answer,
        trust=trust,
        notes=[note.message for note in comparison.notes if is_serious(note)]
        + by_sentence([(title, summary.notes) for title, summary in own]),
        folded=[note.message for note in comparison.notes if not is_serious(note)]
        + by_sentence([(title, summary.folded) for title, summary in own]),
        agreement=list(_agreement(comparison)),
    )


def reported(comparison: Comparison) -> tuple[Distribution | None, list[str]]:
    """The one distribution to report, if there is one, and the names of the results that it is from."""
    return (comparison.best, comparison.best_from) if comparison.best else (comparison.pooled, comparison.pooled_from)


def _several(result: Result) -> Iterator[str]:
    """Warns where counting each protein in all of its classes would tell another story."""
    if result.anywhere and result.several >= SMALL * result.proteins:
        anywhere = result.anywhere.corrected or result.anywhere.raw
        once = result.shares if result.anywhere.corrected else result.estimates["raw"]
        name = max(once, key=lambda name: anywhere[name].fraction - once[name].fraction if name in anywhere else 0)
        raw = " of the raw calls" * (once is not result.shares)
        yield (
            f"{result.several:,} proteins have several classes, and count only once here. Counted in each "
            f"('anywhere'), {name} has {share_text(anywhere[name])}{raw}, "
            f"not {percent(once[name].fraction)}%."
        )


def _leading(shares: Distribution) -> str:
    """The largest classes that were asked about."""
    named = [name for name, share in shares.items() if share.fraction and not is_rest(name)] or list(shares)
    largest = sorted(named, key=lambda name: -shares[name].fraction)[:LEADING]
    bounded = any(shares[name].low != shares[name].high for name in largest)
    ending = ", with 95% intervals." if bounded else ", as counted."
    return series(f"{name} {share_text(shares[name])}" for name in largest) + ending


def _trust(shares: Distribution, sources: Sequence[Result], *, checked: bool = False) -> str:
    widest = max(share.high - share.low for share in shares.values())
    codes = {note.code for result in sources for note in result.notes}
    remedy = next((f", or {words}," for code, words in REMEDIES.items() if code in codes), "")
    return (
        f"Trust each share only as far as its interval, the widest of which spans {percent(widest)} points; "
        f"{'checking more proteins' if checked else CHECKING + remedy} would improve it."
    )


def _agreement(comparison: Comparison) -> Iterator[str]:
    """Who agrees, and who differs on what. Two differ where the interval of a class's difference excludes 0."""
    titles, results = titles_of(comparison.results), {result.name: result for result in comparison.results}
    gaps = [
        (name, pair, gap)
        for pair in comparison.distances
        for name, gap in pair.differences.items()
        if results[pair.a].measures(name) and results[pair.b].measures(name)
    ]
    gaps.sort(key=lambda one: -abs(one[2].value))
    real = [(name, pair, gap) for name, pair, gap in gaps if gap.low * gap.high > 0 and abs(gap.value) >= SMALL]

    def between(pair: Distance, gap: Spread) -> str:
        higher, lower = (pair.a, pair.b) if gap.value > 0 else (pair.b, pair.a)
        raw = " (raw shares)" * (pair.method == "raw")
        return f"{titles[higher]} gives {percent(abs(gap.value))} points more than {titles[lower]}{raw}"

    agreeing = _agreeing(comparison.distances, [pair for _, pair, _ in real])
    if among := [one for one in gaps if {one[1].a, one[1].b} <= set(agreeing)]:
        name, pair, gap = among[0]
        text = f"{series(map(titles.__getitem__, agreeing))} agree on every class, within their uncertainty."
        if abs(gap.value) >= SMALL:
            text += f" That allows for their widest gap, on {name}, where {between(pair, gap)}."
        yield text
    for name in dict.fromkeys(name for name, _, _ in real):
        (pair, gap), *others = [(pair, gap) for own, pair, gap in real if own == name]
        more = f"; {len(others)} more pair{'s differ' if len(others) > 1 else ' differs'} too" if others else ""
        yield f"Methods differ on {name}: {between(pair, gap)}{more}."


def _agreeing(pairs: Sequence[Distance], differing: Sequence[Distance]) -> list[str]:
    """Methods of which no two differ, found by setting aside the one that differs most often until none does."""
    names = list(dict.fromkeys(name for pair in pairs for name in (pair.a, pair.b)))
    compared = {frozenset((pair.a, pair.b)) for pair in pairs} - {frozenset((pair.a, pair.b)) for pair in differing}
    while names:
        apart = {a: sum(frozenset((a, b)) not in compared for b in names if a != b) for a in names}
        if not any(apart.values()):
            break
        names.remove(max(names, key=apart.__getitem__))
    return names
