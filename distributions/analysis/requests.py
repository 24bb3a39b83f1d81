"""One set of calls, corrected with no database: its version, its scheme and its matrix are settled here."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from distributions.analysis.answers import Result
from distributions.analysis.census import Plan, combinations_of, plan_census
from distributions.analysis.corrected import Corrected
from distributions.analysis.files import Named
from distributions.stats.correction import correct
from predictors.domain.choice import Candidate
from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, UnmappedLabels, listed
from predictors.domain.matrix import ALL_OF, NO_CALL, Matrix, spelling
from predictors.domain.modes import run_mode
from predictors.domain.notes import Note
from predictors.domain.organisms import Organism
from predictors.domain.own_matrix import tool_for
from predictors.domain.registry import Registry
from predictors.domain.schemes import Scheme
from predictors.domain.tools import ToolVersion
from predictors.domain.versions import same_version, title_of
from predictors.formats.callset import CallSet
from predictors.formats.source import naming

NO_TOOL = Note(
    "no-matrix",
    "The file does not say which tool made it, so these shares are not corrected. Give a --matrix, or name a "
    "version from `protcensus catalogue` with --version.",
)
OWN_MATRIX = "your matrix"
OPTIONS = {
    "no-matrix": "--matrix",
    "organism-needed": "--organism",
    "assumed-organism": "--organism",
    "assumed-mode": "--mode",
}


@dataclass(frozen=True)
class Request:
    """What the user said of one set. `matrix` is a catalogue name, or with `own`, the name of that matrix.

    `predictor` is shared by sets that are known to come from one tool, which their files need not name.
    """

    version: str = ""
    mode: str = ""
    organism: Organism | None = None
    scheme: Scheme | None = None
    matrix: str = ""
    own: Matrix | None = None
    independent: bool | None = None
    predictor: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class CorrectedSet(Corrected):
    """A set of calls with its result, and all that is needed to correct other counts of it in the same way.

    `labels` reads the tool's labels in the result's classes. It and `plan` are None if no tool, matrix or scheme is
    known, so that the labels were only counted.
    """

    calls: CallSet
    plan: Plan | None
    labels: LabelMap | None


def correct_set(one: Named, request: Request, catalogue: Registry) -> CorrectedSet:
    with naming(one.calls.file):
        one = replace(one, calls=one.calls.as_version(request.version.rpartition("@")[2]))
        tool, notes = tool_of(one.calls, request, catalogue)
        mode = mode_of(one.calls, request.mode, tool, catalogue)
        organism = request.organism or _benchmark_organism(request, catalogue)
        organism = tool.organism(organism, mode) if tool else organism
        calls, whole = (
            _answering(each, request, catalogue).with_own_labels(_own_labels(tool, request))
            for each in (one.calls, one.whole or one.calls)
        )
        calls = _as_in_matrix(calls, request.own)
        notes = [*calls.notes, *notes]
        if organism and request.matrix and not (request.own or request.organism):
            notes.append(Note("assumed-organism", f"No organism is stated, so {organism.name} is assumed."))
        present = [label for label, count in calls.label_counts.items() if count]
        plan, labels, used = None, None, None
        if tool or request.matrix or request.scheme:
            tool_used, scheme, pinned = _question(calls, tool, request, organism, catalogue)
            plan = plan_census(
                calls.label_counts,
                uncalled=calls.uncalled,
                tool=tool_used,
                scheme=scheme,
                mode=mode,
                organism=organism,
                tree=list(catalogue.organisms.values()),
                pinned=replace(pinned, independent=request.independent) if pinned and request.own else pinned,
                combination_counts=calls.combination_counts,
                whole_counts=whole.label_counts,
            )
            plan = replace(plan, notes=(*notes, *(map(_with_option, plan.notes) if tool or pinned else [NO_TOOL])))
            correction, labels = plan.run(), tool_used.label_map(scheme, organism)
            used = plan.inputs.matrix_used("it was given with --matrix" if request.matrix else plan.reason)
        else:
            correction = correct(calls.label_counts, None, uncalled=calls.uncalled)
            correction = correction.in_several_places(combinations_of(calls.label_counts, calls.combination_counts))
            correction = replace(correction, notes=(*notes, NO_TOOL, *correction.notes))
        slug, _, number = tool.ref.partition("@") if tool else ("", "", "")
        facts = {
            "name": one.name,
            "kind": "experimental" if calls.experimental else "computational",
            "mode": mode,
            "organism": organism and organism.name,
            "scheme": (plan and plan.scheme.slug) or None,
            "matrix": used and used.id,
            "matrix_used": used,
        }
        numbers = [version.version for version in catalogue.predictors[slug].versions] if tool else []
        return CorrectedSet(
            result=msgspec.convert(facts | _credit(slug, number, catalogue) | correction.to_json(), Result),
            correction=correction,
            classes=labels.predicted(present) if labels else {label: label for label in present},
            predictor=slug or request.predictor,
            recency=numbers.index(number) + 1 - len(numbers) if number in numbers else 0,
            organism=request.organism,
            calls=calls,
            plan=plan,
            labels=labels,
        )


def _credit(slug: str, number: str, catalogue: Registry) -> dict[str, str]:
    """The fields of a result that say which tool made the calls."""
    if not slug:
        return {}
    predictor = catalogue.predictors[slug]
    citation = next((one.citation for one in predictor.versions if one.version == number), "") or predictor.citation
    title = title_of(predictor.name, number)
    return {"version": predictor.ref(number), "title": title, "citation": citation, "kind": predictor.kind}


def tool_of(calls: CallSet, request: Request, catalogue: Registry) -> tuple[ToolVersion | None, list[Note]]:
    """A table is taken to come from the version that the user names, or whose matrix they name."""
    slug, _, number = request.version.lower().rpartition("@")
    if number in catalogue.predictors and not slug:
        slug, number = number, ""
    if not calls.predictor and not request.version and request.matrix and not request.own:
        slug, _, number = catalogue.matrices[request.matrix].version.partition("@")
    calls.check_made_by(slug, number)
    slug = slug or calls.predictor or ""
    if slug not in catalogue.predictors:
        if request.version:
            raise InputError(
                f"--version {request.version} names no predictor of `protcensus catalogue`; write NAME@VERSION"
            )
        return None, []
    predictor, number = catalogue.predictors[slug], calls.version or number
    usual = catalogue.tool(predictor.ref(predictor.default_version))
    if not number:
        return usual, catalogue.assuming(usual, "Say which with --version.")
    known = next((one.version for one in predictor.versions if same_version(one.version, number)), None)
    if known is None and calls.version:
        return replace(usual, ref=predictor.ref(number), matrices=()), []
    return catalogue.tool(predictor.ref(known or number)), []


def mode_of(calls: CallSet, given: str, tool: ToolVersion | None, catalogue: Registry) -> str:
    if given and not (tool or calls.mode):
        raise InputError("--mode needs a known tool; name it with --version")
    ref = tool.ref if tool else ""
    return run_mode(calls.mode, given, ref, catalogue.modes(ref.partition("@")[0]))


def _benchmark_organism(request: Request, catalogue: Registry) -> Organism | None:
    """Labels can mean different things in different organisms, and must mean what the matrix's rows do."""
    organisms = catalogue.matrices[request.matrix].organisms if request.matrix and not request.own else ()
    return next(iter(organisms), None)


