"""A UniProtKB download in TSV with the column `Subcellular location [CC]`. A label is a location's top-level term."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.layout import Table, headed
from predictors.formats.reader import Call, Chunk, RunFacts
from predictors.formats.source import Source
from predictors.formats.tables.table import Header, shown

EXPERIMENTAL = "ECO:0000269"
LOCATION = "Subcellular location [CC]"
TOPIC = "SUBCELLULAR LOCATION:"
ALIAS_HEADING = re.compile(r"entryname|genenames.*|from|ensembl|ensembltranscript|refseq|sgd|tair|araport")
WALL = "Secreted, cell wall"  # the one lower-level term that a scheme has a class for
_EVIDENCE = re.compile(r"\{[^{}]*+\}")


def _read(source: Source, header: Header, run: RunFacts) -> Iterator[Chunk]:
    from predictors.formats.tables.columns import ProteinRows

    run.experimental = True
    ids, location = header.require("Entry"), [header.require(LOCATION)]
    if run.option("evidence", ("experimental", "any")) == "experimental":
        call, having = _experimental, EXPERIMENTAL
        message = f"Only locations with experimental evidence ({EXPERIMENTAL}) are calls; other proteins have none."
    else:
        call, having = _any, ""
        message = "Locations with any evidence are calls, though most are inferred or predicted, not observed."
    run.notes.append(Note("evidence", message))
    # An id mapping has a row for each id that was asked for, and the same entry may answer several.
    aliases, asked = header.places(ALIAS_HEADING), header.find("from")
    rows = ProteinRows(
        header, ids, location, lambda cells: [cells.calls(location, call, having)], aliases, unread=asked
    )
    return rows.chunks(source)


def _experimental(cell: str) -> Call:
    return _call(term for term, is_experimental in _locations(cell) if is_experimental)


def _any(cell: str) -> Call:
    return _call(term for term, _ in _locations(cell))


def _call(terms: Iterable[str]) -> Call:
    """The main label is the first term that names a compartment, which `Membrane` does not."""
    return Call.of(*sorted(terms, key=_is_vague))


@cache
def _is_vague(term: str) -> bool:
    from predictors.catalogue import shipped

    tool = shipped(frozenset({"uniprot"})).tool("uniprot@unversioned")
    return not any(tool.label_map(scheme, None).classes(term) for scheme in tool.schemes)


def _locations(cell: str) -> Iterator[tuple[str, bool]]:
    """`[Isoform 2]: Cytoplasm, cytosol {ECO:...}; Topology {ECO:...}. Nucleus. Note=Text.`, once or more."""
    before, *blocks = cell.split(TOPIC)
    if before:
        raise InputError(f"{shown(cell)} does not start with '{TOPIC}'")
    for block in blocks:
        text, note, _ = block.partition("Note=")
        text = text.rpartition(": ")[2]  # a chain's name has had brackets only since release 2019_11
        if not (note or text.rstrip("; ").endswith(".")):
            raise InputError(f"{shown(block)} does not end in a full stop")
        # Evidence can hold dots and commas of its own. That of a topology is not evidence of the location.
        text = _EVIDENCE.sub(lambda found: "\1" if EXPERIMENTAL in found[0] else "", text)
        for sentence in text.split("."):
            place = sentence.partition(";")[0]
            if term := WALL if WALL in place else place.partition(",")[0].strip(" \1"):
                yield term, "\1" in place


reader = Table("UniProtKB", headed("Entry", LOCATION), _read, f"Entry,{LOCATION}")
