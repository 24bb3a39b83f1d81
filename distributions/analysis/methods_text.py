"""Text for a paper's methods section. It cites only what the registry was told, and gives no paths or checksums."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.metadata import version

from distributions.analysis.answers import Comparison, LabelsUsed, MatrixUsed, Result, StoredResult
from distributions.analysis.caveats import caveats_of
from distributions.analysis.summary import reported
from distributions.analysis.wording import series, titles_of
from predictors.domain.grouping import by_key

# What the text cites, with its entry in the list of references.
REFERENCES = {
    "Marot-Lassauzaie et al., 2018": "Marot-Lassauzaie, Bernhofer and Rost (2018). Correcting mistakes in predicting "
    "distributions. Bioinformatics.",
    "Rogan and Gladen, 1978": "Rogan and Gladen (1978). Estimating prevalence from the results of a screening test. "
    "American Journal of Epidemiology 107(1), 71-76. doi:10.1093/oxfordjournals.aje.a112510",
}
CHANCE = "Its 95% intervals cover the benchmark's limited size and chance in which proteins were miscalled"
NEAR_RAW = ", and which stays near the raw count where the matrix is a poor guide"  # since 0.2.0
ESTIMATES = {
    "robust": "We report its 'robust' estimate. Like earlier corrections (Rogan and Gladen, 1978; Marot-Lassauzaie et "
    "al., 2018), it works back from the calls to the true shares through a confusion matrix. Unlike them, it is a "
    "Bayesian model in which both the mix of classes and the tool's error rates may differ from the benchmark's"
    f"{NEAR_RAW}. Each 95% interval is the central range of the "
    "model's draws for the true share among these proteins, calibrated on real experiments. It covers the benchmark's "
    "limited size, chance in which proteins were miscalled, and drift in the error rates.",
    "ratio": "We report its 'ratio' estimate, which shares out each label's proteins as in the benchmark "
    f"(Marot-Lassauzaie et al., 2018). {CHANCE}, and hold only if these proteins have the benchmark's mix of classes.",
    "inverse": "We report its 'inverse' estimate, the mix of classes that would give these calls at the benchmark's "
    f"error rates (Rogan and Gladen, 1978). {CHANCE}, and hold only if those rates apply to these proteins.",
}
INDEPENDENCE = {
    True: "The benchmark is independent of the tool's training set.",
    None: "It is not known whether the benchmark overlaps the tool's training set.",
}
LABEL_NOTES = {
    *("best-of-all", "known-as-benchmark", "labels-disagree", "labels-unused", "one-predictor", "sample-unmatched"),
}
DOI = re.compile(r"(?:doi:|https?://doi\.org/)(10\.[^\s;,]*[^\s;,.])")


def comparison_methods(comparison: Comparison, estimate: str = "robust", proteome: str = "") -> str:
    """A paper's paragraphs on the results, and on how they were corrected, combined and compared."""
    comparison = comparison.answered
    return with_references(
        describe(*comparison.results, proteome=proteome),
        explain(comparison.results, estimate, last=not comparison.labels),
        " ".join([*_combined(comparison), *_compared(comparison)]),
    )


def with_references(*paragraphs: str) -> str:
    """The paragraphs as one text, followed by those of the `REFERENCES` that they cite."""
    text = "\n\n".join(filter(None, paragraphs))
    cited = [entry for citation, entry in REFERENCES.items() if citation in text]
    return "\n".join([f"{text}\n\nReferences", *cited]) if cited else text


def describe(*results: Result, proteome: str = "") -> str:
    """A paragraph on the results' calls, matrices and caveats. What holds for several of them is said once."""
    titles, tools = titles_of(results), defaultdict(list)
    for result in results:
        size = result.proteome_size if isinstance(result, StoredResult) else None
        proteins = f"{result.proteins:,}" + (f" of the {size:,}" if size and size > result.proteins else "")
        how = "taken from" if result.kind == "experimental" else "predicted with"
        details = "; ".join(filter(None, (result.mode and f"{result.mode} mode", result.citation.rstrip("."))))
        tool = (result.title or result.name) + f" ({details})" * bool(details)
        tools[f"Classes for {proteins} proteins{f' of {proteome}' * bool(proteome)} were {how}"].append(tool)
    sentences = [f"{opening} {series(named, len(named))}." for opening, named in tools.items()]
    if uncalled := [
        f"{one.uncalled:,}" + f" by {titles[one.name]}" * (len(results) > 1) for one in results if one.uncalled
    ]:
        sentences.append(f"Proteins with no call numbered {series(uncalled)}.")
    for sentence, named in by_key((text, titles[one.name]) for one in results for text in _particulars(one)).items():
        shared = len(named) == len(results)
        sentences.append(sentence if shared else f"For {series(named)}, {sentence[0].lower()}{sentence[1:]}")
    return " ".join(sentences)


