"""A matrix from the user's own file. Its class names stay as written, and labels are matched to them."""

from collections.abc import Collection, Iterable, Mapping

from predictors.domain.errors import InputError
from predictors.domain.labels import LabelMap, LabelRule, listed
from predictors.domain.matrix import NO_CALL, ONE_OF, Matrix, spelling
from predictors.domain.organisms import Organism
from predictors.domain.schemes import Scheme, SchemeClass
from predictors.domain.tools import ToolVersion


def tool_for(
    matrix: Matrix,
    labels: Collection[str],
    tool: ToolVersion | None,
    schemes: Iterable[Scheme],
    organism: Organism | None,
) -> ToolVersion:
    """A tool whose one scheme is the matrix's classes, with a rule for every label that names none of them.

    Such rules come through a known scheme that has all the matrix's observed classes, so that 'TM' reaches
    'membrane' and 'secreted' reaches 'EXC'. Without one, only the spelling may differ.
    """
    bridges = [
        tool.label_map(scheme, organism) if tool else LabelMap(scheme)
        for scheme in schemes
        if (tool is None or tool.answers(scheme, organism)) and all(map(scheme.find, matrix.observed))
    ]
    # The scheme with the fewest classes says the least that the matrix does not.
    bridges.sort(key=lambda bridge: (not bridge.scheme.suits(organism), len(bridge.scheme.classes)))
    faults = []
    for bridge in [*bridges, None]:
        try:
            scheme, rules = _match(matrix, labels, bridge, organism)
        except InputError as fault:
            faults.append(fault)
        else:
            return ToolVersion(tool.ref if tool else "", (scheme,), {scheme.slug: rules})
    raise faults[0]


def _match(
    matrix: Matrix, labels: Collection[str], bridge: LabelMap | None, organism: Organism | None
) -> tuple[Scheme, list[LabelRule]]:
    # Each class as written, with its name in the known scheme.
    classes = {name: bridge.scheme.find(name) if bridge else None for name in matrix.observed}
    meanings: dict[str, tuple[str, ...]] = {}
    strays = []
    for row in matrix.predicted:
        if (meaning := _meaning(row, classes, bridge)) is None:
            # The tool predicts a class that the benchmark has no protein of.
            for part in row.split(ONE_OF):
                if _meaning(part, classes, bridge) is None:
                    classes[part] = bridge.scheme.find(part) if bridge else None
                    strays += [] if classes[part] else [part]
            meaning = _meaning(row, classes, bridge) or ()
        meanings[row] = meaning
    rowless = [name for name in matrix.observed if not any(name in meaning for meaning in meanings.values())]
    if strays and rowless:
        raise InputError(
            f"the matrix predicts {listed(strays)} but never observes it, and observes {listed(rowless)} but never "
            "predicts it. If these are the same classes, spell them alike; if not, add a row of zeros for the latter"
        )
    if bridge:
        # A stray call of a class that the organism lacks needs no row: it is known to be an error.
        called = {name for label in labels for name in bridge.classes(label) or ()}
        classes |= {name: name for name in bridge.scheme.ruled_out(organism) if name in called - {*classes.values()}}
    rows = {spelling(row): meaning for row, meaning in meanings.items()}
    found = {label: rows.get(spelling(label), _meaning(label, classes, bridge)) for label in labels}
    if unmatched := [label for label, meaning in found.items() if meaning is None]:
        raise InputError(
            f"the matrix has no row for {listed(unmatched)}; its rows are {', '.join(matrix.predicted)}. "
            "Rename the label, or add a row of zeros to keep those proteins as they were called"
        )
    absent = {member.name: member.absent_from for member in bridge.scheme.classes} if bridge else {}
    members = tuple(SchemeClass(name, absent_from=absent.get(usual or "", ())) for name, usual in classes.items())
    rules = [LabelRule(label, meaning or ()) for label, meaning in (meanings | found).items()]
    return Scheme("", "The matrix's classes", members), rules


def _meaning(label: str, classes: Mapping[str, str | None], bridge: LabelMap | None) -> tuple[str, ...] | None:
    """The classes, as written, that a label stands for: none for no call, and None if that cannot be told."""
    if spelling(label) == spelling(NO_CALL):
        return ()
    written = {spelling(name): name for name in classes}
    if all(spelling(part) in written for part in label.split(ONE_OF)):
        return tuple(written[spelling(part)] for part in label.split(ONE_OF))
    if bridge is None or (usual := bridge.classes(label)) is None:
        return None
    matches = [[name for name, known in classes.items() if known == wanted] for wanted in usual]
    return tuple(names[0] for names in matches) if all(len(names) == 1 for names in matches) else None
