"""What a set's results should be, given the registry as it is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version as installed_version

import msgspec

from distributions.analysis.answers import Numbers
from distributions.analysis.census import Plan, plan_census
from distributions.analysis.parts import size_notes
from distributions.analysis.result_inputs import StoredInputs
from distributions.models import Pin, Proteome, Result
from distributions.models.sets import Counted
from distributions.models.studies import Measurement
from distributions.services.results.stored import Waiting
from distributions.stats.correction import Correction, estimator_versions
from predictors.domain.choice import Candidate
from predictors.domain.digests import json_digest
from predictors.domain.errors import InputError
from predictors.domain.grouping import by_key
from predictors.domain.labels import LabelMap, UnmappedLabels, listed
from predictors.domain.matrix import spelling
from predictors.domain.notes import Note
from predictors.domain.schemes import Scheme
from predictors.domain.tools import ToolVersion
from predictors.models import ConfusionMatrix
from predictors.services.snapshot import Snapshot

# By the ids of a proteome and a version.
Pinned = dict[tuple[int, int], list[Candidate]]


@dataclass(frozen=True)
class Draft:
    """An unsaved result, complete but for its numbers. It has no plan if it has a problem."""

    result: Result
    plan: Plan | None = None

    def compute(self) -> Correction | None:
        """Gives the result its numbers, or a problem. Returns the correction in the classes that it ran on."""
        if not self.plan:
            return None
        try:
            correction = self.plan.correct()
            completed = self.plan.inputs.completed(correction, self.plan.scheme.names)
        except InputError as error:
            self.result.problem = str(error)
            return None
        self.result.summary = msgspec.convert(completed.to_json(), Numbers)
        return correction


@cache
def software() -> dict[str, object]:
    return {"protcensus": installed_version("protcensus"), "estimators": estimator_versions()}


def pinned_candidates(proteomes: Iterable[Proteome], registry: Snapshot) -> Pinned:
    """The pinned matrices that still apply on these proteomes."""
    return pins_that_apply(Pin.objects.filter(proteome__in=proteomes), registry.statuses, registry)


def pins_that_apply(pins: Iterable[Pin], statuses: Mapping[int, str], registry: Snapshot) -> Pinned:
    """The matrices of these pins that are not retracted."""
    # One that has no status was pinned a moment ago, and another refresh is on its way.
    applying = (pin for pin in pins if statuses.get(pin.matrix_id) not in (None, ConfusionMatrix.Status.RETRACTED))
    return by_key(((pin.proteome_id, pin.version_id), registry.candidates[pin.matrix_id]) for pin in applying)


def draft_results(
    calls: Counted,
    proteome: Proteome,
    registry: Snapshot,
    pinned: Sequence[Candidate] = (),
    tool: ToolVersion | None = None,
) -> list[Draft]:
    """One for each scheme that the version answers for this organism, the main one first."""
    tool = tool or registry.tools[calls.version_id]
    organism = tool.organism(registry.organism(proteome.organism_id), calls.mode)
    schemes = {scheme.slug: scheme for scheme in [*tool.schemes_for(organism), *(pin.scheme for pin in pinned)]}
    try:
        if not pinned:
            tool.check_made_for(organism)
    except InputError as error:
        return [_waiting(calls, tool.schemes[0], registry, error)]
    drafts = [
        draft_result(calls, proteome, scheme, registry, pinned, tool)
        for place, scheme in enumerate(schemes.values())
        if not place or tool.is_answered_by(calls.answering(scheme).label_counts, scheme, organism)
    ]
    for position, draft in enumerate(drafts):
        draft.result.position = position
        draft.result.fingerprint = json_digest([draft.result.fingerprint, position])
    return drafts


def draft_result(
    calls: Counted,
    proteome: Proteome,
    scheme: Scheme,
    registry: Snapshot,
    pinned: Sequence[Candidate],
    tool: ToolVersion,
) -> Draft:
    calls, stated = calls.answering(scheme), registry.organism(proteome.organism_id)
    organism = tool.organism(stated, calls.mode)
    exact_first = sorted(pinned, key=lambda pin: pin.scheme.slug != scheme.slug)
    try:
        label_map = tool.label_map(scheme, organism)
        check_placeholders(calls, tool, label_map)
        plan = plan_census(
            calls.label_counts,
            uncalled=calls.uncalled,
            tool=tool,
            scheme=scheme,
            mode=calls.mode,
            organism=stated,
            tree=list(registry.organisms.values()),
            pinned=next((pin for pin in exact_first if scheme.covers(pin.scheme)), None),
            combination_counts=calls.combination_counts,
        )
        labels = label_map.of_counted(calls.label_counts)
    except InputError as error:
        return _waiting(calls, scheme, registry, error)
    plan = replace(plan, notes=(*_set_notes(calls, proteome), *_doubts(plan.candidate, registry), *plan.notes))
    result = _blank(calls, scheme, registry)
    result.matrix_id = int(plan.candidate.key) if plan.candidate else None
    result.reason = plan.reason
    result.needs_organism = any(note.code == "organism-needed" for note in plan.notes)
    result.inputs = StoredInputs(
        **msgspec.structs.asdict(plan.inputs),
        labels=labels,
        organism=organism.name if organism else None,
        mode=calls.mode,
        size=proteome.size,
    )
    result.fingerprint = plan.fingerprint(
        labels, organism and organism.name, calls.mode, proteome.size, estimator_versions()
    )
    return Draft(result, plan)


def plan_again(result: Result, calls: Counted, proteome: Proteome, scheme: Scheme, registry: Snapshot) -> Plan:
    """The plan for all or some of a stored result's calls, with the matrix that it used and no other."""
    used = [registry.candidates[result.matrix_id]] if result.matrix_id else []
    tool = replace(registry.tools[calls.version_id], matrices=())
    draft = draft_result(calls, proteome, scheme, registry, used, tool)
    if not draft.plan:
        raise Waiting(draft.result.problem)
    return draft.plan


