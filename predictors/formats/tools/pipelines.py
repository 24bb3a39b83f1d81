"""The calls inside the tables of two pipelines: funannotate's `annotations.txt` and Predector's `ranked.tsv`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from predictors.domain.errors import InputError
from predictors.formats.layout import one_of
from predictors.formats.reader import CERTAIN, Call, Chunk, MadeBy, Run
from predictors.formats.source import Source
from predictors.formats.tables.table import Header, find_header, plain, shown
from predictors.formats.tools.topology import with_helices


class Column(NamedTuple):
    """One method in a pipeline's table. `call` gets its cells under the `headings`, joined by tabs."""

    made_by: MadeBy
    headings: Sequence[str]
    call: Callable[[str], Call]


def _flag(yes: str, no: str) -> Callable[[str], Call]:
    return one_of({"1": yes, "0": no, ".": None})


def _phobius(cells: str) -> Call:
    signal, helices = cells.split("\t")
    return Call.of() if "." in cells else with_helices(helices, _SIGNAL(signal).label == "SP")


def _feature(pattern: str, yes: str, no: str) -> Callable[[str], Call]:
    """Reads a cell that is empty unless the protein has the feature."""

    def call(cell: str) -> Call:
        if cell and not re.fullmatch(pattern, cell):
            raise InputError(f"{shown(cell)} is not what funannotate writes in this column")
        return Call.of(yes if cell else no)

    return call


_SIGNAL = _flag("SP", "OTHER")
PREDECTOR = {
    "is_secreted": Column(MadeBy("predector"), ["is_secreted"], _flag("Extracellular", "other")),
    **{
        name: Column(MadeBy("signalp", version, "eukarya"), [name], _SIGNAL)
        for name, version in {"signalp3_nn": "3.0", "signalp4": "4.1", "signalp5": "5.0", "signalp6": "6.0"}.items()
    },
    "deepsig": Column(MadeBy("deepsig"), ["deepsig"], _SIGNAL),
    "phobius": Column(MadeBy("phobius"), ["phobius_sp", "phobius_tmcount"], _phobius),
    "tmhmm": Column(MadeBy("tmhmm"), ["tmhmm_tmcount"], lambda cell: Call.of() if cell == "." else with_helices(cell)),
}


class Predector:
    name = "Predector"

    def score(self, head: str) -> int:
        return CERTAIN if find_header(head, lambda names: {"name", "effectorscore", "issecreted"} <= set(names)) else 0

    def read(self, source: Source, run: Run) -> Iterator[Chunk]:
        header = _header(source, "name", "is_secreted")
        names = set(map(plain, header.names))
        present = {name: one for name, one in PREDECTOR.items() if names.issuperset(map(plain, one.headings))}
        return _read(source, header, "name", present, run)


class Funannotate:
    name = "funannotate"

    def score(self, head: str) -> int:
        telling = {"geneid", "transcriptid", "feature", "secreted", "membrane"}
        return CERTAIN if find_header(head, telling.issubset) else 0

    def read(self, source: Source, run: Run) -> Iterator[Chunk]:
        header = _header(source, "TranscriptID", "Feature", "Secreted", "Membrane")

        def has(pattern: bytes) -> bool:
            return any(re.search(pattern, block.data) for block in source.blocks())

        # A column with no hit at all is that of a tool that was not run. Only SignalP's name is in its cells.
        columns = {}
        if has(rb"SignalP\(\d"):
            columns["Secreted"] = Column(MadeBy("signalp"), ["Secreted"], _feature(r"SignalP\(.*\)", "SP", "OTHER"))
        if has(rb"\d \([nio]\d"):
            columns["Membrane"] = Column(MadeBy(self.name), ["Membrane"], _feature(r"\d+ \(.*\)", "membrane", "other"))
        if not columns:
            raise InputError("the columns Secreted and Membrane hold no call of SignalP or Phobius; were they run?")
        return _read(source, header, "TranscriptID", columns, run, only=("Feature", "mRNA"))


def _header(source: Source, *headings: str) -> Header:
    header = find_header(source.head, set(map(plain, headings)).issubset)
    if header is None:
        raise InputError(f"the table needs the columns {', '.join(headings)}")
    return header


def _read(
    source: Source,
    header: Header,
    id: str,
    methods: Mapping[str, Column],
    run: Run,
    only: tuple[str, str] | None = None,
) -> Iterator[Chunk]:
    """`only` is a heading, and the cell under it in the rows that are proteins."""
    from predictors.formats.tables.columns import read_cells

    run.methods, run.made_by = list(methods), {name: one.made_by for name, one in methods.items()}
    places = [list(map(header.require, one.headings)) for one in methods.values()]
    kinds = [header.require(only[0])] if only else []
    for cells in read_cells(source, header, header.require(id), [*kinds, *(at for some in places for at in some)]):
        cells = cells.where(kinds[0], only[1]) if only else cells
        read = zip(places, methods.values(), strict=True)
        yield cells.chunk([cells.calls(cells.joined(some, "\t"), one.call) for some, one in read])


predector, funannotate = Predector(), Funannotate()
