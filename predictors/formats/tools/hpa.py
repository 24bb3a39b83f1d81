"""The Human Protein Atlas's `subcellular_location.tsv`: a row for each gene, whose main locations are its labels."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from predictors.domain.errors import InputError
from predictors.domain.notes import Note
from predictors.formats.layout import Table
from predictors.formats.reader import Call, Chunk, RunFacts
from predictors.formats.source import Source
from predictors.formats.tables.table import Header, find_header, plain, shown

# From the most reliable. Older releases wrote Validated and Supportive.
LEVELS = {"enhanced": 0, "validated": 0, "supported": 1, "supportive": 1, "approved": 2, "uncertain": 3}
UNRATED = ("", "unreliable", "nonsupportive", "notsupportive")
MAIN_HEADINGS = ("mainlocation", "subcellularmainlocation")


def _read(source: Source, header: Header, run: RunFacts) -> Iterator[Chunk]:
    from predictors.formats.tables.columns import ProteinRows

    run.experimental = True
    lowest = run.option("reliability", ("supported", "enhanced", "approved", "uncertain"))
    ids = header.require("Ensembl", "Gene")
    main = header.find(*MAIN_HEADINGS)
    rated = {at: LEVELS[name] for at, name in enumerate(header.headings) if name in LEVELS}
    call: Callable[[str], Call]
    if rates_each := set(rated.values()) == set(LEVELS.values()):
        columns = [at for at, level in rated.items() if level <= LEVELS[lowest]]
        call = _any_location if main is None else _main_locations
    else:
        columns = [header.require("Reliability (IF)", "Reliability")]
        call = partial(_of_rated_gene, LEVELS[lowest])
    columns += [] if main is None else [main]
    aliases = [at for at in header.places("gene|genename|uniprot") if at != ids]
    which = "locations" if main is None else "main locations" if rates_each else "the main locations of genes"
    message = f"Only {which} rated {lowest.capitalize()} or better are calls; other genes have none."
    run.notes.append(Note("evidence", message))
    return ProteinRows(header, ids, columns, lambda cells: [cells.calls(columns, call)], aliases).chunks(source)


def _is_header(names: Sequence[str]) -> bool:
    rates_each = {LEVELS[name] for name in names if name in LEVELS} == set(LEVELS.values())
    rates_gene = ("reliability" in names or "reliabilityif" in names) and not set(names).isdisjoint(MAIN_HEADINGS)
    return "gene" in names and (rates_each or rates_gene)


def _terms(cells: str) -> list[str]:
    return [term.strip() for term in re.split(r"[;,\t]", cells) if term.strip()]


def _any_location(reliable: str) -> Call:
    """The release of 2017 does not say which are the main ones."""
    return Call.of(*_terms(reliable))


def _main_locations(cells: str) -> Call:
    reliable, _, main = cells.rpartition("\t")
    return Call.of(*(term for term in _terms(main) if term in _terms(reliable)))


def _of_rated_gene(lowest: int, cells: str) -> Call:
    rating, _, main = cells.partition("\t")
    if plain(rating) in UNRATED:
        return Call.of()
    if plain(rating) not in LEVELS:
        raise InputError(f"{shown(rating)} is not a reliability (Enhanced, Supported, Approved or Uncertain)")
    return Call.of(*_terms(main)) if LEVELS[plain(rating)] <= lowest else Call.of()


reader = Table("Human Protein Atlas", partial(find_header, fits=_is_header), _read, "Gene,Reliability,Main location")
