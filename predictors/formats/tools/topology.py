"""What the tools that predict membrane topology share: one label for a whole protein."""

from predictors.domain.errors import InputError
from predictors.formats.reader import Call
from predictors.formats.tables.table import shown

# What is left of a record's first line, `# id Length: 120`, when a file is cut in it.
CUT_LENGTH_LINE = r"^#(?: \S+(?: L[a-z]*:?)?)?$"
_CALLS = [[Call.of(label) for label in row] for row in (("none", "TM", "BETA"), ("SP", "SP+TM", "SP+BETA"))]


def topology(signal: object, helix: object, strand: object = False) -> Call:
    """A protein with strands is a barrel, even if it has a helix too."""
    return _CALLS[1 if signal else 0][2 if strand else 1 if helix else 0]


def with_helices(count: str, signal: object = False) -> Call:
    """The call on a protein with that many helices."""
    if not (count := count.removesuffix(".0")).isdecimal():
        raise InputError(f"{shown(count)} is not a number of helices")
    return topology(signal, count.strip("0"))


def check_lengths(sequence: str, labels: str) -> None:
    if len(sequence) != len(labels) and len(sequence.strip()) != len(labels.strip()):
        raise InputError(f"the protein has {len(sequence.strip())} residues and {len(labels.strip())} labels")