def _answering(calls: CallSet, request: Request, catalogue: Registry) -> CallSet:
    """The calls for the scheme that was named or, with a matrix of the user's, for one that has its classes."""
    if request.scheme or not request.own:
        return calls.answering(request.scheme) if request.scheme else calls
    fitting = (scheme for scheme in catalogue.schemes.values() if all(map(scheme.find, request.own.observed)))
    return next((calls.answering(scheme) for scheme in fitting if scheme.source_among(calls.further)), calls)


def _own_labels(tool: ToolVersion | None, request: Request) -> list[str]:
    known = tool.own_labels() if tool else []
    return [*known, *([*request.own.predicted, *request.own.observed] if request.own else [])]


def _as_in_matrix(calls: CallSet, own: Matrix | None) -> CallSet:
    """A matrix with a row for several labels together, as `pd.crosstab` makes, is applied to those, not to the main."""

    def several(labels: Iterable[str]) -> set[frozenset[str]]:
        return {frozenset(map(spelling, label.split(ALL_OF))) for label in labels if ALL_OF in label}

    if not own or several(own.predicted).isdisjoint(several(calls.combination_counts)):
        return calls

    def rows() -> Iterator[Any]:
        return (batch.set_column(2, "label", batch["labels"]) for batch in calls.batches())

    return replace(calls, label_counts=calls.combination_counts, batches=rows)


