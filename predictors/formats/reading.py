"""Reads any file of calls: finds its reader, runs it and counts what it gives."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import MappingProxyType
from typing import Any, cast

from predictors.domain.errors import InputError
from predictors.domain.grouping import sums
from predictors.domain.matrix import spelling
from predictors.formats.callset import CallSet
from predictors.formats.hits import Proteins, refuse_only_hits, with_unlisted
from predictors.formats.labels import added_up, cell_call, is_topology
from predictors.formats.limits import DEFAULT_LIMITS, Limits
from predictors.formats.reader import Chunk, MadeBy, Reader, RunFacts
from predictors.formats.source import Source, naming
from predictors.formats.tables.table import names_total, shown

GROUP = "protcensus.readers"


def reader_names() -> list[str]:
    return sorted(_entry_points())


def detect_format(path: Path, *, name: str, sheet: str | None = None, limits: Limits = DEFAULT_LIMITS) -> str:
    """The reader that `read_file` would use, from the start of the file alone."""
    with naming(name):
        return _detect(Source(path, limits=limits, sheet=sheet).head)


def read_file(
    path: Path,
    *,
    name: str | None = None,
    format: str | None = None,
    columns: Collection[str] | None = None,
    options: Mapping[str, str] = MappingProxyType({}),
    proteins: Proteins | None = None,
    scores: bool = False,
    limits: Limits = DEFAULT_LIMITS,
    progress: Callable[[float], None] | None = None,
) -> list[CallSet]:
    """A set of calls for each method in the file.

    `name` is the file's name in messages, and `columns` picks among several methods. `proteins` says which were run,
    for a file that lists only hits. With `scores`, a set has the tool's. `progress` is told the share that is read.
    """
    name = name or path.name
    with naming(name):
        source = Source(path, limits=limits, sheet=options.get("sheet"), progress=progress)
        format = format.lower() if format else _detect(source.head)
        reader, run = _reader(format), RunFacts(columns, options, scores)
        with source.noticing_a_cut():
            content = reader.read(source, run)
            if isinstance(content, Mapping):
                sets = [from_totals(content, format=format, name=reader.name, file=name)]
            else:
                sets = _from_chunks(content, reader, source, run, proteins, format=format, file=name)
        if columns is not None and not run.methods:
            raise InputError(f"columns were chosen, but this is a {reader.name} file, not a table of several methods")
        if run.made_by:
            sets = _chosen([one for one in sets if one.label_counts], columns)
        if (run.methods and not run.made_by) or isinstance(content, Mapping):
            refuse_only_hits(sets[0].proteins, proteins)
        return list(map(with_topology, sets))


def from_totals(totals: Mapping[str, int], *, format: str = "counts", name: str = "Counts", **facts: Any) -> CallSet:
    """A set with no rows, from each label's count."""
    if negative := [label for label, count in totals.items() if count < 0]:
        raise InputError(f"the count for {shown(negative[0])} is negative")
    written = sums((cell_call(label), count) for label, count in totals.items() if not names_total(label))
    for total in (count for label, count in totals.items() if names_total(label) and count != written.total()):
        raise InputError(f"the total is {total:,}, but the counts add up to {written.total():,}")
    return with_topology(CallSet.counted(added_up(written), has_ids=False, format=format, name=name, **facts))


def with_topology(calls: CallSet) -> CallSet:
    """Beside labels such as `SP` and `TM`, `none` is a call."""
    return with_topology_among([calls])[0]


def with_topology_among(chunks: Sequence[CallSet]) -> Sequence[CallSet]:
    """The chunks of a run, in each of which `none` is a call if their labels together are topologies."""
    if not is_topology(label for one in chunks for label in one.label_counts):
        return chunks
    return [one.with_own_labels(["none"]) for one in chunks]


def _from_chunks(
    chunks: Iterable[Chunk], reader: Reader, source: Source, run: RunFacts, proteins: Proteins | None, **file: Any
) -> list[CallSet]:
    from predictors.formats.collecting import Collected

    def read_again(run: RunFacts) -> Iterable[Chunk]:
        return with_unlisted(cast(Iterable[Chunk], reader.read(source, run)), run, proteins)

    collected = Collected(read_again, with_unlisted(chunks, run, proteins), run, source.limits)
    sets = []
    for method, name in enumerate(run.methods or [reader.name]):
        facts = {"name": name, "experimental": run.experimental, "notes": run.notes + collected.notes, **file}
        if run.made_by or not run.methods:
            facts |= run.made_by.get(name, MadeBy(file["format"], run.version, run.mode))._asdict()
        if run.unlisted and isinstance(proteins, int):
            counts = collected.counts(method)
            counts[run.unlisted[method]] += _unlisted(proteins, counts.total(), source.limits)
            sets.append(CallSet.counted(+counts, has_ids=False, **facts))
        else:
            sets.append(collected.calls(method, cuts_ids_at=run.cuts_ids_at, numbered=run.numbered, **facts))
    return sets


def _unlisted(proteins: int, listed: int, limits: Limits) -> int:
    if proteins < listed:
        raise InputError(
            f"the file lists {listed:,} proteins, more than the {proteins:,} given as run", asks="proteins"
        )
    limits.check_proteins(proteins)
    return proteins - listed


def _chosen(sets: list[CallSet], columns: Collection[str] | None) -> list[CallSet]:
    """The pipeline's tools that the user named, under those names."""
    named = {spelling(one.name): one for one in sets}
    if not named:
        raise InputError("the file holds no calls of a tool that protcensus knows")
    for name in columns or ():
        if spelling(name) not in named:
            raise InputError(f"the file has no calls of {shown(name)}; it has {', '.join(one.name for one in sets)}")
    return [replace(named[spelling(name)], name=name) for name in columns] if columns else sets


def _detect(head: str) -> str:
    scores = {format: _reader(format).score(head) for format in reader_names()}
    best = [format for format, score in scores.items() if score and score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"the file could be in any of these formats: {', '.join(best)}; split it or name the format")
    if not best:
        line, text = next((number, text) for number, text in enumerate(head.split("\n"), 1) if text.strip())
        raise InputError(
            f"{shown(text)} does not start the output of a known tool, a table of calls (headed like 'id,location') "
            "or a table of counts (headed 'class,count')",
            line=line,
        )
    return best[0]


@cache
def _entry_points() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=GROUP)}


@cache
def _reader(format: str) -> Reader:
    if format not in _entry_points():
        raise InputError(f"there is no format {shown(format)}; the formats are {', '.join(reader_names())}")
    return _entry_points()[format].load()
