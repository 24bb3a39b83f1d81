"""The calls inside the tables of two pipelines: funannotate's `annotations.txt` and Predector's `ranked.tsv`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from predictors.domain.errors import InputError
from predictors.formats.layout import Table, headed, one_of
from predictors.formats.reader import Call, Chunk, MadeBy, RunFacts
from predictors.formats.source import Source
from predictors.formats.tables.table import Header, plain, shown
from predictors.formats.tools.topology import with_helices


class Column(NamedTuple):
    """One method in a pipeline's table. `call` gets its cells under the `headings`, joined by tabs."""

    made_by: MadeBy
    headings: Sequence[str]
    call: Callable[[str], Call]


def _flag(yes: str, no: str) -> Callable[[str], Call]:
    return one_of({"1": yes, "0": no, "1.0": yes, "0.0": no, ".": None})


def _phobius(cells: str) -> Call:
    signal, helices = cells.split("\t")
    return Call.of() if "." in (signal, helices) else with_helices(helices, _SIGNAL(signal).label == "SP")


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


def _predector(source: Source, header: Header, run: RunFacts) -> Iterator[Chunk]:
    names = set(header.headings)
    present = {name: one for name, one in PREDECTOR.items() if names.issuperset(map(plain, one.headings))}
    return _read(source, header, "name", present, run)


def _funannotate(source: Source, header: Header, run: RunFacts) -> Iterator[Chunk]:
    def has(pattern: bytes) -> bool:
        return any(re.search(pattern, block.data) for block in source.blocks())

    # A column with no hit at all is that of a tool that was not run. Only SignalP's name is in its cells.
    columns = {}
    if has(rb"SignalP\(\d"):
        columns["Secreted"] = Column(
            MadeBy("signalp", None, "eukarya"), ["Secreted"], _feature(r"SignalP\(.*\)", "SP", "OTHER")
        )
    if has(rb"\d \([nio]\d"):
        columns["Membrane"] = Column(MadeBy("funannotate"), ["Membrane"], _feature(r"\d+ \(.*\)", "membrane", "other"))
    if not columns:
        raise InputError("the columns Secreted and Membrane hold no call of SignalP or Phobius; were they run?")
    return _read(source, header, "TranscriptID", columns, run, header.require("Feature"))


def _is_protein(feature: str) -> bool:
    if not plain(feature).endswith("rna"):
        raise InputError(f"{shown(feature)} is not a kind of transcript, such as mRNA")
    return plain(feature) == "mrna"


def _read(
    source: Source, header: Header, id: str, methods: Mapping[str, Column], run: RunFacts, feature: int | None = None
) -> Iterator[Chunk]:
    """`feature` is the column that says which rows are proteins, if not all are."""
    from predictors.formats.tables.columns import ProteinRows

    run.methods, run.made_by = list(methods), {name: one.made_by for name, one in methods.items()}
    calls = [(list(map(header.require, one.headings)), one.call) for one in methods.values()]
    rows = ProteinRows(
        header,
        header.require(id),
        [at for columns, _ in calls for at in columns],
        lambda cells: [cells.calls(columns, call) for columns, call in calls],
        only=None if feature is None else (feature, _is_protein),
    )
    return rows.chunks(source)


predector = Table("Predector", headed("name", "effector_score", "is_secreted"), _predector, "name,effector_score,...")
_HEADINGS = ("GeneID", "TranscriptID", "Feature", "Secreted", "Membrane")
funannotate = Table("funannotate", headed(*_HEADINGS), _funannotate, ",".join(_HEADINGS))
