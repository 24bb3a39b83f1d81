"""From a method's label counts to its corrected view of a proteome.

Planning is cheap and settles every input, so the service can tell whether a stored result still holds.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from distributions.analysis.result_inputs import Combinations, Inputs, MatrixInputs
from distributions.stats.correction import Correction
from predictors.domain.choice import PINNED, Candidate, Choice, choose_matrix, evidence
from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.labels import LabelMap, listed
from predictors.domain.matrix import ALL_OF, NO_CALL, ONE_OF
from predictors.domain.notes import Note
from predictors.domain.organisms import Organism, could_be
from predictors.domain.schemes import Scheme
from predictors.domain.tools import ToolVersion
from predictors.formats.tools import deeploc


@dataclass(frozen=True)
class Plan:
    """A correction that is ready to run. `labels` reads the tool's labels in the classes of its `inputs`."""

    scheme: Scheme
    inputs: Inputs
    candidate: Candidate | None
    reason: str
    passed_over: Mapping[int | str, str]
    notes: tuple[Note, ...]
    labels: LabelMap
    experimental: bool

    @property
    def column(self) -> str:
        """The column of a table of calls that is counted: an experiment's every label, or a tool's main one."""
        return "labels" if self.experimental else "label"

    def run(self) -> Correction:
        return self.inputs.completed(self.correct(), self.scheme.names)

    def correct(self) -> Correction:
        """The correction in the classes of the inputs, with the plan's notes before its own."""
        correction = self.inputs.correct()
        # A reference's proteins in several places are shared out like uncertain calls, but nothing is uncertain.
        notes = (note for note in correction.notes if not (self.experimental and note.code == "shared-label"))
        return replace(correction, notes=(*dict.fromkeys(self.notes), *notes))

    def fingerprint(self, *more: object) -> str:
        parts = [self.inputs, self.scheme.names, [note.code for note in self.notes], *more]
        return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()


def count_part(cells: Iterable[str | None], plan: Plan | None) -> tuple[dict[str, int], int]:
    """Counts some cells of a plan's `column` as the plan counts all. Also gives how many have no call."""
    own = Counter(cell or "" for cell in cells)
    uncalled = own.pop("", 0)
    counts = _count(own, plan.labels, plan.experimental) if plan else own
    uncalled += counts.pop(NO_CALL, 0)
    return counts, uncalled


def plan_census(
    label_counts: Mapping[str, int],
    *,
    uncalled: int,
    tool: ToolVersion,
    scheme: Scheme,
    mode: str = "",
    organism: Organism | None = None,
    tree: Sequence[Organism] = (),
    pinned: Candidate | None = None,
    combination_counts: Mapping[str, int] | None = None,
    whole_counts: Mapping[str, int] | None = None,
) -> Plan:
    """Chooses the matrix and reads the labels. Raises `UnmappedLabels` rather than leave a protein out.

    `tree` holds every known organism. A tool's protein counts under its main label, and an experiment's evenly in each
    of its classes, which `combination_counts` gives. A part of a set takes the matrix that suits the `whole_counts`.
    """
    organism = tool.organism(organism, mode)

    if pinned and scheme.covers(pinned.scheme):
        choice = Choice(pinned, PINNED)
    else:
        choice = choose_matrix(
            [candidate for candidate in tool.matrices if scheme.covers(candidate.scheme)],
            version=tool.ref,
            mode=mode or tool.default_mode,
            organism=organism,
            possible=[one for one in could_be(organism, tree) if scheme.suits(one)],
            weigh=lambda one: evidence(
                one, tool.label_map(one.scheme, organism), whole_counts or label_counts, organism
            ),
        )
    chosen = choice.candidate
    fine = chosen.scheme if chosen else scheme
    # A protein is shared among its finest classes, so that coarser shares are sums of finer ones.
    if tool.experimental and not (chosen or tool.rules.get(scheme.slug)):
        fine = next((own for own in tool.schemes_for(organism) if own.slug in scheme.groups), scheme)
    labels = tool.label_map(fine, organism)
    combination_counts = combination_counts or label_counts
    counts = _count(combination_counts if tool.experimental else label_counts, labels, tool.experimental)
    if fine.slug != scheme.slug:
        _check_agree(tool.label_map(scheme, organism), labels, [label for label, n in label_counts.items() if n])
    uncalled += counts.pop(NO_CALL, 0)
    inputs = Inputs(
        classes=fine.names,
        groups=dict(scheme.groups.get(fine.slug, {})),
        counts=dict(sorted(counts.items())),
        uncalled=uncalled,
        ruled_out=fine.ruled_out(organism),
        matrix=MatrixInputs.of(chosen, labels.matrix(chosen.matrix), organism) if chosen else None,
        combinations=combinations_of(label_counts, combination_counts, labels),
    )
    notes = *_notes(choice, tool, mode, organism), *(() if chosen else _unused(tool, scheme, mode, organism))
    notes += tuple(deeploc.unscored(tool.ref, label_counts, combination_counts))
    return Plan(scheme, inputs, chosen, choice.reason, choice.passed_over, notes, labels, tool.experimental)


