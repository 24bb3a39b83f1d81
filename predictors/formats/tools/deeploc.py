"""DeepLoc 1.0, 2.0 and 2.1."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from predictors.domain.errors import InputError
from predictors.domain.matrix import spelling
from predictors.domain.notes import Note
from predictors.formats.ids import id_column
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.reader import CERTAIN, Call, Chunk, Run
from predictors.formats.source import Source
from predictors.formats.tables.table import find_header, plain, shown

LABELS = {
    plain(label): label
    for label in (
        *("Cytoplasm", "Nucleus", "Extracellular", "Cell membrane", "Mitochondrion", "Plastid"),
        *("Endoplasmic reticulum", "Lysosome/Vacuole", "Golgi apparatus", "Peroxisome"),
    )
}
NO_SCORES = Note("no-scores", "Without DeepLoc's scores, a protein with several locations counts under the first.")


class DeepLoc:
    name = "DeepLoc"

    def score(self, head: str) -> int:
        return CERTAIN if find_header(head, _version) else 0

    def read(self, source: Source, run: Run) -> Iterator[Chunk]:
        from predictors.formats.best_scoring import best_scoring
        from predictors.formats.tables.columns import read_cells

        header = find_header(source.head, _version)
        if header is None:
            raise InputError("DeepLoc's header, such as 'Protein_ID,Localizations,Signals,...', is missing")
        run.version = _version(list(map(plain, header.names)))
        if (ids := header.find("proteinid", "id", "entryid")) is None:
            ids = id_column(source.head, header)
        called = header.require("Localizations", "Location", "Localization")
        if run.version == "1.0":
            for cells in read_cells(source, header, ids, [called]):
                yield cells.chunk([cells.calls(cells.columns[called], _as_written)])
            return
        scores = {label: at for heading, label in LABELS.items() if (at := header.find(heading)) is not None}
        if not scores:
            run.notes.append(NO_SCORES)
        elif missing := [label for label in LABELS.values() if label not in scores]:
            raise InputError(f"the table has no column of scores for {', '.join(missing)}", line=header.line)
        for cells in read_cells(source, header, ids, [called, *scores.values()]):
            if scores:
                yield cells.chunk([best_scoring(cells, called, _labels, scores)])
            else:
                yield cells.chunk([cells.calls(cells.columns[called], lambda cell: Call.of(*_labels(cell)))])


def is_its_column(heading: str, cells: Iterable[str]) -> bool:
    """Whether a column of a plain table holds DeepLoc 2's calls, whose order says nothing of which is the best."""
    labels = {plain(label) for cell in set(cells) for label in cell.split("|") if spelling(label) not in PLACEHOLDERS}
    return "localizations" in plain(heading) and bool(labels) and labels <= LABELS.keys()


def _version(headings: Sequence[str]) -> str | None:
    names = set(headings)
    scores = len(names.intersection(LABELS))
    is_cut_down = "proteinid" in names and ("signals" in names or scores > 2)
    if "localizations" in names and (is_cut_down or scores == len(LABELS)):
        return "2.1" if names & {"membranetypes", "lipidanchor"} else "2.0"
    if names & {"id", "entryid"} and names & {"location", "localization"} and names & {"membrane", "type"}:
        return "1.0" if scores > 7 else None
    return None


@lru_cache(maxsize=1024)
def _labels(cell: str) -> tuple[str, ...]:
    written = cell.split("|") if cell else []
    for label in written:
        if plain(label) not in LABELS:
            raise InputError(f"{shown(label)} is not one of DeepLoc's locations ({', '.join(LABELS.values())})")
    return tuple(dict.fromkeys(LABELS[plain(label)] for label in written))


def _as_written(cell: str) -> Call:
    """The program joins a label's words by underscores and the web server does not."""
    return Call.of(*(label.replace(" ", "_") if "_" in cell else label for label in _labels(cell)))


reader = DeepLoc()
