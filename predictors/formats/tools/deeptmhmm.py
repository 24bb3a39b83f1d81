"""DeepTMHMM: `predicted_topologies.3line` and `TMRs.gff3`."""

from predictors.domain.errors import InputError
from predictors.formats.layout import END, GAP, Layout, Tool
from predictors.formats.reader import Call
from predictors.formats.tables.table import shown
from predictors.formats.tools.topology import CUT_LENGTH_LINE, check_lengths, topology

TYPES = {
    "GLOB": topology(False, False),
    "SP": topology(True, False),
    "TM": topology(False, True),
    "SP+TM": topology(True, True),
}


def _typed(kind: str, sequence: str, labels: str) -> Call:
    check_lengths(sequence, labels)
    if kind in TYPES:
        return TYPES[kind]
    if kind not in ("BETA", "SP+BETA"):
        raise InputError(f"{shown(kind)} is not one of DeepTMHMM's types ({', '.join(TYPES)}, BETA)")
    # The type of a barrel does not say whether it has a signal peptide, as the same run's GFF3 does.
    return topology("S" in labels, False, True)


THREE_LINES = Layout(
    mark=r"^>.* \| (?:GLOB|SP|TM|SP\+TM|BETA)\s*\n[A-Za-z*]+\s*\n[IOMSBP]+\s",
    record=rf">(?P<id>\S.*) \| (?P<kind>\S++){END}(?P<sequence>[A-Za-z*].*)\n(?P<labels>[IOMSBP].*)\n",
    call=_typed,
    clue=r"^>|^[A-Z]{20,}$",
    starts=">",
)
_FEATURE = rf"(?P=id){GAP}(?:inside|outside|TMhelix|signal|periplasm|Beta sheet){GAP}"
GFF3 = Layout(
    mark=r"^# .+ Length: +\d+\s+# .+ Number of predicted TMRs",
    # The last segment ends at the protein's length, or the record is cut short.
    record=(
        rf"# (?P<id>\S++(?: \S++)*?) Length: +(?P<_length>\d++){END}# (?P=id) Number of predicted TMRs:.*\n"
        rf"(?P<segments>(?:{_FEATURE}.*\n(?=(?P=id)[ \t]))*+{_FEATURE})\d++{GAP}(?P=_length)(?:[ \t].*)?\n(?://{END})?"
    ),
    call=lambda segments: topology(_has(segments, "signal"), _has(segments, "TMhelix"), _has(segments, "Beta sheet")),
    clue=rf"Length: *\d|predicted TMRs|\s(?:inside|outside)\s+\d|{CUT_LENGTH_LINE}",
    starts=r"# .+ Length:",
    other="//",
)


def _has(segments: str, feature: str) -> bool:
    return feature in segments and (
        f"\t{feature}\t" in segments or ("\t" not in segments and f" {feature} " in segments)
    )


reader = Tool("DeepTMHMM", words=(" | ", "predicted tmrs"), layouts=[THREE_LINES, GFF3])