def _question(
    calls: CallSet, tool: ToolVersion | None, request: Request, organism: Organism | None, catalogue: Registry
) -> tuple[ToolVersion, Scheme, Candidate | None]:
    """Who answers, in which scheme, and with which matrix if the user chose one."""
    scheme, own = request.scheme, request.own
    labels = [label for label, count in calls.label_counts.items() if count]
    if own and not scheme:
        try:
            tool_used = tool_for(own, labels, tool, catalogue.schemes.values(), organism)
        except InputError as error:
            raise InputError(f"with {request.matrix}, {error.cause}") from error
        return tool_used, tool_used.schemes[0], _candidate(request.matrix, own, tool_used, tool_used.schemes[0])

    pinned = catalogue.matrices[request.matrix] if request.matrix and not own else None
    scheme = scheme or (pinned.scheme if pinned else None)
    if scheme is None:
        assert tool
        return tool, _main_scheme(calls, tool, organism), None
    if pinned and not scheme.covers(pinned.scheme):
        raise InputError(f"the matrix {pinned.key} is for the scheme '{pinned.scheme.slug}', not for '{scheme.slug}'")
    if organism and not scheme.suits(organism):
        raise InputError(f"the scheme '{scheme.slug}' does not apply to {organism.name}")
    if tool and not tool.answers(scheme, organism):
        answered = ", ".join(one.slug for one in tool.schemes_for(organism)) or "none"
        raise InputError(f"{tool.ref} does not answer '{scheme.slug}' here; it answers: {answered}")
    if tool and not tool.is_answered_by(labels, scheme, organism):
        raise InputError(
            f"none of the labels, such as {listed(labels, 3)}, answers '{scheme.slug}'; give the tool's whole output"
        )
    # A table's labels, and a matrix's classes, may be those of a finer scheme.
    fitting = [scheme, *(catalogue.schemes[slug] for slug in scheme.groups)]
    tool_used = tool or ToolVersion("", (_first_that_reads(fitting, labels),))
    if own:
        pinned = _candidate(request.matrix, own, tool_used, _first_that_reads(fitting, own.observed))
    return tool_used, scheme, pinned


def _candidate(path: str, matrix: Matrix, tool: ToolVersion, scheme: Scheme) -> Candidate:
    source = "" if path == OWN_MATRIX else path
    return Candidate(path, tool.ref, scheme, matrix, benchmark="", source=source, origin="")


def _first_that_reads(schemes: Sequence[Scheme], names: Sequence[str]) -> Scheme:
    """Failing that, the first, in which the error will then be reported."""
    return next((scheme for scheme in schemes if all(map(scheme.find, names))), schemes[0])


def _main_scheme(calls: CallSet, tool: ToolVersion, organism: Organism | None) -> Scheme:
    """Of the tool's schemes for the organism, the first that makes sense of the most calls."""
    tool.check_made_for(organism)
    schemes = tool.schemes_for(organism)

    def understood(scheme: Scheme) -> int:
        try:
            return -tool.label_map(scheme, organism).count(calls.label_counts)[NO_CALL]
        except UnmappedLabels:
            return -calls.proteins - 1

    # Only a scheme for other organisms may stand in for the main one. The rest answer other questions.
    rivals = [
        scheme for scheme in schemes[1:] if schemes[0].organisms and not any(map(scheme.suits, schemes[0].organisms))
    ]
    return max([schemes[0], *rivals], key=understood)


def _with_option(note: Note) -> Note:
    return (
        Note(note.code, f"{note.message.removesuffix('.')} ({OPTIONS[note.code]}).") if note.code in OPTIONS else note
    )