def _count(cells: Mapping[str, int], labels: LabelMap, experimental: bool) -> Counter[str]:
    if not experimental:
        return labels.count(cells)
    counts: Counter[str] = Counter()
    for names, count in _by_classes(cells, labels):
        parts = {part for name in names for part in name.split(ONE_OF)}
        counts[ONE_OF.join(name for name in labels.scheme.names if name in parts)] += count
    counts[NO_CALL] = sum(cells.values()) - counts.total()
    return counts


def combinations_of(
    label_counts: Mapping[str, int], combination_counts: Mapping[str, int], labels: LabelMap | None = None
) -> Combinations:
    """Proteins by all their classes, or nothing if none has several labels. Without a map, labels are classes."""
    several = combination_counts != label_counts and any(ALL_OF in joined for joined in combination_counts)
    return _by_classes(combination_counts, labels) if several else []


def _by_classes(cells: Mapping[str, int], labels: LabelMap | None) -> Combinations:
    written = {joined: joined.split(ALL_OF) for joined, count in cells.items() if count}
    present = {label for some in written.values() for label in some}
    classes = labels.predicted(present) if labels else {label: label for label in present}
    counts = sums((tuple(sorted({classes[one] for one in written[cell]} - {NO_CALL})), cells[cell]) for cell in written)
    return [(names, count) for names, count in sorted(counts.items()) if names]


def _check_agree(coarse: LabelMap, fine: LabelMap, labels: Sequence[str]) -> None:
    """The shares are added up from the matrix's finer classes, which would pass over a rule for the coarse scheme."""
    added_up = LabelMap(coarse.scheme, finer=fine)
    if odd := [label for label in labels if coarse.classes(label) not in (None, added_up.classes(label))]:
        raise InputError(
            f"what {listed(odd)} means in '{coarse.scheme.slug}' contradicts what it means in '{fine.scheme.slug}', "
            "which the matrix is for; change one of the label rules"
        )


def _unused(tool: ToolVersion, scheme: Scheme, mode: str, organism: Organism | None) -> Iterator[Note]:
    """Whoever has seen a tool's matrix in the catalogue should learn why it was not used."""
    fitting = [
        one
        for one in tool.unlinked
        if scheme.covers(one.scheme) and not one.from_other_organisms(organism) and one.suits_mode(mode)
    ]
    if fitting and not tool.matrices:
        first = fitting[0]
        yield Note(
            "unused-matrix",
            f"The catalogue's matrix for {first.version} is used only when named or pinned, since {tool.ref} is not "
            f"linked to that version. {first.note}".strip(),
        )


def _notes(choice: Choice, tool: ToolVersion, mode: str, organism: Organism | None) -> tuple[Note, ...]:
    chosen = choice.candidate
    if chosen is None:
        return () if tool.experimental else choice.notes
    notes = list(choice.notes)
    matrix = chosen.matrix
    is_sure = chosen.origin == "derived" or matrix.surely_counts
    if not is_sure and {100} in ({*map(sum, matrix.counts)}, {*matrix.class_sizes.values()}):
        message = "Each class of the matrix adds up to 100. If those are percentages, enter it again with class sizes."
        notes.append(Note("maybe-percentages", message))
    if chosen.version != tool.ref:
        notes.append(Note("other-version", f"The matrix was measured on {chosen.version}, not on {tool.ref}."))
    # People run a tool in the mode for their organism, so that much goes without saying.
    implied = tool.mode_organisms.get(chosen.mode)
    if chosen.mode and not mode and not (organism and implied and organism.within([implied.slug])):
        notes.append(Note("assumed-mode", f"The run's mode is not stated; the matrix is for the {chosen.mode} mode."))
    vague = organism is None or (len(organism.lineage) == 1 and not chosen.made_for(organism))
    if vague and chosen.organisms and not chosen.from_other_organisms(organism):
        names = ", ".join(own.name for own in chosen.organisms)
        notes.append(Note("assumed-organism", f"The matrix was measured on {names}. State the organism to check it."))
    return tuple(notes)
