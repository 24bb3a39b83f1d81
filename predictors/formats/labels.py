"""Labels as people write them in their own tables."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.matrix import NO_CALL, spelling
from predictors.formats.reader import Call
from predictors.formats.tables.table import refuse_formula_error, shown

PLACEHOLDERS = frozenset({"none", "na", "n/a", "#n/a", "<na>", "nan", "null", "--", *"-\u2013\u2014.*?"})
TOPOLOGY_LABELS = ("none", "SP", "TM", "SP+TM", "BETA", "SP+BETA")
# WoLF PSORT's. A dual site such as `cyto_nucl` is one label, and not a second beside the site that it counts under.
SITES = ("chlo", "cyto", "cysk", "E.R.", "extr", "golg", "lyso", "mito", "nucl", "pero", "plas", "vacu")
MAX_LABEL_LENGTH = 200
# Beside `label`, `protcensus.read` puts a protein's other ids under this heading.
ALIASES = "aliases"
BESIDE = "\x1f"


def cell_call(cell: str) -> Call:
    """A cell's call. `a|b|c` is several labels, of which the first is the main one."""
    labels = [label for part in cell.split("|") if (label := " ".join(part.split()))]
    for label in labels:
        refuse_formula_error(label)
        if len(label) > MAX_LABEL_LENGTH:
            raise InputError(f"{shown(label)} is too long for a label (over {MAX_LABEL_LENGTH} characters)")
    if len(labels) == 1 and spelling(labels[0]) in PLACEHOLDERS:
        return Call(None, labels[0])
    match list(dict.fromkeys(labels)):
        case [main, dual] if main in SITES and main in dual.split("_"):
            return Call(main, dual)
    return Call.of(*(label for label in labels if spelling(label) != spelling(NO_CALL)))


def with_all_labels(cells: str) -> Call:
    """The call in two cells that `BESIDE` joins: the main label, and all labels or else the word for no call."""
    main, _, every = cells.partition(BESIDE)
    first, rest = cell_call(main), cell_call(every)
    if first.label and rest.label:
        if spelling(first.label) not in map(spelling, every.split("|")):
            raise InputError(
                f"the main label {shown(main)} is not among the protein's labels, {shown(every)}; if you have changed "
                "one of the two columns, drop the other"
            )
        return cell_call(f"{main}|{every}")
    return first if first.labels or rest.label else rest


def all_labels_heading(column: object) -> str:
    """The heading under which `protcensus.read` puts all labels, beside this column of main ones."""
    return "labels" if column == "label" else f"{column}: labels"


def is_known(name: str, beside: Iterable[str]) -> bool:
    """Whether the catalogue has such a class or label. A letter or two count only beside other names that it has."""
    names = [name] if len(name) > 2 else [name, *beside]
    return _known_names().issuperset(spelling(part) for one in names for part in one.split("|"))


@cache
def _known_names() -> frozenset[str]:
    from predictors.catalogue import shipped

    tools = (shipped().tool(one.ref(one.default_version)) for one in shipped().predictors.values())
    classes = (name for scheme in shipped().schemes.values() for name in scheme.names)
    return frozenset(map(spelling, [NO_CALL, *classes, *(label for tool in tools for label in tool.own_labels())]))


def is_topology(labels: Iterable[str]) -> bool:
    """Beside labels such as `SP` and `TM`, `none` is a call: the protein has neither."""
    found = set(map(spelling, labels))
    return bool(found) and found <= set(map(spelling, TOPOLOGY_LABELS))


def added_up(counts: Mapping[Call, int]) -> Counter[Call]:
    """The counts of the calls, `spelled_once`."""
    return sums(zip(spelled_once(counts), counts.values(), strict=True))


def spelled_once(counts: Mapping[Call, int]) -> list[Call]:
    """The calls, with labels that differ only in letter case, spaces or underscores in their commonest spelling."""
    called = ((label, labels, count) for (label, labels), count in counts.items() if label and labels)
    uses = sums((one, count) for label, labels, count in called for one in {label, *labels.split("|")})
    usual = {spelling(label): label for label in sorted(uses, key=lambda label: (uses[label], label))}
    if len(usual) == len(uses):
        return list(counts)
    return [
        Call(usual[spelling(label)], Call.of(*(usual[spelling(one)] for one in labels.split("|"))).labels)
        if label and labels
        else Call(label, labels)
        for label, labels in counts
    ]