def _particulars(result: Result) -> Iterator[str]:
    yield from (note.message for note in result.notes if note.code == "calls-from-scores")
    if result.several:
        how = "shared evenly among them" if result.kind == "experimental" else "under the main one"
        yield f"The {result.several:,} proteins with several classes were counted once, {how}."
    else:
        yield "Each protein was counted once, under its main class."
    if result.anywhere:
        yield "Shares given as 'anywhere' count a protein in each of its classes, so they need not add up to 1."
    if result.matrix_used:
        yield from _matrix(result.matrix_used, result)
    yield from caveats_of(result)


def explain(results: Iterable[Result], estimate: str, *, last: bool = True) -> str:
    """A paragraph on the software, the estimate and its intervals. Unless `last`, true labels improve on it."""
    results = list(results)
    versions = (one.software.protcensus if isinstance(one, StoredResult) else version("protcensus") for one in results)
    software = f"protcensus {series(sorted(set(versions)))}"
    subject = "Class shares" if last else "Each method's own shares"
    if all(result.estimate_used(estimate) == "raw" for result in results):
        return f"{subject} were counted over the called proteins with {software}, and not corrected."
    meaning = ESTIMATES.get(estimate, f"We report its '{estimate}' estimate with 95% intervals.")
    meaning = meaning.replace(NEAR_RAW, "") if "0.1.0" in software else meaning
    meaning = meaning if last else meaning.replace("We report", "For those we give")
    return f"{subject} were corrected for prediction errors with {software}. {meaning}"


def _matrix(used: MatrixUsed, result: Result) -> Iterator[str]:
    facts = "; ".join(filter(None, [series(used.organisms), f"{used.proteins:,} proteins", _cited(used.source)]))
    benchmark = f"the benchmark “{used.benchmark}”" if used.benchmark else "a benchmark"
    yield f"Error rates were taken from a confusion matrix on {benchmark} ({facts})."
    if used.version and result.version and used.version != result.version:
        tool, _, number = used.version.partition("@")
        other = f" of {tool}" * (not result.version.startswith(f"{tool}@"))
        yield f"The matrix was measured on version {number}{other}."
    if used.other_organisms:
        yield "The benchmark is from other organisms."
    if used.independent in INDEPENDENCE:
        yield INDEPENDENCE[used.independent]
    if any(note.code == "thin-class" for note in result.notes):
        yield "The benchmark has few proteins of some classes, whose error rates are therefore rough."


def _cited(source: str) -> str:
    """A source as a paper can cite it: one that holds paths or commits gives only its DOIs."""
    if re.search(r"[/\\@]|\b[0-9a-f]{12,}\b", DOI.sub("", source)):
        return ", ".join(f"doi:{doi}" for doi in DOI.findall(source))
    return " ".join(source.split()).rstrip(".")


def _combined(comparison: Comparison) -> Iterator[str]:
    shares, names = reported(comparison)
    titles = titles_of(comparison.results)
    sources = series(titles.get(name, name) for name in names)
    if comparison.labels:
        yield from _labelled(comparison.labels, sources)
        yield from (note.message for note in comparison.notes if note.code in LABEL_NOTES)
    elif shares and len(names) > 1:
        yield (
            f"The best estimate pools the 'robust' estimates of {sources}. "
            "Predictors err on the same proteins, so its interval does not treat them as independent evidence."
        )


def _labelled(labels: LabelsUsed, sources: str) -> Iterator[str]:
    yield f"We report the best estimate for {labels.proteins:,} proteins, from the calls of {sources} and true labels."
    others, sampled = "the others" if labels.known else "them", labels.checked + labels.unsettled
    if labels.known:
        yield (
            f"The classes of {labels.known:,} were taken as known from {series(labels.known_from)}, and counted as "
            "they are, so the intervals do not cover errors in those labels."
        )
    if not sampled:
        yield "Well-studied proteins are no random sample, so the calls on the others were corrected apart from them."
        return
    yield (
        f"Of {others}, {sampled:,} were drawn at random, at rates that depended at most on the calls, and checked. "
        "A Bayesian multinomial regression of the checked classes on the calls, whose prior came from the calls and "
        "any confusion matrices, gave each unchecked protein's chance of each class. The 95% intervals cover the "
        "regression's uncertainty, by Laplace's approximation, and chance among the unchecked proteins. "
        "A protein found in several classes counted equally in each."
    )
    if labels.unsettled:
        yield (
            f"The {labels.unsettled:,} that could not be settled were taken to stand for a part of the proteins whose "
            "classes only the calls suggest, which widened the intervals."
        )


def _compared(comparison: Comparison) -> Iterator[str]:
    if comparison.distances:
        yield (
            f"Methods were compared by the {comparison.distances[0].metric} distance between their shares, and by the "
            "difference for each class. Two were taken to differ on a class if they were at least one percentage point "
            "apart and the 95% interval of the difference excluded 0, with no allowance for the number of comparisons."
        )
