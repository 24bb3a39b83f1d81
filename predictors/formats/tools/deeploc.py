"""DeepLoc 1.0, 2.0 and 2.1."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache, lru_cache

from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.matrix import spelling
from predictors.domain.notes import Note
from predictors.formats.ids import id_column
from predictors.formats.labels import PLACEHOLDERS
from predictors.formats.layout import Table
from predictors.formats.reader import Call, Chunk, CodedCalls, RunFacts
from predictors.formats.source import Source
from predictors.formats.tables.headings import LABEL_HEADING
from predictors.formats.tables.numbers import lenient_number
from predictors.formats.tables.table import Header, find_header, plain, shown

LABELS = {
    plain(label): label
    for label in (
        *("Cytoplasm", "Nucleus", "Extracellular", "Cell membrane", "Mitochondrion", "Plastid"),
        *("Endoplasmic reticulum", "Lysosome/Vacuole", "Golgi apparatus", "Peroxisome"),
    )
}
MEMBRANE_TYPES = {plain(label): label for label in ("Peripheral", "Transmembrane", "Lipid anchor", "Soluble")}
MEMBRANE_SCHEME = "membrane-association"
NO_SCORES = Note("no-scores", "Without DeepLoc's scores, a protein with several locations counts under the first.")
# With scores, so many proteins with several locations would hardly all have the first as their best.
TELLING = 10
_CALLED = ("localizations", "location", "localization")


def _read(source: Source, header: Header, run: RunFacts) -> Iterator[Chunk]:
    from predictors.formats.tables.columns import Cells, ProteinRows
    from predictors.formats.tools.deeploc_scores import THRESHOLDS, Models, best_scoring, calls_from_scores

    run.version = _version(set(header.headings))
    if (ids := header.find("proteinid", "id", "entryid")) is None:
        ids = id_column(header)
    called, scores = header.find(*_CALLED), _columns(header, LABELS)

    def read(
        columns: list[int], calls: Callable[[Cells], list[CodedCalls]], scores: Mapping[str, int]
    ) -> Iterator[Chunk]:
        return ProteinRows(header, ids, columns, calls, scores=scores).chunks(source)

    if called is None:
        mode = run.option("thresholds", list(THRESHOLDS))
        run.mode = mode if "thresholds" in run.options else None
        again = f"The calls were made from the file's scores, with the {mode.capitalize()} model's thresholds."
        run.notes.append(Note("calls-from-scores", again))
        yield from read([], lambda cells: [calls_from_scores(cells, scores, mode)], scores)
    elif run.version == "1.0":
        yield from read([called], lambda cells: [cells.calls([called], _as_written)], scores)
    else:
        questions = [(called, _locations, scores)]
        if (types := header.find("membranetypes")) is not None:
            questions.append((types, _membrane_types, _columns(header, MEMBRANE_TYPES)))
            run.further = [MEMBRANE_SCHEME]
        models = Models(scores) if len(scores) == len(LABELS) else None

        def calls(cells: Cells) -> list[CodedCalls]:
            answers = [best_scoring(cells, *question) for question in questions]
            if models:
                models.see(cells, answers[0])
            return answers

        every_score = {label: at for _, _, some in questions for label, at in some.items()}
        yield from read([column for column, _, _ in questions], calls, every_score)
        if models:
            run.mode = models.mode()
        else:
            run.notes.append(NO_SCORES)


def is_its_column(heading: str, cells: Iterable[str]) -> bool:
    """Whether a column of a plain table holds DeepLoc 2's calls, whose order says nothing of which is the best."""
    labels = {plain(label) for cell in set(cells) for label in cell.split("|") if spelling(label) not in PLACEHOLDERS}
    return "localizations" in plain(heading) and bool(labels) and labels <= LABELS.keys()


def unscored(ref: str, label_counts: Mapping[str, int], combination_counts: Mapping[str, int]) -> list[Note]:
    """`NO_SCORES`, if DeepLoc 2's calls have come by another route, each under the location that it lists first."""
    if not ref.startswith("deeploc@2") or sum(n for cell, n in combination_counts.items() if "|" in cell) < TELLING:
        return []
    name_of = cache(plain)  # the same ten labels fill all the cells
    cells = [(set(map(name_of, cell.split("|"))), count) for cell, count in combination_counts.items()]
    firsts = sums((next((name for name in LABELS if name in labels), ""), count) for labels, count in cells)
    return [NO_SCORES] * (firsts == sums((plain(label), count) for label, count in label_counts.items()))


def _columns(header: Header, labels: Mapping[str, str]) -> dict[str, int]:
    return {label: at for heading, label in labels.items() if (at := header.find(heading)) is not None}


def _header(head: str) -> Header | None:
    if header := find_header(head, _has_calls):
        return header
    if header := find_header(head, lambda names: list(filter(None, names)) == ["proteinid", "localizations"]):
        called = header.require("localizations")
        return header if is_its_column("localizations", header.first_cells[called]) else None
    header = find_header(head, lambda names: LABELS.keys() <= set(names) and not any(map(LABEL_HEADING.match, names)))
    return header if header and _holds_scores(header) else None


def _has_calls(headings: Sequence[str]) -> bool:
    names = set(headings)
    scores = len(names.intersection(LABELS))
    is_cut_down = bool(names & {"signals", "membranetypes"}) or ("proteinid" in names and scores > 0)
    return ("localizations" in names and (is_cut_down or scores > 7)) or _version(names) == "1.0"


def _version(names: Set[str]) -> str | None:
    """The version that the columns show. None where those that would tell 2.0 from 2.1 may have been removed."""
    scores = len(LABELS.keys() & names)
    if names & {"membranetypes", *MEMBRANE_TYPES}:
        return "2.1"
    if "localizations" in names:
        return "2.0" if "signals" in names and scores == len(LABELS) else None
    is_first = names & {"id", "entryid"} and names & {"location", "localization"} and names & {"membrane", "type"}
    return "1.0" if is_first and scores > 7 else None


def _holds_scores(header: Header) -> bool:
    """Other tables have the same ten columns: true labels as 0 and 1, or probabilities that add up to 1."""
    columns = [map(lenient_number, header.first_cells[at]) for at in header.places("|".join(LABELS))]
    rows = list(zip(*columns, strict=False))
    return any(0 < score < 1 for row in rows for score in row) and any(abs(sum(row) - 1) > 0.05 for row in rows)


def _among(labels: Mapping[str, str], what: str) -> Callable[[str], tuple[str, ...]]:
    """Reads a cell of labels from a vocabulary, joined by bars."""

    @lru_cache(maxsize=1024)
    def read(cell: str) -> tuple[str, ...]:
        written = cell.split("|") if cell else []
        for label in written:
            if plain(label) not in labels:
                raise InputError(f"{shown(label)} is not one of DeepLoc's {what} ({', '.join(labels.values())})")
        return tuple(dict.fromkeys(labels[plain(label)] for label in written))

    return read


_locations, _membrane_types = _among(LABELS, "locations"), _among(MEMBRANE_TYPES, "membrane types")


def _as_written(cell: str) -> Call:
    """The program joins a label's words by underscores and the web server does not."""
    return Call.of(*(label.replace(" ", "_") if "_" in cell else label for label in _locations(cell)))


reader = Table("DeepLoc", _header, _read, "Protein_ID,Localizations,Signals,...")
