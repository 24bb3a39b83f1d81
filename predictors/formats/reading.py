"""Reads any file of calls: finds its reader, runs it and counts what it gives."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import MappingProxyType
from typing import Any, cast

from predictors.domain.errors import InputError
from predictors.formats.callset import CallSet
from predictors.formats.labels import cell_call, is_topology
from predictors.formats.limits import DEFAULT_LIMITS, Limits
from predictors.formats.reader import Call, Chunk, Reader, Run
from predictors.formats.source import Source, naming
from predictors.formats.tables.table import shown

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
    limits: Limits = DEFAULT_LIMITS,
    progress: Callable[[float], None] | None = None,
) -> list[CallSet]:
    """A set of calls for each method in the file.

    `name` is the file's name in messages, `columns` picks the methods of a table, and `progress` is told the share
    of the file that has been read.
    """
    name = name or path.name
    with naming(name):
        source = Source(path, limits=limits, sheet=options.get("sheet"), progress=progress)
        format = format.lower() if format else _detect(source.head)
        reader = _reader(format)
        run = Run(columns, options)
        content = reader.read(source, run)
        if isinstance(content, Mapping):
            sets = [_from_totals(content, format=format, name=reader.name, file=name)]
        else:
            sets = _from_chunks(content, reader, source, run, format=format, file=name)
        if columns is not None and not run.methods:
            raise InputError(f"columns were chosen, but this is a {reader.name} file, not a table of several methods")
        return [one.with_own_labels(["none"]) if is_topology(one.label_counts) else one for one in sets]


def _from_totals(totals: Mapping[str, int], **facts: Any) -> CallSet:
    counts: Counter[Call] = Counter()
    for label, count in totals.items():
        counts[cell_call(label)] += count
    return CallSet.counted(counts, has_ids=False, **facts)


def _from_chunks(chunks: Iterable[Chunk], reader: Reader, source: Source, run: Run, **facts: Any) -> list[CallSet]:
    from predictors.formats.collecting import Collected

    read_again = cast(Callable[[Run], Iterable[Chunk]], partial(reader.read, source))
    collected = Collected(read_again, chunks, run, source.limits.proteins)
    return [
        CallSet.counted(
            collected.counts(method),
            name=name,
            predictor=None if run.methods else facts["format"],
            version=run.version,
            mode=run.mode,
            experimental=run.experimental,
            cuts_ids_at=run.cuts_ids_at,
            notes=run.notes + collected.notes,
            rows=partial(collected.batches, method),
            **facts,
        )
        for method, name in enumerate(run.methods or [reader.name])
    ]


def _detect(head: str) -> str:
    scores = {format: _reader(format).score(head) for format in reader_names()}
    best = [format for format, score in scores.items() if score == max(scores.values()) and score]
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