def check_placeholders(calls: Counted, tool: ToolVersion, labels: LabelMap) -> None:
    """Whether 'none' is a label is settled when a file is read, so a later rule for it cannot reach those proteins."""
    own = set(map(spelling, tool.own_labels())) if calls.placeholders else set()
    if words := [word for word in calls.placeholders if spelling(word) in own and labels.classes(word)]:
        raise InputError(
            f"{listed(words)} was read as no call, but is now a label of {tool.ref}; upload the calls again"
        )


def _set_notes(calls: Counted, proteome: Proteome) -> list[Note]:
    sizes = size_notes(calls.proteins, proteome.size, stated=True) if proteome.size else []
    return [*sizes, *(Note(**note) for note in calls.notes)]


def _doubts(candidate: Candidate | None, registry: Snapshot) -> list[Note]:
    """A matrix stays in use until a curator acts, and meanwhile its results say what speaks against it."""
    row = registry.matrices.get(int(candidate.key)) if candidate else None
    if row is None:
        return []
    notes = []
    if row.status == ConfusionMatrix.Status.SUPERSEDED:
        notes.append(Note("superseded-matrix", "The pinned matrix has been superseded. Unpin it, or pin the new one."))
    if row.origin == ConfusionMatrix.Origin.DERIVED and not row.catalogue_name:
        study = measurement_of(row)
        if study and (flags := study.flags):
            message = f"The matrix is in doubt, and so are the corrected shares. {flags[0]}"
            notes.append(Note("matrix-in-doubt", message))
    return notes


def measurement_of(matrix: ConfusionMatrix) -> Measurement | None:
    """The benchmark or training that a matrix came from. The row remembers the answer, which never changes."""
    return getattr(matrix, "benchmark_run", None) or getattr(matrix, "ensemble_run", None)


def _waiting(calls: Counted, scheme: Scheme, registry: Snapshot, error: InputError) -> Draft:
    result = _blank(calls, scheme, registry)
    result.problem, result.fingerprint = str(error), json_digest([str(error)])
    result.unmapped = error.labels if isinstance(error, UnmappedLabels) else []
    return Draft(result)


def _blank(calls: Counted, scheme: Scheme, registry: Snapshot) -> Result:
    scheme_id = registry.scheme_ids[scheme.slug]
    return Result(version_id=calls.version_id, scheme_id=scheme_id, position=0, software=software())
