"""How numbers, estimates and results are put in words, wherever they are shown."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from distributions.analysis.answers import LabelsUsed, Result, Share

RATIO = "the 2018 paper's correction"


def percent(fraction: float, sign: str = "") -> str:
    """A fraction in percent: one decimal, or two where one would hide a rare class or round an exact half."""
    rare, halfway = 0.00005 <= abs(fraction) < 0.001, round(abs(fraction) * 1000 % 1, 9) == 0.5
    return f"{100 * fraction:{sign}z.{2 if rare or halfway else 1}f}"


def share_text(share: Share) -> str:
    """Such as 25.0% (19.2 to 31.5). A plain count has no interval."""
    interval = f" ({percent(share.low)} to {percent(share.high)})" if share.low != share.high else ""
    return f"{percent(share.fraction)}%{interval}"


def series(names: Iterable[str], most: int = 16) -> str:
    """Such as A, B and C."""
    names = list(names)
    *first, last = (names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def plural(number: int, noun: str) -> str:
    """Such as 1 protein, or 2,000 proteins."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def is_rest(name: str) -> bool:
    """Whether a class is all that its scheme does not ask about. That is nobody's question, and differs by scheme."""
    return name.lower() == "other"


def label_sources(labels: LabelsUsed | None) -> list[str]:
    """The true labels behind a best estimate, to be listed after its predictors."""
    counts = {"known": labels.known, "checked": labels.checked} if labels else {}
    return [plural(count, f"{kind} protein") for kind, count in counts.items() if count]


def estimate_title(name: str) -> str:
    return f"ratio ({RATIO})" if name == "ratio" else name


def shares_title(estimate: str) -> str:
    """What a figure or a table of this estimate's shares is called."""
    titles = {"raw": "Raw shares (not corrected)", "ratio": f"Corrected shares (ratio, {RATIO})"}
    return titles.get(estimate, f"Corrected shares ({estimate})")


def titles_of(results: Sequence[Result]) -> dict[str, str]:
    """Each result's title, by its name. Results that share a title, such as two runs of one tool, keep their names."""
    return titles_or_keys({one.name: one.title for one in results})


def titles_or_keys(titles: Mapping[str, str]) -> dict[str, str]:
    """Each key's title, or the key itself where that is empty or another's too."""
    times = Counter(titles.values())
    return {key: title if title and times[title] == 1 else key for key, title in titles.items()}


def marked(title: str, result: Result, estimate: str) -> str:
    """A title that says so if its shares are experimental, partial, or raw in place of the estimate asked for."""
    uncorrected = result.estimate_used(estimate) != estimate
    return with_marks(title, result.kind == "experimental", result.partial, uncorrected)


def with_marks(title: str, observed: bool, partial: bool, uncorrected: bool) -> str:
    marks = {"experimental": observed, "partial": partial, "not corrected": uncorrected and not observed}
    stated = ", ".join(mark for mark, holds in marks.items() if holds)
    return f"{title} ({stated})" if stated else title
