"""Which of a result's notes could change a conclusion, and those as sentences that travel with its numbers."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from distributions.analysis.answers import Comparison, Result
from distributions.analysis.wording import percent, series, titles_of
from predictors.domain.grouping import by_key
from predictors.domain.notes import Note

# A note about a smaller share of the proteins than this is minor.
SMALL = 0.01
# These tell how a file was read, or what the default estimate's interval allows for. Any other note is serious.
MINOR = {
    *("assumed-mode", "assumed-organism", "empty-row", "evidence", "ignored-columns", "other-organisms"),
    *("other-version", "repeated-records", "shared-label", "thin-class", "uncalled-corrected", "unexplained-counts"),
    *("separate-runs", "unseen-class", "only-hits", "calls-from-scores", "known-unmatched"),
}
OF_THE_MATRIX = {"training-overlap", "missing-class", "singular-matrix", "maybe-percentages", "superseded-matrix"}
NOT_CORRECTED = "The shares are not corrected for the tool's errors."
# In the words of a paper. The other notes' messages serve as they are.
SENTENCES = {
    "no-matrix": NOT_CORRECTED,
    "organism-needed": NOT_CORRECTED,
    "unused-matrix": NOT_CORRECTED,
    "partial": "These proteins are only part of the proteome.",
    "few-proteins": "These are fewer proteins than almost any whole proteome has.",
    "training-overlap": "The benchmark overlaps the tool's training set, so some errors may remain uncorrected.",
    "singular-matrix": "The confusion matrix cannot tell some classes apart.",
    "maybe-percentages": "The confusion matrix may hold percentages in place of counts.",
    "assumed-version": "The tool's version was assumed.",
    "superseded-matrix": "The confusion matrix has been superseded.",
}


def is_serious(note: Note, result: Result | None = None) -> bool:
    """Whether a note could change a conclusion. That may depend on how many of the result's proteins it is about."""
    if result is None:
        return note.code not in MINOR
    raw, affected = result.estimates["raw"], {"uncalled-left-out": result.uncalled / result.proteins}
    # Without a correction, impossible calls stay in the shares that are reported, so that note always matters.
    if result.default != "raw":
        affected["ruled-out"] = sum(share.fraction for name, share in raw.items() if not result.measures(name))
    return note.code not in MINOR and affected.get(note.code, 1) >= SMALL


def caveats_of(result: Result) -> list[str]:
    """A sentence for each note that could change a conclusion."""
    sentences = SENTENCES | {
        "uncalled-left-out": f"The shares leave out the {percent(result.uncalled / result.proteins)}% with no call.",
        "ruled-out": "Some calls name a class that the organism lacks.",
    }
    if result.uncorrected:
        sentences["missing-class"] = (
            f"The share of {series(result.uncorrected)} is not corrected, because the benchmark has no such protein."
        )
    serious = (note for note in result.notes if is_serious(note, result))
    return list(dict.fromkeys(sentences.get(note.code, note.message) for note in serious))


def caveats_among(results: Sequence[Result]) -> list[str]:
    """Each caveat of several results once, after the titles of those that it is about."""
    titles = titles_of(results)
    return by_sentence([(titles[result.name], caveats_of(result)) for result in results])


def of_members(notes: Mapping[str, Iterable[Note]]) -> list[Note]:
    """What is amiss with the calls that an ensemble is made from, by member, as a note of its own."""
    # An ensemble reads all of a protein's labels, so it does not matter which is the main one.
    serious = {name: [one for one in own if is_serious(one) and one.code != "no-scores"] for name, own in notes.items()}
    said = by_sentence([(name, [SENTENCES.get(one.code, one.message) for one in own]) for name, own in serious.items()])
    return [Note("member-caveat", " ".join(said))] if said else []


def best_caveats(comparison: Comparison) -> list[str]:
    """The caveats of the best estimate. A checked sample corrects for whatever is amiss with a matrix."""
    sources = [result for result in comparison.results if result.name in comparison.best_from]
    own, labels = [note.message for note in comparison.notes if is_serious(note)], comparison.labels
    if not labels:
        return [*own, *caveats_among(sources)]
    # Proteins with no call count too, and the rest is corrected even if a tool has no matrix.
    mended = {"no-matrix", "organism-needed", "unused-matrix", "uncalled-left-out"}
    mended |= OF_THE_MATRIX if labels.checked else set()
    return own + caveats_among([replace(one, notes=[n for n in one.notes if n.code not in mended]) for one in sources])


def beside_best(best: Sequence[str], sentences: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """The caveats of a best estimate and of the results shown with it. One that both have is left to the results."""
    said = tuple(sentence for _, own in sentences for sentence in own)
    return [*(caveat for caveat in best if not caveat.endswith(said)), *by_sentence(sentences)]


def by_sentence(sentences: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """Each sentence once, after the titles that have it."""
    about = by_key((sentence, title) for title, own in sentences for sentence in own)
    return [f"{series(titles, 6)}: {sentence}" for sentence, titles in about.items()]
