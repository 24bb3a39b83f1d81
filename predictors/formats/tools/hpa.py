"""The Human Protein Atlas's `subcellular_location.tsv`: a row for each gene, whose main locations are its labels."""

from collections.abc import Iterator, Sequence
from functools import partial

from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.reader import CERTAIN, Call, Chunk, Run
from predictors.formats.source import Source
from predictors.formats.tables.table import find_header, plain, shown

# From the most reliable. Older releases wrote Validated and Supportive.
LEVELS = {"enhanced": 0, "validated": 0, "supported": 1, "supportive": 1, "approved": 2, "uncertain": 3}
UNRATED = ("", "unreliable", "nonsupportive", "notsupportive")
MAIN_HEADINGS = ("Main location", "Subcellular main location")


class Atlas:
    name = "Human Protein Atlas"

    def score(self, head: str) -> int:
        return CERTAIN if find_header(head, _is_header) else 0

    def read(self, source: Source, run: Run) -> Iterator[Chunk]:
        from predictors.formats.tables.columns import read_cells

        header = find_header(source.head, _is_header)
        if header is None:
            raise InputError("a Human Protein Atlas table needs the columns 'Gene', 'Reliability' and 'Main location'")
        run.experimental = True
        lowest = run.option("reliability", ("supported", "enhanced", "approved", "uncertain"))
        ids = header.require("Ensembl", "Gene")
        columns = [header.require("Reliability (IF)", "Reliability"), header.require(*MAIN_HEADINGS)]
        aliases = [
            at for at, name in enumerate(header.names) if plain(name) in ("gene", "genename", "uniprot") and at != ids
        ]
        for cells in read_cells(source, header, ids, columns + aliases):
            yield cells.chunk([cells.calls(cells.joined(columns, "\t"), partial(_call, LEVELS[lowest]))], aliases)
        message = f"Only main locations rated {lowest.capitalize()} or better are calls; other genes have none."
        run.notes.append(Note("evidence", message))


def _is_header(names: Sequence[str]) -> bool:
    has_rating = "reliability" in names or "reliabilityif" in names
    return has_rating and "gene" in names and any(plain(heading) in names for heading in MAIN_HEADINGS)


def _call(lowest: int, cells: str) -> Call:
    rating, _, locations = cells.partition("\t")
    if plain(rating) in UNRATED:
        return Call.of()
    if plain(rating) not in LEVELS:
        raise InputError(f"{shown(rating)} is not a reliability (Enhanced, Supported, Approved or Uncertain)")
    terms = [term.strip() for term in locations.replace(",", ";").split(";")]
    return Call.of(*filter(None, terms)) if LEVELS[plain(rating)] <= lowest else Call.of()


reader = Atlas()
